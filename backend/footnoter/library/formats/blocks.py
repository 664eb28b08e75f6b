"""What every reader makes of its file: titles, prose and grids, in reading order."""

import re
from dataclasses import dataclass, field

from footnoter.core.errors import FootnoterError

# A format without pages is cut into parts of about this many characters.
PART_CHARACTERS = 5000
MAX_TABLE_CELLS = 5_000_000
MAX_NESTING = 250

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ud800-\udfff\ufeff\ufffe\uffff]"
)
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


@dataclass
class Title:
    text: str
    level: int = 1
    place: str = ""


@dataclass
class Prose:
    text: str
    # One of a list, which stands on the line after the one before.
    is_item: bool = False
    place: str = ""


@dataclass
class Grid:
    """Each cell is one line of text. A merged cell stands in every position that it covers."""

    rows: list[list[str]]
    # How many rows at the top the file marks as the header. Without any, the cells decide.
    header_rows: int = 0
    caption: str = ""
    # One for each row, or none.
    places: list[str] = field(default_factory=list)


Block = Title | Prose | Grid


@dataclass
class Content:
    """Each section starts a page: a slide, a sheet, or all of any other file."""

    sections: list[list[Block]]
    title: str = ""
    warnings: list[str] = field(default_factory=list)


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def tidy(text: str) -> str:
    """Keeps lines and their indentation. Tabs go, since they mark a table's cells."""
    lines = (
        _INVISIBLE.sub("", line).replace("\xa0", " ").expandtabs(4).rstrip() for line in text.splitlines()
    )
    return "\n".join(lines).strip("\n")


def raised(text: str) -> str:
    """A superscript, so that 10³ does not become 103."""
    return text.translate(_RAISED)


def flattened(blocks: list[Block]) -> str:
    """For a cell or a note, which has one line for all that it holds."""
    texts = (
        "; ".join(", ".join(filter(None, row)) for row in block.rows)
        if isinstance(block, Grid)
        else block.text
        for block in blocks
    )
    return one_line(" ".join(texts))


def too_long(max_pages: int) -> FootnoterError:
    return FootnoterError(
        "too_large",
        f"This file has more than {max_pages:,} pages, counting slides, or parts of about "
        f"{PART_CHARACTERS:,} characters. Split it, or raise FOOTNOTER_MAX_PAGES.",
    )


def too_deep() -> FootnoterError:
    return FootnoterError(
        "too_large",
        "This file's content is nested too deeply to be read. Export it as a PDF and upload that.",
    )


def check_table_size(cells: int) -> None:
    if cells > MAX_TABLE_CELLS:
        raise FootnoterError(
            "too_large",
            f"This file's tables span more than {MAX_TABLE_CELLS:,} cells, counting empty ones between the "
            "others. Split the file, or delete stray cells.",
        )
