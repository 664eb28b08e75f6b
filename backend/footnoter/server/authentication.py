"""Says who a request is from, and turns away strangers before their body is read."""

import sys

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import cookie_parser
from starlette.types import ASGIApp, Receive, Scope, Send

from footnoter.accounts.service import Accounts, Caller
from footnoter.accounts.users import not_signed_in
from footnoter.server.problems import problem

COOKIE = "footnoter_token"
# Every other path needs credentials, so a route that is added later is closed from the start.
_PUBLIC = frozenset({"/", "/docs", "/openapi.json", "/auth", "/register", "/login", "/health", "/metrics"})
# The same for everyone, so nobody is looked up: these must answer while the database is down.
_ANONYMOUS = ("/static/", "/health/")


async def authenticate(accounts: Accounts, headers: Headers) -> Caller | None:
    """A bearer token or API key decides. Without one, the cookie does."""
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return await accounts.identify(bearer.strip())
    return await accounts.identify(cookie_parser("; ".join(headers.getlist("cookie"))).get(COOKIE))


class Authentication:
    """Leaves the Caller, or None on a public path, in `request.state.caller`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] != "lifespan" and not scope["path"].startswith(_ANONYMOUS):
            caller = await authenticate(scope["state"]["services"].accounts, Headers(scope=scope))
            scope["state"] = scope["state"] | {"caller": caller}
            if caller is None and scope["path"] not in _PUBLIC:
                refusal = not_signed_in()
                # The body is never read. Left as it is, the limit for JSON would turn an upload's 401 into 413.
                handler = RequestBodyLimitMiddleware(problem(refusal.code, refusal.detail), sys.maxsize)
        await handler(scope, receive, send)
