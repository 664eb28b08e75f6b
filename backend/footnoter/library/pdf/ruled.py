"""Finds tables whose cells are boxed in, with pdfplumber's table finder.

It is given PDFium's rules and words, because pdfplumber's own parser takes about 0.4 s a page.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from footnoter.library.pdf.blocks import Cell, Grid
from footnoter.library.pdf.characters import Rectangle
from footnoter.library.pdf.cleaning import clean_line
from footnoter.library.pdf.rows import Phrase, Row, in_reading_order, rows_of
from footnoter.library.pdf.rules import Rule
from footnoter.library.pdf.words import Word, joined

_TOLERANCE = 3
# The finder's time grows with the square of these. A chart's grid or a drawing may have far more.
_MOST_RULES = 600
_MOST_CROSSINGS = 3000


def ruled_tables(words: list[Word], across: list[Rule], down: list[Rule]) -> Iterator[Grid]:
    if len(across) < 2 or not down or len(across) + len(down) > _MOST_RULES:
        return
    # Importing it takes as long as reading ten pages, and most files have no such table.
    from pdfplumber import table

    edges = [_edge("h", r.start, r.at, r.end, r.at) for r in across]
    edges += [_edge("v", r.at, r.start, r.at, r.end) for r in (*down, *_open_sides(across, down))]
    edges = table.merge_edges(edges, _TOLERANCE, _TOLERANCE, _TOLERANCE, _TOLERANCE)
    crossings = table.edges_to_intersections(edges, _TOLERANCE, _TOLERANCE)
    if len(crossings) > _MOST_CROSSINGS:
        return
    free = list(words)
    for boxes in table.cells_to_tables(table.intersections_to_cells(crossings)):
        if grid := _grid(boxes, free):
            taken = {*grid.words, *grid.leaders}
            free = [word for word in free if word not in taken]
            yield grid


def _edge(orientation: str, left: float, top: float, right: float, bottom: float) -> dict[str, Any]:
    box = {"x0": left, "top": top, "x1": right, "bottom": bottom, "doctop": top}
    return {
        "object_type": "line",
        "orientation": orientation,
        "width": right - left,
        "height": bottom - top,
        **box,
    }


def _open_sides(across: list[Rule], down: list[Rule]) -> Iterator[Rule]:
    """Closes a table that has rules between its columns but none around it."""
    for rule in down:
        met = [
            other
            for other in across
            if rule.start - _TOLERANCE <= other.at <= rule.end + _TOLERANCE
            and other.start < rule.at < other.end
        ]
        if len(met) > 1:
            yield rule._replace(at=min(other.start for other in met))
            yield rule._replace(at=max(other.end for other in met))


def _grid(boxes: list[Rectangle], words: list[Word]) -> Grid | None:
    left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
    tops = sorted({box[1] for box in boxes})
    bottom = max(box[3] for box in boxes)
    held: dict[Rectangle, list[Word]] = {box: [] for box in boxes}
    by_row = {top: [box for box in boxes if box[1] <= top < box[3]] for top in tops}
    for word in words:
        x, y = word.middle
        if left <= x < right and tops[0] <= y < bottom:
            row = by_row[max(top for top in tops if top <= y)]
            box = next((box for box in row if box[0] <= x < box[2] and y < box[3]), None)
            if box is None:
                return None
            held[box].append(word)
    filled = {box: rows_of(cell) for box, cell in held.items() if cell}
    lefts, tops = sorted({box[0] for box in filled}), sorted({box[1] for box in filled})
    if len(lefts) < 2 or len(tops) < 2 or len(filled) < max(4, len(boxes) * 0.25):
        return None
    if _holds_several_cells(filled):
        return None
    cells = {
        box: [word for row in rows for word in in_reading_order(row.words)] for box, rows in filled.items()
    }
    for box, cell in cells.items():
        if not all(word.upright for word in cell):
            cells[box] = sorted(cell, key=lambda word: word.order)
    table: list[list[Cell]] = [[[] for _ in lefts] for _ in tops]
    for box, cell in cells.items():
        table[tops.index(box[1])][lefts.index(box[0])] += cell
    leaders = [word for rows in filled.values() for row in rows for word in row.leaders]
    title, header = _header(cells, table, lefts, tops)
    return Grid(table, header, title, leaders, header_is_guessed=not title and _are_alike(table[0], table[1]))


def _are_alike(first: list[Cell], second: list[Cell]) -> bool:
    return all(a[0].bold == b[0].bold for a, b in zip(first, second, strict=True) if a and b)


def _holds_several_cells(filled: dict[Rectangle, list[Row]]) -> bool:
    """Rules around groups of rows or columns leave the words' alignment to tell the cells apart."""
    boxes_on_line = Counter(
        line for rows in filled.values() for line in {word.line for row in rows for word in row.words}
    )
    crowded = stacked = 0
    for rows in filled.values():
        figures = sum(phrase.is_figure for row in rows for phrase in row.phrases)
        crowded += figures > 1 or any(len(row.phrases) > 1 and row.phrases[-1].is_figure for row in rows)
        # A cell that wraps is drawn in one go, and rows are drawn one after the other.
        stacked += sum(boxes_on_line[row.words[0].line] > 2 for row in rows) > 2
    return crowded > len(filled) * 0.1 or stacked > 2 or any(len(rows) > 30 for rows in filled.values())


def _header(
    cells: dict[Rectangle, Cell], table: list[list[Cell]], lefts: list[float], tops: list[float]
) -> tuple[str, list[str]]:
    """The title, if the first row is one cell, and what stands over each column."""
    first = int(
        sum(map(bool, table[0])) == 1 and all(box[0] == lefts[0] for box in cells if box[1] == tops[0])
    )
    title = clean_line(joined(table[0][0])) if first else ""
    last = first
    while last < min(first + 2, len(tops) - 2) and any(
        box[1] == tops[last] and sum(box[0] <= left < box[2] - _TOLERANCE for left in lefts) > 1
        for box in cells
    ):
        if any(cell and Phrase(cell).is_figure for cell in table[last + 1][1:]):
            break
        last += 1
    names = [cell for cell in table[last] if cell]
    bold = all(word.bold for cell in names for word in cell)
    figures = sum(Phrase(cell).is_figure for cell in names)
    # Two columns in one style are more often names and their values than a header and its rows.
    listing = (
        len(lefts) == 2 and any(c.isdigit() for c in joined(table[last][1])) and not Phrase(names[-1]).is_year
    )
    if last == len(tops) - 1 or (not bold and (figures * 2 >= len(names) or listing)):
        return title, []
    above = sorted((box for box in cells if tops[first] <= box[1] <= tops[last]), key=lambda box: box[1])
    columns = (
        [w for box in above if box[0] <= left < box[2] - _TOLERANCE for w in cells[box]] for left in lefts
    )
    return title, [clean_line(joined(column)) for column in columns]
