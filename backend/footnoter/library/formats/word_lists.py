"""Word's styles, and the numbers that it shows before paragraphs but does not store in them."""

import re
from collections.abc import Iterator
from typing import Any

from footnoter.library.formats.numerals import numeral

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def value(element: Any, path: str) -> str | None:
    """The `val` of the element at `path`. One that is there without a value means "on"."""
    found = None if element is None else element.find("/".join(W + step for step in path.split("/")))
    return None if found is None else str(found.get(f"{W}val", "1"))


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class Styles:
    def __init__(self, roots: list[Any]) -> None:
        self._styles = {style.get(f"{W}styleId"): style for root in roots for style in root.iter(f"{W}style")}
        self._settings: dict[tuple[str | None, str], str | None] = {}

    def setting(self, style_id: str | None, path: str) -> str | None:
        if (style_id, path) not in self._settings:
            stated = (value(style, path) for style in self._lineage(style_id))
            self._settings[style_id, path] = next((each for each in stated if each is not None), None)
        return self._settings[style_id, path]

    def of_paragraph(self, paragraph: Any, path: str) -> str | None:
        return value(paragraph, path) or self.setting(value(paragraph, "pPr/pStyle"), path)

    def heading_level(self, paragraph: Any) -> int | None:
        """The document's title is level 0."""
        # Built-in styles keep their English names in every language.
        name = (self.setting(value(paragraph, "pPr/pStyle"), "name") or "").lower()
        outline = self.of_paragraph(paragraph, "pPr/outlineLvl")
        if outline is not None:
            return int(outline) + 1 if int(outline) < 9 else None
        if named := re.fullmatch(r"heading (\d)", name):
            return int(named[1])
        return 0 if name == "title" else None

    def _lineage(self, style_id: str | None) -> Iterator[Any]:
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = value(self._styles[style_id], "basedOn")


class Numbering:
    def __init__(self, roots: list[Any], styles: Styles) -> None:
        self._styles = styles
        self._lists = {each.get(f"{W}numId"): each for root in roots for each in root.iter(f"{W}num")}
        self._definitions = {
            each.get(f"{W}abstractNumId"): each for root in roots for each in root.iter(f"{W}abstractNum")
        }
        # Lists that share a definition count on from each other, unless one says where it starts.
        self._counts: dict[Any, dict[int, int]] = {}
        self._started: set[tuple[str | None, int]] = set()

    def next_marker(self, paragraph: Any) -> str:
        """Call it once for each paragraph, in order."""
        list_id = self._styles.of_paragraph(paragraph, "pPr/numPr/numId")
        definition = self._definition(list_id)
        if definition is None:
            return ""
        overrides = _by_level(self._lists[list_id].iterfind(f"{W}lvlOverride"))
        levels = _by_level([*definition.iterfind(f"{W}lvl"), *self._lists[list_id].iter(f"{W}lvl")])
        style_id = value(paragraph, "pPr/pStyle")
        linked = next(
            (n for n, level in levels.items() if style_id and value(level, "pStyle") == style_id), 0
        )
        depth = int(self._styles.of_paragraph(paragraph, "pPr/numPr/ilvl") or linked)
        if depth not in levels:
            return ""

        def first(n: int) -> int:
            return int(value(overrides.get(n), "startOverride") or value(levels.get(n), "start") or 0)

        counts = self._counts.setdefault(definition, {})
        if (list_id, depth) not in self._started and value(overrides.get(depth), "startOverride"):
            counts.pop(depth, None)
        self._started.add((list_id, depth))
        counts[depth] = counts.get(depth, first(depth) - 1) + 1
        for n, level in levels.items():
            if n < depth:
                counts.setdefault(n, first(n))
            elif n > depth and depth < int(value(level, "lvlRestart") or n):
                counts.pop(n, None)
        if value(levels[depth], "numFmt") == "bullet":
            return "•"

        def shown(placeholder: re.Match[str]) -> str:
            n = int(placeholder[1]) - 1
            style = None if is_on(value(levels[depth], "isLgl")) else value(levels.get(n), "numFmt")
            return numeral(counts.get(n, 1), style or "decimal")

        return re.sub(r"%(\d)", shown, (value(levels[depth], "lvlText") or "")[:100])

    def _definition(self, list_id: str | None) -> Any:
        definition = self._definitions.get(value(self._lists.get(list_id), "abstractNumId"))
        if style_id := value(definition, "numStyleLink"):
            linked = self._lists.get(self._styles.setting(style_id, "pPr/numPr/numId"))
            return self._definitions.get(value(linked, "abstractNumId"))
        return definition


def _by_level(elements: Any) -> dict[int, Any]:
    return {int(element.get(f"{W}ilvl", 0)): element for element in elements}
