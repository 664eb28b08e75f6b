"""Places that a query names, such as "page 12" and "Table 3", and where a document has them."""

import re
from dataclasses import dataclass

from sqlalchemy import Connection

from footnoter.core.documents import Passage
from footnoter.store import documents, keywords

LAST_PAGE = "last"

_MOST_PAGES = 20
_MOST_LABELS = 8
_ORDINALS = {
    word: str(number)
    for number, names in enumerate(("first cover front title", "second", "third", "fourth", "fifth"), 1)
    for word in names.split()
} | {"last": LAST_PAGE, "final": LAST_PAGE}
_JOINER = r"(?: ?[-–,&] ?| (?:to|and|or|through) |, and )"
# "iv" or "A-3". A lone "i" is a page only where no verb can follow it.
_PRINTED = r"(?<= )(?:[ivx]{2,6}|[vx]|i(?= ?(?:\W\W|\W?$))|[a-z]-\d{1,3})"
_PAGE = re.compile(
    r"\b(?:pages?|slides?|pp?\.|pg\.?|p[aá]gin[ae]s?|seiten?) ?(?:no\.? ?|number |#)?"
    rf"(?P<numbers>\d{{1,4}}(?:{_JOINER}\d{{1,4}}){{0,20}}|{_PRINTED})\b"
    rf"|\b(?P<ordinal>{'|'.join(_ORDINALS)}|\d{{1,4}}(?:st|nd|rd|th)) (?:page|slide)\b"
    r"|第 ?(?P<chinese>\d{1,4}) ?[页頁]|(?<!\d)(?P<japanese>\d{1,4}) ?ページ",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(\d+)(?:(?: ?[-–] ?| to | through )(\d+))?", re.IGNORECASE)

_SECTION = ("section", "chapter", "clause", "article", "paragraph", "sezione", "capitolo", "kapitel")
_KINDS = (
    ("table", "tab", "tabella", "tabelle", "tabla", "tableau"),
    ("figure", "fig", "figura", "abbildung"),
    ("appendix", "annex"),
    *((kind,) for kind in ("chart", "exhibit", "schedule", "note", "item", "part", "algorithm", "unit")),
    _SECTION,
)
_NAMES = {name: kind for kind in _KINDS for name in kind}
_NUMBER = r"(?:[A-Z][-.]?)?\d{1,3}(?:[-.]\d{1,3}){0,4}[A-Z]?|(?<= )(?:[IVX]{1,5}|[A-H])"
_LABEL = re.compile(rf"\b((?i:{'|'.join(_NAMES)}))s?\.? ?({_NUMBER})\b")

# A page's printed number is seldom further than this behind its position in the file.
_LONGEST_FRONT_MATTER = 40
_EDGE_CHARACTERS = 120


@dataclass(frozen=True)
class Label:
    names: tuple[str, ...]
    number: str

    @property
    def match(self) -> str:
        """For the keyword index. A section's heading may be its number alone."""
        names = ("",) if self.names == _SECTION else self.names
        return " OR ".join(keywords.phrase(f"{name} {self.number}") for name in names)

    def is_on(self, passage: Passage) -> bool:
        """Whether the passage stands under this caption or heading, and does not merely mention it."""
        name, number = rf"(?i:{'|'.join(self.names)})\.?\s?", re.escape(self.number)
        caption = rf"^\W{{0,4}}{name}{number}(?![-.]?\d|\w)(?:\s?[:.|–—-]|\s+[^\sa-z]|\s*$)"
        heading = rf"(?:{name}){'?' * (self.names == _SECTION)}{number}(?!\w|[-,]\d)"
        return bool(re.search(caption, f"{passage.context}\n{passage.text}", re.MULTILINE)) or any(
            re.match(heading, title) for title in passage.section.split(" > ")
        )


def labels_in(query: str) -> list[Label]:
    found = (
        Label(_NAMES[name.lower()], number)
        for name, number in _LABEL.findall(query)
        if name.lower() in _NAMES
    )
    return list(dict.fromkeys(found))[:_MOST_LABELS]


def pages_in(query: str) -> list[str]:
    """Each is a number, a printed label such as "iv", or `LAST_PAGE`."""
    pages: list[str] = []
    for match in _PAGE.finditer(query):
        named = next(filter(None, match.groups())).lower()
        if not named[0].isdigit():
            pages.append(_ORDINALS.get(named, named))
            continue
        for first, last in _RANGE.findall(named):
            pages += map(str, range(int(first), max(int(first), int(last or first)) + 1)[:_MOST_PAGES])
    return list(dict.fromkeys(pages))[:_MOST_PAGES]


def without_pages(query: str) -> str:
    return _PAGE.sub(" ", query)


def pages_printed_as(connection: Connection, document_id: str, names: list[str]) -> set[int]:
    """By the file's own labels, or else by a number at a page's top or foot that its neighbour continues."""
    rows = documents.page_edges(connection, document_id, _EDGE_CHARACTERS)
    if labelled := {number for number, label, _, _ in rows if label in names}:
        return labelled
    edges = {number: (top, foot) for number, _, top, foot in rows}

    def shows(number: int, printed: int) -> bool:
        top, foot = edges.get(number, ("", ""))
        lines = [
            re.sub(r" (of|/) \d+$", "", line).strip("-– ").split()
            for line in (*top.split("\n")[:2], *foot.split("\n")[-2:])
        ]
        return any(str(printed) in (line[0], line[-1]) for line in lines if line)

    return {
        number
        for printed in map(int, filter(str.isdecimal, names))
        for number in range(printed, printed + _LONGEST_FRONT_MATTER)
        if shows(number, printed) and (shows(number - 1, printed - 1) or shows(number + 1, printed + 1))
    }
