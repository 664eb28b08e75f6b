"""What an operator's filter is written against. This module is public; docs/integrations.md describes it."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Literal

__all__ = ["About", "Blocked", "Filter", "Part"]

# A `detail` is any other text that comes with an answer: a quote, a step's answer, a tool's result.
Part = Literal["question", "answer", "detail"]


@dataclass(frozen=True)
class About:
    part: Part
    # None while accounts are off, and in `footnoter run`.
    username: str | None


class Blocked(Exception):
    """Refuses a text. The reason is shown and stored, so it should not repeat that text."""

    def __init__(self, reason: str = "") -> None:
        super().__init__(reason)
        self.reason = reason


class Filter:
    """Override either method, with `def` or `async def`. Return the text to use, or raise `Blocked`."""

    def question(self, text: str, about: About) -> str | Awaitable[str]:
        return text

    def answer(self, text: str, about: About) -> str | Awaitable[str]:
        return text
