"""Tells a question about a document's title, author or date."""

import re

_FRONT_MATTER = re.compile(
    r"\b(?:title|authors?|presenter|publisher|date) of (?:th(?:e|is)|these) (?:\w+ )?"
    r"(?:document|file|paper|report|manual|book|article|letter|presentation|slides?|pdf)\b"
    r"|\bwho (?:wrote|published|presented|prepared|issued) (?:it|th(?:e|is)(?: \w+)?)\W*$"
    r"|\bwh(?:o|at) (?:is|are) (?:the|its) (?:title|authors?)\W*$",
    re.I,
)


def asks_for_front_matter(question: str) -> bool:
    """A first page gives its title, author and date without using those words, so search misses it."""
    return bool(_FRONT_MATTER.search(question))
