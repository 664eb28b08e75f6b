"""Lets pages at the origins that the operator lists call the API, with a bearer credential and no cookie."""

from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoter.server.guard import INVITED, is_from_our_page

_EXPOSED = ("Retry-After", "Content-Disposition", "WWW-Authenticate", "X-Request-ID", "X-Should-Retry")


class CrossOrigin:
    """Outside all else, so that a preflight needs no credentials and a page can read every error."""

    def __init__(self, app: ASGIApp, origins: Collection[str]) -> None:
        self._app = app
        self._cors = CORSMiddleware(
            app,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=_EXPOSED,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_without_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [pair for pair in message["headers"] if pair[0].lower() != b"set-cookie"]
            await send(message)

        if scope["type"] == "http" and self._is_invited(Headers(scope=scope)):
            # A page on a sibling domain or another port is sent our cookie, even without a preflight.
            headers = [pair for pair in scope["headers"] if pair[0] != b"cookie"]
            await self._cors({**scope, "headers": headers, INVITED: True}, receive, send_without_cookies)
        else:
            # The guard refuses a stranger's preflight, and says why.
            await (self._app if scope.get("method") == "OPTIONS" else self._cors)(scope, receive, send)

    def _is_invited(self, headers: Headers) -> bool:
        return not is_from_our_page(headers) and self._cors.is_allowed_origin(headers["origin"])
