"""Spotify's track search, with a client-credentials token that is kept until it expires."""

import asyncio
import base64
import time

from pydantic import BaseModel, Field

from footnoter.mcp_servers.web import ServiceError, WebService

# Spotify answers 400 above this.
MOST_TRACKS = 10
_RENEW_EARLY_SECONDS = 60
_CHECK_CREDENTIALS = "Check SPOTIFY_CLIENT_ID and SPOTIFY_CLIENT_SECRET."


class Named(BaseModel):
    name: str


class Track(Named):
    artists: list[Named] = []
    album: Named | None = None
    external_urls: dict[str, str] = {}


class _Page(BaseModel):
    items: list[Track | None]


class _Results(BaseModel):
    tracks: _Page


class _Token(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = 3600


class Spotify:
    def __init__(self, api_url: str, accounts_url: str, client_id: str, client_secret: str) -> None:
        credentials = base64.b64encode(f"{client_id}:{client_secret}".encode()).decode()
        self._accounts = WebService(
            "Spotify's sign-in", accounts_url, {"Authorization": f"Basic {credentials}"}, _CHECK_CREDENTIALS
        )
        self._api_url = api_url
        self._renewing = asyncio.Lock()
        self._token = ""
        self._good_until = 0.0

    async def search(self, query: str) -> list[Track]:
        token = await self._token_other_than(None)
        try:
            return await self._search(query, token)
        except ServiceError as error:
            if error.status != 401:
                raise
        # It was revoked before its time.
        return await self._search(query, await self._token_other_than(token))

    async def _search(self, query: str, token: str) -> list[Track]:
        advice = "An app in development mode works only while its owner has Spotify Premium."
        service = WebService("Spotify", self._api_url, {"Authorization": f"Bearer {token}"}, advice)
        found = await service.get("/v1/search", q=query, type="track", limit=MOST_TRACKS)
        return [track for track in found.shaped(_Results).tracks.items if track]

    async def _token_other_than(self, refused: str | None) -> str:
        async with self._renewing:
            if self._token == refused or time.monotonic() >= self._good_until:
                token = await self._sign_in()
                self._token = token.access_token
                self._good_until = time.monotonic() + token.expires_in - _RENEW_EARLY_SECONDS
            return self._token

    async def _sign_in(self) -> _Token:
        try:
            got = await self._accounts.send("POST", "/api/token", data={"grant_type": "client_credentials"})
        except ServiceError as error:
            # Wrong credentials get a 400 here, not a 401.
            if error.status == 400:
                raise ServiceError(f"{error.detail} {_CHECK_CREDENTIALS}", 400) from None
            raise
        return got.shaped(_Token)
