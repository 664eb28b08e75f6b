"""Writes evidence into a prompt or an answer, where it must stay text."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from footnoter.core.attribution import BARE_ADDRESS
from footnoter.core.results import Evidence

_OWN_TAGS = re.compile(r"<(?=/?\s*sources?\b)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>#]")
_CODE = re.compile(r"(?ms)(^```\w*\n.*?^```$|(?<![\\`])`[^`\n]+`(?!`))")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()]*)\)")
# Where a backslash keeps any other link, a link's definition or a tag from forming.
_STILL_ACTIVE = re.compile(r"(?<=\])(?=[(:])|(?<!\\)\\*(?=<[a-zA-Z])")
_AFTER_ADDRESS = re.compile(r"(?:\[\d+\]|[.,;:!?)]){0,12}$")


def render_sources(evidence: Sequence[Evidence], numbered: bool) -> str:
    """A model too weak to cite gets no numbers, which it would only mistake for facts."""
    blocks = []
    previous = previous_context = None
    for item in evidence:
        origin = item.document or (item.url and urlsplit(item.url).hostname) or item.tool
        if numbered:
            label = numbered_label(item.n, origin, item.location, item.page)
        else:
            label = f"From {origin}:" if origin != previous else ""
        context = item.context if numbered or item.context != previous_context else ""
        previous, previous_context = origin, item.context
        blocks.append(source_block(label, context, item.text))
    # A document must not be able to close the block that marks it as data.
    return "<sources>\n" + _OWN_TAGS.sub("‹", "\n\n".join(blocks)) + "\n</sources>"


def numbered_label(n: int, origin: str | None, location: str | None, page: int | None) -> str:
    place = location or (page and f"page {page}")
    return f"[{n}] {origin}" + (f", {place}" if place else "")


def source_block(label: str, context: str, text: str) -> str:
    return "\n".join(part for part in (label, context, text.strip()) if part).replace("\t", " | ")


def as_markdown(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _stands_in(address: str, text: str) -> bool:
    """Whole, since the start of an address can be another site's."""
    whole = re.escape(address.rstrip("*_\"'"))
    return re.search(rf"(?<![\w.+/=@-]){whole}(?![\w/@%=&#-]|[.:?]\w)", text) is not None


def addresses_as_code(line: str, vouched_for: str = "") -> str:
    """For a line of Markdown that holds no code. A stray backtick or backslash would undo the span."""
    if not BARE_ADDRESS.search(line):
        return line
    pieces = BARE_ADDRESS.split(line.replace("\\`", "").replace("`", ""))
    for position in range(1, len(pieces), 2):
        address = _AFTER_ADDRESS.sub("", pieces[position])
        if vouched_for and _stands_in(address, vouched_for):
            continue
        pieces[position] = "`" + address.replace("\\", "") + "`" + pieces[position][len(address) :]
        pieces[position - 1] = pieces[position - 1].rstrip("\\")
    return "".join(pieces)


def without_links(text: str, vouched_for: str = "") -> str:
    """A web page or an email may talk a model into writing a link or an image.

    Only the footnotes may lead anywhere, and an address that stands in `vouched_for`, which is shown without a label.
    """

    def unlinked(link: re.Match[str]) -> str:
        label, target = link[1], link[2].strip()
        if label != target and BARE_ADDRESS.fullmatch(target) and _stands_in(target, vouched_for):
            return f"{label} ({target})"
        return f"[{label}]" if label.isdigit() else label

    pieces = _CODE.split(text)
    for position in range(0, len(pieces), 2):
        lines = _STILL_ACTIVE.sub(r"\\", _LINK.sub(unlinked, pieces[position])).split("\n")
        pieces[position] = "\n".join(addresses_as_code(line, vouched_for) for line in lines)
    return "".join(pieces)
