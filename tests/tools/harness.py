"""Starts real servers and hubs for the client's tests."""

import asyncio
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
from hypothesis import strategies as st

from footnoter.tools.config import ServerConfig
from footnoter.tools.connection import Patience
from footnoter.tools.hub import ToolHub

HERE = Path(__file__).parent


def odd(*quirks, name="s", **settings):
    return ServerConfig(name, command=sys.executable, args=[str(HERE / "odd_server.py"), *quirks], **settings)


@asynccontextmanager
async def running(*configs, policies=None, **patience):
    hub = ToolHub(configs, policies, patience=Patience(**patience))
    hub.start()
    try:
        await hub.settled(60)
        yield hub
    finally:
        await hub.aclose()


def tools(hub, server=0):
    return {tool.name: tool for tool in hub.servers()[server].tools}


async def call(hub, tool, /, **arguments):
    return await hub.toolset("ada").call(tools(hub)[tool], arguments)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class WebServer:
    """A server process on a loopback port, which can be killed and started again on that port."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [sys.executable, str(HERE / "sample_server.py"), "http", str(self.port)]
        self._process = None

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        while self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        raise AssertionError("the server exited while starting")

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()


def json_values(words):
    """JSON objects built from the words that the parser under test looks for."""
    word = st.sampled_from(words)
    leaves = st.none() | st.booleans() | st.integers() | st.text(max_size=5) | word
    values = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(word, inner), max_leaves=8)
    return st.dictionaries(word, values, max_size=4)
