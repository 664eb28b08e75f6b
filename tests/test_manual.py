import json
import re
import sys

import pytest

from tests.support.tooling import ToolModel, act, arguments


@pytest.fixture
def desks(data_dir, tmp_path, monkeypatch, pytestconfig):
    blocks = dict(
        re.findall(r"```(\w+)\n(.*?)```", (pytestconfig.rootpath / "docs/tool-agents.md").read_text(), re.S)
    )
    (tmp_path / "desks.py").write_text(blocks["python"])
    (tmp_path / "mcp.json").write_text(blocks["json"].replace('"python"', json.dumps(sys.executable)))
    monkeypatch.setenv("FOOTNOTER_MCP_CONFIG", "mcp.json")


async def test_the_example_tool_server_does_what_the_manual_says(desks, hub):
    run = await act(hub, "Book a desk in Oslo", ToolModel(small=True, values={"city": "Oslo"}))
    assert arguments(run) == {"search_desks": {"city": "Oslo"}}
    assert [approval.arguments for approval in run.result.approvals] == [{"desk_id": "D10"}]
