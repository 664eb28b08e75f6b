"""Reads and compares named values: standards, types, ratings, versions, marks and languages."""

import re
from dataclasses import dataclass

from footnoter.orchestrator.comparison.limits import Ruling
from footnoter.orchestrator.comparison.units import CURRENCIES, UNIT

_BODY = (
    "ISO|IEC|EN|BS|DIN|AS|NZS|UL|ASTM|ANSI|IEEE|JIS|CEI|CSA|GB/T|NF|UNI|NFPA|SAE|FIPS|NIST|SP|SOC|RFC|ETSI|CISPR"
    "|VDE|SANS|NBR|NEMA|MIL-STD|IATF|OHSAS|ISAE|PAS|CEE|TS|(?<![\\d ] )GB|\\d{1,2} CFR"
)
_MARKS = "CE|UKCA|RCM|FCC|PSE|CCC|UL|ETL|CSA|EAC|BIS|KC|GS|NOM|SAA|INMETRO|C-Tick|BSMI|SABS"
_LANGUAGES = (
    "English|French|German|Italian|Spanish|Portuguese|Dutch|Danish|Swedish|Norwegian|Finnish|Polish|Czech|Greek"
    "|Russian|Ukrainian|Turkish|Arabic|Hebrew|Hindi|Chinese|Mandarin|Japanese|Korean|Thai|Vietnamese|Indonesian"
    "|Hungarian|Romanian|Estonian|Welsh|Irish"
)
_MONTH = (
    "(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
)
_OR_BETTER = r"\+|,? (?:or|and) (?:better|higher|later|newer|above|greater|stronger)"
_CODE = re.compile(
    rf"""(?<![\w-])(?:
    (?P<standard>(?P<bodies>(?-x:{_BODY})(?:[/\ ](?-x:{_BODY}))*)[\ -]?
        (?P<number>(?:[A-Z]\ ?)?\d+(?:[-./]\d+)*[A-Z]?)(?::(?P<year>\d{{4}}))?(?:\ Type\ (?P<part>II?|[12]))?)
    |(?P<ip>IP\ ?[0-6X][0-9X])K?
    |(?P<date>\d{{1,2}}(?:st|nd|rd|th)?\ {_MONTH}(?:\ \d{{4}})?|{_MONTH}\ (?:\d{{1,2}},\ )?\d{{4}}|{_MONTH}\ \d{{1,2}}
        |\d{{4}}-\d\d-\d\d|\d{{1,2}}[/.]\d{{1,2}}[/.]\d{{4}}|\d{{1,2}}:\d\d|24/7)
    |(?P<reference>(?i:section|clause|table|annex|article|figure|schedule|paragraph|appendix|page)\ \d+(?:\.\d+)*)
    |(?:[Ll]evel\ )?(?P<cefr>[ABC][12])(?![\w-])
    |(?P<sort>(?i:type|class|grade|category|cat|level|tier|rating|band))[\ -](?!\d+(?:[.,]\d|\ ?{UNIT}))
        (?P<member>[IVX]{{1,4}}[ab]?|[A-Z]{{1,3}}\d?\+*|\d{{1,3}}[A-Za-z]?)
    |(?P<name>[A-Z][A-Za-z]*-?[A-Z][A-Za-z]*|Bluetooth|Android|Windows|Python|Java|iOS|macOS|Euro
        |[A-Z][a-z]+(?=\ [\d.]+\ or\ (?:later|newer))|[A-Z](?=\d))
        (?:[\ -]?|\ v|\ version\ )(?P<version>\d{{1,4}}(?:\.\d{{1,3}})*)(?![.,]?\d|\ ?{UNIT})
    |(?P<mark>{_MARKS})|(?P<language>{_LANGUAGES})(?!\ (?:market|law|company|standard|regulation|made)))
    (?!\w)(?P<better>(?-x:{_OR_BETTER}))?""",
    re.VERBOSE,
)
_AT_LEAST = re.compile(r"(?:at least|minimum(?: of)?|min\.?|≥|>=)(?: [a-z]+)?:? ?$", re.IGNORECASE)
_NO_NAMES = {*CURRENCIES, "MAX", "MIN", "PH"}
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4"}
# Blanked out so that their digits are not taken for amounts, and then compared as words.
UNCOMPARED = ("date", "reference")
_HIGHEST_SPRAY, _HIGHEST_JET = 4, 6


@dataclass(frozen=True)
class Code:
    # Codes of one family are rival answers to one question, as Type L and Type I are.
    family: str
    value: str
    start: int
    end: int
    or_better: bool = False
    bodies: frozenset[str] = frozenset()
    edition: str = ""

    @property
    def is_version(self) -> bool:
        return self.family.startswith("version of ")


def codes_in(text: str) -> list[Code]:
    found: list[Code] = []
    for match in _CODE.finditer(text):
        if (match["name"] or "").upper() in _NO_NAMES:
            continue
        family, value = _identity(match)
        if family == "cefr":
            # A level belongs to its language.
            spoken = re.findall(_LANGUAGES, text[: match.start()])[-1:] or re.findall(_LANGUAGES, text)[:1]
            family = f"level in {spoken[0]}" if spoken else "class"
        found.append(
            Code(
                family,
                value,
                *match.span(),
                or_better=bool(match["better"] or _AT_LEAST.search(text[: match.start()][-30:])),
                bodies=frozenset(re.split("[/ ]", match["bodies"])) if match["bodies"] else frozenset(),
                edition=match["year"] or "",
            )
        )
    return found


def _identity(match: re.Match[str]) -> tuple[str, str]:
    if match["standard"]:
        part = f" type {_ROMAN.get(match['part'], match['part'])}" if match["part"] else ""
        return "standard", re.sub(r"[-./]", ".", match["number"].replace(" ", "")) + part
    if match["sort"]:
        sort = match["sort"].lower()
        member = match["member"].upper()
        return "category" if sort == "cat" else sort, member if sort == "type" else _ROMAN.get(member, member)
    if match["name"]:
        return "version of " + match["name"].lower().replace("-", ""), re.sub(
            r"(\.0)+$", "", match["version"]
        )
    family = next(name for name in ("ip", "cefr", "mark", "language", *UNCOMPARED) if match[name])
    return family, match[family][-2:] if family == "ip" else match[family]


def compare_codes(required: Code, stated: Code) -> Ruling:
    """Both are of one family."""
    if required.family == "standard":
        return _compare_standards(required, stated)
    if required.value == stated.value:
        return Ruling("met", "The document names it.")
    if required.family == "ip":
        return _compare_protection(required.value, stated.value)
    if re.fullmatch(r"version of \w", required.family) and not required.or_better:
        # P17 is as likely to be a part's name as a rank.
        return Ruling("unclear", "The document names another one.")
    is_level = required.family.startswith("level in ")
    if is_level or required.is_version:
        if _rank(stated.value) < _rank(required.value):
            return Ruling("not_met", "Lower than required.")
        if required.or_better or is_level:
            return Ruling("met", "Higher than required.")
        return Ruling("unclear", "Higher than required, and the rule does not say that this will do.")
    if required.or_better:
        return Ruling("unclear", "It differs, and which of the two ranks higher is not known.")
    name = required.family if required.family in ("mark", "language", "type", "class", "grade") else "value"
    return Ruling("not_met", f"A different {name}.")


def _rank(value: str) -> list[int]:
    return [ord(part) if part.isalpha() else int(part) for part in re.findall(r"[A-Z]|\d+", value)]


def _compare_standards(required: Code, stated: Code) -> Ruling:
    same_body = required.bodies - {"IEC"} <= stated.bodies and bool(required.bodies & stated.bodies)
    if required.value == stated.value:
        if not same_body:
            return Ruling("not_met", "The same number from another standards body, so it may differ.")
        if required.edition and required.edition != stated.edition:
            return Ruling("unclear", "The required edition is not the one stated.")
        return Ruling("met", "The document names it.")
    if same_body and stated.value.startswith(f"{required.value} type"):
        return Ruling("met", "The document names it.")
    shorter, longer = sorted((required.value, stated.value), key=len)
    if same_body and longer.startswith((f"{shorter}.", f"{shorter} ")):
        return Ruling("unclear", "The same standard, but the part or type is not the one required.")
    return Ruling("not_met", "A different standard.")


def _compare_protection(required: str, stated: str) -> Ruling:
    """An IP code's digits rate dust and water apart, and X means untested."""
    pairs = [(int(need), have) for need, have in zip(required, stated, strict=True) if need not in "X0"]
    if any(have != "X" and int(have) < need for need, have in pairs):
        return Ruling("not_met", "A lower rating.")
    if any(have == "X" for _, have in pairs):
        return Ruling("unclear", "One of the two digits is not rated.")
    if required[1] != "X" and _HIGHEST_SPRAY < int(required[1]) <= _HIGHEST_JET < int(stated[1]):
        return Ruling("unclear", "A rating for immersion does not imply one for water jets.")
    return Ruling("met", "A higher rating.")
