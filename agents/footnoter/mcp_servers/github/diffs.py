"""Numbers the lines of a pull request's diff, and picks what fits a model's reading budget."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from footnoter.mcp_servers.github.api import ChangedFile

_LONGEST_LINE = 240
# Fewer lines of a file than this say nothing about it.
_FEWEST_LINES = 8
_HUNK = re.compile(r"@@ -\d{1,9}(?:,\d+)? \+(\d{1,9})")
# What stands before the code in a line as the model sees it.
_MARGIN = re.compile(r"(?:([0-9]{1,9}) )?[-+ ] ?")
_GENERATED = re.compile(
    r"(?:\.lock|-lock\.(?:json|yaml)|\.min\.(?:js|css)|\.map|\.snap|\.svg|go\.sum)$|(?:^|/)(?:vendor|node_modules)/"
)
_PROSE = re.compile(r"(?i)\.(?:md|rst|txt)$|(?:^|/)docs?/")
_TEST = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|spec)[/_.]")


@dataclass(frozen=True)
class Line:
    # In the new file. A removed line has the number of the line that follows it there.
    number: int
    sign: str
    text: str

    def __str__(self) -> str:
        text = self.text if len(self.text) <= _LONGEST_LINE else self.text[:_LONGEST_LINE] + "…"
        return f"{self.number} {self.sign} {text}"


@dataclass
class Excerpt:
    files: dict[str, list[Line]] = field(default_factory=dict)
    # The reason, by file name.
    left_out: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return "\n\n".join(
            "\n".join([_heading(name), *map(str, lines)]) for name, lines in self.files.items()
        )

    def without_removed_lines(self) -> "Excerpt":
        return Excerpt(
            {name: [line for line in lines if line.sign != "-"] for name, lines in self.files.items()}
        )

    def locate(self, file: str, number: object, quote: str) -> Line | None:
        """The line that a remark is about. Models miscount more often than they misquote, so the quote decides."""
        lines = self.files.get(file, [])
        first = quote.strip().partition("\n")[0]
        margin = _MARGIN.match(first)
        near = int(margin[1]) if margin and margin[1] else number if isinstance(number, int) else 0
        quoted = _squeezed(first[margin.end() if margin else 0 :].rstrip("…"))
        fitting = [
            line
            for line in lines
            if (quoted in _squeezed(line.text) if quoted else line.number == near and line.text.strip())
        ]
        return min(fitting, key=lambda line: (abs(line.number - near), line.sign == "-"), default=None)


def lines_of(patch: str) -> list[Line]:
    lines: list[Line] = []
    number = None
    # Not `splitlines`, which also splits at form feeds and would shift the numbers.
    for row in patch.split("\n"):
        if hunk := _HUNK.match(row):
            number = int(hunk[1])
        elif number is not None and row[:1] in ("+", "-", " "):
            lines.append(Line(number, row[0], row[1:].rstrip("\r")))
            number += row[0] != "-"
    return lines


def excerpt(changed: Sequence[ChangedFile], tokens: int, count_tokens: Callable[[str], int]) -> Excerpt:
    """Source before tests before prose. Whole files first, so that one large file can't crowd out the others."""
    chosen = Excerpt()
    too_long: dict[str, list[Line]] = {}

    def fitting(name: str, lines: list[Line]) -> tuple[int, int]:
        spent = count_tokens(_heading(name)) + 2
        for position, line in enumerate(lines):
            if spent + (cost := count_tokens(str(line)) + 1) > tokens:
                return position, spent
            spent += cost
        return len(lines), spent

    for rank in range(3):
        for file in (file for file in changed if _rank(file.filename) == rank):
            lines = lines_of(file.patch or "")
            if reason := _not_worth_reading(file, lines):
                chosen.left_out[file.filename] = reason
            elif (fit := fitting(file.filename, lines))[0] == len(lines):
                chosen.files[file.filename] = lines
                tokens -= fit[1]
            else:
                too_long[file.filename] = lines
        while too_long:
            lines = too_long.pop(name := next(iter(too_long)))
            count, spent = fitting(name, lines)
            chosen.left_out[name] = "over the model's reading budget"
            if count >= _FEWEST_LINES or (count and not chosen.files):
                chosen.files[name] = lines[:count]
                chosen.left_out[name] = f"only the first {count:,} of its {len(lines):,} diff lines were read"
                tokens -= spent
    return chosen


def _rank(name: str) -> int:
    return 2 if _PROSE.search(name) else 1 if _TEST.search(name) else 0


def _not_worth_reading(file: ChangedFile, lines: Sequence[Line]) -> str:
    if file.status == "removed":
        return "deleted"
    if _GENERATED.search(file.filename):
        return "generated"
    return "" if lines else "GitHub gives no diff: it is binary, very large or only renamed"


def _heading(name: str) -> str:
    return f"File: {name}"


def _squeezed(text: str) -> str:
    return "".join(text.split())
