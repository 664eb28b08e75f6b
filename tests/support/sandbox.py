"""The real bubblewrap sandbox."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from footnoter.tools.sandbox.bubblewrap import Bubblewrap
from footnoter.tools.sandbox.limits import Limits
from footnoter.tools.sandbox.service import Sandboxes
from tests.support.needs import unavailable

DICE = (Path(__file__).parents[2] / "examples/dice.py").read_text()


@cache
def _status():
    # In a thread, since the caller may have an event loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, _sandboxes().status()).result()


@cache
def _sandboxes(**limits):
    return Sandboxes([Bubblewrap()], Limits(**limits))


def need_sandbox(**limits):
    if not _status().available:
        unavailable(_status().detail)
    return _sandboxes(**limits)
