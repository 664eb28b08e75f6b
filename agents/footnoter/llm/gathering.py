"""Reads a model's reply ahead of whoever uses it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from footnoter.core.model import Completion
from footnoter.core.pacing import wait_in_line

Pieces = AsyncGenerator[str | Completion, None]


async def gathered(pieces: Pieces, longest_silence: float) -> Pieces:
    """The same reply, with the text that has already arrived joined into one piece.

    Each piece is checked, stored and sent, so a busy server would otherwise fall further behind with every word.
    """
    texts: list[str] = []
    arrived = asyncio.Event()

    async def read() -> Completion | None:
        try:
            async with aclosing(pieces):
                async for piece in pieces:
                    if isinstance(piece, Completion):
                        return piece
                    if not texts:
                        # Meanwhile more words arrive, and one read takes them all.
                        await wait_in_line()
                    texts.append(piece)
                    arrived.set()
            return None
        finally:
            arrived.set()

    reader = asyncio.create_task(read())
    try:
        while texts or not reader.done():
            if not texts:
                async with asyncio.timeout(longest_silence):
                    await arrived.wait()
            arrived.clear()
            text = "".join(texts)
            texts.clear()
            yield text
        if completion := reader.result():
            yield completion
    finally:
        if reader.cancel():
            await asyncio.wait([reader])
        if not reader.cancelled():
            reader.exception()  # Or asyncio would log one that no longer matters.
