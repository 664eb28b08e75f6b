"""The Spotify tool. Spotify's recommendations are closed to new apps, so it searches for the mood's words."""

import re
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp_types import CallToolResult
from pydantic import Field

from footnoter.core.attribution import Attributed
from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema
from footnoter.mcp_servers.bundled import BundledServer, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.quoting import cited, inline, link
from footnoter.mcp_servers.spotify.api import MOST_TRACKS, Spotify, Track

# Filters, phrases, wildcards and exclusions. NOT and OR are operators only in capitals.
_QUERY_SYNTAX = re.compile(r'[:"*()\x00-\x1f]|(?<!\w)[+-]+')
# Words of the request, which would match titles such as "Happy Song". Half of "mood-boosting" would
# leave an exclusion.
_FILLER = re.compile(
    r"(?<!\S)(?:i['’]?m|i am|i feel|feeling|some|something|^an?|songs?|tracks?|tunes|music|playlist|mood)"
    r"[,.!?]*(?!\S)"
)


class Suggestion(Schema):
    title: str
    artists: list[str]
    album: str
    url: str


class Suggestions(Attributed):
    kind: Literal["tracks"] = "tracks"
    searched_for: str
    tracks: list[Suggestion]


def build(spotify: Spotify, callers: Callers) -> MCPServer:
    server = BundledServer(
        "spotify", "Suggests songs for a mood or an activity, by searching Spotify.", callers
    )

    @server.offer(
        "spotify, songs, playlist, tunes, recommend music, suggest music, find music, mood music, "
        "recommend tracks, something listen, play something",
        read_only=True,
        open_world=True,
    )
    async def spotify_mood_recommend(
        mood: Annotated[str, Field(max_length=200, description="Mood, activity or style of the music")],
        limit: Annotated[int, Field(ge=1, description=f"How many songs, at most {MOST_TRACKS}")] = 5,
    ) -> Annotated[CallToolResult, Suggestions]:
        """Suggest songs for a mood, by searching Spotify for its words."""
        query = _query(mood)
        found = Suggestions(searched_for=query, tracks=_distinct(await spotify.search(query))[:limit])
        if not found.tracks:
            return reply(f"A Spotify search for “{inline(query)}” found no tracks. Try other words.", found)
        heading = f"Tracks from a Spotify search for the mood words “{inline(query)}” (matched by words, not by sound)"
        heading += f". Spotify gives at most {MOST_TRACKS}" if limit > MOST_TRACKS else ""
        found.sources = [source for t in found.tracks for source in cited(t.url, t.title, _line(t))]
        lines = [f"{n}. {_line(track)}" for n, track in enumerate(found.tracks, 1)]
        return reply(f"{heading}:\n\n" + "\n".join(lines), found)

    return server


def _line(track: Suggestion) -> str:
    return f"{link(track.title, track.url)} by {inline(', '.join(track.artists) or 'an unnamed artist')}"


def _query(mood: str) -> str:
    plain = _QUERY_SYNTAX.sub(" ", mood.lower())
    if not (words := _FILLER.sub(" ", plain).split()):
        raise FootnoterError("invalid_arguments", "Give a mood or an activity, such as calm or running.")
    return " ".join(words)


def _distinct(tracks: list[Track]) -> list[Suggestion]:
    """A song comes back once for each album that it is on."""
    found: dict[tuple[str, ...], Suggestion] = {}
    for track in tracks:
        artists = [artist.name for artist in track.artists]
        album, url = track.album.name if track.album else "", track.external_urls.get("spotify", "")
        found.setdefault(
            (track.name.casefold(), *artists),
            Suggestion(title=track.name, artists=artists, album=album, url=url),
        )
    return list(found.values())
