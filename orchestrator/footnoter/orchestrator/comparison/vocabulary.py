"""The words that say what a requirement or a statement is about."""

import re
from functools import lru_cache

from footnoter.core.words import STOP_WORDS, stem, words

# Everyday names of one property or part. The first of each line stands for the rest.
_SYNONYMS = """weight weigh mass heavy heavier
length long longer
width wide wider
height high tall taller
depth deep deeper
thickness thick thicker
noise sound loudness loud louder acoustic
price cost fee
power wattage
capacity volume
cord cable flex string
manual instructions handbook
warranty guarantee
deliver delivery dispatch
pay payment paid payable invoice
keep kept retain retention
store stored storage held ssd hdd disk
report notify notification inform
respond response
resolve resolution fix
availability uptime
terminate termination cancel cancellation
memory ram
screen display
coating paint lacquer
packaging package packing
fibre fiber
colour color
aluminium aluminum
licence license
sugar sugars
annual annually yearly
automatic automatically auto
employee staff personnel worker
increase rise raise
maintenance servicing
start begin commence"""
_PHRASES = {
    r"(?:mains|power|supply) (?:lead|cord|cable|flex)": "cord",
    r"(?:switch|shut|turn|cut)(?:e?s|ed)?[ -](?:itself )?off": "shutoff",
    r"light(?:ing)? fi(?:tting|xture)s?": "luminaire",
    r"best before|shelf[ -]life": "shelflife",
    r"battery (?:life|lasts|runtime)": "battery runtime",
    r"dietary fib(?:re|er)": "fibre",
    r"(?:of which )?saturates": "saturated fat",
    # In "deliver a flow of" and "support a load of", the verb adds nothing.
    r"\b(?:deliver|support|give|produce|offer|run)s? (?=an? (?:\w+ ){1,2}of\b|a load)": "",
    r"\b(?:to|must|shall) (?:handle|tolerate)\b": "",
    r"lead time": "delivery",
    r"user (?:guide|manual)|instructions? (?:manual|for use)": "manual",
    r"(?:two|multi)[ -]factor(?: authentication)?|\b2fa\b": "mfa",
    r"(?:every|each|once a|per) year": "annual",
    r"european union": "eu",
    r"back[ -]up": "backup",
}
_PHRASE = re.compile("|".join(f"({phrase})" for phrase in _PHRASES), re.IGNORECASE)
_CANONICAL = {stem(word): stem(line.split()[0]) for line in _SYNONYMS.splitlines() for word in line.split()}
# Stop words elsewhere, but they change what a rule asks for.
_TELLING = frozenset(["both", "before", "after", "above", "below", "other", "off", "out"])


def _stems(text: str) -> frozenset[str]:
    return frozenset(_CANONICAL.get(stem(word), stem(word)) for word in text.split())


# Whoever or whatever the rules address as a whole.
PARTIES = _stems(
    """product device appliance unit item equipment system machine goods model supplier vendor provider contractor
    bidder tenderer manufacturer company applicant candidate customer client party contract agreement service
    solution offer proposal bid factory landlord tenant employer operator buyer seller purchaser"""
)
_FILLER = PARTIES | _stems(
    """rated rating nominal level value content total overall amount number figure limit maximum minimum max min
    least exceed require requirement mandatory need provide include contain carry bear hold maintain come take
    last use fitted equipped feature supply input mains made make able capable ensure every per within without
    better higher later equal equivalent comply compliant compliance conform conformity accordance according meet
    certified certificate certification approved test tested result measured passed standard mark marking language
    written experience period time duration term range size valid prohibited forbidden banned permitted allowed
    never cannot none yes true false following onto against exactly approximately survive withstand remain stay
    achieve reach given set built listed place present always currently fully ac typical non suitable now
    dc circumstances"""
)
# The two sides of a deal. What one must do says nothing of what the other does.
SIDES = (
    _stems("supplier vendor provider contractor seller landlord employer"),
    _stems("customer client buyer purchaser tenant employee"),
)
# Verbs that lead up to a value without saying what it is the value of.
LIGHT_VERBS = _stems(
    "keep pay give offer ask run add get enjoy enforce apply request put stand operate commit"
)
# The unit says as much.
MEASURES = _stems("speed distance capacity dimensions quantity count")
DIMENSIONS = _stems("length width height depth thickness diameter")
# These make a property another one: a shipping weight is not the weight.
QUALIFIERS = _stems(
    """shipping packaging packed box carton case pallet gross standby idle sleep storage output average charger
    adapter accessory optional previous former old competitor other spare replacement extended graphics ambient
    empty internal external inner outer indoor outdoor front rear night weekend"""
)
# A figure for one of these is not the figure for the whole.
PARTS = _stems(
    """battery motor charger adapter lid base remote cord frame wheel screen lining handle pump fan sensor camera
    keyboard case coating blade tank filter subcontractor partner"""
)
# What a unit says by itself, by one unit of its kind.
IMPLIED = {
    unit: _stems(word)
    for unit, word in {
        "V": "voltage", "Hz": "frequency", "W": "power", "A": "current", "kg": "weight", "dB": "noise",
        "degC": "temperature", "USD": "price", "L": "capacity", "Pa": "pressure", "kph": "speed",
    }.items()
}  # fmt: skip


def ordered_terms(text: str) -> list[str]:
    """Stems in their order, with synonyms made one and without the words that any rule might use."""
    replacements = list(_PHRASES.values())
    text = _PHRASE.sub(lambda match: replacements[(match.lastindex or 1) - 1], text)
    stems = (stem(word) for word in words(text) if word in _TELLING or word not in STOP_WORDS)
    return [term for found in stems if (term := _CANONICAL.get(found, found)) not in _FILLER]


def proofs_in(text: str) -> set[str]:
    """Words that don't change what a rule is about, but that a mere mention does not live up to."""
    return set(re.findall(r"\b(certif|approv|tested|marked|written|measured|rated)", text.lower()))


def on_opposite_sides(*sentences: str) -> bool:
    """Whether they open with parties from both of `SIDES`."""
    openings = [_stems(" ".join(words(sentence)[:2])) for sentence in sentences]
    return all(any(side & opening for opening in openings) for side in SIDES)


@lru_cache(maxsize=2000)
def topic_terms(text: str) -> frozenset[str]:
    return frozenset(ordered_terms(text))
