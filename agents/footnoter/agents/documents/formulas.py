"""Reads the formula that a question asks for, where its wording or a standard name gives one."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from footnoter.core.words import DOCUMENT_WORDS, STOP_WORDS, stem, terms, words

_YEAR = r"(?:(?:fiscal |FY ?)(?:year )?)?(?:19|20)\d\d"
YEARS = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NAME = r"(?:the |its )?([^\W\d][\w &'’/-]*?)"
_END = rf"(?= (?:in|for|as of|at|during|from|between|over) |(?<!cost) of | {_YEAR}| ?[?.,(]|$)"
_OPENING = r"^(?:what(?:'s| is| was| are| were)|calculate|compute|give me|work out)"

# The definitions that finance textbooks agree on.
_STANDARD = {
    "current ratio|working capital ratio": "{current assets} / {current liabilities}",
    "(?:net )?working capital(?! ratio| turnover)": "{current assets} - {current liabilities}",
    "gross (?:profit )?margin": "{gross profit} / {revenue} × 100",
    "operating (?:profit |income )?margin": "{operating income} / {revenue} × 100",
    "net (?:profit |income )?margin": "{net income} / {revenue} × 100",
    "operating cash flow ratio": "{operating cash flow} / {current liabilities}",
}
_PLACES = {"one": 1, "two": 2, "three": 3, "four": 4}
# The patterns below take cubic time at worst, and no question that they can read is this long.
_LONGEST_QUESTION = 800
# Words that say how to answer or where to look, and leave the figure the same.
_NEUTRAL = terms(
    """calculate compute work out tell answer round rounded decimal decimals place places two three four unit units
    usd eur gbp dollars euros thousands millions billions percent percents percentage ratio sum total difference
    fiscal fy year end company overall consolidated based according using use shown reported provided information
    data balance income cash flow financial position statement statements"""
)
_OF_A_CHANGE = terms("change growth grow increase decrease decline rise fall rate yoy compared versus vs")
_ASKS_FOR_MORE = re.compile(r"\b(?:why|when|where|who|which|other|before|after|not|each)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    name: str
    year: str | None


@dataclass(frozen=True)
class Formula:
    name: str
    # With {0}, {1} and so on for the inputs.
    expression: str
    inputs: list[Input]

    @property
    def is_percentage(self) -> bool:
        return self.expression.endswith("× 100")


def formula_in(question: str, subject: str = "") -> Formula | None:
    """`subject` names the document, whose own name narrows nothing."""
    if len(question) > _LONGEST_QUESTION or question.count("?") > 1:
        return None
    question = " ".join(question.replace("_", " ").split())
    years = sorted(set(YEARS.findall(question)))
    readers: list[Callable[[str, list[str]], Formula | None]] = [_change, _average]
    if len(years) < 2:
        readers += [_standard, _of_two]
    formulas = filter(None, (read(question, years) for read in readers))
    return next((formula for formula in formulas if _is_all_that_is_asked(formula, question, subject)), None)


def _is_all_that_is_asked(formula: Formula, question: str, subject: str) -> bool:
    """A word left over may name a quarter or a segment, or ask for a reason."""
    sentences = re.split(r"(?<=[.?]) (?=[A-Z])", question)
    asked = next((sentence for sentence in sentences if sentence.endswith("?")), question)
    if any(word.lower() not in words(formula.name) for word in _ASKS_FOR_MORE.findall(asked)):
        return False
    known = _NEUTRAL | terms(f"{formula.name} {subject}")
    if formula.name.startswith("Change in"):
        known |= _OF_A_CHANGE
    # A file's name may run a company's words together.
    run_together = "".join(words(subject))
    return all(
        stem(word) in known or (len(word) > 3 and word in run_together)
        for word in set(words(re.sub(r"(?:19|20)\d\d|\d decimal", " ", asked))) - STOP_WORDS - DOCUMENT_WORDS
    )


def decimal_places(question: str) -> int:
    asked = re.search(r"\b(\d|one|two|three|four) decimal", question, re.IGNORECASE)
    return _PLACES.get(asked[1].lower()) or int(asked[1]) if asked else 2


def _change(question: str, years: list[str]) -> Formula | None:
    found = re.search(
        rf"\b(?:change|growth|increase|decrease|decline|difference)(?: rate)? (?:in|of) {_NAME}{_END}"
        rf"|\b(?:how much|what percent(?:age)?) did {_NAME} (?:change|grow|increase|decrease|decline|rise|fall)\b"
        rf"|{_OPENING} {_NAME} growth\b",
        question,
        re.IGNORECASE,
    )
    if not found or len(years) not in (1, 2):
        return None
    name = next(filter(None, found.groups()))
    before, after = years if len(years) == 2 else (str(int(years[0]) - 1), years[0])
    relative = re.search(r"%|percent|\bgrowth\b", question, re.IGNORECASE)
    expression = "({1} - {0}) / {0} × 100" if relative else "{1} - {0}"
    return Formula(f"Change in {name}", expression, [Input(name, before), Input(name, after)])


def _average(question: str, years: list[str]) -> Formula | None:
    found = re.search(rf"{_OPENING} (?:the )?average {_NAME}{_END}", question, re.IGNORECASE)
    if not found or len(years) < 2:
        return None
    if re.search(rf"\d ?(?:-|–|to|through) ?{_YEAR}|\bbetween\b", question):
        years = [str(year) for year in range(int(years[0]), int(years[-1]) + 1)]
    total = " + ".join(f"{{{position}}}" for position in range(len(years)))
    return Formula(f"Average {found[1]}", f"({total}) / {len(years)}", [Input(found[1], y) for y in years])


def _standard(question: str, years: list[str]) -> Formula | None:
    for names, definition in _STANDARD.items():
        if found := re.search(
            rf"{_OPENING}.*?(?<! to)(?<!adjusted) ({names}){_END}", question, re.IGNORECASE
        ):
            inputs = re.findall(r"\{(.*?)\}", definition)
            expression = definition.format(**{name: f"{{{n}}}" for n, name in enumerate(inputs)})
            year = years[0] if years else None
            return Formula(found[1].capitalize(), expression, [Input(name, year) for name in inputs])
    return None


def _of_two(question: str, years: list[str]) -> Formula | None:
    wordings = [
        (rf"\bratio of {_NAME} to {_NAME}{_END}", "{} to {}", "{0} / {1}"),
        (rf"{_OPENING} (?:.*?(?:'s|’s|\d) )?{_NAME}[ -]to[ -]{_NAME} ratio\b", "{} to {}", "{0} / {1}"),
        (
            rf"{_OPENING} (?:.*?(?:'s|’s|\d) )?{_NAME} as a (?:percent(?:age)?|%|share) of {_NAME}{_END}",
            "{} as a share of {}",
            "{0} / {1} × 100",
        ),
        (rf"\bdifference between {_NAME} and {_NAME}{_END}", "{} less {}", "{0} - {1}"),
        (rf"\b(?:sum|total) of {_NAME} and {_NAME}{_END}", "{} plus {}", "{0} + {1}"),
    ]
    for pattern, title, expression in wordings:
        if found := re.search(pattern, question, re.IGNORECASE):
            inputs = [Input(name, years[0] if years else None) for name in found.groups()]
            return Formula(title.format(*found.groups()).capitalize(), expression, inputs)
    return None


def figure_asked_for(question: str) -> Input | None:
    """For a question that names one thing, perhaps with a year, and nothing else."""
    # What follows the question mark says how to write the answer.
    asked = " ".join(question.partition("?")[0].split())
    years = set(YEARS.findall(asked))
    bare = re.sub(rf"(?i)(?: (?:in|for|of|during))?(?: the)? {_YEAR}\b", "", asked)
    found = re.fullmatch(rf"{_OPENING} {_NAME}\.?", bare, re.IGNORECASE)
    if not found or len(years) > 1 or question.count("?") > 1:
        return None
    return Input(found[1], next(iter(years), None))
