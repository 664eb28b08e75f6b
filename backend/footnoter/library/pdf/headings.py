"""A page's headings, from the file's outline and from its type."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from footnoter.core.pages import Heading, Table
from footnoter.library.pdf.characters import Characters, Line
from footnoter.library.pdf.cleaning import clean

_MOST_ENTRIES = 20_000
_LONGEST = 130
_TOP_IN_DESTINATION = {
    raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0, raw.PDFDEST_VIEW_FITBH: 0, raw.PDFDEST_VIEW_FITR: 3,
}  # fmt: skip
_MOST_ON_A_PAGE = 14
_NAMED = re.compile(
    r"(?i)(?:(part|chapter|appendix|annex)|(item|article|section)|note)\s+(?:\d+[A-C]?|[IVX]+|[A-H])\b(?![,)]|\.\d)"
)
_NUMBER = re.compile(r"(?:\d{1,2}|[A-H](?=\.\d))((?:\.\d{1,2})*)\.?\s+(?=[^\W\d_a-z])")
_OWN_SECTION = re.compile(r"(?i)abstract|references|bibliography|acknowledge?ments?|appendix|appendices")
_NEVER = re.compile(r"(?i)table of contents|(?:table|figure|fig\.) ?\d|[(•]|.*\(continued\)|page \d|/s/")
_FIGURES = re.compile(r"[\d%)$.=](?:(?<=[$=])|(?<=[\d%)])\s+[$(]*\d|(?<=\d),\d{3}|(?<=\.)(?:\.{3}| \. \.))")
_WORDED = re.compile(r"[^\W\d_]{3}|[\u3400-\u9fff\uac00-\ud7af]{2}")
_LINE = re.compile(".+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Title(NamedTuple):
    text: str
    level: int
    # How far through the page's text it is expected, from 0 to 1.
    share: float
    listed: bool = False


class Outline:
    def __init__(self, pdf: Any) -> None:
        self._entries: dict[int, list[tuple[str, int, Any]]] = {}
        self.depth = 0
        for entry in islice(pdf.get_toc(), _MOST_ENTRIES):
            try:
                title, target = " ".join(clean(entry.get_title()).split()), entry.get_dest()
            except (UnicodeError, pdfium.PdfiumError):
                continue
            if title and target and (index := target.get_index()) is not None:
                self._entries.setdefault(index, []).append((title[:300], entry.level + 1, target))
                self.depth = max(self.depth, entry.level + 1)
        # One or two bookmarks name the files that were merged, not sections.
        if sum(map(len, self._entries.values())) < 3:
            self._entries, self.depth = {}, 0

    def titles(self, index: int, characters: Characters) -> Iterator[Title]:
        for text, level, target in self._entries.get(index, ()):
            mode, place = target.get_view()
            # Some kinds of destination give the left edge before the top, and some neither.
            position = _TOP_IN_DESTINATION.get(mode, len(place))
            y = place[position] if position < len(place) else 0
            below = [line for line in characters.lines if line.y <= y + 2]
            line = max(below, key=lambda line: round(line.y), default=None)
            yield Title(text, level, line.start / len(characters.text) if line else 0, listed=True)


def page_headings(
    characters: Characters, outline: Outline, index: int, text: str, tables: list[Table]
) -> list[Heading]:
    titles = [*outline.titles(index, characters), *_by_type(characters, outline.depth)]
    if not titles:
        return []
    found: list[Heading] = []
    taken: set[int] = set()
    keyed: list[tuple[int, str]] = []
    for title in titles:
        expected = title.share * len(text)
        places = [] if title.listed else _whole_lines(title.text, text)
        if not places:
            keyed = keyed or [(line.start(), _key(line[0][:_LONGEST])) for line in _LINE.finditer(text)]
            matches = _matches(title, [key for _, key in keyed])
            places = [[keyed[number][0] for number in lines] for lines in matches]
        if places:
            starts = min(places, key=lambda starts: abs(starts[0] - expected))
            if title.listed or not (taken & {*starts} or any(t.start <= starts[0] < t.end for t in tables)):
                found.append(Heading(starts[0], title.text, title.level))
                taken.update(starts)
        elif title.listed:
            start = min((start for start, _ in keyed), key=lambda start: abs(start - expected), default=0)
            found.append(Heading(start, title.text, title.level))
    return sorted(found, key=lambda heading: heading.start)


def _whole_lines(title: str, text: str) -> list[list[int]]:
    """The usual case, and far quicker than comparing every line without its punctuation."""
    places, start, padded = [], -1, f"\n{text}\n"
    while (start := padded.find(f"\n{title}\n", start + 1)) >= 0:
        places.append([start])
    return places


def _key(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text).casefold()


def _matches(title: Title, keys: list[str]) -> list[range]:
    """The lines that print it, perhaps after a number; failing those, lines that start with it."""
    wanted = _key(title.text)
    whole, opening = [], []
    for first, key in enumerate(keys):
        if not key or not wanted:
            continue
        if wanted.startswith(key):
            last = first + 1
            while last < len(keys) and len(key) < len(wanted):
                key, last = key + keys[last], last + 1
            if key.startswith(wanted):
                whole.append(range(first, last))
        elif key.endswith(wanted) and len(key) - len(wanted) <= 4:
            whole.append(range(first, first + 1))
        elif key.startswith(wanted):
            opening.append(range(first, first + 1))
    return whole or opening


def _by_type(characters: Characters, depth: int) -> list[Title]:
    """Levels depend on nothing but the page, because pages are read apart."""
    lines = characters.lines
    if not lines:
        return []
    longest = sorted(lines, key=lambda line: -len(line.text))[:5]
    styles = [_style(characters, line.start + len(line.text) - 1) for line in longest[:2]]
    if styles[0] != styles[-1]:
        styles += [_style(characters, line.start + len(line.text) - 1) for line in longest[2:]]
    body, body_is_bold = max(styles, key=styles.count)
    _, bottom, _, top = characters.bounds
    titles: list[Title] = []
    previous: tuple[Line, tuple[float, bool]] | None = None
    full = max(len(longest[-1].text) * 0.8, 70)
    for above, line in zip([None, *lines], lines, strict=False):
        text = line.text
        # Asking for a line's type is slow, so the text rules out what it can first.
        if (
            len(text) > _LONGEST
            or (not previous and _is_prose(line, above, full, body))
            or _FIGURES.search(text)
        ):
            previous = None
            continue
        size, bold = style = _style(characters, line.start)
        large, bold = size >= body * 1.14, bold and not body_is_bold and size >= body * 0.89
        if not (large or bold or (text.isupper() and (_NAMED.match(text) or _NUMBER.match(text)))):
            previous = None
            continue
        end_size, ends_bold = _style(characters, line.start + len(text) - 1)
        if (bold and not large and not ends_bold) or end_size < size * 0.7:
            previous = None
            continue
        numbered = _NAMED.match(text) or _NUMBER.match(text)
        if previous and previous[1] == style and not numbered and _runs_on(previous[0], line, size):
            titles[-1] = titles[-1]._replace(text=f"{titles[-1].text} {text}")
        elif text[0].islower() or (
            not (numbered or large)
            and not bottom + (top - bottom) * 0.05 < line.y < top - (top - bottom) * 0.05
        ):
            previous = None
            continue
        else:
            titles.append(Title(text, depth + _level(text, size / body), line.start / len(characters.text)))
        previous = line, style
    titles = [
        title._replace(text=" ".join(clean(title.text.replace("\ufffe ", "\ufffe")).split()))
        for title in titles
    ]
    titles = [title for title in titles if _is_heading(title.text)]
    # So many are a table of contents, or the labels of a chart.
    return titles if len(titles) <= _MOST_ON_A_PAGE else []


def _is_prose(line: Line, above: Line | None, full: float, size: float) -> bool:
    """`full` is the length of a line that fills its column."""
    text = line.text
    if text[0].islower():
        return True
    if above and len(above.text) > full and above.text[-1] not in ".:" and 0 < above.y - line.y < size * 1.4:
        return True
    return (len(text) > max(full, 95) or _is_sentence(text)) and not _NAMED.match(text)


def _is_sentence(text: str) -> bool:
    return text.endswith((".", ",", ";")) and text.count(" ") >= 8


def _style(characters: Characters, index: int) -> tuple[float, bool]:
    size, turn = characters.size_and_turn(index)
    return (int(size * 10 + 0.5) or 1) / 10 if turn is not None else 0.1, characters.is_bold(index)


def _runs_on(above: Line, line: Line, size: float) -> bool:
    bare = _NAMED.fullmatch(above.text.rstrip(".:"))
    return -1 < above.y - line.y < size * 1.45 and bool(
        bare or len(above.text) > 45 or line.text[0].islower() or size > 13
    )


def _is_heading(text: str) -> bool:
    sentence = _is_sentence(text) and not _NAMED.match(text)
    return len(text) <= 200 and bool(_WORDED.search(text)) and not sentence and not _NEVER.match(text)


def _level(text: str, scale: float) -> int:
    if named := _NAMED.match(text):
        return 1 if named[1] else 2 if named[2] else 3
    if number := _NUMBER.match(text):
        return 2 + number[1].count(".")
    if scale >= 1.45 or _OWN_SECTION.fullmatch(text):
        return 2
    return 3 if scale >= 1.14 else 4 if text.isupper() else 5
