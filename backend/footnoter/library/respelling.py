"""Finds a quote again on a page whose text was replaced by a better reading."""

import re
import unicodedata

# Readings differ in spacing, line-end hyphens, dot leaders and ligatures.
_IGNORED = re.compile(r"[\s\u00ad]+|(?<=[^\W\d])-(?=\s*[^\W\d])|(?:\. ?){4,}")


def _essence(text: str) -> tuple[str, list[int]]:
    """What every reading has in common, and where each of its characters stands in `text`."""
    blanked = _IGNORED.sub(lambda match: " " * len(match[0]), text)
    kept = [
        (letter, index)
        for index, character in enumerate(blanked)
        if character != " "
        for letter in unicodedata.normalize("NFKD", character)
    ]
    return "".join(letter for letter, _ in kept), [index for _, index in kept]


def find_again(text: str, quote: str, near: int) -> tuple[int, int] | None:
    """The span of `text` that has the quote's words. Of several, the one nearest to where it stood."""
    if text.startswith(quote, near):
        return near, near + len(quote)
    (page, offsets), wanted = _essence(text), _essence(quote)[0]
    if not wanted:
        return None
    found = re.finditer(re.escape(wanted), page)
    spans = [(offsets[match.start()], offsets[match.end() - 1] + 1) for match in found]
    return min(spans, key=lambda span: abs(span[0] - near), default=None)
