import subprocess
import sys

# In a process of its own, since the settings hold for the whole interpreter.
PROGRAM = """
import asyncio, gc, sys, weakref
from footnoter.cli import interpreter

class Cycle:
    def __init__(self):
        self.itself = self

async def until_freed(reference):
    while reference():
        await asyncio.sleep(0.01)

async def main():
    interpreter._STEP_SECONDS = 0.001
    collector = asyncio.create_task(interpreter.keep_pauses_short())
    await asyncio.sleep(0)
    await until_freed(weakref.ref(Cycle()))
    print("young freed")

    old = Cycle()
    gc.collect()
    old = weakref.ref(old)
    await asyncio.sleep(0.3)
    print("old kept" if old() else "old freed early")
    growth = [str(n) for n in range(sys.getallocatedblocks())]
    await until_freed(old)
    print("old freed")

asyncio.run(main())
"""


def test_young_cycles_are_freed_soon_and_old_ones_once_the_heap_has_grown():
    ended = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=60)
    assert ended.stdout.splitlines() == ["young freed", "old kept", "old freed"], ended.stderr
