"""The words that documents print for an abbreviation or an accounting measure."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from footnoter.core.words import stem, words

_LONGEST_NAME = 6


@dataclass(frozen=True)
class _Glossary:
    synonyms: dict[str, tuple[str, ...]]
    measures: dict[str, list[str]]


def synonyms_in(query: str) -> list[tuple[str, ...]]:
    """For each term that the glossary knows, all the ways of writing it."""
    known = _glossary().synonyms
    return list(dict.fromkeys(known[name] for name in _names_in(query) if name in known))


def rows_behind(query: str) -> list[str]:
    """The titles and rows of the statements that hold the measures asked for."""
    known = _glossary().measures
    return list(dict.fromkeys(row for name in _names_in(query) for row in known.get(name, ())))


def _stems(text: str) -> list[str]:
    return [stem(word) for word in words(text.replace("&", " and "))]


def _key(name: str) -> str:
    """Run together, so that "cash flow" and "cashflow" are one."""
    return "".join(_stems(name))


def _names_in(query: str) -> list[str]:
    stems = _stems(query)
    lengths = range(1, _LONGEST_NAME + 1)
    return ["".join(stems[start : start + length]) for start in range(len(stems)) for length in lengths]


@cache
def _glossary() -> _Glossary:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return _Glossary(
        {_key(name): tuple(group) for group in written["synonyms"] for name in group},
        {
            _key(name): [row for entry in entries for row in written["statements"].get(entry, [entry])]
            for names, entries in written["measures"].items()
            for name in names.split(", ")
        },
    )
