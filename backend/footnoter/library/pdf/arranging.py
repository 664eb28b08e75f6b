"""Puts a page's words in reading order, and writes them out as text."""

from itertools import pairwise

from footnoter.core.pages import Table
from footnoter.library.pdf.annotations import Note, comment_lines, with_values
from footnoter.library.pdf.blocks import Block, Grid, Prose, as_drawn
from footnoter.library.pdf.characters import Characters
from footnoter.library.pdf.cleaning import HYPHEN_MARKS, clean, clean_line
from footnoter.library.pdf.columns import regions
from footnoter.library.pdf.headers import caption, header_above
from footnoter.library.pdf.ordering import mend_broken_words, tears_sentences, top_to_bottom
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
    if thoroughly and not characters.is_vertical and len(words) <= _MOST_WORDS:
        grids = _tables(words, *read_rules(characters.page, turn))
        arranged = as_drawn(words, grids)
        kept = [word for block in arranged for word in block.words] + [w for g in grids for w in g.leaders]
        if len(kept) == len(words) and set(kept) == set(words):
            blocks = arranged
            mend_broken_words(blocks)
        blocks = top_to_bottom(blocks)
    comments = comment_lines(notes)
    return [*blocks, Prose(comments)] if comments else blocks


def _tables(words: list[Word], across: list[Rule], down: list[Rule]) -> list[Grid]:
    grids = list(ruled_tables(words, across, down))
    taken = {word for grid in grids for word in (*grid.words, *grid.leaders)}
    free = [word for word in words if word.upright and word not in taken]
    right_to_left = reads_right_to_left(words)
    for grid in grids:
        if right_to_left:
            grid.mirror()
        elif not grid.header:
            grid.header = header_above(grid, _beside(grid, free), across, down)
    for rows in regions(free):
        grids += (_mirrored_tables if right_to_left else unruled_tables)(rows, across, down)
    following = dict(pairwise(sorted(words, key=lambda word: word.order))) if grids else {}
    grids = [grid for grid in grids if not tears_sentences(grid, following)]
    taken = {word for grid in grids for word in (*grid.words, *grid.leaders)}
    for grid in grids:
        grid.caption = grid.caption or caption(grid, _beside(grid, [w for w in free if w not in taken]))
    return grids


def _beside(grid: Grid, words: list[Word]) -> list[Row]:
    """The lines that are over or under a table, and not in another column."""
    left, right = min(word.left for word in grid.words), max(word.right for word in grid.words)
    lines = {word.line for word in words if word.right > left and word.left < right}
    return rows_of([word for word in words if word.line in lines])


def _mirrored_tables(rows: list[Row], across: list[Rule], down: list[Rule]) -> list[Grid]:
    """Where labels are on the right, tables are looked for in a mirror."""
    words = [word for row in rows for word in (*row.words, *row.leaders)]
    _mirror(words)
    across = [Rule(rule.at, -rule.end, -rule.start) for rule in across]
    grids = list(unruled_tables(rows_of(words), across, [rule._replace(at=-rule.at) for rule in down]))
    _mirror(words)
    return grids


def _mirror(words: list[Word]) -> None:
    for word in words:
        word.left, word.right = -word.right, -word.left


def written(blocks: list[Block]) -> tuple[str, list[Table]]:
    text = ""
    tables = []
    page = " ".join(word.text for block in blocks for word in block.words)
    for block in blocks:
        if isinstance(block, Prose):
            lines = map(joined, block.lines)
            piece = clean("".join(line if line[-1] in HYPHEN_MARKS else line + "\n" for line in lines), page)
        else:
            piece = "\n".join(clean_line("\t".join(map(joined, row)), page) for row in block.rows)
            header = "\t".join(block.header) if any(block.header) else ""
            tables.append(Table(len(text), len(text) + len(piece), header, block.caption))
        text += piece + "\n" if piece else ""
    return text.removesuffix("\n"), tables
