"""Adds up what all the processes of a bubblewrap sandbox use, since the kernel limits each alone."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from footnoter.tools.sandbox.limits import MEGABYTE, Limit, Limits

_KERNEL_BYTES_PER_FILE = 1024


def exceeded(root: Path, limits: Limits) -> Limit | None:
    """`root` is the sandbox's file system, as seen from outside. Its /proc lists its own processes only."""
    ticks = 0
    resident: dict[Path, int] = {}
    for process in root.glob("proc/[0-9]*"):
        with suppress(OSError):
            # Its own time, and that of the children it has waited for.
            ticks += sum(map(int, (process / "stat").read_bytes().rpartition(b")")[2].split()[11:15]))
            resident.update(_resident(process))
    if ticks / os.sysconf("SC_CLK_TCK") > limits.cpu_seconds + 0.5:
        return "cpu"
    room = limits.memory_mb * MEGABYTE - _scratch_bytes(root)
    # Resident sizes count shared pages many times, but they are far cheaper to read.
    if sum(resident.values()) > room and sum(_share(*each) for each in resident.items()) > room:
        return "memory"
    return None


def _resident(process: Path) -> Iterator[tuple[Path, int]]:
    # A process whose first thread has ended shows its memory under the others only.
    for thread in (process / "task").iterdir():
        if size := _total(thread / "status", b"VmRSS|VmSwap|VmPTE"):
            yield thread, size
            return


def _share(thread: Path, resident: int) -> int:
    try:
        return _total(thread / "smaps_rollup", b"Pss|SwapPss") + _total(thread / "status", b"VmPTE")
    except PermissionError:
        return resident
    except OSError:
        return 0


def _total(file: Path, fields: bytes) -> int:
    return 1024 * sum(map(int, re.findall(rb"(?m)^(?:%b):\s+(\d+) kB" % fields, file.read_bytes())))


def _scratch_bytes(root: Path) -> int:
    try:
        disk = os.statvfs(root / "tmp")
    except OSError:
        return 0
    files = disk.f_files - disk.f_ffree
    return (disk.f_blocks - disk.f_bfree) * disk.f_frsize + files * _KERNEL_BYTES_PER_FILE
