"""A page as it is read from a file: its text, and the structure that a reader sees in it.

Offsets count code points of `Page.text`. In a table, a row is one line, and a tab stands between its cells.
"""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Heading:
    """Opens a section at `start`. Level 1 is the outermost. One from an outline may not be in the text."""

    start: int
    title: str
    level: int = 1


@dataclass(frozen=True)
class Table:
    """The rows from `start` to `end`, and what is needed to read any one of them."""

    start: int
    end: int
    # One line with a cell for each column, the first included, however many lines were printed.
    header: str = ""
    # The title and any note on units, such as "(in millions)".
    caption: str = ""


@dataclass(frozen=True)
class Place:
    """Names the text from `start` up to the next place, as in "Sheet Prices, row 12" or "Slide 3"."""

    start: int
    name: str


@dataclass(frozen=True)
class Page:
    text: str = ""
    # The number printed on it, such as "iv", when that is not its position in the file.
    label: str = ""
    headings: list[Heading] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    # The slower reading that it waits for. With "ocr", `text` holds only what can be trusted.
    needs: Literal["ocr", "layout"] | None = None
    damaged: bool = False

    def place_of(self, start: int) -> str | None:
        return next((place.name for place in reversed(self.places) if place.start <= start), None)


@dataclass(frozen=True)
class Cut:
    """Where a passage stands, and what it needs beside its own text. See `Passage`."""

    page: int
    start: int
    end: int
    section: str = ""
    context: str = ""
    location: str | None = None


def in_context(text: str, section: str, context: str) -> str:
    """A passage as search reads it: under its section's title and its table's header."""
    title = section.rpartition(" > ")[2]
    is_said = title in " ".join(f"{context} {text}".split())
    return "\n".join(filter(None, ("" if is_said else title, context, text)))
