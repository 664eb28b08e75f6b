"""Works out which words of a statement describe each of its figures."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from footnoter.core.quantities import Figure
from footnoter.core.units import dimension_of
from footnoter.orchestrator.claims.tokens import LOWER, UPPER, Token
from footnoter.orchestrator.claims.vocabulary import BEGIN, END, FALL, OPTIONAL, RISE, keys_of

OWN, INHERITED, SAME_STATEMENT = 1.0, 0.9, 0.4
# How firmly each word parts two figures.
_BREAKS = {
    ";": 9, "but": 7, "while": 7, "whereas": 7, "compared": 6, "versus": 6, "vs": 6, "against": 6, ",": 5,
    "and": 4, "or": 4, "plus": 4, "than": 3, "(": 3, "which": 3, "including": 3, "to": 2, "from": 2, "with": 2,
    "after": 2, "on": 1, "at": 1,
}  # fmt: skip
_JOINING = frozenset({"and", "but", "while", "whereas", "compared"})
_ELIDED = 0.6
EARLIER = keys_of("previous prior earlier preceding ago")
_RANGE = frozenset({"to", "-", "–", "and", "through"})
# Keeps the work on an endless sentence linear.
_REACH = 60


@dataclass(slots=True, eq=False)
class Mention:
    """A figure, date or year, and what is said about it."""

    token: Token
    figure: Figure | None
    per: str | None = None
    # How closely each key belongs to it.
    weights: dict[str, float] = field(default_factory=dict)
    # The words of its own clause, or of its row's label and its column's header.
    own: set[str] = field(default_factory=set)
    codes: set[str] = field(default_factory=set)
    years: set[str] = field(default_factory=set)
    bound: str = ""
    # "from" or "to", in "rose from 4 to 5".
    role: str = ""
    # The word after it, such as the thing that it counts.
    counts: str = ""
    # The first word of its clause, which is mostly what the clause is about.
    subject: str = ""
    hedged: bool = False
    negated: bool = False
    # Where it stands among its statement's tokens, and whether its clause leans on an earlier one's verb.
    place: int = 0
    is_short: bool = False
    is_cell: bool = False
    # What its table's figures are in, as with "in millions".
    table_scale: int = 1

    def describe(self, tokens: Iterable[Token], weight: float) -> None:
        weights = self.weights
        for token in tokens:
            if token.key and token is not self.token and weights.get(token.key, 0) < weight:
                weights[token.key] = weight
                if weight == OWN and token.kind in ("word", "name", "code", "figure"):
                    self.own.add(token.key)
                    if token.kind == "code":
                        self.codes.add(token.key)


def mentions_in(tokens: Sequence[Token], kinds: Collection[str]) -> list[Mention]:
    # The year of a date has no text, and is no mention of its own.
    places = [
        n for n, token in enumerate(tokens) if token.kind in kinds and (token.text or token.kind != "year")
    ]
    if not places:
        return []
    alike: dict[str | None, list[int]] = {}
    for place in places:
        alike.setdefault(_dimension(tokens[place]), []).append(place)
    shared_cuts = [
        cut
        for left, right in pairwise([0, *places, len(tokens) - 1])
        if (cut := _cut(tokens, left, right)) and _parts_clauses(tokens, cut, left, right)
    ]
    found: dict[int, Mention] = {}
    for group in alike.values():
        # "4 kg at 20 °C" share their words, and "4 kg of sand and 2 kg of lime" don't.
        cuts = [_cut(tokens, *pair) or _next_verb(tokens, *pair) for pair in pairwise(group)]
        edges = sorted({0, *shared_cuts, *filter(None, cuts), len(tokens)})
        previous = None
        for place in group:
            part = bisect_right(edges, place)
            start, end = max(edges[part - 1], place - _REACH), min(edges[part], place + _REACH)
            found[place] = mention = _mention(tokens, place, start, end)
            mention.place = place
            mention.is_short = not any(token.is_verb for token in tokens[start:place])
            if previous and mention.is_short:
                # "Tuition is $5 for residents and $9 for others" leaves out the second "tuition".
                for key, weight in previous.weights.items():
                    if weight > 0.5 and key in mention.weights and key.isalpha():
                        mention.weights[key] = max(mention.weights[key], _ELIDED)
            if previous and mention.figure and not (mention.figure.unit or mention.counts or mention.per):
                mention.counts, mention.per = previous.counts, previous.per
            previous = mention
    mentions = [found[place] for place in places]
    _date_them(mentions)
    _mark_ranges(mentions, places, tokens)
    if len(tokens) < 2 * _REACH and any(token.text == "respectively" for token in tokens):
        _pair_in_order(mentions, places, tokens)
    return mentions


def _next_verb(tokens: Sequence[Token], left: int, right: int) -> int | None:
    return next((n for n in range(left + 2, right) if tokens[n].is_verb), None)


def _dimension(token: Token) -> str | None:
    return dimension_of(token.figure.unit) if token.figure and token.kind == "figure" else None


def _firmness(tokens: Sequence[Token], index: int) -> int:
    if tokens[index].text == "," and index + 1 < len(tokens) and tokens[index + 1].text in _JOINING:
        return 8
    return _BREAKS.get(tokens[index].text, 0)


def _parts_clauses(tokens: Sequence[Token], cut: int, left: int, right: int) -> bool:
    has_verbs = any(t.is_verb for t in tokens[cut:right]) and any(
        t.is_verb for t in tokens[max(0, left - 8) : cut]
    )
    is_between = tokens[left].figure and tokens[right].figure
    return _firmness(tokens, cut) > 6 or bool(is_between and has_verbs and _firmness(tokens, cut) > 3)


def _cut(tokens: Sequence[Token], left: int, right: int) -> int | None:
    """Where the words about one figure end, and those about the next begin."""
    if right - left < 2 or (right - left == 2 and tokens[left + 1].text in ("-", "–", "to", "x", "(", "/")):
        return None
    best = max(range(left + 1, right), key=lambda n: _firmness(tokens, n) + 0.5 * (right - n <= 1))
    return best if _firmness(tokens, best) else None


def _mention(tokens: Sequence[Token], place: int, start: int, end: int) -> Mention:
    token = tokens[place]
    mention = Mention(token, token.figure, token.per)
    # What follows a comma is often about the whole sentence.
    comma = next((n for n in range(place, end) if tokens[n].text == ","), end)
    mention.describe(tokens[start:comma], OWN)
    mention.describe(tokens[comma:end], _ELIDED)
    mention.subject = next(
        (t.key for t in tokens[start:place] if t.kind in ("word", "name", "code") and t.key not in OPTIONAL),
        "",
    )
    mention.negated = any(other.kind == "not" for other in tokens[start:end])
    mention.describe(tokens[max(0, place - _REACH) : place + _REACH], SAME_STATEMENT)
    for stretch in (tokens[start:comma], tokens[comma:end]):
        mention.years = mention.years or {t.key for t in stretch if t.kind == "year" and t is not token}
    if place + 1 < len(tokens) and tokens[place + 1].kind == "word":
        mention.counts = tokens[place + 1].key
    near = [other.text for other in tokens[max(0, place - 2) : place]]
    mention.hedged = not {
        "about",
        "around",
        "roughly",
        "approximately",
        "approx",
        "nearly",
        "almost",
        "some",
    }.isdisjoint(near)
    mention.bound = _bound(tokens, place, start, end)
    if near and near[-1] in ("from", "to") and not {RISE, FALL}.isdisjoint(mention.weights):
        mention.role = near[-1]
    elif token.kind != "figure":
        begins, ends = (
            "from" in near or BEGIN in mention.own,
            bool({"to", "until"} & {*near}) or END in mention.own,
        )
        mention.role = "" if begins == ends else "from" if begins else "to"
    return mention


def _bound(tokens: Sequence[Token], place: int, start: int, end: int) -> str:
    """The limit word that belongs to this figure and to no other."""
    for token in tokens[place + 1 : place + 4]:
        if token.kind == "figure":
            break
        if token.kind == "bound" and token.text.startswith(("or ", "and ")):
            return token.key
    for token in reversed(tokens[start:place]):
        if token.kind == "figure":
            break
        if token.kind == "bound" and not token.text.startswith(("or ", "and ")):
            return token.key
    after = [token for token in tokens[place + 1 : end] if token.kind in ("bound", "figure", "year", "date")]
    return after[0].key if len(after) == 1 and after[0].kind == "bound" else ""


def _date_them(mentions: Sequence[Mention]) -> None:
    """A figure with no year of its own is of the year that the sentence began with, or of the one before."""
    current: set[str] = set()
    for mention in mentions:
        if mention.token.kind != "figure":
            continue
        if mention.years:
            current = mention.years if mention is mentions[0] else current
        elif mention.own & EARLIER or mention.role == "from":
            if len(current) == 1:
                (year,) = current
                mention.weights[year] = 0
                mention.weights[str(int(year) - 1)] = INHERITED
        else:
            mention.weights.update(dict.fromkeys(current, INHERITED))


def _mark_ranges(mentions: Sequence[Mention], places: Sequence[int], tokens: Sequence[Token]) -> None:
    for (low, left), (high, right) in pairwise(zip(mentions, places, strict=True)):
        joint = tokens[left + 1].text
        if right - left != 2 or joint not in _RANGE or low.role or not (low.figure and high.figure):
            continue
        if (joint != "and" or tokens[left - 1].text == "between") and low.figure.value < high.figure.value:
            if joint == "and":
                low.weights = high.weights = dict.fromkeys((*low.weights, *high.weights), OWN)
            low.bound, high.bound = LOWER, UPPER


def _pair_in_order(mentions: Sequence[Mention], places: Sequence[int], tokens: Sequence[Token]) -> None:
    """For "4% and 5% in 2022 and 2021, respectively"."""
    last = mentions[-1].figure
    start = max((n for n in range(places[-1]) if tokens[n].text == ";"), default=0)
    run = [
        (mention, place)
        for mention, place in zip(mentions, places, strict=True)
        if last
        and place >= start
        and mention.figure
        and dimension_of(mention.figure.unit) == dimension_of(last.unit)
    ]
    if len(run) < 2:
        return
    items: list[Token] = []
    for index, token in enumerate(tokens[:-1]):
        if token.text == "and" and index > start and not run[0][1] < index < run[-1][1]:
            side = tokens[:index] if index < run[0][1] else tokens[run[-1][1] + 1 : index]
            ends = [one for one, after in pairwise([*side, token]) if one.key and after.text in (",", "and")]
            items = [*ends[1 - len(run) :], *[one for one in tokens[index + 1 :] if one.key][:1]]
    for index, (mention, _) in enumerate(run):
        mention.describe(tokens[start:], INHERITED)
        mention.years, mention.own, mention.codes = set(), set(), set()
        if len(items) == len(run):
            mention.own = {items[index].key}
            mention.weights.update({item.key: 0 for item in items} | {items[index].key: OWN})
            mention.years = {items[index].key} if items[index].kind == "year" else set()
