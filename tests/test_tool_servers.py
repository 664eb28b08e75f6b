from contextlib import closing

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.settings import load_settings
from footnoter.tool_servers import build_tools
from footnoter.wiring import open_database


@pytest.mark.parametrize("name", ["TRAVEL_MCP_URL", "PARTY_MCP_URL"])
def test_a_bad_address_is_named(data_dir, monkeypatch, name):
    monkeypatch.setenv(name, "nonsense")
    settings = load_settings()
    with closing(open_database(settings)) as database, pytest.raises(FootnoterError, match=name):
        build_tools(settings, database)


def test_servers_that_lack_credentials_say_which(data_dir, monkeypatch):
    monkeypatch.setenv("FOOTNOTER_TOOL_SERVERS", "github,spotify")
    monkeypatch.setenv("SPOTIFY_CLIENT_ID", "id")
    settings = load_settings()
    with closing(open_database(settings)) as database:
        servers = {server.name: server for server in build_tools(settings, database)[0].servers()}
    assert [servers[name].state for name in ("github", "spotify", "archive")] == [
        "unavailable",
        "unavailable",
        "off",
    ]
    assert "GITHUB_TOKEN" in servers["github"].detail and "SPOTIFY_CLIENT_SECRET" in servers["spotify"].detail
