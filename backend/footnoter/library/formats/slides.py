"""Reads a PowerPoint file: each slide's title, then its shapes from top to bottom, its notes and comments."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pptx.package import Package
from pptx.shapes.shapetree import SlideShapeFactory

from footnoter.library.formats.blocks import Block, Content, Grid, Prose, Title, flattened, raised, too_long
from footnoter.library.formats.drawings import equation, graphic_blocks, name_of, related
from footnoter.library.formats.grids import Cell, spread
from footnoter.library.formats.numerals import numeral

_SHAPES = ("sp", "grpSp", "graphicFrame")
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
# Shapes whose tops are within a quarter of an inch stand side by side.
_SAME_ROW_EMU = 228_600
_TRUE = ("1", "true")


class _Placed(NamedTuple):
    top: int
    left: int
    height: int
    element: Any


def read(path: str, max_pages: int) -> Content:
    package: Any = Package.open(path)
    slides = package.main_document_part.presentation.slides
    if len(slides) > max_pages:
        raise too_long(max_pages)
    sections = [_slide(slide) for slide in slides]
    hidden = [str(n) for n, slide in enumerate(slides, 1) if slide.element.get("show") in ("0", "false")]
    warnings = [f"Hidden slides were read too: {', '.join(hidden)}."] if hidden else []
    if pictured := [str(n) for n, blocks in enumerate(sections, 1) if not blocks]:
        warnings.append(
            f"Slides without text: {', '.join(pictured)}. To read pictures, export the file as a PDF."
        )
    return Content(sections, package.core_properties.title, warnings)


def _slide(slide: Any) -> list[Block]:
    blocks = list(_shapes(slide.element.find("{*}cSld/{*}spTree"), slide))
    blocks.sort(key=lambda block: not isinstance(block, Title))
    for notes in related(slide.part, "notesSlide"):
        for shape in notes.iter("{*}sp"):
            if _role(shape) in ("body", None) and (lines := [line.text for line in _paragraphs(shape)]):
                blocks.append(Prose("Notes: " + "\n".join(lines)))
    for comments in related(slide.part, "comments"):
        for comment in comments.iter("{*}text", "{*}txBody"):
            blocks.append(Prose(f"Comment: {flattened([*_paragraphs(comment)]) or comment.text or ''}"))
    return blocks


def _shapes(group: Any, slide: Any) -> Iterator[Block]:
    for shape in _in_reading_order(group, slide):
        properties = shape.find("*/{*}cNvPr")
        role = _role(shape)
        if role == "sldNum" or (properties is not None and properties.get("hidden") in _TRUE):
            continue
        if name_of(shape) == "grpSp":
            yield from _shapes(shape, slide)
        elif role in ("title", "ctrTitle"):
            yield Title(flattened([*_paragraphs(shape)]))
        elif (table := shape.find(".//{*}tbl")) is not None:
            yield _table(table)
        else:
            yield from _paragraphs(shape)
            for reference in shape.iter("{*}chart", "{*}relIds"):
                yield from graphic_blocks(reference, slide.part)


def _in_reading_order(group: Any, slide: Any) -> list[Any]:
    placed = []
    for child in group:
        for element in child[0] if name_of(child) == "AlternateContent" else [child]:
            if name_of(element) in _SHAPES:
                # This gives a placeholder the position that it inherits from the layout.
                shape = SlideShapeFactory(element, slide.shapes)
                placed.append(_Placed(shape.top or 0, shape.left or 0, shape.height or 0, element))
    rows: list[list[_Placed]] = []
    for each in sorted(placed, key=lambda each: each.top):
        if not rows or each.top - rows[-1][0].top > _SAME_ROW_EMU:
            rows.append([])
        rows[-1].append(each)
    rows = [sorted(row, key=lambda each: each.left) for row in rows]
    for index in range(len(rows) - 1):
        row, below = rows[index : index + 2]
        if _heads_columns(row, below):
            rows[index : index + 2] = [each for column in zip(row, below, strict=True) for each in column], []
    return [each.element for row in rows for each in row]


def _heads_columns(row: list[_Placed], below: list[_Placed]) -> bool:
    """Short boxes that each stand over a tall one, as on a slide that compares two things."""
    return len(row) == len(below) and all(
        abs(head.left - body.left) <= _SAME_ROW_EMU and body.height > 1.5 * head.height
        for head, body in zip(row, below, strict=True)
    )


def _role(shape: Any) -> str | None:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return None if placeholder is None else str(placeholder.get("type", "body"))


def _paragraphs(shape: Any) -> Iterator[Prose]:
    counts: dict[int, int] = {}
    paragraphs = list(shape.iter("{*}p"))
    for paragraph in paragraphs:
        if not (text := "".join(map(_run, paragraph)).strip()):
            continue
        properties = paragraph.find("{*}pPr")
        level = 0 if properties is None else int(properties.get("lvl", 0))
        numbering = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = {n: count for n, count in counts.items() if n < level + (numbering is not None)}
        if numbering is not None:
            counts[level] = counts.get(level, int(numbering.get("startAt", 1)) - 1) + 1
            scheme = numbering.get("type", "")
            form = next((form for ending, form in _PUNCTUATION.items() if scheme.endswith(ending)), "{}.")
            text = f"{form.format(numeral(counts[level], _NUMERALS.get(scheme[:7], 'decimal')))} {text}"
        yield Prose(text, is_item=len(paragraphs) > 1)


def _run(run: Any) -> str:
    name = name_of(run)
    if name not in ("r", "fld"):
        return "\n" if name == "br" else equation(run)
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if style is None or not text.strip():
        return text
    if style.get("strike", "noStrike") != "noStrike":
        return f"[struck out: {text.strip()}] "
    return text if style.get("baseline", "0").startswith(("0", "-")) else raised(text)


def _table(table: Any) -> Grid:
    rows = [
        [
            Cell(flattened([*_paragraphs(cell)]), int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))
            for cell in row.iterfind("{*}tc")
            if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE
        ]
        for row in table.iterfind("{*}tr")
    ]
    return Grid(spread(rows))
