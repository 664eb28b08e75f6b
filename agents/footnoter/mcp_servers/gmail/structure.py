"""Reads IMAP's FETCH replies, and finds a message's text and attachments in its BODYSTRUCTURE."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any
from urllib.parse import unquote_to_bytes

from footnoter.mcp_servers.gmail.text import decoded, header_text

_MAX_DEPTH = 20
_TOKEN = re.compile(rb'([()])|"((?:[^"\\]|\\.)*+)"|((?:[^\s()"\[]|\[[^\]]*+\])++)')


@dataclass(frozen=True)
class Part:
    section: str
    media_type: str
    charset: str
    encoding: str
    size: int
    # Empty for a part that is not an attachment.
    filename: str

    @property
    def is_text(self) -> bool:
        return self.media_type in ("text/plain", "text/html") and not self.filename


def fetched(lines: Sequence[Any]) -> list[dict[str, Any]]:
    """Each message's items, by their names up to any "[". imaplib gives a line with a literal as a pair."""
    stack: list[list[Any]] = [[]]
    for line in filter(None, lines):
        text, literal = (line[0].rpartition(b"{")[0], line[1]) if isinstance(line, tuple) else (line, None)
        for bracket, quoted, atom in _TOKEN.findall(text):
            if bracket == b"(":
                stack[-1].append([])
                stack.append(stack[-1][-1])
            elif bracket:
                del stack[max(1, len(stack) - 1) :]
            else:
                stack[-1].append(
                    None if atom.upper() == b"NIL" else atom or re.sub(rb"\\(.)", rb"\1", quoted)
                )
        if literal is not None:
            stack[-1].append(literal)
    return [
        {name.partition("[")[0].upper(): value for name, value in _pairs(items)}
        for items in stack[0]
        if isinstance(items, list)
    ]


def parts_of(structure: Any, section: str = "", preferred: str = "text/plain") -> Iterator[Part]:
    """In reading order. Where the text comes in several forms, only the `preferred` one is given."""
    if not isinstance(structure, list) or not structure or section.count(".") >= _MAX_DEPTH:
        return
    if isinstance(structure[0], list):
        children = [
            list(parts_of(child, f"{section}.{number}".lstrip("."), preferred))
            for number, child in enumerate(takewhile(lambda item: isinstance(item, list), structure), 1)
        ]
        are_forms = "alternative" in (_text(kind).lower() for kind in structure[len(children) :][:1])
        best = max(children, key=lambda parts: _suits(parts, preferred))
        for parts in children:
            yield from (part for part in parts if parts is best or not (are_forms and part.is_text))
        return
    fields = [*structure, *[None] * 12]
    media_type = f"{_text(fields[0])}/{_text(fields[1])}".lower()
    # The fields before the disposition depend on the type: RFC 3501, section 7.4.2.
    is_message = isinstance(fields[7], list) and media_type.startswith("message/")
    disposition = fields[11 if is_message else 9 if media_type.startswith("text/") else 8]
    kind, details = [*disposition, None, None][:2] if isinstance(disposition, list) else (None, None)
    filename = _parameter(details, "filename") or _parameter(fields[2], "name")
    if not filename and (
        _text(kind).lower() == "attachment" or not media_type.startswith(("text/", "image/"))
    ):
        filename = f"unnamed {header_text(media_type)}"
    size = int(fields[6]) if isinstance(fields[6], bytes) and fields[6].isdigit() else 0
    charset, encoding = _parameter(fields[2], "charset"), _text(fields[5]).lower()
    yield Part(section or "1", media_type, charset, encoding, size, filename)


def _suits(parts: Sequence[Part], preferred: str) -> tuple[bool, bool]:
    media_types = {part.media_type for part in parts if part.is_text}
    return preferred in media_types, bool(media_types)


def _parameter(listed: Any, name: str) -> str:
    """Joins and decodes RFC 2231's `name*0*=utf-8''...`, which servers pass on as it came."""
    values = {key.lower(): _text(value) for key, value in _pairs(listed)}
    if f"{name}*" in values:
        values[f"{name}*0*"] = values[f"{name}*"]
    charset, data = "", b""
    for number in range(len(values)):
        if (piece := values.get(f"{name}*{number}*")) is not None:
            if number == 0 and piece.count("'") >= 2:
                charset, _, piece = piece.split("'", 2)
            data += unquote_to_bytes(piece)
        else:
            data += values.get(f"{name}*{number}", "").encode()
    return header_text(decoded(data, charset) or values.get(name, ""))


def _pairs(items: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(items, list):
        yield from zip(map(_text, items[::2]), items[1::2], strict=False)


def _text(value: Any) -> str:
    return decoded(value) if isinstance(value, bytes) else ""
