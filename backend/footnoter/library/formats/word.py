"""Reads a Word file as it would be with its tracked changes accepted.

python-docx opens it. Its paragraphs leave out insertions, text boxes, content controls and notes, so the XML
is walked here.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from docx.package import Package

from footnoter.library.formats.archives import without_empty_links
from footnoter.library.formats.blocks import (
    Block,
    Content,
    Grid,
    Prose,
    Title,
    check_table_size,
    flattened,
    raised,
)
from footnoter.library.formats.drawings import equation, graphic_blocks, name_of, related, xml_of
from footnoter.library.formats.grids import Cell, spread
from footnoter.library.formats.word_lists import Numbering, Styles, W, is_on, value

_LONGEST_BOLD_HEADING = 80
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "instrText", "delText", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
# The signs of these fonts that change what a figure or a form means.
_SYMBOLS = {
    "Symbol": dict(zip(b"\xa3\xb3\xb1\xb0\xb4\xb9\xbb\xae-mWDabdlp", "≤≥±°×≠≈→−µΩΔαβδλπ", strict=True)),
    "Wingdings": dict(zip(b"\xfc\xfb\xfe\xfd\xa8o\xe0", "✓✗☑☒☐☐→", strict=True)),
}


def read(path: str) -> Content:
    try:
        package = Package.open(path)
    except KeyError:
        package = Package.open(without_empty_links(path))
    part = package.main_document_part
    root = xml_of(part)
    reader = _Reader(part, root)
    body = reader.blocks(root.find(f"{W}body"))
    margins: list[Block] = []
    for kind in ("header", "footer"):
        texts = dict.fromkeys(flattened(reader.blocks(margin)) for margin in related(part, kind))
        margins += [Prose(text, place=f"Page {kind}") for text in texts if any(map(str.isalpha, text))]
    warnings = []
    if root.find(f".//{W}altChunk") is not None:
        warnings.append(
            "Text imported from another file was not read. Open the file in Word and save it again."
        )
    title = package.core_properties.title if related(package, "core-properties") else ""
    return Content([body + margins], title, warnings)


class _Reader:
    def __init__(self, part: Any, root: Any) -> None:
        self._part = part
        self._styles = Styles(related(part, "styles"))
        self._has_headings = any(map(self._styles.heading_level, root.iter(f"{W}p")))
        self._numbering = Numbering(related(part, "numbering"), self._styles)
        self._notes = {
            (kind, note.get(f"{W}id")): note
            for kind in _NOTES.values()
            for root in related(part, f"{kind}s")
            for note in root
        }
        self._note_counts: Counter[str] = Counter()
        # Text boxes, charts and notes, which follow the paragraph or table that they are anchored in.
        self._asides: list[Block] = []
        # For each open field, whether its code is still running. Only its result is shown.
        self._fields: list[bool] = []
        self._cells = 0

    def blocks(self, container: Any, keeps_asides: bool = True) -> list[Block]:
        outer = self._asides
        if keeps_asides:
            self._asides = []
        blocks: list[Block] = []
        for element in _within(container, ("p", "tbl")):
            blocks += self._paragraph(element) if name_of(element) == "p" else self._table(element)
            if keeps_asides:
                blocks += self._asides
                self._asides = []
        self._asides = outer
        return blocks

    def _paragraph(self, paragraph: Any) -> list[Block]:
        text = self._text(paragraph).strip()
        if not text and any(value(paragraph, f"pPr/rPr/{gone}") for gone in ("del", "moveFrom")):
            return []
        marker = self._numbering.next_marker(paragraph)
        if not text:
            return []
        text = f"{marker} {text}".lstrip()
        level = self._styles.heading_level(paragraph)
        if level is None and not self._has_headings and _looks_like_heading(paragraph, text):
            level = 1
        return [Prose(text, is_item=bool(marker)) if level is None else Title(text, level + 1)]

    def _text(self, element: Any) -> str:
        name = name_of(element)
        if name in _UNSEEN or (name == "sdt" and is_on(value(element, "sdtPr/showingPlcHdr"))):
            return ""
        if name == "t":
            return "" if any(self._fields) else element.text or ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name == "sym":
            return _SYMBOLS.get(element.get(f"{W}font"), {}).get(
                int(element.get(f"{W}char", "0"), 16) & 255, ""
            )
        if name == "fldChar":
            return self._field(element)
        if name in _NOTES:
            return self._note(_NOTES[name], element.get(f"{W}id"))
        if name == "oMath":
            return equation(element)
        if name in ("txbxContent", "chart", "relIds"):
            aside = self.blocks(element) if name == "txbxContent" else graphic_blocks(element, self._part)
            self._asides += aside
            return ""
        if name == "r":
            return self._run(element)
        # Alternatives hold the same thing for newer and older versions of Word.
        return "".join(
            [self._text(child) for child in (element[:1] if name == "AlternateContent" else element)]
        )

    def _run(self, run: Any) -> str:
        style = run.find(f"{W}rPr")
        if style is None:
            return "".join([self._text(child) for child in run])

        def setting(name: str) -> str | None:
            return value(style, name) or self._styles.setting(value(style, "rStyle"), f"rPr/{name}")

        if is_on(setting("vanish")):
            # A hidden run may still open or close a field.
            for mark in run.iterfind(f"{W}fldChar"):
                self._field(mark)
            return ""
        text = "".join([self._text(child) for child in run])
        fonts = style.find(f"{W}rFonts")
        if symbols := fonts is not None and _SYMBOLS.get(fonts.get(f"{W}ascii")):
            text = text.translate(symbols | {0xF000 + code: sign for code, sign in symbols.items()})
        if text.strip() and (is_on(setting("strike")) or is_on(setting("dstrike"))):
            return f"[struck out: {text.strip()}] "
        is_raised = setting("vertAlign") == "superscript" and not any(
            name_of(child) in _NOTES for child in run
        )
        return raised(text) if is_raised else text

    def _field(self, mark: Any) -> str:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(True)
        elif self._fields:
            self._fields[-1:] = [False] if kind == "separate" else []
        if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
            return "☒" if is_on(value(box, "checked") or value(box, "default")) else "☐"
        choices = [entry.get(f"{W}val", "") for entry in mark.iter(f"{W}listEntry")]
        return "".join(choices[int(value(mark, "ffData/ddList/result") or 0) :][:1])

    def _note(self, kind: str, note_id: str) -> str:
        note = self._notes.pop((kind, note_id), None)
        if note is None:
            return ""
        text = flattened(self.blocks(note))
        if kind == "comment":
            author = note.get(f"{W}author")
            self._asides.append(Prose(f"Comment by {author}: {text}" if author else f"Comment: {text}"))
            return ""
        self._note_counts[kind] += 1
        label = f"{kind} {self._note_counts[kind]}"
        self._asides.append(Prose(f"{label.capitalize()}: {text}"))
        return f" [{label}]"

    def _table(self, table: Any) -> list[Block]:
        rows = [row for row in _within(table, ("tr",)) if not value(row, "trPr/del")]
        cells = [list(_within(row, ("tc",))) for row in rows]
        if all(len(row) <= 1 for row in cells):
            # A frame around ordinary paragraphs.
            return [block for row in cells for cell in row for block in self.blocks(cell, keeps_asides=False)]
        laid: list[list[Cell]] = []
        above: dict[int, str] = {}
        for row, row_cells in zip(rows, cells, strict=True):
            column = int(value(row, "trPr/gridBefore") or 0)
            laid.append([Cell("", column)] if column > 0 else [])
            for cell in row_cells:
                text = flattened(self.blocks(cell, keeps_asides=False))
                if value(cell, "tcPr/vMerge") not in (None, "restart"):
                    text = above.get(column, "")
                above[column] = text
                laid[-1].append(Cell(text, max(1, int(value(cell, "tcPr/gridSpan") or 1))))
                column += laid[-1][-1].across
            self._cells += column
            check_table_size(self._cells)
        repeated = [is_on(value(row, "trPr/tblHeader")) for row in rows]
        return [Grid(spread(laid), [*repeated, False].index(False))]


def _looks_like_heading(paragraph: Any, text: str) -> bool:
    """Many people make a line bold instead of giving it a style."""
    if len(text) > _LONGEST_BOLD_HEADING or text.endswith(".") or name_of(paragraph.getparent()) == "tc":
        return False
    runs = [run for run in paragraph.iter(f"{W}r") if (run.findtext(f"{W}t") or "").strip()]
    return bool(runs) and all(is_on(value(run, "rPr/b")) for run in runs)


def _within(container: Any, names: tuple[str, ...]) -> Iterator[Any]:
    """Looks through wrappers, such as content controls and tracked insertions."""
    for child in container[:1] if name_of(container) == "AlternateContent" else container:
        name = name_of(child)
        if name in names:
            yield child
        elif name not in _UNSEEN and not (name == "sdt" and is_on(value(child, "sdtPr/showingPlcHdr"))):
            yield from _within(child, names)
