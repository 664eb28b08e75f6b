"""Reads a statement as a row of words, names, codes, figures, dates, limits and negations."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from footnoter.core.quantities import Figure, figure_spans, unit_at
from footnoter.core.sentences import KINDS
from footnoter.core.units import dimension_of, unit_named
from footnoter.core.words import fold, words
from footnoter.orchestrator.claims.dates import Date, date_spans
from footnoter.orchestrator.claims.vocabulary import FALL, RISE, content_key, is_ordinary

Kind = Literal["word", "name", "code", "figure", "year", "date", "reference", "bound", "not", "filler"]
UPPER, LOWER = "<max>", "<min>"

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bFY ?'?(?=(?:19|20)\d\d)", "fiscal "),
        (r"\bFY ?'?(?=\d\d\b)", "fiscal 20"),
        (r"\b((?:19|20)\d\d)年(?!\d|間)度?", r"\1 "),
        (r"\b[Ff]irst[ -]quarter", "Q1"), (r"\b[Ss]econd[ -]quarter", "Q2"),
        (r"\b[Tt]hird[ -]quarter", "Q3"), (r"\b[Ff]ourth[ -]quarter", "Q4"),
        (r"\bU\.S\.(?:A\.)?|\bUSA\b|\bUnited States\b", "US"), (r"\bU\.K\.|\bUnited Kingdom\b", "UK"),
        (r"\bUS ?\$", "$"), (r"\bAU?\$", "AUD "), (r"\bCA?\$", "CAD "),
        (r"\b[Tt]wice\b", "2 times"), (r"\b[Oo]nce(?= (?:a|an|per|every|daily|weekly)\b)", "1 time"),
        (r"\b(?:[Nn]oon|midday)\b", "12:00"), (r"\bw/o\b", "without"),
        (r"\b(for|within|after|to|of|lasts?|takes?|least|than) an? "
         r"(?=(?:year|month|week|day|hour|minute)\b)", r"\1 1 "),
        (r"(?<=[a-z]) \(\d{1,3}\)(?= (?:business |calendar |working )?(?:day|week|month|year|hour))", ""),
    )
]  # fmt: skip
_NEEDS_REWRITING = re.compile(
    r"FY|年|uarter|U\.|US|United|[AUC]\$|wice|nce |oon|midday|w/o| an? [ymwdh]|\(\d"
)
_SPACED_THOUSANDS = re.compile(r"(?<![\w.,])(?<!\d )\d{1,3}(?: \d{3}){1,4}(?!\d| \d)")
_TIME = re.compile(
    r"(?<![\d:.])(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b\.?|(?<![\d:])([012]?\d):([0-5]\d)(?![\d:])", re.I
)
# Letters and digits run together (IPX4, K2-1700), a version (2.4.1), or a letter that names a kind (Type L).
_CODE = re.compile(
    r"(?<![A-Za-z\d.,])(?:(?:[A-Za-z]{1,20}\d|[A-Z][A-Za-z]{0,20}(?:-[A-Z]{1,6})?-[A-Z]{0,6}\d)"
    r"(?:[A-Za-z\d]|[-/.](?=[A-Z\d]))*"
    r"|\d{1,3}(?:\.\d{1,3}){3}\b|\d{1,3}\.\d\d?\.\d{1,3}\b|[A-Z]{2,6}-[A-Z]\b|[A-D]{1,3}[+](?!\w))"
    rf"|\b(?P<kind>(?i:{KINDS}|stage|schedule|option|vitamin|band|building|gate)) "
    r"(?P<letter>[A-Z]|[IVX]{2,4})\b(?!['’-]\w)"
)
_REFERENCE = re.compile(
    r"(?i:\b(?:table|figure|fig\.|section|clause|article|note|item|chapter)|§) ?(\d{1,3}(?:\.\d{1,3}){0,3})\b(?![,%]\d)"
)
_LESSER = (
    "(?:less|fewer|lower|shorter|younger|smaller|earlier|sooner|colder|cooler|slower|lighter|closer|thinner)"
)
_NOT = r"(?:no|not|never|cannot)(?: be| to)?"
_WORD = re.compile(
    rf"""(?P<upper>[≤<]=?|\b(?:max(?:imum|imal)?|at\ (?:the\ )?most|(?<!goes\ )(?<!went\ )(?<!go\ )(?<!make\ )up\ to
        |top(?=\ speed)|upper\ limit|capped|cap|ceiling|limited\ to
        |(?:or|and)\ (?:less|fewer|lower|below|under|younger)(?!\ than)
        |{_NOT}\ (?:(?!{_LESSER})(?:more|[a-z]{{2,8}}er)\ than|exceed\w*)
        |at\ the\ latest|massim[oa]|höchstens|máxim[oa]|fino\ a|bis\ zu)\b)
    |(?P<lower>[≥>]=?|\b(?:min(?:imum|imal)?|at\ least|lower\ limit
        |(?:or|and)\ (?:more|greater|higher|above|over|older|longer)(?!\ than)
        |{_NOT}\ {_LESSER}\ than|at\ the\ earliest|minim[oa]|mindestens|almeno|mínim[oa])\b)
    |(?P<below>\b(?:{_LESSER}\ than|below|under|within)\b)
    |(?P<above>\b(?:(?!rather|other)(?:more|[a-z]{{2,8}}er)\ than|above|over|exceed\w*|beyond|in\ excess\ of)\b)
    |(?P<not>\b(?:not(?!\ only)|no(?![.,])|never|none|neither|nor|nobody|nothing
        |without|cannot|lacks?|fail(?:s|ed)?\ to|unable
        |prohibit\w*|forbid\w*|banned|barred|exclud\w+|except|exempt|avoid\w*|optional
        |\w{{2,6}}n['’]t|non|nicht|keine?n?|pas|não)\b|[✗✘])
    |(?P<word>[^\W\d_]+(?:&[^\W\d_]+)?)(?P<owns>['’]s\b)?
    |(?P<mark>[,;:()=/–—-])""",
    re.VERBOSE | re.IGNORECASE,
)
_NEGATING_PREFIX = re.compile(
    r"un(?=(?:suit|avail|paid|safe|auth|chang|affect|accept|necess|success|likel|secur"
    r"|cover|insur|approv|relat|support))"
    r"|in(?=(?:elig|compat|valid|effect|suffic|signif|access))|dis(?=allow)|im(?=possib)"
)
# Japanese writes its endings and particles in this script.
_HIRAGANA = re.compile("[\u3040-\u309f]+")
_CJK_MARKERS = re.compile(r"(ません|ない|禁止|不|没有|无法)|(最大|最高|以下|以内)|(最小|最低|以上|至少)")
_PER = re.compile(
    r"(?: [a-z]{2,12}){0,2}?(?: ?/ ?| per | an? | each | every )(?:(\d{1,3}) ?)?([A-Za-zμ]{1,12}[23]?)\b"
)
_PERIODS = {"hourly": "h", "daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter",
            "annually": "year", "yearly": "year", "annum": "year"}  # fmt: skip
_SYMBOL = re.compile(
    r" ?((?:[a-zμ]{1,2}[A-Z][A-Za-z]?|[A-Z][A-Za-z]?[A-Z]?|[b-df-hj-np-tv-xz]{1,4}|[μm]?mol)\b)"
)
_NEXT_WORD = re.compile(r" ([a-z]+)")
_AUXILIARIES = frozenset("is are was were has have had will shall must may can does did should".split())  # noqa: SIM905
_RANGE_WORDS = frozenset({"to", "-", "–", "and", "x", "or", "through", "/"})


@dataclass(slots=True, eq=False)
class Token:
    kind: Kind
    # Lower case, as it is written.
    text: str
    # What it is compared by. Empty when it says nothing by itself.
    key: str = ""
    figure: Figure | None = None
    # The "day" of "5 mg a day".
    per: str | None = None
    dates: tuple[Date, ...] = ()
    # A capitalised first word, which may or may not be a name.
    opens: bool = False

    @property
    def is_verb(self) -> bool:
        return (
            self.text in _AUXILIARIES
            or self.kind == "not"
            or (self.kind == "word" and self.text.endswith("ed"))
        )


@lru_cache(maxsize=1_000)
def tokens_of(statement: str) -> tuple[Token, ...]:
    text = " ".join(unicodedata.normalize("NFKC", statement).replace("×", " x ").replace("、", ", ").split())
    text = _SPACED_THOUSANDS.sub(lambda match: match[0].replace(" ", ","), text)
    if _NEEDS_REWRITING.search(text):
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    found: list[tuple[int, Token]] = []
    text = _take_dates(text, found)
    text = _take_figures(_take_codes(text, found), found)
    for match in _WORD.finditer(text):
        found.extend((match.start(), token) for token in _word_tokens(match, text))
    tokens = [token for _, token in sorted(found, key=lambda item: item[0])]
    _settle(tokens)
    _repeat_units(tokens)
    return tuple(tokens)


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    if not spans:
        return text
    pieces, position = [], 0
    for start, end in sorted(spans):
        start = max(start, position)
        pieces += [text[position:start], "¤" * (end - start)]
        position = max(end, position)
    return "".join([*pieces, text[position:]])


def _take_dates(text: str, found: list[tuple[int, Token]]) -> str:
    spans = []
    for start, end, dates in date_spans(text):
        spans.append((start, end))
        found.append((start, Token("date", "", f"<month {dates[0][1]}>", dates=dates)))
        if year := dates[0][0]:
            found.append((start, Token("year", "", str(year), Figure(Decimal(year)))))
    for match in _TIME.finditer(text) if ":" in text or "m" in text.lower() else ():
        hour = int(match[4]) if match[4] else int(match[1]) % 12 + 12 * (match[3] in "pP")
        time = Figure(Decimal(60 * hour + int(match[2] or match[5] or 0)), unit="o'clock")
        spans.append(match.span())
        found.append((match.start(), Token("figure", "", f"#{time.number}", time)))
    return _blanked(text, spans)


def _take_codes(text: str, found: list[tuple[int, Token]]) -> str:
    references = list(_REFERENCE.finditer(text))
    found += [(match.start(), Token("reference", match[1], f"§{match[1]}")) for match in references]
    text = _blanked(text, [match.span() for match in references])
    spans = []
    for match in _CODE.finditer(text):
        if match[0][-1] in "23" and unit_named(match[0].partition("/")[0]) in (
            "m2",
            "m3",
            "mm2",
            "cm2",
            "km2",
            "ft2",
        ):
            continue
        if match[0][:3] in ("USD", "EUR", "GBP", "CHF"):
            continue
        spans.append(match.span())
        key = "".join(words(match[0])) + "+" * match[0].endswith("+")
        found.append((match.start(), Token("code", match[0].lower(), key)))
    return _blanked(text, spans)


def _take_figures(text: str, found: list[tuple[int, Token]]) -> str:
    spans = []
    for start, end, figure in figure_spans(text):
        written = text[start:end].lower()
        is_early_year = (
            len(written) == 4
            and "1000" < written < "1900"
            and text.endswith((" in ", "In ", "since "), 0, start)
        )
        if written.isdigit() and (figure.is_year or is_early_year):
            found.append((start, Token("year", written, written, figure)))
        else:
            if not figure.unit and (symbol := _SYMBOL.match(text, end)) and content_key(symbol[1].lower()):
                figure = Figure(figure.number, figure.scale, symbol[1].lower())
            per = _per(text, end)
            if figure.unit and per and (whole := unit_named(f"{figure.unit}/{per}".replace("mi/h", "mph"))):
                figure, per = Figure(figure.number, figure.scale, whole), None
            found.append((start, Token("figure", written, _key(figure), figure, per)))
        spans.append((start, end))
    return _blanked(text, spans)


def _key(figure: Figure) -> str:
    return f"#{abs(figure.value).normalize():f}"


def _per(text: str, position: int) -> str | None:
    if match := _PER.match(text, position):
        return _PERIODS.get(match[2]) or unit_at(text, match.start(2))[0]
    following = _NEXT_WORD.match(text, position)
    return _PERIODS.get(following[1]) if following else None


def _word_tokens(match: re.Match[str], text: str) -> list[Token]:
    group, written = match.lastgroup, match[0].lower()
    if group in ("upper", "lower"):
        return [Token("bound", written, UPPER if group == "upper" else LOWER)]
    if group in ("below", "above"):
        # "Over" and "under" are limits only in front of a figure.
        is_limit = "¤" in text[match.end() : match.end() + 14].partition(",")[0] or " " in written
        return [
            Token("bound", written, UPPER if group == "below" else LOWER)
            if is_limit
            else Token("filler", written)
        ]
    if group in ("not", "mark"):
        return [Token("not" if group == "not" else "filler", written)]
    word = match["word"]
    folded = fold(word)
    if max(folded, default="") > "\u2e80":
        markers = [
            Token("not", "not") if m[1] else Token("bound", "", UPPER if m[2] else LOWER)
            for m in _CJK_MARKERS.finditer(word)
        ]
        return [
            *(Token("word", pair, pair) for pair in words(word) if not _HIRAGANA.fullmatch(pair)),
            *markers,
        ]
    if prefix := _NEGATING_PREFIX.match(folded):
        return [Token("not", "un"), Token("word", folded, content_key(folded[prefix.end() :]))]
    key = "<us>" if word == "US" else content_key(folded) if len(folded) > 1 else ""
    if not key:
        return [Token("filler", folded)]
    if word.islower() or key in (RISE, FALL):
        return [Token("word", folded, key)]
    opens = (
        word.istitle()
        and not match["owns"]
        and not text[max(0, match.start() - 4) : match.start()].strip(" *_\"'“(-•")
    )
    return [
        Token(
            "word"
            if (opens or len(word) < 4) and is_ordinary(folded) and (opens or folded[-1] != "s")
            else "name",
            folded,
            key,
            opens=opens,
        )
    ]


def _settle(tokens: list[Token]) -> None:
    """Decides what only a token's neighbours can tell."""
    for index in range(len(tokens) - 2, -1, -1):
        token, following = tokens[index], tokens[index + 1]
        if token.opens and following.kind == "name":
            token.opens = token.kind == "word"
        elif token.text in ("up", "down") and (following.figure or following.text in ("from", "by", "to")):
            if index and tokens[index - 1].text in ("make", "makes", "made", "take", "takes", "took"):
                continue
            token.kind, token.key = "word", RISE if token.text == "up" else FALL
        elif token.kind == "figure" and following.text in _RANGE_WORDS and index + 2 < len(tokens):
            # In "5 to 40 °C" and "2 to 3 million", both figures share what follows the last.
            first, last = token.figure, tokens[index + 2].figure
            if first and last and (not first.unit or dimension_of(first.unit) == "money"):
                scale = last.scale if first.scale == 1 and first.number < last.number else first.scale
                token.figure = Figure(first.number, scale, first.unit or last.unit)
                token.key, token.per = _key(token.figure), token.per or tokens[index + 2].per


def _repeat_units(tokens: list[Token]) -> None:
    """The 10 of "boil these for 60 minutes, and those for 10" is in minutes too."""
    places = [index for index, token in enumerate(tokens) if token.kind == "figure"]
    for left, right in pairwise(places):
        first, last = tokens[left].figure, tokens[right].figure
        is_bare = all(token.kind == "filler" for token in tokens[right + 1 : right + 2])
        is_parallel = left and any(token.text == tokens[left - 1].text for token in tokens[right - 2 : right])
        if first and last and first.unit and not last.unit and is_bare and is_parallel:
            tokens[right].figure = Figure(last.number, last.scale, first.unit)
