import json

import mcp
import pytest

from footnoter.core.errors import FootnoterError
from footnoter.core.tools import Skill
from footnoter.mcp_servers.bundled import KEYWORDS_KEY
from footnoter.mcp_servers.callers import ANONYMOUS, OWNER_KEY, SECRET_KEY, Callers
from footnoter.mcp_servers.party import server as party
from footnoter.mcp_servers.travel import server as travel
from footnoter.mcp_servers.workspace import server as workspace


@pytest.mark.parametrize(
    ("module", "tool_count", "skill_count"), [(travel, 7, 3), (party, 7, 3), (workspace, 3, 0)]
)
async def test_a_server_describes_its_tools_and_skills(module, tool_count, skill_count, store, tmp_path):
    server = module.build((lambda _: tmp_path) if module is workspace else store, Callers.trusting())
    async with mcp.Client(server) as client:
        tools = (await client.list_tools()).tools
        listing = json.loads((await client.read_resource("skills://list")).contents[0].text)
    assert (len(tools), len(listing["skills"])) == (tool_count, skill_count)
    assert listing["examples"] and all(tool.meta["footnoter/examples"] for tool in tools)
    for tool in tools:
        assert tool.meta[KEYWORDS_KEY]
        assert "\n" not in tool.description
        assert {"kind", "simulated"} <= tool.output_schema["properties"].keys()
        for parameter in tool.input_schema["properties"].values():
            assert 2 <= len(parameter["description"].split()) <= 6
    for skill in listing["skills"]:
        assert set(Skill(server="any", **skill).sequence) <= {tool.name for tool in tools}


@pytest.mark.parametrize(
    ("callers", "meta", "owner"),
    [
        (Callers.trusting(), {OWNER_KEY: "ann"}, "ann"),
        (Callers.trusting(), None, ANONYMOUS),
        (Callers.with_secret("sé"), {OWNER_KEY: "ann", SECRET_KEY: "sé"}, "ann"),
        (Callers.with_secret("sé"), {OWNER_KEY: "ann"}, ANONYMOUS),
        (Callers.with_secret(None), {OWNER_KEY: "ann", SECRET_KEY: None}, ANONYMOUS),
    ],
)
def test_a_standalone_server_believes_an_owner_only_with_the_secret(callers, meta, owner):
    assert callers.owner(meta) == owner


@pytest.mark.parametrize("secret", ["right", None])
def test_a_secret_that_the_server_does_not_hold_is_refused(secret):
    with pytest.raises(FootnoterError, match="FOOTNOTER_TOOL_SECRET"):
        Callers.with_secret(secret).owner({OWNER_KEY: "ann", SECRET_KEY: "wrong"})


async def test_a_wrong_secret_stops_tools_that_need_no_owner(caller, tmp_path):
    ann = caller(workspace.build(lambda _: tmp_path, Callers.with_secret("right")))
    ann.meta[SECRET_KEY] = "wrong"
    assert "refused the secret" in await ann.refused("calculator", expression="1+1")
