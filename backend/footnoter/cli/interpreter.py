"""Python's own settings, for a process that serves many at once."""

import asyncio
import ctypes
import gc
import sys
from itertools import count

_STEP_SECONDS = 0.1
_STEPS_BETWEEN_WEIGHINGS = 100
_GROWTH_BEFORE_A_FULL_COLLECTION = 1.25
_NEVER = 2**30


async def keep_pauses_short() -> None:
    """Takes over garbage collection, which stops every thread, and trims the heap. Start it once all is built."""
    # The event loop waits this long for a busy thread after each read and write. The usual is 5 ms.
    sys.setswitchinterval(0.001)
    gc.freeze()
    # Python counts what is made less what is freed. On a busy server that stays low while young objects pile up.
    gc.set_threshold(20_000, 1, _NEVER)
    blocks = sys.getallocatedblocks()
    for step in count(1):
        await asyncio.sleep(_STEP_SECONDS)
        gc.collect(1)
        if step % _STEPS_BETWEEN_WEIGHINGS == 0:
            # With another allocator there is no count, and every weighing collects.
            if sys.getallocatedblocks() >= _GROWTH_BEFORE_A_FULL_COLLECTION * blocks:
                gc.collect()
                blocks = sys.getallocatedblocks()
            blocks = min(blocks, sys.getallocatedblocks())
            await asyncio.to_thread(_give_back_free_memory)


def _give_back_free_memory() -> None:
    """glibc keeps what each thread has freed, so every thread that has read a long file would hold its peak."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
