"""What a tool's result is evidence of."""

import re

from footnoter.core.attribution import attribution_of
from footnoter.core.results import Evidence, ToolCall

_BULLET = re.compile(r"^\s*(?:[-*]|\d+\.)\s+")
# As the claim check reads an answer, so that a copied sentence matches its evidence.
_MARKUP = re.compile(r"\\(.)|\*\*|`")


def pages_of(call: ToolCall) -> list[Evidence]:
    """One piece for each web page that the result takes text from."""
    return [
        Evidence(text=text, context=_plain(source.title), tool=call.name, url=source.url)
        for source in attribution_of(None if call.is_error else call.data).sources
        if (text := _plain(source.text))
    ]


def evidence_of(call: ToolCall) -> list[Evidence]:
    """Its web pages, each passage that a model wrote, and the rest."""
    attribution = attribution_of(None if call.is_error else call.data)
    if not (attribution.sources or attribution.model_written):
        # The arguments stay out: the model wrote them, so they prove nothing.
        return [Evidence(text=call.result, tool=call.name)]
    pieces = pages_of(call)
    pieces += [Evidence(text=_plain(t), tool=call.name, by_model=True) for t in attribution.model_written]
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
    return _MARKUP.sub(lambda match: match[1] or "", markdown).strip()
