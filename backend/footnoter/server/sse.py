"""A run's events as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from fastapi.sse import EventSourceResponse, format_sse_event

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event
from footnoter.core.pacing import wait_in_line

# Proxies drop a connection that stays silent while a slow model reads.
_KEEP_ALIVE_SECONDS = 15
_FRAMES_AHEAD = 64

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
    """Frames that are ready together are sent together."""
    ready = asyncio.Queue[bytes](_FRAMES_AHEAD)

    async def read() -> None:
        async for frame in frames:
            await ready.put(frame)

    def wake(_: object) -> None:
        if ready.empty():
            ready.put_nowait(b"")

    reader = asyncio.create_task(read())
    reader.add_done_callback(wake)
    try:
        while not (reader.done() and ready.empty()):
            try:
                async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                    first = await ready.get()
            except TimeoutError:
                first = b": waiting\n\n"
            await wait_in_line()
            if joined := b"".join([first, *(ready.get_nowait() for _ in range(ready.qsize()))]):
                yield joined
        reader.result()
    finally:
        reader.cancel()
