from footnoter.tools.config import ServerConfig
from footnoter.tools.filtering import Filtered, unmatched
from tests.tools.harness import odd, running, tools
from tests.tools.sample_server import build


async def test_only_the_named_are_shown_and_called():
    async with running(ServerConfig("a", factory=build), odd(name="b"), odd("crash", name="dead")) as hub:

        def shown(*names):
            servers = Filtered(hub.toolset("ada"), names).servers()
            return {
                server.name: ([tool.name for tool in server.tools], len(server.skills)) for server in servers
            }

        assert shown("add", "b.pids") == {"a": (["add"], 0), "b": (["pids"], 0)}
        assert shown("a") == {"a": (list(tools(hub)), 1)}
        assert shown("dead") == {"dead": ([], 0)}
        assert shown() == {}
        assert unmatched(hub.servers(), ["a", "pids", "a.pids", "dead.x", "nope"]) == ["a.pids", "nope"]

        only_add = Filtered(hub.toolset("ada"), ["add"])
        assert [tool.name for tool in (await only_add.ready("a")).tools] == ["add"]
        assert (await only_add.call(tools(hub)["add"], {"a": 1, "b": 2})).data == {"total": 3}
        assert "not among" in (await only_add.call(tools(hub)["greet"], {"guest": {"name": "Bo"}})).text
