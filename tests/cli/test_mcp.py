import asyncio
import json
import subprocess

from footnoter.cli.mcp import OnDemand
from footnoter.data_folder import announce_server, owning
from footnoter.settings import load_settings
from tests.support.app import COMMAND, WAIT_SECONDS, running_app
from tests.support.library import KETTLE

NOISY = """
print("importing")
class Noisy:
    def question(self, text, about):
        print("asked", end="")
        return text
"""


def test_it_follows_the_data_folder_from_a_server_to_its_own_process(data_dir, tmp_path, monkeypatch):
    (tmp_path / "noisy.py").write_text(NOISY)
    with running_app() as api:
        api.upload("Italy #1.pdf", *KETTLE)
        announce_server(data_dir, str(api.base_url))
        monkeypatch.setenv("FOOTNOTER_FILTER", "noisy:Noisy")
        process = subprocess.Popen(
            [*COMMAND, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

        def send(method, id=None, **params):
            message = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})
            print(json.dumps(message), file=process.stdin, flush=True)
            return id and json.loads(process.stdout.readline())["result"]

        def call(name, **arguments):
            return send("tools/call", name, name=name, arguments=arguments)

        about = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        assert (
            send("initialize", 1, protocolVersion="2025-06-18", **about)["serverInfo"]["name"] == "footnoter"
        )
        send("notifications/initialized")
        assert call("list_documents")["structuredContent"]["documents"][0]["pages"] == 3
        assert call("search_documents", query="warranty")["structuredContent"]["results"][0]["page"] == 3
        assert call("read_document", document="Italy #1.pdf")["structuredContent"]["next_page"] is None
        for name in ("docs/Italy #1.pdf", "Italy #1.pdf/file", "."):
            assert "unknown_document" in call("read_document", document=name)["content"][0]["text"]
        assert call("ask", question="How long is the warranty?")["structuredContent"]["citations"]
    try:
        assert "24 months" in call("ask", question="How long is the warranty?")["structuredContent"]["answer"]
        assert process.communicate(timeout=WAIT_SECONDS)[0] == "" and process.returncode == 0
    finally:
        process.kill()


async def test_it_lets_go_of_the_data_folder_when_idle(data_dir):
    connection = OnDemand(load_settings(), idle_seconds=0.01)
    for _ in range(2):
        async with connection.access() as access:
            await asyncio.sleep(0.05)
            assert (await access.documents(1, None)).documents == []
        await asyncio.wait_for(asyncio.gather(*connection._keepers), WAIT_SECONDS)
        with owning(data_dir):
            pass
