"""Threads for the computing that every question needs: routing and search."""

import asyncio
import contextvars
import os
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

T = TypeVar("T")

# The event loop keeps a core. More threads would only take the interpreter's lock from it.
_THREADS = ThreadPoolExecutor(min(max(1, (os.cpu_count() or 1) - 1), 8), thread_name_prefix="computing")


async def compute(work: Callable[[], T], threads: Executor = _THREADS) -> T:
    """As `asyncio.to_thread`, but a burst of questions queues here, and not ahead of every read and write."""
    in_context = partial(contextvars.copy_context().run, work)
    return await asyncio.get_running_loop().run_in_executor(threads, in_context)
