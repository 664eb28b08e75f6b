"""Chooses a document's title."""

import re
import textwrap
from collections.abc import Sequence

LONGEST_TITLE = 100

# What authoring tools put in the title field when nobody has set it.
_LEFT_BY_A_TOOL = re.compile(
    r"""^(?:untitled|unknown|unnamed|no\ title|title|document|doc|slide|presentation|book|sheet|layout|print
        |scan|scanned\ (?:image|document)|powerpoint\ presentation|\(?anonymous\)?|about:blank)
        (?:\ document)?[\s\d_-]*$
    | ^microsoft\ \w+\ - | ^[a-z]:\\ | ^/ | ^\w+://
    | \.(?:pdf|docx?|pptx?|xlsx?|odt|rtf|txt|html?|indd|qx[dp]|dvi|tex|ps|eps|ai|cdr|fm|tiff?|jpe?g|png)$
    | ^[\da-f-]{12,}$ | ^\S*_\S*$""",
    re.IGNORECASE | re.VERBOSE,
)


def meaningful_title(stated: str) -> str:
    """The title from a file's metadata, or nothing if it says nothing."""
    title = " ".join(stated.split())
    return _shortened(title) if _has_words(title) and not _LEFT_BY_A_TOOL.search(title[:500]) else ""


def prominent_line(lines: Sequence[tuple[str, float]]) -> str:
    """The first line in the largest type, with the lines that continue it when it is a heading."""
    worded = [(text, size) for text, size in lines if _has_words(text)]
    if not worded:
        return ""
    sizes = [size for _, size in worded]
    first = last = sizes.index(max(sizes))
    is_heading = sizes.count(sizes[first]) <= len(sizes) / 2
    while is_heading and last + 1 < len(sizes) and sizes[last + 1] == sizes[first]:
        last += 1
    return _shortened(" ".join(text for text, _ in worded[first : last + 1]))


def _has_words(text: str) -> bool:
    return sum(character.isalpha() for character in text) >= (3 if text.isascii() else 2)


def _shortened(title: str) -> str:
    title = re.sub(r"[_=.*-]{4,}", " ", title).strip()
    return textwrap.shorten(title, LONGEST_TITLE, placeholder="") or title[:LONGEST_TITLE]
