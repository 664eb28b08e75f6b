"""Reads from the terminal without holding up the event loop, which keeps the tool connections alive."""

import asyncio
import os
import sys
import threading
from contextlib import suppress


async def read_line(prompt: str) -> str | None:
    """None at the end of the input."""
    print(prompt, end="", file=sys.stderr, flush=True)
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        # Unbuffered, since a thread that waits inside `sys.stdin` holds a lock that Python needs to exit.
        line = b""
        with suppress(OSError):
            while not line.endswith(b"\n") and (byte := os.read(0, 1)):
                line += byte
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    line = await lines.get()
    return line.decode(errors="replace").strip() if line else None
