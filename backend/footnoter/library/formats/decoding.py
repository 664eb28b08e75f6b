"""Turns a text file's bytes into text."""

import codecs
import re
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

_WESTERN = "cp1252"
# What editors and spreadsheets save. Among all encodings, a short text fits too many by chance.
_LEGACY = [_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"]
_LEGACY += ["cp932", "gb18030", "cp949", "cp950"]
_NOT_TEXT = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f]")
# How other alphabets look in Windows-1252: runs of accents, signs inside words, and letters out of place.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{3}|[^\x00-\x7f]{4}|[\ufffdƒýþðÝÞ]|[a-zA-Z][³¹¿¾¥£¯][a-z]|[ìù][a-df-z]|ø[íáì]"
)
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*[mK]")
_SAMPLE = 2**16


@dataclass(frozen=True)
class Decoded:
    # With Unix line ends. What can't be decoded is U+FFFD.
    text: str
    # The encoding, if it is a guess that the reader should hear of.
    guess: str | None


def decode(data: bytes) -> Decoded | None:
    """None if the bytes are not text."""
    encoding = _evident_encoding(data)
    guess = None if encoding else _likeliest_encoding(data)
    text = data.decode(encoding or guess or _WESTERN, "replace").removeprefix("\ufeff")
    sample = text[:_SAMPLE]
    blanks = sample.count("\0") + sample.count("\ufffd")
    controls = len(_NOT_TEXT.findall(sample))
    if controls > len(sample) / 50 or blanks > 1 + len(sample) / 8:
        return None
    text = _COLOUR_CODE.sub("", text).replace("\0", "")
    # Python's csv module writes two carriage returns on Windows, if it is called carelessly.
    return Decoded(re.sub("\r\r?\n|\r", "\n", text), guess)


def _evident_encoding(data: bytes) -> str | None:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf_32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    head = data[:_SAMPLE]
    # Without a mark, UTF-16 shows in the zero byte that every space, digit and Latin letter has on one side.
    even, odd = head[::2].count(0), head[1::2].count(0)
    order = "utf_16_le" if odd > even else "utf_16_be"
    if max(even, odd) > 4 * min(even, odd) + 1 + len(head) / 100:
        # Padding has zeros too, but then the spaces would not survive.
        wide = head.decode(order, "replace")
        if 3 * (wide.count(" ") + wide.count("\n")) >= head.count(b" ") + head.count(b"\n"):
            return order
    # A few stray bytes, or an end cut short, don't make the rest another encoding.
    text = data.decode(errors="replace")
    stray = text.count("\ufffd") - data.count("\ufffd".encode())
    if stray <= (len(text) - len(text.encode("ascii", "ignore"))) / 4 or data.startswith(codecs.BOM_UTF8):
        return "utf_8"
    declared = any_specified_encoding(head) if head.lstrip().startswith(b"<") else None
    if declared in (None, "ascii") or declared.startswith("utf"):
        return None
    return _WESTERN if declared == "latin_1" else declared


def _likeliest_encoding(data: bytes) -> str | None:
    """None if it reads well as Windows-1252. Asked at once, the library gives up "è" for "č" too readily."""
    found = re.finditer(rb"(?m)^[^\n\x80-\xff]*+[\x80-\xff].*", data)
    sample = b"\n".join(line[0][:_SAMPLE] for line in islice(found, 200))
    words = [word for word in re.split("[\\s,;]", sample.decode(_WESTERN, "replace")) if not word.isascii()]
    if sum(bool(_NOT_WESTERN.search(word)) for word in words) <= len(words) / 10:
        return None
    best = from_bytes(sample, cp_isolation=_LEGACY).best()
    return best.encoding if best else _WESTERN
