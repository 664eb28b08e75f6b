import asyncio

import pytest

from footnoter.server import sse


async def sent(frames):
    return [piece async for piece in sse.frame_stream(frames).body_iterator]


@pytest.mark.parametrize("count", [0, 1, 64, 65, 500])
async def test_every_frame_is_sent_in_order_and_ready_ones_together(count):
    async def frames():
        for n in range(count):
            yield b"%d\n\n" % n

    pieces = await sent(frames())
    assert b"".join(pieces).split() == [b"%d" % n for n in range(count)]
    assert len(pieces) <= 1 + count // 32


async def test_a_silent_stream_gives_signs_of_life(monkeypatch):
    monkeypatch.setattr(sse, "_KEEP_ALIVE_SECONDS", 0.01)
    go_on = asyncio.Event()

    async def frames():
        await go_on.wait()
        yield b"last\n\n"

    stream = sse.frame_stream(frames()).body_iterator
    assert await anext(stream) == b": waiting\n\n"
    go_on.set()
    assert [piece async for piece in stream][-1] == b"last\n\n"


async def test_a_failure_ends_the_stream_after_what_came_before():
    async def frames():
        yield b"first\n\n"
        raise ValueError("broken")

    stream = sse.frame_stream(frames()).body_iterator
    assert await anext(stream) == b"first\n\n"
    with pytest.raises(ValueError, match="broken"):
        await anext(stream)
