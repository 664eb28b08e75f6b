import json
from pathlib import Path

import pytest

from tests.support.app import footnoter
from tests.support.tooling import native_call

LETTER = {"to": "Bob", "text": "Hello"}
EDITED = LETTER | {"to": "Alice"}


@pytest.mark.parametrize(("options", "wiring"), [([], "direct"), (["--mcp"], "stdio")])
def test_it_recovers_from_a_misspelt_file_name_and_shows_its_work(llm, options, wiring):
    Path("notes.txt").write_text("Buy oat milk.")
    reads = [native_call("read_file", path=path) for path in ("ntoes.txt", "notes.txt")]
    llm.will_say(*reads, "Buy oat milk.")
    done = footnoter("run", "Read ntoes.txt", "--trace", "--log", "run.jsonl", *options)
    assert done.returncode == 0 and done.stdout.startswith("Buy oat milk. [1]"), done.stderr
    assert all(word in done.stderr for word in ("Thought", "Action", "Observation (error)", " ms", wiring))
    events = [json.loads(line) for line in Path("run.jsonl").read_text().splitlines()]
    assert (events[0]["type"], events[-1]["type"]) == ("run_started", "run_finished")
    assert [call["wiring"] for call in events[-1]["result"]["tool_calls"]] == [wiring, wiring]


@pytest.mark.parametrize(
    ("typed", "letters"),
    [(f"what?\ne\n[]\ne\n{json.dumps(EDITED)}\n", [EDITED]), ("", [])],
    ids=["edited", "nobody there"],
)
def test_it_asks_before_a_call_that_needs_approval(post, llm, typed, letters):
    llm.will_say(native_call("send_letter", **LETTER), *["The letter was posted."] * len(letters))
    done = footnoter("run", "Send a letter to Bob", "--json", input=typed)
    assert "send_letter" in done.stderr and '"Bob"' in done.stderr and post.letters == letters
    assert json.loads(done.stdout)["tool_calls"][0]["is_error"] == (not letters)


@pytest.mark.parametrize(
    ("options", "code"), [(["--max-steps", 0], "invalid_request"), (["--log", "absent/a"], "log_unwritable")]
)
def test_a_bad_option_gets_a_plain_message(data_dir, options, code):
    done = footnoter("run", "what is 17 * 23?", *options)
    assert done.returncode == 1 and code in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("options", [[], ["--mcp"]], ids=["direct", "stdio"])
def test_a_tool_cannot_rewrite_the_policies_or_the_data(post, llm, options):
    paths = ["mcp.json", "data/footnoter.db", "notes.txt"]
    llm.will_say(*(native_call("write_file", path=path, content="{}") for path in paths), "Done.")
    done = footnoter("run", "Tidy up", "--json", *options)
    assert [call["is_error"] for call in json.loads(done.stdout)["tool_calls"]] == [True, True, False]
    assert "mcpServers" in Path("mcp.json").read_text()
