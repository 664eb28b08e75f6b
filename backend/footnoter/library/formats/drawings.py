"""Charts, diagrams and equations, which Word and PowerPoint store alike."""

from typing import Any

from lxml import etree

from footnoter.library.formats.blocks import Block, Grid, Prose, check_table_size, one_line, raised
from footnoter.library.formats.number_formats import displayed

RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def xml_of(part: Any) -> Any:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(part.blob, parser)


def related(part: Any, kind: str) -> list[Any]:
    """The XML of the parts of that kind. Links to other files are never followed."""
    inside = (relation for relation in part.rels.values() if not relation.is_external)
    return [xml_of(relation.target_part) for relation in inside if relation.reltype.endswith(f"/{kind}")]


def name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def graphic_blocks(reference: Any, part: Any) -> list[Block]:
    """`reference` is a chart's `chart` element, or a diagram's `relIds`."""
    relation = part.rels.get(reference.get(f"{RELATION}id") or reference.get(f"{RELATION}dm"))
    if relation is None or relation.is_external:
        return []
    root = xml_of(relation.target_part)
    if name_of(reference) == "chart":
        return _chart(root)
    return [Prose(_words(point), is_item=True) for point in root.iter("{*}pt")]


def equation(element: Any) -> str:
    """On one line, as in (a)/(b) and x²."""
    name = name_of(element)
    if name in ("t", "del"):
        return (element.text or "") if name == "t" else ""
    inner = "".join(map(equation, element))
    if name == "sup" and inner:
        return raised(inner) if inner.lstrip("-−").isdigit() else f"^({inner})"
    shapes = {"num": "({})/", "den": "({})", "d": "({})", "rad": "√({})", "sub": "_{}"}
    return shapes.get(name, "{}").format(inner) if inner else ""


def _chart(root: Any) -> list[Block]:
    """The values stored with the chart, as a table with a column for each series."""
    title = " ".join(filter(None, ["Chart:", _words(root.find("{*}chart/{*}title"))])).rstrip(":")
    axes = [_words(axis_title) for axis_title in root.iterfind(".//{*}plotArea/*/{*}title")]
    caption = f"{title} ({', '.join(filter(None, axes))})" if any(axes) else title
    names: list[str] = []
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(root.iter("{*}ser")):
        names.append(_words(series.find("{*}tx")) or f"Series {column + 1}")
        labels = _points(series.find("{*}cat")) or _points(series.find("{*}xVal"))
        for index, value in (_points(series.find("{*}val")) or _points(series.find("{*}yVal"))).items():
            rows.setdefault((index, labels.get(index, str(index + 1))), {})[column] = value
    check_table_size(len(rows) * len(names))
    lines = [
        [label, *(row.get(n, "") for n in range(len(names)))] for (_, label), row in sorted(rows.items())
    ]
    return [Prose(caption), Grid([["", *names], *lines], 1, caption)]


def _points(source: Any) -> dict[int, str]:
    if source is None:
        return {}
    code = source.findtext(".//{*}formatCode")
    levels = source.findall(".//{*}lvl") or [source]
    points: dict[int, str] = {}
    for point in levels[0].iter("{*}pt"):
        text = point.findtext("{*}v") or ""
        try:
            text = displayed(float(text), point.get("formatCode", code)) if code else text
        except ValueError:
            text = text.strip()
        points[int(point.get("idx", 0))] = one_line(text)
    # An outer category is stored once, at the first point that it covers.
    for level in levels[1:]:
        starts = {int(point.get("idx", 0)): point.findtext("{*}v") or "" for point in level.iter("{*}pt")}
        outer = ""
        for index in sorted(points):
            outer = starts.get(index, outer)
            points[index] = one_line(f"{outer} {points[index]}")
    return points


def _words(element: Any) -> str:
    if element is None:
        return ""
    lines = ("".join(run.text or "" for run in line.iter("{*}t")) for line in element.iter("{*}p"))
    return one_line(" ".join([*lines, *(value.text or "" for value in element.iter("{*}v"))]))
