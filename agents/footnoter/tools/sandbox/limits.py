"""What one sandbox may use, and what is said when it wants more."""

from dataclasses import dataclass
from typing import Literal

MEGABYTE = 1024 * 1024

Limit = Literal["memory", "processes", "scratch", "cpu", "time", "output"]


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 256
    # Threads count too.
    processes: int = 64
    scratch_mb: int = 16
    cpu_seconds: int = 10
    seconds: float = 30
    output_bytes: int = 1_000_000

    def describe(self, limit: Limit) -> str:
        return {
            "memory": f"It went over the sandbox's memory limit of {self.memory_mb} MB.",
            "processes": f"It went over the sandbox's limit of {self.processes} processes and threads.",
            "scratch": f"It went over the sandbox's limit of {self.scratch_mb} MB of files in /tmp.",
            "cpu": f"It went over the sandbox's CPU time limit of {self.cpu_seconds} s.",
            "time": f"It went over the sandbox's time limit of {self.seconds:g} s.",
            "output": f"It went over the sandbox's output limit of {self.output_bytes:,} bytes.",
        }[limit]
