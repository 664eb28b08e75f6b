from contextlib import closing

import pytest

from footnoter.settings import load_settings
from footnoter.tool_servers import build_tools
from footnoter.wiring import open_database
from tests.support.sandbox import need_sandbox
from tests.support.tooling import ToolModel, act, action, names

SCRIPT = "# The #1 way\nprint([2, 3, 5, 7][2] * 111)"
REQUEST = "Write a script that prints the third prime times 111 and run it"


@pytest.fixture
async def github(data_dir, monkeypatch, dead_url):
    for name, value in {
        "FOOTNOTER_TOOL_SERVERS": "github",
        "GITHUB_TOKEN": "t",
        "FOOTNOTER_GITHUB_BASE_URL": dead_url,
    }.items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    with closing(open_database(settings)) as database:
        hub, _ = build_tools(settings, database, sandbox=need_sandbox())
        hub.start()
        await hub.settled(60)
        yield hub
        await hub.aclose()


async def test_the_script_that_runs_is_the_one_that_was_written(github):
    prose = [f"```python\n{SCRIPT}\n```", "Done."]
    run = await act(github, REQUEST, ToolModel(small=True, prose=prose), domain="github")
    assert [call.arguments.get("code") for call in run.result.tool_calls] == [None, SCRIPT]
    assert SCRIPT in run.result.answer and "```\n555\n```" in run.result.answer

    for request, tool in [
        ("Run this: print(6 * 7)", "code_executor"),
        ("Review PR 7 in a1/b1", "github_run_review"),
    ]:
        assert names(await act(github, request, ToolModel(small=True), domain="github")) == [tool]

    turns = [action("code_writer", task="x"), *(action("code_executor", code=f"print({n})") for n in (1, 2))]
    run = await act(github, REQUEST, ToolModel(turns=turns, prose=prose, native_tools=True), domain="github")
    assert [call.data["result"] for call in run.result.tool_calls[1:]] == ["555", "2"]


async def test_a_long_output_is_cut_inside_a_closed_block(github):
    run = await act(github, "Run this: print('ha ' * 3000)", ToolModel(small=True), domain="github")
    assert "ha ha\n```\n\n(Cut short." in run.result.answer
