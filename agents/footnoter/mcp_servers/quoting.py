"""Puts a service's text into a Markdown result, where it can add no link, image or structure."""

import re

from footnoter.core.attribution import BARE_ADDRESS, WebSource, web_address
from footnoter.core.sentences import sentence_spans
from footnoter.mcp_servers.bundled import literal

_GIST_CHARACTERS = 300
# Control characters, and those that reverse the direction of the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def shortened(text: str, characters: int = _GIST_CHARACTERS) -> str:
    """On one line, and cut between words."""
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return line if len(line) <= characters else line[:characters].rsplit(" ", 1)[0] + "…"


def gist(text: str, characters: int = _GIST_CHARACTERS) -> str:
    """The opening sentences, word for word."""
    line = shortened(text, 4 * characters)
    ends = [end for _, end in sentence_spans(line) if characters // 4 <= end <= characters]
    return line[: ends[-1]] if ends else shortened(line, characters)


def inline(text: str, characters: int = 2 * _GIST_CHARACTERS) -> str:
    # At the start of a line, these would make a heading or a list.
    return re.sub(r"^(?=[#+=-])|^\d+(?=[.)](?: |$))", r"\g<0>\\", _escaped(shortened(text, characters)))


def _escaped(line: str) -> str:
    return "".join(
        f"`{piece}`" if position % 2 else re.sub(r"&(?=[#\w]+;)", r"\\&", literal(piece))
        for position, piece in enumerate(BARE_ADDRESS.split(line))
    )


def code_span(text: str) -> str:
    line = shortened(text)
    ticks = _more_backticks_than(line, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line or ' '}`"


def code_block(text: str, language: str = "") -> str:
    text = _UNPRINTABLE.sub("", text).strip("\n")
    fence = _more_backticks_than(text, 3)
    return f"{fence}{language if language.isalnum() else ''}\n{text}\n{fence}"


def link(title: str, url: str) -> str:
    """Only the title, unless the address is a web address."""
    return f"[{_escaped(shortened(title))}]({address})" if (address := web_address(url)) else inline(title)


def cited(url: str, title: str, text: str) -> list[WebSource]:
    """The page as the source of `text`, unless its address is no web address."""
    return [WebSource(url=url, title=shortened(title), text=text)] if web_address(url) else []


def _more_backticks_than(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
