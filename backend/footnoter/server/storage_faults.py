"""Answers 503 while the database is away, and 507 while the disk is full."""

import sys

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoter.server.problems import problem_for
from footnoter.store.faults import storage_fault


class ExplainStorageFaults:
    """A middleware, since looking up who is calling can meet them too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def noting(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception as error:
            if scope["type"] != "http" or has_begun or (fault := storage_fault(error)) is None:
                raise
            # Left as it is, the limit for JSON would turn this into a 413 for an upload.
            await RequestBodyLimitMiddleware(problem_for(fault), sys.maxsize)(scope, receive, send)
