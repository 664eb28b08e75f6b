import json

import pytest

from footnoter.accounts import users
from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.quotas import Quotas
from footnoter.core.arguments import argument_faults
from footnoter.core.errors import FootnoterError
from footnoter.core.sandbox import Execution
from footnoter.custom_tools.service import MAX_SCRIPTS, MAX_TOOLS, CustomTools
from footnoter.runs.tool_access import ToolAccess, agents_of
from footnoter.store import accounts, owners
from footnoter.tools.config import ServerConfig
from footnoter.tools.hub import ToolHub
from footnoter.tools.sandbox.limits import Limits
from footnoter.tools.sandbox.service import SandboxStatus


class Echo:
    """A sandbox in which a script is the JSON of its own listing, and a call returns the script."""

    limits = Limits()

    async def status(self):
        return SandboxStatus(available=True, detail="")

    async def run(self, job):
        request = json.loads(job.input)
        called = json.dumps({"result": {"content": [{"type": "text", "text": request["script"]}]}})
        return Execution(called if "tool" in request else request["script"], "", 0)


def script(*names, **fields):
    return json.dumps({"tools": [{"name": name, **fields} for name in names]})


@pytest.fixture
def custom(database):
    return CustomTools(database, Echo(), {}, {"weather", "custom_shop"})


async def test_each_owner_has_their_own_scripts(custom):
    access = ToolAccess(ToolHub([]), custom=custom)
    await custom.register("ann", "dice", script("roll"))
    assert (await access.toolset("bob")).servers() == [] == (await custom.page("bob", 10, None)).tools
    with pytest.raises(FootnoterError, match="no script"):
        await custom.delete("bob", "dice")

    await custom.register("bob", "dice", script("throw"))
    toolset = await access.toolset("ann")
    (tool,) = toolset.servers()[0].tools
    assert (await toolset.call(tool, {})).text == script("roll")
    await custom.delete("ann", "custom_dice")
    assert "deleted" in (await toolset.call(tool, {})).text


@pytest.mark.parametrize(
    ("state", "pinned"), [("off", "custom_weather_agent"), ("unavailable", "weather_agent")]
)
async def test_a_script_with_a_bundled_servers_name_lives_beside_it(custom, state, pinned):
    hub = ToolHub([ServerConfig("weather", command="unused", dormant=state)])
    hub.start()
    access = ToolAccess(hub, custom=custom)
    await custom.register("ann", "weather", script("get_weather"))
    await custom.register("ann", "Dice Roller", script("roll"))
    agents = agents_of(await access.toolset("ann"))
    assert access.pinned("weather", agents) == pinned
    assert access.pinned("custom_weather", agents) == "custom_weather_agent"
    for name in ("Dice Roller", "custom_dice_roller", "roll"):
        assert [server.name for server in (await access.toolset("ann", [name])).servers()] == [
            "custom_dice_roller"
        ]
    await hub.aclose()


@pytest.mark.parametrize(
    ("policies", "expected"),
    [
        ({"weather": "deny"}, "allow"),
        ({"custom": "ask", "get_weather": "allow", "weather.get_weather": "allow"}, "ask"),
        ({"get_weather": "deny"}, "deny"),
        ({"custom": "deny", "custom_weather.get_weather": "allow"}, "allow"),
    ],
)
async def test_a_script_cannot_borrow_a_policy(database, policies, expected):
    custom = CustomTools(database, Echo(), policies, {"weather"})
    assert (await custom.register("ann", "weather", script("get_weather"))).tools[0].policy == expected


async def test_a_scripts_regular_expressions_are_never_run_outside_the_sandbox(custom):
    text = {"type": "string", "pattern": "(a+)+$"}
    schema = {
        "properties": {"pattern": text, "all": {"anyOf": [{"items": text}]}},
        "patternProperties": {"(a+)+$": {}},
    }
    (tool,) = (await custom.register("ann", "grep", script("find", inputSchema=schema))).tools
    assert "a+" not in json.dumps(tool.parameters) and "pattern" in tool.parameters["properties"]


async def test_leaving_a_pattern_out_refuses_no_valid_value(custom):
    digits, letters = ({"type": "string", "pattern": pattern} for pattern in ("^[0-9]+$", "^[a-z]+$"))
    properties = {
        "either": {"oneOf": [digits, letters]},
        "other": {"not": digits},
        "short": {"if": digits, "then": {"maxLength": 1}},
    }
    server = await custom.register("ann", "ids", script("find", inputSchema={"properties": properties}))
    assert argument_faults(server.tools[0].parameters, dict.fromkeys(properties, "abc")) == ""
    assert argument_faults(server.tools[0].parameters, {"either": 1})


async def test_what_is_refused_says_why_and_leaves_the_older_version(custom):
    await custom.register("ann", "dice", script("roll"))
    for name, code, said in [
        ("", script("a"), "A name has"),
        ("../x", script("a"), "A name has"),
        ("x" * 33, script("a"), "A name has"),
        ("shop", script("a"), "already called custom_shop"),
        ("dice", "é" * 50_001, "100,000 bytes"),
        ("dice", "\0", "not plain text"),
        ("dice", "\ud800", "not plain text"),
        ("dice", script(), "no tools"),
        ("dice", script("a", "a"), "name of its own"),
        ("dice", script(*map(str, range(MAX_TOOLS + 1))), f"limit is {MAX_TOOLS}"),
    ]:
        with pytest.raises(FootnoterError, match=said):
            await custom.register("ann", name, code)
    assert [tool.code for tool in (await custom.page("ann", 10, None)).tools] == [script("roll")]


async def test_deleting_a_script_twice_takes_no_other(custom):
    for name in ("dice", "Custom dice"):
        await custom.register("ann", name, script("roll"))
    await custom.delete("ann", "Custom dice")
    with pytest.raises(FootnoterError, match="no script"):
        await custom.delete("ann", "Custom dice")
    assert [tool.name for tool in (await custom.page("ann", 10, None)).tools] == ["dice"]


async def test_scripts_are_limited_replaced_and_paged(custom):
    for number in range(MAX_SCRIPTS):
        await custom.register("ann", f"{number:02}", script("old"))
    with pytest.raises(FootnoterError, match="Delete one first"):
        await custom.register("ann", "extra", script("a"))
    await custom.register("ann", "00", script("new"))
    first = await custom.page("ann", MAX_SCRIPTS - 1, None)
    last = await custom.page("ann", MAX_SCRIPTS - 1, first.next_cursor)
    assert first.tools[0].tools[0].name == "new"
    assert ([tool.name for tool in last.tools], last.next_cursor) == (["19"], None)
    with pytest.raises(FootnoterError, match="next_cursor"):
        await custom.page("ann", 1, "\0")


async def test_a_script_is_not_saved_for_an_owner_who_was_removed_while_it_was_tried(database, tmp_path):
    ann = (await database.write(lambda db: users.add(db, "ann", "hash"))).owner

    class Slow(Echo):
        async def run(self, job):
            await database.write(lambda db: accounts.remove(db, ann))
            await database.write(lambda db: owners.erase(db, ann))
            return await super().run(job)

    quotas = Quotas(AccountsConfig(tmp_path, auth="accounts"), database)
    with pytest.raises(FootnoterError) as refusal:
        await CustomTools(database, Slow(), {}, (), quotas.require_owner).register(
            ann, "dice", script("roll")
        )
    assert refusal.value.code == "not_signed_in"
    assert await database.read(lambda db: owners.holding(db, ann)) == set()
