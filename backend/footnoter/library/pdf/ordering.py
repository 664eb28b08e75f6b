"""Corrects the order of drawing where it plainly is not the order of reading."""

from dataclasses import dataclass
from itertools import groupby, pairwise

from footnoter.library.pdf.blocks import Block, Grid, Prose
from footnoter.library.pdf.cleaning import HYPHEN_MARKS
from footnoter.library.pdf.rows import Phrase
from footnoter.library.pdf.words import Word

# Sorting them takes the square of this. A chart with more labels has no order anyway.
_MOST_PIECES = 200


@dataclass(eq=False)
class _Piece:
    block: Block
    left: float
    top: float
    right: float
    bottom: float

    def is_over(self, other: "_Piece") -> bool:
        return self.bottom < other.top and self.left < other.right and other.left < self.right


def top_to_bottom(blocks: list[Block]) -> list[Block]:
    """Moves up a title that is drawn last, and moves down a footer that is drawn first."""
    rest = [_piece(part) for block in blocks for part in _paragraphs(block) if part.words]
    if len(rest) > _MOST_PIECES:
        return blocks
    head: list[_Piece] = []
    foot: list[_Piece] = []
    while rest:
        highest, lowest = min(rest, key=lambda p: p.top), max(rest, key=lambda p: p.bottom)
        if all(highest.bottom < p.top for p in rest if p is not highest) and (
            highest is rest[0] or any(map(highest.is_over, rest[: rest.index(highest)]))
        ):
            head.append(rest.pop(rest.index(highest)))
        elif all(p.bottom < lowest.top for p in rest if p is not lowest) and (
            lowest is rest[-1] or any(p.is_over(lowest) for p in rest[rest.index(lowest) + 1 :])
        ):
            foot.insert(0, rest.pop(rest.index(lowest)))
        else:
            head.append(rest.pop(0))
    ordered: list[Block] = []
    for is_prose, run in groupby((piece.block for piece in (*head, *foot)), lambda b: isinstance(b, Prose)):
        parts = list(run)
        lines = [line for part in parts if isinstance(part, Prose) for line in part.lines]
        ordered += [Prose(lines)] if is_prose else parts
    return ordered


def _paragraphs(block: Block) -> list[Block]:
    """Lines stay together while each is drawn just under the last, or ends a word that the last began."""
    if isinstance(block, Grid) or not block.lines:
        return [block]
    parts = [Prose([block.lines[0]])]
    for above, line in pairwise(block.lines):
        step = (line[0].base - above[-1].base) / max(line[0].size, above[-1].size)
        if -0.7 < step < 1.7 or _is_broken(above):
            parts[-1].lines.append(line)
        else:
            parts.append(Prose([line]))
    return [*parts]


def _piece(block: Block) -> _Piece:
    words = block.words
    top, bottom = min(word.base - word.size * 0.5 for word in words), max(word.base for word in words)
    return _Piece(block, min(word.left for word in words), top, max(word.right for word in words), bottom)


def _is_broken(words: list[Word]) -> bool:
    return bool(words) and words[-1].text[-1] in HYPHEN_MARKS


def tears_sentences(grid: Grid, following: dict[Word, Word]) -> bool:
    """Whether a table parts a hyphenated word, or lines of text that were drawn to be read on."""
    cells = [cell for row in grid.rows for cell in row if cell]
    kept = {pair for cell in cells for pair in pairwise(cell)}
    if any(_is_broken([word]) and after is not following.get(word) for word, after in kept):
        return True
    inside = set(grid.words)
    if any(
        _is_broken([word]) and word not in inside and after in inside for word, after in following.items()
    ):
        return True
    if sum(len(cell) < 4 and Phrase(cell).is_figure for cell in cells) * 4 > len(cells):
        return False
    wraps = [
        (word, after)
        for cell in cells
        for word in cell
        if (after := following.get(word))
        and after.text[0].islower()
        and word.size * 0.5 < after.base - word.base < word.size * 1.6
        and min(each.left for each in cell) - word.size * 2 < after.left < word.right
        and len(cell) > 2
    ]
    return sum(pair not in kept for pair in wraps) > max(1, len(wraps) * 0.15)


def mend_broken_words(blocks: list[Block]) -> None:
    """Where a table parts the halves of a hyphenated word, the second half joins the first."""
    runs: list[list[Word]] = []
    ends: list[tuple[list[Word], list[Word]]] = []
    for block in blocks:
        if isinstance(block, Prose):
            runs += block.lines
            ends.append((block.lines[-1], []))
        else:
            runs += [cell for row in block.rows for cell in row]
            for row, next_row in pairwise(block.rows):
                ends += zip(row, next_row, strict=True)
            ends += [(cell, []) for cell in block.rows[-1]]
    run_of = {word: run for run in runs for word in run}
    following = dict(pairwise(sorted(run_of, key=lambda word: word.order)))
    for run, below in ends:
        if not _is_broken(run) or run[-1] not in following:
            continue
        rest = following[run[-1]]
        # Where a table is drawn line by line, the next word drawn is in another column.
        if below and rest.right < min(word.left for word in run) and rest.line == below[0].line:
            rest = below[0]
        if rest.text[0].islower() and run_of[rest] is not run:
            run_of[rest].remove(rest)
            run.append(rest)
            run_of[rest] = run
    for block in blocks:
        if isinstance(block, Prose):
            block.lines = [line for line in block.lines if line]
        else:
            block.rows = [row for row in block.rows if any(row)]
