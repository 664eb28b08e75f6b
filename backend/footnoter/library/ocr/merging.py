"""Joins what OCR read with the part of a page's text layer that can be trusted."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process

from footnoter.library.ocr.words import Fragment

_SAME_LINE = 85


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def corrected(fragments: Sequence[Fragment], trusted: str) -> list[Fragment]:
    """Where OCR nearly matches a line of the text layer, the text layer's spelling stands."""
    result = list(fragments)
    lines = {" ".join(line.split()) for line in trusted.splitlines()} - {""}
    inexact = {index: each.text for index, each in enumerate(fragments) if each.text not in lines}
    for line in sorted(lines - {each.text for each in fragments}):
        if match := process.extractOne(line, inexact, scorer=fuzz.ratio, score_cutoff=_SAME_LINE):
            index = match[2]
            words, spellings = fragments[index].words, line.split()
            if len(words) == len(spellings):
                respelt = (replace(word, text=text) for word, text in zip(words, spellings, strict=True))
                result[index] = replace(fragments[index], words=tuple(respelt))
                del inexact[index]
    return result


def adds_to(fragments: Sequence[Fragment], trusted: str) -> bool:
    known = _squeezed(trusted)
    return any(_squeezed(fragment.text) not in known for fragment in fragments)


def left_out(text: str, trusted: str) -> str:
    """The trusted lines that `text` lacks, such as a comment or a script that OCR does not know."""
    read = _squeezed(text)
    return "\n".join(line for line in trusted.splitlines() if _squeezed(line) not in read)
