"""Puts a page's words in reading order, and writes them out as text."""

from footnoter.core.pages import Table
from footnoter.library.pdf.annotations import Note, comment_lines, with_values
from footnoter.library.pdf.blocks import Block, Grid, Prose, as_drawn
from footnoter.library.pdf.characters import Characters
from footnoter.library.pdf.cleaning import HYPHEN_MARKS, clean, clean_line
from footnoter.library.pdf.columns import regions
from footnoter.library.pdf.headers import caption
from footnoter.library.pdf.rows import Row, reads_right_to_left, rows_of
from footnoter.library.pdf.ruled import ruled_tables
from footnoter.library.pdf.rules import Rule, read_rules
from footnoter.library.pdf.unruled import unruled_tables
from footnoter.library.pdf.words import Word, joined, main_turn, read_words

# A map or a plot may have far more, and no reading order.
_MOST_WORDS = 10_000


def arrange(characters: Characters, notes: list[Note], thoroughly: bool) -> list[Block]:
    """Columns and tables are looked for only if `thoroughly`, and kept only if every word is there once."""
    turn = main_turn(characters)
    words = with_values(read_words(characters, turn), notes, turn)
    blocks = as_drawn(words, [])
    if thoroughly and len(words) <= _MOST_WORDS:
        grids = _tables(words, *read_rules(characters.page, turn))
        arranged = as_drawn(words, grids)
        kept = [word for block in arranged for word in block.words] + [w for g in grids for w in g.leaders]
        if len(kept) == len(words) and set(kept) == set(words):
            blocks = arranged
    comments = comment_lines(notes)
    return [*blocks, Prose(comments)] if comments else blocks


def _tables(words: list[Word], across: list[Rule], down: list[Rule]) -> list[Grid]:
    grids = list(ruled_tables(words, across, down))
    taken = {word for grid in grids for word in (*grid.words, *grid.leaders)}
    free = [word for word in words if word.upright and word not in taken]
    right_to_left = reads_right_to_left(words)
    for grid in grids if right_to_left else ():
        grid.mirror()
    for rows in regions(free):
        grids += _mirrored_tables(rows, across) if right_to_left else unruled_tables(rows, across)
    taken = {word for grid in grids for word in (*grid.words, *grid.leaders)}
    for grid in grids:
        left, right = min(word.left for word in grid.words), max(word.right for word in grid.words)
        lines = {word.line for word in free if word.right > left and word.left < right and word not in taken}
        beside = rows_of([word for word in free if word.line in lines and word not in taken])
        grid.caption = grid.caption or caption(grid, beside)
    return grids


def _mirrored_tables(rows: list[Row], across: list[Rule]) -> list[Grid]:
    """Where labels are on the right, tables are looked for in a mirror."""
    words = [word for row in rows for word in (*row.words, *row.leaders)]
    _mirror(words)
    grids = list(unruled_tables(rows_of(words), [Rule(rule.at, -rule.end, -rule.start) for rule in across]))
    _mirror(words)
    return grids


def _mirror(words: list[Word]) -> None:
    for word in words:
        word.left, word.right = -word.right, -word.left


def written(blocks: list[Block]) -> tuple[str, list[Table]]:
    text = ""
    tables = []
    for block in blocks:
        if isinstance(block, Prose):
            lines = map(joined, block.lines)
            piece = clean("".join(line if line[-1] in HYPHEN_MARKS else line + "\n" for line in lines))
        else:
            piece = "\n".join(clean_line("\t".join(map(joined, row))) for row in block.rows)
            header = "\t".join(block.header) if any(block.header) else ""
            tables.append(Table(len(text), len(text) + len(piece), header, block.caption))
        text += piece + "\n" if piece else ""
    return text.removesuffix("\n"), tables
