"""Keeps other sites away from the server, and sets the browser's safety headers."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoter.core.addresses import is_loopback
from footnoter.server.problems import problem

# Set in the scope of a request whose origin FOOTNOTER_CORS_ORIGINS lists.
INVITED = "footnoter.invited"

_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data: blob:; "
        "font-src 'self' data:; connect-src 'self'; worker-src 'self'; manifest-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # Browsers apply it only to requests made without CORS, so it doesn't hinder an invited origin.
    "Cross-Origin-Resource-Policy": "same-origin",
}


class BrowserGuard:
    """A foreign Host means DNS rebinding; a foreign Origin means another site's page is calling.

    With accounts any Host will do, since a page at another name gets no cookie of ours.
    """

    def __init__(self, app: ASGIApp, accounts: bool = False) -> None:
        self._app = app
        self._accounts = accounts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent.update(_SAFETY_HEADERS)
                if self._accounts:
                    # Neither a proxy nor the next person at this browser may be given it.
                    sent.setdefault("Cache-Control", "no-store")
            await send(message)

        headers = Headers(scope=scope)
        refusal = None if self._accounts else _foreign_host(headers)
        if not (refusal or scope.get(INVITED)):
            refusal = (
                _from_another_site(headers, scope["method"]) if self._accounts else _from_a_page(headers)
            )
        handler = refusal or self._app
        await handler(scope, receive, send_with_headers)


def is_from_our_page(headers: Headers) -> bool:
    """Or from no page at all."""
    return headers.get("sec-fetch-site") == "same-origin" or _has_our_origin(headers)


def _foreign_host(headers: Headers) -> Response | None:
    host = headers.get("host", "")
    try:
        name = "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        return problem("foreign_host", "This server answers only at localhost or 127.0.0.1.")
    return None


def _from_a_page(headers: Headers) -> Response | None:
    return None if _has_our_origin(headers) else _foreign_origin()


def _from_another_site(headers: Headers, method: str) -> Response | None:
    """SameSite alone would let in a page on a sibling domain, or on another port."""
    site = headers.get("sec-fetch-site")
    # The browser's own word holds even behind a proxy that rewrites Host.
    if site == "same-origin":
        return None
    writes_from_elsewhere = method not in ("GET", "HEAD") and site not in (None, "none")
    return _foreign_origin() if writes_from_elsewhere or not _has_our_origin(headers) else None


def _has_our_origin(headers: Headers) -> bool:
    host = headers.get("host", "")
    return headers.get("origin", f"http://{host}").partition("://")[2].lower() == host.lower()


def _foreign_origin() -> Response:
    return problem(
        "foreign_origin",
        "Pages from another origin may not call this server, unless FOOTNOTER_CORS_ORIGINS lists it.",
    )
