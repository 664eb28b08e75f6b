"""What a tool's result is evidence of."""

import re

from footnoter.core.attribution import attribution_of
from footnoter.core.results import Evidence, ToolCall

_BULLET = re.compile(r"^\s*(?:[-*]|\d+\.)\s+")
_ESCAPED = re.compile(r"\\([^\w\s]|_)")


def evidence_of(call: ToolCall) -> list[Evidence]:
    """One piece for each page that it cites, one for each passage that a model wrote, and one for the rest."""
    attribution = attribution_of(None if call.is_error else call.data)
    if not (attribution.sources or attribution.model_written):
        # The arguments stay out: the model wrote them, so they prove nothing.
        return [Evidence(text=call.result, tool=call.name)]
    pieces = [
        *(
            Evidence(text=_plain(source.text), context=_plain(source.title), tool=call.name, url=source.url)
            for source in attribution.sources
        ),
        *(Evidence(text=_plain(text), tool=call.name, by_model=True) for text in attribution.model_written),
    ]
    rest = _plain(call.result)
    for piece in sorted(pieces, key=lambda piece: -len(piece.text)):
        rest = rest.replace(piece.text, "", 1)
    lines = rest.split("\n")
    # A line that gives a page's address, as a heading does, is that page's too.
    for url in sorted({source.url for source in attribution.sources}, key=lambda url: (-len(url), url)):
        pieces += [
            Evidence(text=_BULLET.sub("", line), tool=call.name, url=url) for line in lines if url in line
        ]
        lines = [line for line in lines if url not in line]
    pieces.append(Evidence(text="\n".join(lines).strip(), tool=call.name))
    return [piece for piece in pieces if piece.text]


def _plain(markdown: str) -> str:
    return _ESCAPED.sub(r"\1", markdown).strip()
