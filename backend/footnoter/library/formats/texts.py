"""Reads Markdown and plain text."""

import re
from dataclasses import replace
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from footnoter.library.formats import web_pages
from footnoter.library.formats.blocks import Block, Content, Grid, Prose, Title, one_line, too_deep
from footnoter.library.formats.grids import without_empty_columns

_DEEPEST_MARKDOWN = 100
_FRONT_MATTER = re.compile(r"\s*---\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title: *[\"']?(.*?)[\"']?$", re.MULTILINE)
_UNDERLINED = re.compile(r"(\S.{0,120})\n(={3,}|-{3,})(?:\n|\Z)")
_TAG = re.compile(r"</?([A-Za-z][\w-]*)")
# Any other word in angle brackets is a placeholder, such as <name>, which the author meant to be read.
_HTML_TAGS = re.compile(
    "a|abbr|b|blockquote|br|caption|center|code|d[dlt]|del|details|div|em|fig(?:ure|caption)|font|h[1-6r]|i|iframe"
    "|img|ins|kbd|li|mark|[ou]l|p|picture|pre|s|script|section|small|source|span|strong|style|su[bp]|summary|svg"
    "|t[dhr]|table|tbody|tfoot|thead|u|video",
    re.IGNORECASE,
)


def read_markdown(text: str) -> Content:
    title = ""
    if front := _FRONT_MATTER.match(text):
        title = stated[1] if (stated := _TITLE_FIELD.search(front[1][:2000])) else ""
        text = f"```\n{front[1]}\n```\n{text[front.end() :]}"
    # A footnote's definition would pass for a link's, which is not shown.
    text = re.sub(r"(?m)^\[\^", r"\\[^", text)
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST_MARKDOWN}).enable(["table", "strikethrough"])
    tokens = parser.parse(text)
    for token in tokens:
        if token.level >= _DEEPEST_MARKDOWN - 1:
            raise too_deep()
        _keep_products(token.children or [])
        for part in (token, *(token.children or ())):
            tag = _TAG.match(part.content.lstrip()) if part.type.startswith("html_") else None
            if tag and (not _HTML_TAGS.fullmatch(tag[1]) or _swallows_the_rest(tag[1], token.content)):
                part.content = escape(part.content)
    # Lines stay lines: people write one fact to a line without meaning them to be joined.
    parser.options["breaks"] = True
    return replace(web_pages.read("<body>" + parser.renderer.render(tokens, parser.options, {})), title=title)


def _keep_products(parts: list[Token]) -> None:
    """Markdown takes the stars in 2*3*4 for emphasis, which would leave 234."""
    opened: list[int] = []
    for index, part in enumerate(parts):
        if part.type == "em_open":
            opened.append(index)
        elif part.type == "em_close":
            ends = (opened.pop(), index)
            if any(_is_between_digits(parts, end) for end in ends):
                for end in ends:
                    parts[end] = Token("text", "", 0, content=part.markup)


def _is_between_digits(parts: list[Token], index: int) -> bool:
    inside = 0 < index < len(parts) - 1
    return inside and parts[index - 1].content[-1:].isdigit() and parts[index + 1].content[:1].isdigit()


def _swallows_the_rest(tag: str, paragraph: str) -> bool:
    """As in "put it in a <script> tag"."""
    return tag.lower() in ("script", "style", "iframe") and f"</{tag}".lower() not in paragraph.lower()


def read_plain(text: str) -> Content:
    blocks: list[Block] = []
    for paragraph in re.split(r"\n[^\S\n]*\n|\f", text):
        paragraph = paragraph.strip("\n")
        if underlined := _UNDERLINED.match(paragraph):
            blocks.append(Title(underlined[1], 1 if underlined[2][0] == "=" else 2))
            paragraph = paragraph[underlined.end() :]
        lines = paragraph.split("\n")
        if len(lines) > 1 and all("\t" in line.strip() for line in lines):
            rows = [[one_line(cell) for cell in line.split("\t")] for line in lines]
            if len(set(map(len, rows))) == 1:
                blocks.append(Grid(without_empty_columns(rows)))
                continue
        blocks.append(Prose(paragraph))
    return Content([blocks])
