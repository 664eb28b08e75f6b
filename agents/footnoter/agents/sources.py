"""Writes evidence into a prompt or an answer, where it must stay text."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from footnoter.core.attribution import BARE_ADDRESS
from footnoter.core.results import Evidence

_OWN_TAGS = re.compile(r"<(?=/?\s*sources?\b)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>#]")
_CODE = re.compile(r"(?ms)(^```\w*\n.*?^```$|(?<![\\`])`[^`\n]+`(?!`))")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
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
            place = item.location or (item.page and f"page {item.page}")
            label = f"[{item.n}] {origin}" + (f", {place}" if place else "")
        else:
            label = f"From {origin}:" if origin != previous else ""
        context = item.context if numbered or item.context != previous_context else ""
        previous, previous_context = origin, item.context
        block = "\n".join(part for part in (label, context, item.text.strip()) if part)
        blocks.append(block.replace("\t", " | "))
    # A document must not be able to close the block that marks it as data.
    return "<sources>\n" + _OWN_TAGS.sub("‹", "\n\n".join(blocks)) + "\n</sources>"


def as_markdown(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def addresses_as_code(line: str) -> str:
    """For a line of Markdown that holds no code. A stray backtick or backslash would undo the span."""
    if not BARE_ADDRESS.search(line):
        return line
    pieces = BARE_ADDRESS.split(line.replace("\\`", "").replace("`", ""))
    for position in range(1, len(pieces), 2):
        address = _AFTER_ADDRESS.sub("", pieces[position])
        pieces[position] = "`" + address.replace("\\", "") + "`" + pieces[position][len(address) :]
        pieces[position - 1] = pieces[position - 1].rstrip("\\")
    return "".join(pieces)


def without_links(text: str) -> str:
    """A web page may talk a model into writing a link or an image. Only the footnotes may lead anywhere."""
    pieces = _CODE.split(text)
    for position in range(0, len(pieces), 2):
        plain = _LINK.sub(lambda link: f"[{link[1]}]" if link[1].isdigit() else link[1], pieces[position])
        pieces[position] = "\n".join(map(addresses_as_code, _STILL_ACTIVE.sub(r"\\", plain).split("\n")))
    return "".join(pieces)
