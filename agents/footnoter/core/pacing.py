"""Spreads a burst of work over many rounds of the event loop, so that each round stays short."""

import asyncio
from weakref import WeakValueDictionary

_lines: WeakValueDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakValueDictionary()


async def wait_in_line() -> None:
    """Lets callers go on in order, at most one in a round. Whatever doesn't call it overtakes them all."""
    async with _lines.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        await asyncio.sleep(0)
