"""Gives each number in a request to the parameter that its wording points at."""

import re
from dataclasses import dataclass

from footnoter.agents.tooling.dates import without_dates
from footnoter.agents.tooling.literals import DICE_NOTATION, EMAIL, URL, repositories_in
from footnoter.agents.tooling.wording import FILE_NAME, QUOTED, name_words
from footnoter.core.arguments import parameters_of
from footnoter.core.model import JsonObject
from footnoter.core.payloads import without_payload
from footnoter.core.quantities import figure_spans
from footnoter.core.tools import Tool
from footnoter.core.units import dimension_of, unit_named
from footnoter.core.words import STOP_WORDS, stem, terms, words

_NUMBER = re.compile(
    r"(?i)(?<![\w.])(?:[$€£¥] ?)?(?:(?<!\S)-)?(?:\d+(?:,\d{3})*(?:\.\d+)?|(?:two|three|four|five|six|seven|eight|nine"
    r"|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|one(?=[ -][a-z])|(?<=a )hundred"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?)\b)"
)
_HOW_MANY = terms("count times n num number quantity limit results rolls size")
# Words after a number, or what its unit measures, and the parameters that they point at.
_KINDS = [
    (terms(said), terms(named))
    for said, named in {
        "character char letter digit long length": "length size",
        "length": "height distance width depth radius",
        "mass": "weight",
        "share": "rate percent percentage interest tip discount tax",
        "money": "amount price cost principal total bill budget",
        "side sided face faced": "sides faces",
        "people person guest": "people persons guests",
        "old": "age",
        "pr pull request issue": "number",
    }.items()
]
_LOWER, _UPPER = terms("min minimum low lower start"), terms("max maximum high upper end stop")


@dataclass(frozen=True)
class Said:
    value: float
    before: tuple[str, ...]
    after: tuple[str, ...]
    unit: str | None

    @property
    def counts_things(self) -> bool:
        """ "3 emails", "5 recent papers" and "the last 3", but not "Apollo 11" or "70 kg"."""
        nouns = [word for word in self.after if word not in ("recent", "latest", "newest", "new")][:2]
        plural = any(word.endswith("s") and word not in STOP_WORDS for word in nouns)
        ranked = bool({"last", "latest", "top", "first"} & set(self.before[-1:]))
        is_in_a_name = self.before[-1:] == ("",)
        return (plural or ranked) and not (self.unit or is_in_a_name) and self.value <= 100


def numbers_in(text: str) -> list[Said]:
    text = without_dates(QUOTED.sub(" ", without_payload(text)))
    for pattern in (EMAIL, URL, FILE_NAME):
        text = pattern.sub(" ", text)
    for repository in repositories_in(text):
        text = text.replace(repository, " ")
    text = DICE_NOTATION.sub(lambda m: (f"{m[1]} times, " if m[1] else "") + f"{m[2]} sides,", text)
    text = text.replace("#", " number ").replace(" twice", " 2 times")
    matches = list(_NUMBER.finditer(text))[:20]
    said = []
    for position, match in enumerate(matches):
        end = matches[position + 1].start() if position + 1 < len(matches) else len(text)
        tail = re.split(r"[,;]", text[match.end() : end])[0]
        figure = next((f for _, _, f in figure_spans(f"{match[0]} {tail.lstrip(' -')}")), None)
        value = float(figure.value) if figure else 100.0 if match[0].lower() == "hundred" else 1.0
        lead = re.split(r"[,;\d]", text[: match.start()])[-1]
        # An empty word stands for a name that the number belongs to.
        before = (*words(lead)[-2:], *[""] * bool(re.search(r"\w [A-Z][a-z]+ $", lead)))
        value = -abs(value) if "-" in match[0][:2] else value
        said.append(Said(value, before, tuple(words(tail)[:3]), figure.unit if figure else None))
    return said


def place_numbers(tool: Tool, text: str) -> tuple[JsonObject, list[float]]:
    """The arguments that the wording settles, and the numbers that it leaves unplaced."""
    numeric = {n: s for n, s in parameters_of(tool).items() if s.get("type") in ("integer", "number")}
    numbers = numbers_in(text) if numeric else []
    fits = [
        (_fit(said, name, schema, tool), position, name)
        for position, said in enumerate(numbers)
        for name, schema in numeric.items()
        if _allowed(said.value, schema)
    ]
    placed: JsonObject = {}
    taken: set[int] = set()
    for fit, position, name in sorted(fits, key=lambda fit: -fit[0]):
        if fit and position not in taken and name not in placed:
            placed[name] = _plain(numbers[position].value)
            taken.add(position)
    return placed, [_plain(said.value) for position, said in enumerate(numbers) if position not in taken]


def _fit(said: Said, name: str, schema: JsonObject, tool: Tool) -> int:
    parts = name_words(name)
    named = set(map(stem, parts))
    following = {stem(word) for word in said.after[:1] if word not in STOP_WORDS}
    preceding = terms(" ".join(said.before))
    if following & named or (said.unit and said.unit in map(unit_named, parts)):
        return 5
    if preceding & named:
        return 4
    if any(unit_named(part) for part in parts) and said.unit:
        # A weight in pounds is no `weight_kg`.
        return 0
    kinds = following | preceding & terms("pr pull request issue") | {stem(dimension_of(said.unit) or "")}
    if any(kinds & words_said and named & parameters for words_said, parameters in _KINDS):
        return 3
    last = "".join(said.before[-1:])
    if (named & _LOWER and last in ("from", "between")) or (named & _UPPER and last in ("to", "and")):
        return 3
    description = str(schema.get("description", "")).lower()
    is_a_count = description.startswith("how many") or (
        bool(named & _HOW_MANY) and not (name == "number" and description)
    )
    counts_its_subject = bool(terms(" ".join(said.after[:1])) & terms(" ".join(name_words(tool.name))))
    return 2 * (is_a_count and (said.counts_things or (counts_its_subject and said.value <= 100)))


def _allowed(value: float, schema: JsonObject) -> bool:
    return schema.get("type") != "integer" or value.is_integer()


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number
