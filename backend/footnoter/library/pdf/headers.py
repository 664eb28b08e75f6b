"""What is needed to read a table's row: the header of each column, and the caption."""

import re
from collections import Counter

from footnoter.library.pdf.blocks import Cell, Grid, Span
from footnoter.library.pdf.cleaning import clean_line
from footnoter.library.pdf.rows import Phrase, Row, in_reading_order
from footnoter.library.pdf.rules import Rule
from footnoter.library.pdf.words import joined

_UNITS = re.compile(
    r"(?i)\([^()]*\b(?:millions?|thousands?|billions?|percent|000s?)\b[^()]*\)|\[in [^\]]*\]"
    r"|^\W*(?:[\w$€£.]+ ){0,3}in (?:millions|thousands|billions)\b.{0,80}$"
)
_NUMBERED = re.compile(r"(?i)(?:table|tab\.|tabelle|tableau|tabla|tabella|таблица|表|표)\s*[A-Z]?[\dIVX]")
_PERIOD = re.compile(r"(?i)\b(?:ended|ending|as of)\b|^[a-z]+ \d\d?,$")
_LONGEST_CAPTION = 300


def is_units(text: str) -> bool:
    return bool(_UNITS.fullmatch(text))


def is_numbered(caption: str) -> bool:
    return bool(_NUMBERED.match(caption))


def column_of(phrase: Phrase, columns: list[Span]) -> int:
    """The one that it overlaps most, or else the nearest."""
    overlaps = [min(right, phrase.right) - max(left, phrase.left) for left, right in columns]
    return overlaps.index(max(overlaps))


def stacked_header(
    rows: list[Row], columns: list[Span], across: list[Rule], down: list[Rule]
) -> tuple[list[list[Cell]], list[str]]:
    """The header's rows as they go into the text, and all that stands over each column."""
    printed: list[list[Cell]] = []
    over: list[Cell] = [[] for _ in columns]
    spanned_below = True
    for row in reversed(rows):
        cells: list[Cell] = [[] for _ in columns]
        titles: list[Cell] = [[] for _ in columns]
        phrases = [part for phrase in row.phrases for part in _parts(phrase, columns, not any(over))]
        spans = [
            _boxed_in(phrase, phrases, row, columns, down)
            or _span(phrase, phrases, row, columns, across, over)
            for phrase in phrases
        ]
        for phrase, span in zip(phrases, spans, strict=True):
            words = in_reading_order(phrase.words)
            cells[span[0]] += words
            # A note on units goes to the caption, unless it is about one column.
            for index in span if len(span) == 1 or not is_units(phrase.text) else ():
                titles[index] += words
        over = [new + old for new, old in zip(titles, over, strict=True)]
        spanned = any(len(span) > 1 for span in spans)
        if spanned or spanned_below:
            printed.insert(0, cells)
        else:
            printed[0] = [new + old for new, old in zip(cells, printed[0], strict=True)]
        spanned_below = spanned
    return printed, [clean_line(joined(cell)) for cell in over] if rows else []


def _parts(phrase: Phrase, columns: list[Span], lowest: bool) -> list[Phrase]:
    """Titles of narrow columns may stand only a wide space apart."""
    parts = [[phrase.words[0]]]
    for word in phrase.words[1:]:
        last = parts[-1][-1]
        wide = word.left - last.right > word.size * (0.36 if lowest else 0.45)
        if wide and column_of(Phrase([word]), columns) != column_of(Phrase([last]), columns):
            parts.append([])
        parts[-1].append(word)
    return [Phrase(words) for words in parts]


def _boxed_in(
    phrase: Phrase, phrases: list[Phrase], row: Row, columns: list[Span], down: list[Rule]
) -> list[int]:
    """The columns between the rules on either side of a title that has that room to itself."""
    sides = [rule.at for rule in down if rule.start < row.base - row.size * 0.3 < rule.end]
    left = max((side for side in sides if side < phrase.centre), default=None)
    right = min((side for side in sides if side > phrase.centre), default=None)
    if left is None or right is None or sum(left < other.centre < right for other in phrases) > 1:
        return []
    inside = [index for index, column in enumerate(columns) if left < sum(column) / 2 < right]
    return inside if len(inside) < len(columns) else []


def _span(
    phrase: Phrase, phrases: list[Phrase], row: Row, columns: list[Span], rules: list[Rule], below: list[Cell]
) -> list[int]:
    """The columns that a title stands over: those its underline reaches, or those it is centred on."""
    own = column_of(phrase, columns)
    if own == 0 and phrase.right < columns[1][0] and phrase.left < columns[0][1]:
        return [0]
    if len(phrases) == 1 and is_units(phrase.text):
        return list(range(1, len(columns)))
    centres = {index: (left + right) / 2 for index, (left, right) in enumerate(columns) if index}
    others = [other for other in phrases if other is not phrase and other.right > columns[1][0]]
    for rule in rules:
        if 0 < rule.at - row.base < row.size * 1.1 and rule.start < phrase.centre < rule.end:
            shared = any(rule.start < other.centre < rule.end for other in others)
            reached = [index for index, centre in centres.items() if rule.start - 2 < centre < rule.end + 2]
            if reached and not shared and (any(below) or rule.start > columns[0][0] + row.size):
                return reached
    covered = [index for index, centre in centres.items() if phrase.left < centre < phrase.right]
    own = max(own, 1)
    if not any(below):
        return covered if len(covered) > 1 else [own]
    if (
        len(covered) < 2
        and not _PERIOD.search(phrase.text)
        and _is_own_title(phrase, row, columns[own], below[own])
    ):
        return [own]
    repeats = Counter(joined(cell) for cell in below[1:] if cell)
    groups = 2 <= len(others) + 1 <= len(centres) / 2 and (max(repeats.values(), default=0) > 1)
    share = _share(phrase, others, centres, own)
    if _PERIOD.search(phrase.text) or is_units(phrase.text):
        return share
    left, right = columns[share[0]][0], columns[share[-1]][1]
    heads_share = (
        abs(phrase.centre - (left + right) / 2) < (right - left) * 0.2 or abs(phrase.left - left) < row.size
    )
    if groups and heads_share:
        return share
    return _centred_on(phrase, others, columns, row.size) or covered or [own]


def _share(phrase: Phrase, others: list[Phrase], centres: dict[int, float], own: int) -> list[int]:
    """Its columns if the row's titles divide them all: evenly if that fits, or else each to the nearest."""
    if others and len(centres) % (len(others) + 1) == 0:
        width = len(centres) // (len(others) + 1)
        first = 1 + width * sum(other.left < phrase.left for other in others)
        if first <= own < first + width:
            return list(range(first, first + width))
    nearest = [
        i for i, x in centres.items() if all(abs(x - phrase.centre) < abs(x - o.centre) for o in others)
    ]
    return nearest or [own]


def _is_own_title(phrase: Phrase, row: Row, column: Span, below: Cell) -> bool:
    """Whether it is all that stands over its column, or the first word of a title that wraps."""
    if not below:
        return column[0] - row.size < phrase.centre < column[1] + row.size
    is_word = len(phrase.words) == 1 and phrase.text[0].isalpha() and below[0].text[0].isalpha()
    return is_word and below[0].base - row.base < row.size * 1.35 and below[0].left - row.size < phrase.left


def _centred_on(phrase: Phrase, others: list[Phrase], columns: list[Span], size: float) -> list[int]:
    left, right = columns[max(column_of(phrase, columns), 1)]
    if min(abs(phrase.right - right), abs(phrase.left - left)) < size * 0.6 or left < phrase.centre < right:
        return []
    for first in range(1, len(columns) - 1):
        left, right = columns[first][0], columns[first + 1][1]
        free = not any(left < other.centre < right for other in others)
        if free and abs((left + right) / 2 - phrase.centre) < size:
            return [first, first + 1]
    return []


def header_above(grid: Grid, rows: list[Row], across: list[Rule], down: list[Rule]) -> list[str]:
    """Of a boxed table whose header is outside its rules. Those lines stay as they are in the text."""
    columns = [column or (0.0, 0.0) for column in grid.columns]
    edge = min(word.base for word in grid.words)
    above: list[Row] = []
    for row in reversed([row for row in rows if row.base < edge][-6:]):
        if (
            edge - row.base > row.size * 2.6
            or row.phrases[-1].left < columns[0][1]
            or row.size > grid.words[0].size * 1.5
        ):
            break
        above.insert(0, row)
        edge = row.base
    header = stacked_header(above, columns, across, down)[1]
    return header if sum(map(bool, header)) > max(2, len(columns) * 0.7) else []


def caption(grid: Grid, rows: list[Row]) -> str:
    """`rows` are those of the table's part of the page that are in no table."""
    words = grid.words
    top, bottom = min(word.base for word in words), max(word.base for word in words)
    above = _paragraphs([row for row in reversed(rows) if row.base < top][:10], top, upwards=True)
    below = _paragraphs([row for row in rows if row.base > bottom][:6], bottom, upwards=False)
    numbered = [(gap, text) for gap, text in (*above[:3], *below[:1]) if is_numbered(text)]
    if numbered:
        title = min(numbered)[1][:_LONGEST_CAPTION]
    else:
        lines: list[str] = []
        for _, text in above[:4]:
            is_sentence = text.endswith((".", ":")) or len(text) > 150
            if not (is_sentence and any(not is_units(line) for line in lines)):
                lines.insert(0, re.split(r"(?<=[a-z)]{2}\.) (?=[A-Z])", text)[-1] if is_sentence else text)
            if is_sentence:
                break
        title = " ".join(lines)
        if len(title) > _LONGEST_CAPTION:
            title = title[-_LONGEST_CAPTION:].split(" ", 1)[-1]
    inside = [clean_line(joined(cell)) for row in grid.rows[:4] for cell in row if cell]
    notes = (
        found[0] for text in (*inside, *(text for _, text in above[:3])) if (found := _UNITS.search(text))
    )
    note = next(notes, "")[:_LONGEST_CAPTION]
    return title if note in title else f"{title} {note}".strip()


def _paragraphs(rows: list[Row], edge: float, upwards: bool) -> list[tuple[float, str]]:
    """Outwards from a table's edge until a wide gap, each with its distance from the edge."""
    groups: list[list[Row]] = []
    last = edge
    for row in rows:
        gap, last = abs(row.base - last), row.base
        if gap > row.size * 4.5:
            break
        if groups and gap < row.size * 1.45 and row.bold == groups[-1][-1].bold:
            groups[-1].append(row)
        else:
            groups.append([row])
    paragraphs = []
    for group in groups:
        words = [word for row in (group[::-1] if upwards else group) for word in in_reading_order(row.words)]
        text = clean_line(joined(words))
        if text.lower() != "table of contents":
            paragraphs.append((abs(group[0].base - edge), text))
    return paragraphs
