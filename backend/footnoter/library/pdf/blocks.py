"""Words put in the order in which they are read."""

from dataclasses import dataclass, field
from itertools import groupby

from footnoter.library.pdf.words import Word

Cell = list[Word]
# From left to right.
Span = tuple[float, float]


@dataclass
class Prose:
    lines: list[list[Word]]

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line]


@dataclass
class Grid:
    """A table. `rows` holds each printed word once, those of the header included."""

    rows: list[list[Cell]]
    header: list[str]
    caption: str = ""
    leaders: list[Word] = field(default_factory=list)
    # Whether the header is only the first row, with nothing in its type or place to set it apart.
    header_is_guessed: bool = False

    @property
    def words(self) -> list[Word]:
        return [word for row in self.rows for cell in row for word in cell]

    @property
    def columns(self) -> list[Span | None]:
        """By the last rows only, since titles reach over several columns. An empty column has no span."""
        rows = [row for row in self.rows if sum(map(bool, row)) > 1][-12:] or self.rows
        columns = ([word for cell in cells for word in cell] for cells in zip(*rows, strict=True))
        return [(min(w.left for w in ws), max(w.right for w in ws)) if ws else None for ws in columns]

    def mirror(self) -> None:
        """Puts the rightmost column first."""
        self.rows, self.header = [row[::-1] for row in self.rows], self.header[::-1]


Block = Prose | Grid


def as_drawn(words: list[Word], grids: list[Grid]) -> list[Block]:
    """The order of drawing, with each table where the middle one of its words was drawn."""
    taken = {word for grid in grids for word in (*grid.words, *grid.leaders)}
    items: list[tuple[float, Word | Grid]] = [(word.order, word) for word in words if word not in taken]
    for grid in grids:
        orders = sorted(word.order for word in grid.words)
        items.append((orders[len(orders) // 2], grid))
    blocks: list[Block] = []
    ordered = (item for _, item in sorted(items, key=lambda item: item[0]))
    for is_word, group in groupby(ordered, key=lambda item: isinstance(item, Word)):
        run = list(group)
        if is_word:
            lines = groupby((word for word in run if isinstance(word, Word)), key=lambda word: word.line)
            blocks.append(Prose([list(line) for _, line in lines]))
        else:
            blocks.extend(grid for grid in run if isinstance(grid, Grid))
    return blocks
