"""A loopback stand-in that speaks all four providers' formats, and fails as it is told to."""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from tests.support import providers as wire
from tests.support.providers import LoopbackServer, Received, Reply

# A cut comes just before this word, where the text so far could pass for a whole answer.
LAST_WORD = "batteries"
ANSWER = f"The warranty lasts 24 months. It does not cover {LAST_WORD}."
_PLAN = json.dumps({"steps": [{"agent": "internal_agent", "task": ""}]})
_SCHEMA_FIELDS = {"response_format", "text", "output_config", "format"}
_BROKE = {"type": "server_error", "message": "the worker died"}


@dataclass(frozen=True)
class Format:
    stream: Callable[[str], Iterable[str]]
    # How it says, under a 200, that it has failed, and that it has given up.
    error: str
    abort: str


FORMATS = {
    "/v1/chat/completions": Format(
        lambda text: wire.chat_stream(text, {}),
        wire.sse({"error": _BROKE}),
        wire.chat_chunk(finish="abort") + "data: [DONE]\n\n",
    ),
    "/v1/responses": Format(
        wire.responses_stream,
        wire.sse({**_BROKE, "type": "error"}),
        wire.sse({"type": "response.failed", "response": {"error": _BROKE}}),
    ),
    "/v1/messages": Format(
        wire.messages_stream, wire.sse({"type": "error", "error": _BROKE}), wire.sse({"type": "message_stop"})
    ),
    "/api/chat": Format(
        wire.ollama_stream,
        json.dumps({"error": _BROKE["message"]}) + "\n",
        json.dumps({"done": True, "done_reason": "unload"}) + "\n",
    ),
}

Fault = Callable[["FaultyProvider", Format], Reply]


def _half(format: Format) -> list[str]:
    return list(takewhile(lambda chunk: LAST_WORD not in chunk, format.stream(ANSWER)))


def status(code: int, retry_after: int | None = None) -> Fault:
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return lambda *_: Reply({"error": {"message": "not now"}}, code, headers)


def hangs_at_once(provider: "FaultyProvider", _: Format) -> Reply:
    provider.mended.wait()
    return Reply(chunks=[], cut=True)


def hangs_halfway(provider: "FaultyProvider", format: Format) -> Reply:
    def chunks() -> Iterator[str]:
        yield from _half(format)
        provider.mended.wait()

    return Reply(chunks=chunks(), cut=True)


def drops_at_once(*_: object) -> Reply:
    return Reply(chunks=[], cut=True)


def drops_halfway(_: object, format: Format) -> Reply:
    return Reply(chunks=_half(format), cut=True)


def ends_halfway(_: object, format: Format) -> Reply:
    return Reply(chunks=_half(format))


def errs_halfway(_: object, format: Format) -> Reply:
    return Reply(chunks=[*_half(format), format.error])


def aborts_halfway(_: object, format: Format) -> Reply:
    return Reply(chunks=[*_half(format), format.abort])


class FaultyProvider(LoopbackServer):
    def __init__(self) -> None:
        super().__init__(self._respond)
        self.mended = threading.Event()
        # When each call for an answer came, since the last `fail`.
        self.asked_at: list[float] = []
        self._faults: Iterator[Fault] = iter(())
        self._plans_too = False
        self._connections: list[socket.socket] = []
        self.come_back()

    @property
    def settings(self) -> dict[str, str]:
        return {
            "FOOTNOTER_COMPATIBLE_BASE_URL": self.base_url,
            "FOOTNOTER_COMPATIBLE_API_KEY": "stand-in",
            "OPENAI_BASE_URL": self.base_url,
            "OPENAI_API_KEY": "stand-in",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "stand-in",
            "OLLAMA_HOST": self.url,
        }

    def fail(self, faults: Iterable[Fault], plans_too: bool = False) -> None:
        self.mended.clear()
        self._faults, self._plans_too, self.asked_at = iter(faults), plans_too, []

    def mend(self) -> None:
        self._faults = iter(())
        self.mended.set()

    def go_away(self) -> None:
        """Drops every connection and refuses new ones. The port stays bound, so nothing else can take it."""
        self.shutdown()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.socket.close()
        self.socket = socket.socket()
        self.server_bind()

    def come_back(self) -> None:
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.append(request)
        super().process_request(request, client_address)

    def _respond(self, request: Received) -> Reply:
        if (format := FORMATS.get(request.path)) is None:
            listed = wire.ollama_catalogue(request, {"stand-in:latest": ["completion"]})
            return listed or Reply({"data": [{"id": "stand-in"}], "has_more": False})
        plans = not _SCHEMA_FIELDS.isdisjoint(request.body or {})
        if not plans:
            self.asked_at.append(time.monotonic())
        if (self._plans_too or not plans) and (fault := next(self._faults, None)):
            return fault(self, format)
        return Reply(chunks=format.stream(_PLAN if plans else ANSWER))
