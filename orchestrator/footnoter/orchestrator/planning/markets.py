"""Countries and regions that a question may name as the one whose rules count."""

import re

from footnoter.core.words import DOCUMENT_WORDS, words

# A name, then the other ways to say it.
_MARKETS = """Argentina argentinian|Australia australian|Austria austrian|Belgium belgian|Brazil brazilian
California californian|Canada canadian|Chile chilean|China chinese|Colombia colombian|Czechia czech|Denmark danish
Egypt egyptian|Finland finnish|France french|Germany german|Greece greek|Hong_Kong|Hungary hungarian|Iceland icelandic
India indian|Indonesia indonesian|Ireland irish|Israel israeli|Italy italian|Japan japanese|Kenya kenyan
Malaysia malaysian|Mexico mexican|Morocco moroccan|New_Zealand nz|Nigeria nigerian|Norway norwegian|Pakistan pakistani
Peru peruvian|Poland polish|Portugal portuguese|Romania romanian|Russia russian|Saudi_Arabia saudi|Singapore
South_Africa south_african|South_Korea korea korean|Spain spanish|Sweden swedish|Switzerland swiss|Taiwan taiwanese
Thailand thai|Turkey turkish|Ukraine ukrainian|Vietnam vietnamese|the_Netherlands netherlands dutch holland
the_Philippines philippines|the_United_Arab_Emirates uae emirates|the_European_Union european_union eu europe european
the_United_Kingdom united_kingdom uk britain british england
the_United_States united_states usa the_us america american"""
_SPELLINGS = {
    spellings[0]: [spelling.lower() for spelling in spellings]
    for entry in re.split(r"[|\n]", _MARKETS)
    if (spellings := [spelling.replace("_", " ") for spelling in entry.split()])
}
_MARKET_OF = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_MARKET = rf"\b({'|'.join(sorted(_MARKET_OF, key=len, reverse=True))})\b"
_RULES = r"(?:\w+ )?(?:rules?|regulations?|requirements?|laws?|standards?|directives?|market|compliant)\b"
# "For Japan" and "Japanese law" name a market. "In the Japan spec" names a file.
_TARGET = re.compile(
    rf"{_MARKET}(?= {_RULES})|\b(?:for|in|into|to) (?:the )?{_MARKET}(?! \d| (?:\w+ )?(?:{'|'.join(DOCUMENT_WORDS)})\b)"
)


def _plain(text: str) -> str:
    return " ".join(words(re.sub(r"\bU\.?S\b(?!\$|\.A)", "usa", text)))


def markets_in(text: str) -> list[str]:
    return [_MARKET_OF[spelling] for spelling in re.findall(_MARKET, _plain(text))]


def target_market(question: str) -> str:
    """Empty if the question names none."""
    found = _TARGET.findall(_plain(question))
    return _MARKET_OF["".join(found[-1])] if found else ""


def without_market(text: str, market: str) -> str:
    return re.sub(_MARKET, lambda match: "" if _MARKET_OF[match[0]] == market else match[0], text)


def before_market(text: str, market: str) -> str:
    """Empty if the text does not name that market."""
    return next((text[: m.start()] for m in re.finditer(_MARKET, text) if _MARKET_OF[m[0]] == market), "")
