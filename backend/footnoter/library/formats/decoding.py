"""Turns a text file's bytes into text."""

import codecs
import re
from contextlib import suppress

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

# What editors and spreadsheets save. Among all encodings, a short text fits too many by chance.
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"]
_LEGACY += ["cp932", "gb18030", "cp949", "cp950"]
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_SAMPLE = 2**16


def decode(data: bytes, is_whole: bool = True) -> str | None:
    """With Unix line ends. None if the bytes are not text. What can't be decoded becomes U+FFFD."""
    decoder = codecs.getincrementaldecoder(_encoding(data))("replace")
    text = decoder.decode(data, is_whole).removeprefix("\ufeff")
    sample = text[:_SAMPLE]
    if len(_CONTROLS.findall(sample)) > len(sample) / 30:
        return None
    return re.sub("\r*\n|\r", "\n", text) if "\r\r\r" not in text else text.replace("\r", "\n")


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf_32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    head = data[:_SAMPLE]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > 4 * min(even, odd) + len(head) / 100:
        return "utf_16_le" if odd > even else "utf_16_be"
    with suppress(UnicodeDecodeError):
        codecs.getincrementaldecoder("utf_8")().decode(data, final=len(data) < _SAMPLE)
        return "utf_8"
    declared = any_specified_encoding(head) if head.lstrip().startswith(b"<") else None
    if declared and not declared.startswith(("utf", "ascii", "latin_1")):
        return declared
    match = from_bytes(data, cp_isolation=_LEGACY).best()
    return match.encoding if match else "cp1252"
