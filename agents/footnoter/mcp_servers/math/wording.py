"""Reads what a problem asks for, from how people write it."""

import re
from dataclasses import dataclass
from typing import Literal

from footnoter.mcp_servers.math.notation import python_source, unreadable

MAX_CHARACTERS = 500
MAX_EQUATIONS = 10

Operation = Literal["solve", "simplify", "factor", "expand", "derivative", "integral", "limit"]

_OPERATIONS: dict[Operation, str] = {
    "integral": r"(?:(?:in)?definite )?integral|integrate|anti-?derivative|∫",
    "derivative": r"(?:partial )?derivative|differentiate|derive|diff\b|d ?/ ?d(?P<by>[a-z])\b",
    "limit": r"limit|lim\b",
    "factor": r"(?:prime )?factor(?:i[sz](?:e|ation)|s)?",
    "expand": r"expand|expansion|multiply out",
    "simplify": r"simplify|reduce",
    "solve": r"solve|roots?|zero(?:e?s)|solutions?",
}
_ORDERS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_OPENING = re.compile(
    r"(?:(?:please|can you|could you|help me|what(?:['’]?s| is| are)|find|compute|calculate|work out|evaluate"
    r"|give me|take|the|all|real)\b[ ,:]*)*",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:the|this|these|of|system|simultaneous(?:ly)?|equations?|inequality|expression|polynomial|quadratic"
    r"|function|please|for me|fully|completely|if|given|when|where|such that)\b|:|^ *to\b",
    re.IGNORECASE,
)
_VARIABLE = (
    r"\b(?:for|with respect to|w\.?r\.?t\.?) ([a-z])\b"
    r"(?:(?:,| and) [a-z]\b(?= ?(?:$|[:,]|in\b|and\b)))*(?: in\b)?"
)
_APPROACH = r"(?:\bas |\bwhen |\()?\b([a-z]) ?(?:-+>|→|(?:approaches|tends to|goes to)\b) ?([^\s,)]+)\)?"


@dataclass(frozen=True)
class Problem:
    """Every formula is in the notation of `python_source`."""

    operation: Operation
    formulas: list[str]
    variable: str | None = None
    order: int = 1
    # An integral's bounds, or the point of a limit or a derivative.
    points: tuple[str, ...] = ()
    side: str = "+-"


class _Text:
    """What is left of the problem, as each phrase is taken out of it."""

    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := re.search(pattern, self.rest, re.IGNORECASE):
            self.rest = f"{self.rest[: match.start()]} {self.rest[match.end() :]}".strip()
        return match


def read_problem(written: str) -> Problem:
    if len(written) > MAX_CHARACTERS:
        raise unreadable(f"The problem is over {MAX_CHARACTERS} characters.")
    text = _Text(" ".join(re.sub(r"\n+", "; ", written.strip()).split()).strip('`$"“”').rstrip("?. "))
    text.take(_OPENING.pattern)
    ordinal = text.take(rf"^({'|'.join(_ORDERS)}) ")
    operation, variable = _operation(text)
    if named := text.take(_VARIABLE) or text.take(r"^([a-z]) (?:if|given|when|in|such that)\b"):
        variable = named[1]
    # As in diff(x^2, x), which models like to write.
    if operation and (call := re.fullmatch(r"\((.+), ?([a-z])\)", text.rest)):
        text.rest, variable = call[1], call[2]
    points: list[str] = []
    side = "+-"
    if operation == "integral":
        if differential := text.take(r"(?<![a-z])d([a-z])\b"):
            variable = differential[1]
        if bounds := text.take(
            r"\b(?:from|between) (?:[a-z] ?= ?)?(\S+) (?:to|and) (?:[a-z] ?= ?)?([^\s,]+)"
        ):
            points = [bounds[1], bounds[2]]
    elif operation == "derivative":
        if point := text.take(r"\bat (?:[a-z] ?= ?)?(\S+)$"):
            points = [point[1]]
    elif operation == "limit":
        variable, target, side = _approach(text)
        points = [target]
    text.rest = _FILLER.sub(" ", text.rest).strip(" ,")
    if operation != "solve":
        text.take(r"^(?:[fgh] ?\([a-z]\)|y) ?=")
    formulas = [python_source(part) for part in _parts(text.rest)]
    is_relation = any(re.search("[=<>]", formula) for formula in formulas)
    operation = operation or ("solve" if is_relation else "simplify")
    if not 1 <= len(formulas) <= (MAX_EQUATIONS if operation == "solve" else 1):
        raise unreadable(f"Give one formula, or up to {MAX_EQUATIONS} equations to solve.")
    order = _ORDERS[ordinal[1].lower()] if ordinal else 1
    return Problem(operation, formulas, variable, order, tuple(map(python_source, points)), side)


def _operation(text: _Text) -> tuple[Operation | None, str | None]:
    for operation, pattern in _OPERATIONS.items():
        if match := text.take(rf"^(?:{pattern})(?![a-z])"):
            return operation, match.groupdict().get("by")
    return ("solve" if re.match(r"[a-z] (?:if|given|when|in|such that)\b", text.rest) else None), None


def _approach(text: _Text) -> tuple[str, str, str]:
    text.rest = re.sub(r"(?i)\b(?:minus|negative) (?=inf)", "-", text.rest)
    from_side = text.take(r"\bfrom (?:the )?(?:(left|below)|right|above)\b")
    if not (approach := text.take(_APPROACH)):
        raise unreadable("Say where the limit is taken, as in: as x -> 0.")
    target, side = approach[2], "+-"
    if from_side:
        side = "-" if from_side[1] else "+"
    elif target[-1] in "+-":
        target, side = target[:-1].rstrip("^"), target[-1]
    return approach[1], target, side


def _parts(text: str) -> list[str]:
    """A comma inside brackets is a function's, and one before three digits is a number's."""
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)
    parts, depth = [""], 0
    if decimal := re.search(r"\d+,\d+", re.sub(r"\blog ?\([^()]*\)", "", text)):
        raise unreadable(f"{decimal[0]} is unclear: write a decimal with a point, and a space after a comma.")
    for character in re.sub(r"\band\b", ";", text):
        depth += (character == "(") - (character == ")")
        if character == ";" or (character == "," and not depth):
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part.strip()]
