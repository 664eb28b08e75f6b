"""Marks an answer right or wrong against a gold answer, by code, the same way for Footnoter and its peer."""

import ast
import re

from footnoter.core.words import terms

_MARKER = re.compile(r"\[\d+\]")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
_ONLY_A_NUMBER = re.compile(r"[-$€£]*[\d,]*\.?\d+ ?%?")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_TOLERANCE = 0.01
_SHARE_OF_WORDS = 0.75


def is_right(answer, gold):
    """A list needs every item. A number must agree within 1%, and a phrase in three quarters of its words."""
    answer = _MARKER.sub("", answer)
    return all(_holds(answer, str(item).strip()) for item in _items(gold))


def _items(gold):
    if isinstance(gold, str) and gold.lstrip().startswith("["):
        try:
            return ast.literal_eval(gold.strip())
        except (SyntaxError, ValueError):
            pass
    return gold if isinstance(gold, list) else [gold]


def _holds(answer, item):
    if _ONLY_A_NUMBER.fullmatch(item):
        wanted = float(re.sub(r"[^\d.]", "", item))
        is_exact = wanted.is_integer() and wanted < 3000
        return any(abs(found - wanted) <= wanted * _TOLERANCE * (not is_exact) for found in _numbers(answer))
    if wanted := terms(item):
        return len(wanted & terms(answer)) >= _SHARE_OF_WORDS * len(wanted)
    return bool(re.search(rf"\b{re.escape(item)}\b", answer, re.IGNORECASE))


def _numbers(text):
    written = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
    return written + [n for n, word in enumerate(_NUMBER_WORDS) if re.search(rf"\b{word}\b", text, re.I)]
