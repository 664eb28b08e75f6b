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
    return EventSourceResponse(
        _frames(events), headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    )


async def _frames(events: AsyncIterator[Event]) -> AsyncIterator[bytes]:
    async def read() -> Event | None:
        # On a shutdown or a long outage the stream ends early; a client sees that `run_finished` is missing.
        with suppress(FootnoterError):
            return await anext(events, None)
        return None

    upcoming = asyncio.create_task(read())
    try:
        while True:
            if not (await asyncio.wait([upcoming], timeout=_KEEP_ALIVE_SECONDS))[0]:
                yield b": waiting\n\n"
            elif event := upcoming.result():
                upcoming = asyncio.create_task(read())
                yield format_sse_event(data_str=event.model_dump_json(), event=event.type, id=str(event.seq))
            else:
                return
    finally:
        upcoming.cancel()
