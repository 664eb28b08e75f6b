import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import mcp
import pytest
from mcp.client.sse import sse_client

from footnoter.cli.tool_server import run_tool_server
from footnoter.core.errors import FootnoterError
from footnoter.data_folder import owning
from footnoter.mcp_servers.callers import OWNER_KEY, SECRET_KEY, Callers

ANN = {OWNER_KEY: "ann", SECRET_KEY: "shared"}


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FOOTNOTER_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("FOOTNOTER_TOOL_SECRET", "shared")


def arguments(name, transport):
    return [
        "-c",
        f"from footnoter.cli.tool_server import run_tool_server as run; run({name!r}, {transport!r}, 0, None)",
    ]


@contextmanager
def serving(name, transport):
    with subprocess.Popen(
        [sys.executable, *arguments(name, transport)], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.kill()


async def test_bookings_outlive_a_server_that_runs_beside_the_main_one(tmp_path):
    with owning(tmp_path / "data"):
        with serving("travel", "http") as address:
            async with mcp.Client(address) as client:
                car = await client.call_tool("rent_car", {"city": "Rome"}, meta=ANN)
        with serving("travel", "sse") as address:
            async with mcp.Client(sse_client(address)) as client:
                hers = await client.call_tool("generate_travel_itinerary", {}, meta=ANN)
                unproven = await client.call_tool("generate_travel_itinerary", {}, meta={OWNER_KEY: "ann"})
    assert hers.structured_content["bookings"] == car.structured_content["bookings"]
    assert "Nothing is booked" in unproven.content[0].text


async def test_the_workspace_serves_the_current_folder_over_stdio(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    command = mcp.StdioServerParameters(
        command=sys.executable, args=arguments("workspace", "stdio"), env=dict(os.environ)
    )
    async with mcp.Client(command) as client:
        assert (await client.call_tool("read_file", {"path": "notes.txt"})).content[0].text == "hello"


def test_what_stops_it_from_starting_is_explained(tmp_path):
    with pytest.raises(FootnoterError, match="travel, party, workspace"):
        run_tool_server("trvel", "http", 0, None)
    with pytest.raises(FootnoterError, match="not a folder"):
        run_tool_server("workspace", "http", 0, tmp_path / "missing")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(FootnoterError, match="--port"):
        run_tool_server("party", "http", taken.getsockname()[1], None)


def test_beyond_loopback_every_call_needs_the_secret(monkeypatch):
    exposed = Callers.with_secret("shared", required=True)
    assert exposed.owner(ANN) == "ann"
    with pytest.raises(FootnoterError, match="secret"):
        exposed.owner({OWNER_KEY: "ann"})
    monkeypatch.delenv("FOOTNOTER_TOOL_SECRET")
    with pytest.raises(FootnoterError, match="FOOTNOTER_TOOL_SECRET"):
        run_tool_server("travel", "http", 0, None, host="0.0.0.0")
