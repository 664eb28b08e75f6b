import json
from pathlib import Path

import pytest

from footnoter.cli.main import app
from footnoter.core.errors import FootnoterError
from tests.support.app import footnoter
from tests.support.tooling import native_call

LETTER = {"to": "Bob", "text": "Hello"}


@pytest.mark.parametrize(("options", "wiring"), [([], "direct"), (["--mcp"], "stdio")])
def test_it_works_in_the_current_folder_but_not_on_its_own_set_up(post, llm, options, wiring):
    Path("notes.txt").write_text("Buy oat milk.")
    reads = [native_call("read_file", path=path) for path in ("ntoes.txt", "notes.txt")]
    targets = ("mcp.json", "data/footnoter.db", "copy.txt")
    writes = [native_call("write_file", path=path, content="{}") for path in targets]
    llm.will_say(*reads, *writes, "Buy oat milk.")
    done = footnoter("run", "Read ntoes.txt", "--trace", "--log", "run.jsonl", *options)
    assert done.returncode == 0 and done.stdout.startswith("Buy oat milk. [1]"), done.stderr
    assert all(word in done.stderr for word in ("Thought", "Action", "Observation (error)", " ms", wiring))

    events = [json.loads(line) for line in Path("run.jsonl").read_text().splitlines()]
    calls = events[-1]["result"]["tool_calls"]
    assert events[0]["type"] == "run_started" and {call["wiring"] for call in calls} == {wiring}
    assert [call["is_error"] for call in calls] == [True, False, True, True, False]
    assert "mcpServers" in Path("mcp.json").read_text() and Path("copy.txt").read_text() == "{}"


def test_it_asks_for_approval_takes_an_edit_and_denies_when_nobody_answers(post, llm):
    edited = LETTER | {"to": "Alice"}
    llm.will_say(native_call("send_letter", **LETTER), native_call("send_letter", to="Eve", text="Hello"))
    done = footnoter(
        "run", "Send a letter to Bob", "--json", input=f"what?\ne\n[]\ne\n{json.dumps(edited)}\n"
    )
    assert all(word in done.stderr for word in ("send_letter", '"Bob"', '"Eve"')) and post.letters == [edited]
    assert [call["is_error"] for call in json.loads(done.stdout)["tool_calls"]] == [False, True]


@pytest.mark.parametrize(("option", "value"), [("--max-steps", "0"), ("--log", "absent/a")])
def test_a_bad_option_is_explained(data_dir, option, value):
    with pytest.raises(FootnoterError, match=r"max_steps|absent/a"):
        app(["run", "what is 17 * 23?", option, value], standalone_mode=False)
