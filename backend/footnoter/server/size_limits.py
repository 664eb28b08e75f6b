"""Gives a body that is too large the same kind of error as everything else."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoter.server.problems import problem


class ExplainSizeLimits:
    """Starlette's limiter answers in plain text, from outside every middleware that an app can add."""

    def __init__(self, app: ASGIApp, detail: str) -> None:
        self._app = app
        self._detail = detail

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def send_or_replace(message: Message) -> None:
            nonlocal replaced
            if message.get("status") == 413 and b"text/plain" in dict(message["headers"]).get(
                b"content-type", b""
            ):
                replaced = True
                await problem("too_large", self._detail)(scope, receive, send)
            elif not replaced:
                await send(message)

        await self._app(scope, receive, send_or_replace)
