"""Reads HTML as a browser would show it, without running or fetching anything."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from footnoter.library.formats.blocks import (
    MAX_NESTING,
    Block,
    Content,
    Grid,
    Prose,
    Title,
    flattened,
    one_line,
    raised,
    too_deep,
)
from footnoter.library.formats.grids import Cell, spread
from footnoter.library.formats.numerals import numeral

# Not `head`: where `<body>` is left out, the parser puts `<main>` and its like there.
_UNSEEN = {"title", "script", "style", "template", "noscript", "iframe", "datalist", "desc", "rp"}
_BLOCKS = re.compile(
    "address|article|aside|blockquote|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6]|header|hr|legend|li|main|nav|[ou]l|option|p|pre|section|summary|t[dhr]|table|text"
)
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_LIST_TYPES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_ROW_ORDER = {"thead": -1, "tfoot": 1}
_SPACE = re.compile(r"\s+")
# A browser shows what follows these, and the parser would drop it.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def read(text: str) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(_EARLY_END.sub("", text).replace("\0", "").encode(errors="replace"), parser)
    if any("Excessive depth" in error.message for error in parser.error_log):
        raise too_deep()
    if root is None:
        return Content([])
    return Content([_Flow().blocks_of(root, 0)], root.findtext("head/title") or "")


class _Flow:
    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._words: list[str] = []
        self._marker = ""
        self._open_items = 0

    def blocks_of(self, element: Any, depth: int) -> list[Block]:
        self._children(element, depth)
        self._flush()
        return self._blocks

    def _children(self, element: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            raise too_deep()
        self._words.append(_SPACE.sub(" ", element.text or ""))
        step = -1 if element.get("reversed") is not None else 1
        number = _integer(element.get("start"), 1 if step > 0 else len(element.findall("li"))) - step
        for child in element:
            if _is_seen(child):
                if child.tag == "li":
                    self._flush()
                    number = _integer(child.get("value"), number + step)
                    style = _LIST_TYPES.get(element.get("type"), "decimal")
                    self._marker = f"{numeral(number, style)}. " if element.tag == "ol" else "• "
                self._element(child, depth + 1)
            self._words.append(_SPACE.sub(" ", child.tail or ""))

    def _element(self, element: Any, depth: int) -> None:
        tag = element.tag
        is_block = bool(_BLOCKS.fullmatch(tag))
        if is_block:
            self._flush()
        first = len(self._words)
        if tag == "br":
            self._words.append("\n")
        elif tag == "img":
            self._words.append(f" {alt} " if (alt := one_line(element.get("alt", ""))) else "")
        elif tag == "input":
            self._words.append(_field_value(element))
        elif tag == "pre":
            self._blocks.append(Prose("".join(_preformatted(element, depth))))
        elif re.fullmatch("h[1-6]", tag):
            self._blocks.append(Title(flattened(_Flow().blocks_of(element, depth + 1)), int(tag[1])))
        elif tag == "table" and (rows := _data_rows(element)):
            self._table(element, rows, depth + 1)
        else:
            self._open_items += tag == "li"
            self._children(element, depth)
            if is_block:
                self._flush()
            self._open_items -= tag == "li"
        if tag == "sup":
            self._words[first:] = map(raised, self._words[first:])
        elif tag in ("del", "s", "strike") and (struck := "".join(self._words[first:]).strip()):
            self._words[first:] = [f"[struck out: {struck}] "]
        elif tag == "li":
            self._marker = ""

    def _table(self, table: Any, rows: list[list[Any]], depth: int) -> None:
        caption = table.find("caption")
        title = "" if caption is None else flattened(_Flow().blocks_of(caption, depth))
        cells = []
        for row in rows:
            cells.append([_cell(cell, flattened(_Flow().blocks_of(cell, depth)), len(rows)) for cell in row])
        in_header = [all(c.tag == "th" or c.getparent().getparent().tag == "thead" for c in r) for r in rows]
        for part in (*(cell for row in rows for cell in row), *([] if caption is None else [caption])):
            part.clear(keep_tail=True)
        # A browser shows whatever is outside the cells above the table.
        self._children(table, depth)
        self._flush()
        self._blocks += [Prose(title), Grid(spread(cells), [*in_header, False].index(False), title)]

    def _flush(self) -> None:
        text = "\n".join(map(one_line, "".join(self._words).split("\n"))).strip()
        self._words.clear()
        if text:
            self._blocks.append(Prose(self._marker + text, is_item=self._open_items > 0))
            self._marker = ""


def _is_seen(element: Any) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN or element.get("hidden") is not None:
        return False
    if element.tag == "option" and element.get("selected") is None:
        return element.getprevious() is None and element.getparent().find("option[@selected]") is None
    return not _HIDING.search(element.get("style", ""))


def _data_rows(table: Any) -> list[list[Any]]:
    """None of a table that only lays the page out."""
    if table.get("role") == "presentation" or table.xpath("boolean(.//td//h1 | .//td//h2 | .//td//h3)"):
        return []
    if table.xpath("boolean(.//table)") and not table.xpath("boolean(./tr/th | ./*/tr/th)"):
        return []
    ordered = sorted(_parts(table, ("tr",)), key=lambda row: _ROW_ORDER.get(row.getparent().tag, 0))
    rows = [list(_parts(row, ("td", "th"))) for row in ordered]
    return rows if any(len(row) > 1 for row in rows) else []


def _parts(element: Any, tags: tuple[str, ...]) -> Iterator[Any]:
    """Looks through wrappers, such as a form around some rows."""
    for child in filter(_is_seen, element):
        if child.tag in tags:
            yield child
        elif child.tag not in ("table", "caption", "tr", "td", "th"):
            yield from _parts(child, tags)


def _cell(element: Any, text: str, rows: int) -> Cell:
    across = min(max(_integer(element.get("colspan"), 1), 1), 1000)
    return Cell(text, across, max(_integer(element.get("rowspan"), 1) or rows, 1))


def _preformatted(element: Any, depth: int) -> list[str]:
    if depth > MAX_NESTING:
        raise too_deep()
    pieces = ["\n" if element.tag == "br" else element.text or ""]
    for child in element:
        pieces += [*(_preformatted(child, depth + 1) if _is_seen(child) else ()), child.tail or ""]
    return pieces


def _field_value(field: Any) -> str:
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return "☐ " if field.get("checked") is None else "☒ "
    return "" if kind in ("hidden", "password") else f" {field.get('value', '')} "


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r" *-?[0-9]{1,9} *", value) else default
