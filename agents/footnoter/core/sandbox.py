"""Where code that nobody has vouched for runs."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Execution:
    output: str
    errors: str
    exit_code: int
    # The limit that stopped it, in words for the person who asked.
    exceeded: str | None = None


class Sandbox(Protocol):
    async def run_python(self, code: str) -> Execution:
        """Each call gets a fresh sandbox. Without one, raises a FootnoterError that says what to install."""
        ...
