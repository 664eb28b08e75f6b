"""A run's events as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from fastapi.sse import EventSourceResponse, format_sse_event

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event

# Proxies drop a connection that stays silent while a slow model reads.
_KEEP_ALIVE_SECONDS = 15

EVENT_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Event, "description": "Server-sent events. Each one's `data` is one of these."}
}


def event_stream(events: AsyncIterator[Event]) -> EventSourceResponse:
    return frame_stream(_frames(events))


def frame_stream(frames: AsyncIterator[bytes]) -> EventSourceResponse:
    return EventSourceResponse(
        _kept_alive(frames), headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    )


async def _frames(events: AsyncIterator[Event]) -> AsyncIterator[bytes]:
    # On a shutdown or a long outage the stream ends early; a client sees that `run_finished` is missing.
    with suppress(FootnoterError):
        async for event in events:
            yield format_sse_event(data_str=event.model_dump_json(), event=event.type, id=str(event.seq))


async def _kept_alive(frames: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    async def read() -> bytes | None:
        return await anext(frames, None)

    upcoming = asyncio.create_task(read())
    try:
        while True:
            if not (await asyncio.wait([upcoming], timeout=_KEEP_ALIVE_SECONDS))[0]:
                yield b": waiting\n\n"
            elif frame := upcoming.result():
                upcoming = asyncio.create_task(read())
                yield frame
            else:
                return
    finally:
        upcoming.cancel()
