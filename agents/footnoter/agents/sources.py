"""Writes evidence into a prompt."""

import re
from collections.abc import Sequence

from footnoter.core.results import Evidence

_OWN_TAGS = re.compile(r"<(?=/?\s*sources?\b)", re.IGNORECASE)


def render_sources(evidence: Sequence[Evidence], numbered: bool) -> str:
    """A model too weak to cite gets no numbers, which it would only mistake for facts."""
    blocks = []
    previous = None
    for item in evidence:
        origin = item.document or item.tool or item.url
        if numbered:
            label = f"[{item.n}] {origin}" + (f", page {item.page}" if item.page else "")
        else:
            label = f"From {origin}:" if origin != previous else ""
        previous = origin
        blocks.append("\n".join(part for part in (label, item.context, item.text.strip()) if part))
    # A document must not be able to close the block that marks it as data.
    return "<sources>\n" + _OWN_TAGS.sub("‹", "\n\n".join(blocks)) + "\n</sources>"
