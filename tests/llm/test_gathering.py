import asyncio

import pytest

from footnoter.core.model import Completion
from footnoter.llm.gathering import gathered


async def test_what_has_arrived_is_one_piece_and_nothing_waits_for_more():
    shown = asyncio.Event()

    async def reply():
        yield "One "
        yield "two"
        await shown.wait()
        yield " three"
        yield Completion("")

    pieces = gathered(reply(), 60)
    assert await anext(pieces) == "One two"
    shown.set()
    assert [piece async for piece in pieces if piece != ""] == [" three", Completion("")]


async def test_text_comes_before_the_failure_that_followed_it():
    async def reply():
        yield "Half"
        raise ConnectionError

    pieces = gathered(reply(), 60)
    assert await anext(pieces) == "Half"
    with pytest.raises(ConnectionError):
        await anext(pieces)


@pytest.mark.parametrize("leaves", [True, False])
async def test_the_exchange_is_closed_when_the_reader_leaves_or_the_model_falls_silent(leaves):
    closed = []

    async def reply():
        try:
            yield "Half"
            await asyncio.Event().wait()
        finally:
            closed.append(True)

    pieces = gathered(reply(), 0.01)
    await anext(pieces)
    if leaves:
        await pieces.aclose()
    else:
        with pytest.raises(TimeoutError):
            await anext(pieces)
    assert closed
