import json
import time

import pytest

from footnoter.agents.caller import ModelCaller
from footnoter.core.errors import FootnoterError
from footnoter.core.model import Completion
from footnoter.core.run_model import lending
from footnoter.core.sandbox import Execution
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.github import api, diffs
from footnoter.mcp_servers.github.places import Place, place_of
from footnoter.mcp_servers.github.server import Workshop, build
from tests.support.github import PATCH, REPO, SITE, changed, file, issue, pull_routes
from tests.support.model import ScriptedModel, small_model, text_of
from tests.support.web_services import Reply, in_turn, rate_limited, web_service


class RecordingSandbox:
    def __init__(self):
        self.ran = []
        self.outcome = Execution("42\n", "", 0)

    async def run_python(self, code):
        self.ran.append(code)
        return self.outcome


@pytest.fixture
def github(caller):
    routes, sandbox = {}, RecordingSandbox()
    with web_service(routes) as service:
        github = caller(build(Workshop(api.GitHub(service.url, "ghp_secret"), sandbox), Callers.trusting()))
        github.routes, github.requests, github.sandbox = routes, service.requests, sandbox
        yield github
    assert {request.method for request in service.requests} <= {"GET"}


def lent(model):
    return lending(ModelCaller(model, lambda _: None))


async def read(github, repository="acme/shop", **arguments):
    return await github.ok("github_tool", repository=repository, **arguments)


async def refusal(github, repository="acme/shop", **arguments):
    return await github.refused("github_tool", repository=repository, **arguments)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("acme/shop", {}),
        ("git@github.com:acme/shop.git", {}),
        ("<https://github.com/acme/shop/actions?page=2#top>", {}),
        ("acme/shop#12", {"number": 12}),
        ("acme/shop/src/a.py", {"file": "src/a.py"}),
        ("github.com/acme/shop/pull/7/files", {"view": "pulls", "number": 7}),
        (f"{SITE}/issues", {"view": "issues"}),
        (f"{SITE}/blob/v2/my%20notes.md#L3", {"view": "files", "branch": "v2", "file": "my notes.md"}),
    ],
)
def test_the_ways_to_name_a_repository(text, fields):
    assert place_of(text) == Place("acme/shop", **fields)


@pytest.mark.parametrize(
    ("base_url", "host"),
    [("https://git.acme.test/api/v3/", "git.acme.test"), ("https://api.acme.ghe.com", "acme.ghe.com")],
)
def test_an_enterprise_host_does_not_stand_in_for_github(base_url, host):
    hosts = api.hosts_behind(base_url)
    assert place_of(f"https://{host}/acme/shop", hosts) == place_of("acme/shop", hosts)
    with pytest.raises(FootnoterError, match=f"not on {host}"):
        place_of("https://github.com/acme/shop", hosts)


async def test_a_repository_and_its_files(github):
    about = {"full_name": "acme/shop", "default_branch": "main", "stargazers_count": 1204, "html_url": SITE}
    large = file("big.txt", b"", size=2_000_000, encoding="none")
    github.routes |= {
        REPO: about | {"description": "A shop ![x](https://a.test/p.png)"},
        f"{REPO}/contents": [file("b.py", b""), {"type": "dir", "path": "src"}],
        f"{REPO}/readme": file("README.md", "# Caffè\n```\n![x](y)".encode()),
        f"{REPO}/contents/a%20b%3Fx%23.png": file("a b?x#.png", b"\x89PNG\0\1"),
        f"{REPO}/contents/big.txt": lambda got: (
            Reply(b"x" * 50_000) if "raw" in got.headers["accept"] else large
        ),
        f"{REPO}/contents/huge.txt": large | {"size": 50_000_000},
    }
    found = await read(github)
    assert "1,204 stars; default branch: main" in found["text"] and "![x]" not in found["text"]
    assert [source["url"] for source in found["sources"]] == [SITE]
    assert github.requests[0].headers["authorization"] == "Bearer ghp_secret"
    assert [item["title"] for item in (await read(github, view="files"))["items"]] == ["src/", "b.py"]

    readme = await read(github, file="Readme", branch="v2&x=1")
    assert readme["text"].endswith("````md\n# Caffè\n```\n![x](y)\n````")
    assert github.requests[-1].query == {"ref": "v2&x=1"}
    assert "binary file of 6 bytes" in (await read(github, file="a b?x#.png"))["text"]
    assert "the first 40,000 of 50,000 characters" in (await read(github, file="big.txt"))["text"]
    assert "not fetched" in (await read(github, file="huge.txt"))["text"]


async def test_names_stay_inside_the_repository(github):
    assert "without “..”" in await refusal(github, file="../../../user")
    assert "without “..”" in await refusal(github, f"{SITE}/blob/main/%2e%2e/x")
    for name in ("shop", "acme/..", "acme/...git", "../user", "acme/sh op"):
        assert "owner/name" in await refusal(github, name)
    assert "the only site" in await refusal(github, "https://gitlab.test/acme/shop")
    assert not github.requests


async def test_issues_are_paged_at_home_and_leave_out_pull_requests(github):
    with web_service({}) as elsewhere:
        following = {"link": f'<{elsewhere.url}/repositories/1/issues?page=2&after=Y3%3D>; rel="next"'}
        first = Reply(
            [issue(9, pull_request={}), issue(8, "[a](b)", labels=[{"name": "bug"}])], 200, following
        )
        github.routes[f"{REPO}/issues"] = in_turn(first, [issue(5), issue(4)])
        found = await read(github, view="issues", limit=2)
    assert not elsewhere.requests
    assert github.requests[1].query == {"state": "open", "per_page": "100", "page": "2", "after": "Y3="}
    assert f"- [#8 \\[a\\](b)]({SITE}/issues/8) (open, bug)" in found["text"] and not found["complete"]
    assert [source["url"] for source in found["sources"]] == [f"{SITE}/issues/8", f"{SITE}/issues/5"]

    github.routes[f"{REPO}/issues"] = Reply([issue(9, pull_request={})], 200, following)
    assert "no open issues in the newest 5 pages" in (await read(github, view="issues"))["text"]
    github.routes[f"{REPO}/pulls"] = []
    assert (await read(github, view="pulls", state="closed"))[
        "text"
    ] == "acme/shop has no closed pull requests."


async def test_a_redirect_takes_the_token_to_no_other_host(github):
    with web_service({"/moved": []}) as elsewhere:
        github.routes[f"{REPO}/issues"] = Reply({}, 301, {"location": f"{elsewhere.url}/moved"})
        await read(github, view="issues")
    assert "authorization" not in elsewhere.requests[0].headers


async def test_a_number_finds_an_issue_or_a_pull_request(github):
    github.routes |= pull_routes(changed("cart.py"), total=3) | {
        f"{REPO}/issues/3": issue(3, body="It *hangs*.")
    }
    assert (await read(github, number=3))["text"].endswith("```\nIt *hangs*.\n```")
    pull = await read(github, "acme/shop#7", view="issues")
    assert pull["kind"] == "pull" and "- `cart.py`: modified, +3 −1\n- and 2 more" in pull["text"]


async def test_failures_name_their_cause(github):
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 900)}
    for reply, expected in [
        (Reply({"message": "Not Found"}, 404), "no repository acme/shop"),
        (Reply({"message": "Bad credentials ghp_secret"}, 401), "Check that GITHUB_TOKEN"),
        (Reply({}, 403, spent), "limiting requests"),
        (rate_limited(60), "in 60 s"),
        (Reply(b"<html>", 502), "502"),
        ({"full_name": 1}, "not in its documented form"),
    ]:
        github.routes[REPO] = reply
        said = await refusal(github)
        assert expected in said and "ghp_secret" not in said


def test_diff_lines_have_their_numbers_in_the_new_file():
    lines = diffs.lines_of(PATCH + "\n@@ -40 +42 @@\n-a\f\n+b")
    assert [f"{line.number}{line.sign}".strip() for line in lines] == [
        "10", "11-", "11+", "12+", "13", "14", "15+", "42-", "42+",
    ]  # fmt: skip


async def test_a_review_keeps_only_what_is_in_the_diff_and_says_what_it_left_out(github):
    long = "@@ -0,0 +1,900 @@\n" + "\n".join(f"+value_{n} = {n}" for n in range(1, 901))
    files = [changed("table.py", long), changed("cart.py"), changed("uv.lock"), changed("logo.png", None)]
    github.routes |= pull_routes(*files, changed("README.md"), total=6)
    remarks = [
        {
            "file": "cart.py",
            "line": 3,
            "code": "+ return total / len(items)",
            "problem": "Fails if [empty](x).",
        },
        {"file": "cart.py", "line": 12, "code": "eval(name)", "problem": "Invented code."},
        {"file": "other.py", "line": 12, "code": "", "problem": "Invented file."},
        {"file": "table.py", "line": 899, "code": "", "problem": "Never read."},
        "nonsense",
    ]
    with ScriptedModel(json.dumps({"remarks": remarks}), reading_speed=20) as model, lent(model):
        review = await github.ok("github_run_review", repository=f"{SITE}/pull/7")
    assert model.count_tokens(model.prompts[0].messages[-1].content) <= 620
    assert [(remark["file"], remark["line"]) for remark in review["remarks"]] == [("cart.py", 12)]
    assert review["model_written"] == [
        "`cart.py`, line 12, `return total / len(items)`: Fails if \\[empty\\](x)."
    ]
    assert set(review["left_out"]) == {"table.py", "uv.lock", "logo.png", "README.md"}
    for said in ("Dropped 4 remarks", "of its 900 diff lines", "1 more file", "Nothing was posted"):
        assert said in review["text"]


async def test_a_small_model_chooses_among_the_added_lines_and_is_not_heard_twice(github):
    github.routes |= pull_routes(changed("cart.py"))

    def same_on_every_line(prompt):
        offered = prompt.schema["properties"]["remarks"]["items"]["properties"]["code"]["enum"]
        assert [line[:4] for line in offered] == ["11 +", "12 +", "15 +"] and "max(1" not in text_of(prompt)
        return json.dumps(
            {"remarks": [{"file": "cart.py", "code": c, "problem": "Unsafe."} for c in offered[::-1]]}
        )

    with small_model(same_on_every_line) as model, lent(model):
        review = await github.ok("github_run_review", repository="acme/shop#7")
    assert [remark["line"] for remark in review["remarks"]] == [15]


async def test_reviews_that_cannot_be_made(github):
    github.routes |= pull_routes(changed("logo.png", None)) | pull_routes(changed("cart.py"), number=8)
    assert "which pull request" in await github.refused("github_run_review", repository="acme/shop")
    assert "needs a language model" in await github.refused("github_run_review", repository="acme/shop#7")
    with ScriptedModel("Looks fine!") as model, lent(model):
        assert "read 0 files" in (await github.ok("github_run_review", repository="acme/shop#7"))["text"]
        assert "no readable review" in await github.refused("github_run_review", repository="acme/shop#8")


async def test_written_python_must_parse_and_be_whole(github):
    cut = Completion("```python\nprint(1)\nprint(2)", finish="length")
    steps = ["```python\nprint(\n```", "Sure:\n```sh\nls\n```\n```python\nprint(6 * 7)\n```\nEnjoy!"]
    with ScriptedModel(*steps, "def", "def", cut, "```js\nlet a\n```") as model, lent(model):
        assert (await github.ok("code_writer", task="the answer"))["code"] == "print(6 * 7)"
        assert "was never closed" in text_of(model.prompts[1])
        assert "twice" in await github.refused("code_writer", task="x")
        assert "did not fit" in await github.refused("code_writer", task="x")
        other = await github.ok("code_writer", task="x", language="JavaScript")
    assert (other["code"], other["syntax_checked"]) == ("let a", False)
    assert not github.sandbox.ran


async def test_code_goes_to_the_sandbox_and_its_outcome_is_told(github):
    holds_a_block = 'print("""\n```\nx\n```\n""")'
    for code in ("```python\nprint(6 * 7)\n```", holds_a_block):
        assert (await github.ok("code_executor", code=code))["result"] == "42"
    assert "not valid Python" in await github.refused("code_executor", code="print(")
    assert github.sandbox.ran == ["print(6 * 7)", holds_a_block]

    github.sandbox.outcome = Execution("so far", "ZeroDivisionError", 1)
    said = await github.refused("code_executor", code="1 / 0")
    assert "exit code 1" in said and "so far" in said and "ZeroDivisionError" in said
    github.sandbox.outcome = Execution("", "", -9, "It used over 256 MB")
    assert "256 MB" in await github.refused("code_executor", code="[0] * 10**10")
