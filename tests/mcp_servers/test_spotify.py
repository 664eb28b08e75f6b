import base64

import pytest

from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.spotify.api import Spotify
from footnoter.mcp_servers.spotify.server import build
from tests.support.web_services import Reply, in_turn, rate_limited, web_service

TOOL = "spotify_mood_recommend"


def tracks(*names):
    links = {name: {"spotify": f"https://open.spotify.com/track/{len(name)}"} for name in names}
    items = [{"name": name, "artists": [{"name": "Ana"}], "external_urls": links[name]} for name in names]
    return {"tracks": {"items": [*items, None]}}


def token(text, seconds=3600):
    return {"access_token": text, "token_type": "Bearer", "expires_in": seconds}


@pytest.fixture
def spotify(caller):
    routes = {"/api/token": token("one"), "/v1/search": tracks("Rain")}
    with web_service(routes) as service:
        spotify = caller(build(Spotify(service.url, service.url, "id", "secret"), Callers.trusting()))
        spotify.routes, spotify.requests = routes, service.requests
        yield spotify


async def test_a_mood_is_searched_for_as_plain_words(spotify):
    spotify.routes["/v1/search"] = tracks("Rain", "Rain", "![Drizzle](x)", "Mist")
    found = await spotify.ok(TOOL, mood='Rainy songs NOT year:"1990" -lo-fi', limit=2)
    sign_in, search = spotify.requests
    assert sign_in.body == {"grant_type": "client_credentials"}
    assert sign_in.headers["authorization"] == f"Basic {base64.b64encode(b'id:secret').decode()}"
    assert search.query == {"q": "rainy not year 1990 lo-fi", "type": "track", "limit": "10"}
    assert "search for the mood words" in found["text"] and len(found["sources"]) == 2
    assert found["text"].endswith("2. [!\\[Drizzle\\](x)](https://open.spotify.com/track/13) by Ana")

    assert "at most 10" in (await spotify.ok(TOOL, mood="calm", limit=50))["text"]
    assert spotify.requests[-1].query["limit"] == "10"
    spotify.routes["/v1/search"] = tracks()
    assert "found no tracks" in (await spotify.ok(TOOL, mood="calm"))["text"]
    assert "Give a mood" in await spotify.refused(TOOL, mood="some music")


async def test_only_whole_words_of_the_request_are_dropped(spotify):
    for mood, query in [("mood-boosting songs!", "mood-boosting"), ("I’m feeling sad", "sad")]:
        assert (await spotify.ok(TOOL, mood=mood))["searched_for"] == query


async def test_the_token_is_kept_until_it_expires_or_is_refused(spotify):
    spotify.routes["/api/token"] = in_turn(token("brief", 30), token("kept"), token("new"))
    spotify.routes["/v1/search"] = in_turn(*[tracks("Rain")] * 3, Reply({}, 401), tracks("Rain"))
    for _ in range(4):
        await spotify.ok(TOOL, mood="calm")
    used = [request.headers["authorization"][7:] for request in spotify.requests if request.method == "GET"]
    assert used == ["brief", "kept", "kept", "kept", "new"]


async def test_failures_name_their_cause(spotify):
    for route, reply, expected in [
        ("/api/token", Reply({"error": "invalid_client"}, 400), "invalid_client. Check SPOTIFY_CLIENT_ID"),
        ("/api/token", {"token": "x"}, "documented form"),
        ("/v1/search", Reply({"error": {"status": 403, "message": "Forbidden"}}, 403), "Premium"),
        ("/v1/search", Reply({}, 401), "401"),
        ("/v1/search", rate_limited(40), "in 40 s"),
        ("/v1/search", Reply(b"", 502), "502"),
        ("/v1/search", {"albums": {}}, "documented form"),
    ]:
        spotify.routes |= {"/api/token": token("one"), route: reply}
        assert expected in (await spotify.refused(TOOL, mood="calm")).replace("\\", "")
