import asyncio
import json
import os
import signal
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from footnoter.tools.config import ServerConfig
from footnoter.tools.hub import ToolHub
from footnoter.tools.session import MAX_PAGES
from tests.tools.harness import HERE, WebServer, call, gone, odd, running, tools, until


async def pids(hub):
    return json.loads((await call(hub, "pids")).text)


async def test_odd_tools_looping_pages_and_bad_skills_cost_only_themselves():
    async with running(odd(env={"API_KEY": "sk-12345"})) as hub:
        assert list(tools(hub)) == ["pids", "fail", "mute", "wordy", "grow"]
        assert tools(hub)["fail"].parameters == {"type": "object", "properties": {}}
        assert len(tools(hub)["wordy"].description) == 1_000
        assert hub.servers()[0].description == "Tools: pids, fail, mute, wordy, grow."
        refusal = await call(hub, "fail")
        assert refusal.text.endswith("bad key ***") and refusal.is_error and not refusal.outcome_unknown
        await call(hub, "grow")
        await until(lambda: "grown" in tools(hub))


async def test_endless_pages_are_bounded():
    async with running(odd("endless")) as hub:
        assert len(tools(hub)) == MAX_PAGES


async def test_a_server_that_exits_when_asked_its_revision_still_connects():
    async with running(odd("old")) as hub:
        assert (await hub.toolset("ada").ready("s")).state == "ready"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
async def test_a_server_that_died_or_froze_while_idle_is_replaced_before_the_call(how):
    async with running(odd(), probe=1) as hub:
        [old] = await pids(hub)
        os.kill(old, how)
        assert await pids(hub) != [old]
        assert gone(old)


async def test_a_dead_server_keeps_its_tools_and_is_restored_unasked():
    async with running(odd()) as hub:
        os.kill((await pids(hub))[0], signal.SIGKILL)
        await until(lambda: hub.servers()[0].state == "down")
        assert "pids" in tools(hub)
        await until(lambda: hub.servers()[0].state == "ready")


async def test_only_a_read_only_call_is_sent_again(tmp_path):
    args = [str(HERE / "sample_server.py"), "stdio"]
    async with running(ServerConfig("s", command=sys.executable, args=args, trusted=True)) as hub:
        written = await call(hub, "write_and_die", tally=str(tmp_path / "writes"))
        read = await call(hub, "read_and_die", tally=str(tmp_path / "reads"))
    assert written.outcome_unknown and (tmp_path / "writes").read_text() == "x"
    assert read.text == "survived" and (tmp_path / "reads").read_text() == "xx"


@pytest.mark.parametrize("path", ["mcp", "sse"])
async def test_a_web_server_may_restart_and_die_in_a_call(path, tmp_path):
    web = WebServer()
    try:
        web.start()
        async with running(ServerConfig("s", url=f"{web.url}/{path}", fix="Run it.")) as hub:
            web.kill()
            web.start()
            assert (await call(hub, "greet", guest={"name": "Bo"})).text == "Hello Bo"
            assert (await call(hub, "write_and_die", tally=str(tmp_path / "writes"))).outcome_unknown
            refused = await call(hub, "greet", guest={"name": "Bo"})
            assert refused.is_error and not refused.outcome_unknown
            assert "cannot be reached" in refused.text and refused.text.endswith("Run it.")
    finally:
        web.kill()


async def test_unanswered_calls_open_the_breaker_which_then_closes():
    async with running(odd(timeout_seconds=0.3), failures=2, cool_down=1) as hub:
        assert [(await call(hub, "mute")).outcome_unknown for _ in range(2)] == [True, True]
        refused = await call(hub, "pids")
        assert "2 calls in a row" in refused.text and not refused.outcome_unknown
        await until(lambda: hub.servers()[0].state == "ready")
        assert await pids(hub)


async def test_failed_attempts_open_the_breaker():
    attempts = []

    def broken():
        attempts.append(1)
        raise RuntimeError("no inventory")

    async with running(ServerConfig("s", factory=broken), first_retry=60, cool_down=60) as hub:
        for _ in range(10):
            assert "no inventory" in (await hub.toolset("ada").ready("s")).detail
    assert len(attempts) == 3


async def test_a_crash_is_explained_by_its_redacted_stderr(capfd):
    async with running(odd("crash", env={"API_KEY": "sk-12345"}, fix="Log in.")) as hub:
        detail = hub.servers()[0].detail
    assert detail.endswith('login failed for ***". Log in.') and len(detail) < 1_000
    assert capfd.readouterr().err == ""


async def test_a_missing_command_or_folder_and_a_silent_server_are_explained(tmp_path):
    missing = ServerConfig("a", command=str(tmp_path / "absent"))
    async with running(missing, odd(cwd=tmp_path / "absent"), odd("silent", name="c"), connect=1) as hub:
        first, second, third = (server.detail for server in hub.servers())
    assert "command was not found" in first and "cwd" in second and "did not start within 1 s" in third


async def test_refused_credentials_are_explained():
    received = []

    class Locked(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_error(401)

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Locked) as locked:
        threading.Thread(target=locked.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{locked.server_port}/mcp"
        async with running(ServerConfig("s", url=url, headers={"Authorization": "Bearer t0ken"})) as hub:
            assert "refused our credentials (HTTP 401)" in hub.servers()[0].detail
        locked.shutdown()
    assert set(received) == {"Bearer t0ken"}


async def test_a_hanging_server_holds_up_no_other_and_closing_leaves_no_process():
    before = set(psutil.Process().children(recursive=True))
    hub = ToolHub([odd("parent"), odd("silent", "stubborn", "parent", name="hung")])
    hub.start()
    try:
        assert (await hub.toolset("ada").ready("s")).state == "ready"
        assert len(await pids(hub)) == 2
        await hub.settled(0.01)
        assert hub.servers()[1].state == "connecting"
        await until(lambda: len(set(psutil.Process().children(recursive=True)) - before) == 4)
        started = set(psutil.Process().children(recursive=True)) - before
        waiting = asyncio.create_task(call(hub, "mute"))
    finally:
        await hub.aclose()
    assert (await waiting).is_error
    await until(lambda: all(gone(process.pid) for process in started))
