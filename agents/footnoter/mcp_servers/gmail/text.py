"""Gets readable text out of what senders write: encoded headers, odd character sets and HTML."""

import binascii
import codecs
import re
from contextlib import suppress

_ENCODED_WORD = re.compile(r"=\?([^?\s*]+)[^?\s]*\?([bq])\?([^?]*)\?=(?:\s+(?==\?))?", re.I)
# Senders name these and use the larger sets.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
_NOT_CHARACTER_SETS = {"ascii", "idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape"}
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|font-size\s*:\s*0(?![.\d])", re.I)
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "font", "small", "sub", "sup"}
# Persian and emoji need these two, although they print nothing.
_JOINERS = "\u200c\u200d"


def one_line(text: str) -> str:
    """Without control characters, nor those that hide text or turn it round."""
    kept = "".join(c for c in " ".join(text.split()) if c.isprintable() or c in _JOINERS)
    return " ".join(word for word in kept.split() if word.strip(_JOINERS + "\u034f"))


def decoded(data: bytes, charset: str = "") -> str:
    with suppress(LookupError, ValueError):
        if (name := codecs.lookup(charset).name) not in _NOT_CHARACTER_SETS:
            return data.decode(_SUPERSETS.get(name, name), errors="replace")
    try:
        # Incremental, since a fetch may end inside a character.
        return codecs.getincrementaldecoder("utf-8")().decode(data, final=len(data) < 1000)
    except UnicodeError:
        return data.decode("cp1252", errors="replace")


def untransferred(data: bytes, encoding: str) -> bytes:
    """Also for data that was cut off."""
    if encoding == "quoted-printable":
        return binascii.a2b_qp(data)
    if encoding == "base64":
        digits = re.sub(rb"[^A-Za-z0-9+/]", b"", data)
        return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")
    return data


def header_text(value: str) -> str:
    """The standard library raises on malformed encoded words and unknown character sets, and mail has both."""
    pieces: list[tuple[str | None, bytes]] = []
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        if word.start() > position:
            pieces.append((None, value[position : word.start()].encode(errors="replace")))
        charset, raw = word[1].lower(), word[3].encode(errors="replace")
        data = untransferred(raw, "base64") if word[2] in "bB" else binascii.a2b_qp(raw, header=True)
        # One character may be split over two words.
        if pieces and pieces[-1][0] == charset:
            data = pieces.pop()[1] + data
        pieces.append((charset, data))
        position = word.end()
    return one_line("".join(decoded(data, charset or "utf-8") for charset, data in pieces) + value[position:])


def html_text(html: str) -> str:
    """What a reader would see. Nothing is fetched."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if root is None:
        return ""
    pieces = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        gap = "" if element.tag in _INLINE else " "
        if event == "end":
            pieces += [gap, element.tail or ""]
        elif (
            element.tag in ("head", "script", "style", "template")
            or "hidden" in element.attrib
            # A wrapper's zero font size is a layout habit, which its children undo.
            or (
                (unseen := _UNSEEN.search(element.get("style", "")))
                and not (len(element) and unseen[0][0] in "fF")
            )
        ):
            walk.skip_subtree()
        else:
            pieces += [gap, element.text or ""]
    return "".join(pieces)
