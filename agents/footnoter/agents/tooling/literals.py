"""Values that can be told by their shape: formulas, addresses, repositories, languages."""

import re
from collections.abc import Callable

from footnoter.core.arguments import required_of
from footnoter.core.payloads import without_payload
from footnoter.core.quantities import SMALL_NUMBERS
from footnoter.core.tools import Tool

EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
URL = re.compile(
    r"https?://[^\s\"<>]*[^\s\"<>.,;:?!)]"
    r"|(?<![\w@./-])(?:[\w-]+\.)+(?!(?:md|py|js)\b)(?:com|org|net|edu|gov|info|dev|app|[a-z]{2})\b(?:/[^\s,;?!]*[\w/])?"
)
_REPOSITORY = re.compile(
    r"(?:https?://)?github\.com/[^\s,;?!]*\w|(?<![\w./:@-])[A-Za-z][\w-]+/[A-Za-z][\w.-]*\w(?![\w/])"
)
_NO_REPOSITORY = re.compile(
    r"(?i)and/or|either/or|yes/no|on/off|his/her|.*\.(?:txt|md|csv|json|log|py|ya?ml|toml)"
)
DICE_NOTATION = re.compile(r"(?i)\b(\d*)d(\d+)\b")
_FUNCTION = r"(?:a?(?:sin|cos|tan)h?|log|ln|exp|sqrt|abs)"
_FORMULA = re.compile(
    rf"(?<![\w'’])(?:{_FUNCTION}(?![a-z])|pi\b|(?<![a-z])[a-z](?![a-z'’])|\d+(?:\.\d+)?|[-+*/^=<>()²³×÷√π]| )+"
)
_UNKNOWN = re.compile(r"(?<![a-z])[a-z](?![a-z])")
# A lone letter that is raised, is a function's argument, or stands in an equation or beside a sign.
_ALGEBRA = re.compile(
    rf"(?<![a-z])[a-z] ?(?:\^|\*\*|[²³])|{_FUNCTION}\(\d*[a-z]\b|\^\(?-?\d*[a-z]\b"
    r"|(?<![a-z])\d*[a-z]\b ?[-+*/] ?[\w(][^=]{0,60}=|\b\d+[a-z] ?= ?-?\d|\(\d*[xyz] ?[-+] ?\w\)|\b\d*[xyz] ?\+ ?\d"
)
CODE = re.compile(r"\b(?:print|len|sum|sorted|range)\(.*\)|^(?:import|def) .*", re.DOTALL)
_LANGUAGES = (
    "afrikaans albanian arabic armenian basque bengali bulgarian cantonese catalan chinese croatian czech danish "
    "dutch english esperanto estonian farsi filipino finnish french georgian german greek gujarati hebrew hindi "
    "hungarian icelandic indonesian irish italian japanese korean latin latvian lithuanian malay mandarin "
    "norwegian persian polish portuguese punjabi romanian russian serbian slovak slovenian spanish swahili swedish "
    "tagalog tamil telugu thai turkish ukrainian urdu vietnamese welsh yoruba zulu"
)
LANGUAGE = re.compile(
    rf"(?i)\b(?:(into|to|in|from) )?((?:brazilian |simplified |traditional )?(?:{'|'.join(_LANGUAGES.split())}))\b"
)
PROGRAMMING_LANGUAGE = re.compile(
    r"(?i:\b(?:python|javascript|typescript|java|rust|ruby|php|bash|sql|kotlin|swift|perl|haskell|golang)\b)"
    r"|(?<=\bin )(?:C\+\+|C#|(?:Go|C|R)\b)"
)
OPERATION = re.compile(
    r"(?is)\b(?:(?:second|third|partial|prime) )?"
    r"(?:solve|simplify|factor\w*|expand|differentiate|(?:anti)?derivative|integra\w+|limit|roots)\b.*"
)
COUNTS = SMALL_NUMBERS[2:11]
DAY = re.compile(
    r"(?i)\b(?:(?:the )?day after tomorrow|tomorrow|today|tonight|in (?:a|\d|one|two) weeks?|in a day"
    rf"|(?:next |in )?(?:\d\d?|{'|'.join(COUNTS)})[ -]days?"
    r"|(?:next |this )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend|week))\b"
)
PLACE_PARAMETERS = ("location", "city", "place")


def repositories_in(text: str) -> list[str]:
    if "/" not in text:
        return []
    return [found for found in _REPOSITORY.findall(text) if not _NO_REPOSITORY.fullmatch(found)]


def has_algebra(text: str) -> bool:
    """A sum with an unknown in it, which a calculator can't do."""
    return bool(_ALGEBRA.search(URL.sub(" ", without_payload(text))))


def formulas_in(text: str) -> list[str]:
    runs = [run.strip(" ") for run in _FORMULA.findall(text)]
    return [run for run in runs if re.search(r"[-+*/^=<>(²³]", run) and _UNKNOWN.search(run)]


def gives_value(kind: str, clause: str) -> bool:
    """Whether the clause holds a value of the kind that `kind_needed` names."""
    asking = without_payload(clause)
    if kind == "language":
        return any(word for word, _ in LANGUAGE.findall(asking))
    if kind == "code":
        return bool(CODE.search(clause)) or "`" in clause
    finders: dict[str, Callable[[str], object]] = {
        "repository": repositories_in,
        "url": URL.search,
        "address": EMAIL.search,
        "formula": has_algebra,
    }
    return bool(finders[kind](asking))


def kind_needed(tool: Tool) -> str | None:
    """The kind of value, known by its shape, without which the tool can do nothing."""
    needed = {word for name in required_of(tool) for word in name.lower().split("_")}
    if "solve" in tool.name.lower() or "equation" in needed:
        return "formula"
    if "body" in needed and needed & {"to", "recipient", "recipients"}:
        return "address"
    if "text" in needed and needed & {"language", "lang", "target", "to"}:
        return "language"
    if "code" in needed and re.search("exec|run", tool.name):
        return "code"
    return "repository" if needed & {"repository", "repo"} else "url" if "url" in needed else None
