"""Marks an answer right or wrong against a gold answer, by code, the same way for Footnoter and its peer."""

import ast
import re

from footnoter.core.words import terms

_MARKER = re.compile(r"\[\d+\]")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|\d+(?:\.\d+)?")
_ONLY_A_NUMBER = re.compile(r"[-$€£]*[\d,]*\.?\d+ ?%?")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_TOLERANCE = 0.01
_SHARE_OF_WORDS = 0.75


def is_right(answer, gold, question):
    """A list needs every item, and a phrase three quarters of its words.

    A lone number must be the first that the answer adds to the question, so that a long reply can't hit it by chance.
    """
    answer = _MARKER.sub("", answer)
    items = [str(item).strip() for item in _items(gold)]
    numbers = _numbers(answer)
    if len(items) == 1:
        numbers = ([number for number in numbers if number not in _numbers(question)] or numbers)[:1]
    return all(_holds(answer, numbers, item) for item in items)


def _items(gold):
    if isinstance(gold, str) and gold.lstrip().startswith("["):
        try:
            return ast.literal_eval(gold.strip())
        except (SyntaxError, ValueError):
            pass
    return gold if isinstance(gold, list) else [gold]


def _holds(answer, numbers, item):
    if _ONLY_A_NUMBER.fullmatch(item):
        wanted = float(re.sub(r"[^\d.]", "", item))
        is_exact = wanted.is_integer() and wanted < 3000
        return any(abs(found - wanted) <= wanted * _TOLERANCE * (not is_exact) for found in numbers)
    if wanted := terms(item):
        return len(wanted & terms(answer)) >= _SHARE_OF_WORDS * len(wanted)
    return bool(re.search(rf"\b{re.escape(item)}\b", answer, re.IGNORECASE))


def _numbers(text):
    written = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
    return written + [n for n, word in enumerate(_NUMBER_WORDS) if re.search(rf"\b{word}\b", text, re.I)]
