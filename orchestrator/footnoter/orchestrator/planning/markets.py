"""Countries and regions that a question may name as the one whose rules count."""

import re

from footnoter.core.words import words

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
the_United_Kingdom united_kingdom uk britain british england|the_United_States united_states usa the_us america american"""
_SPELLINGS = {
    spellings[0]: [spelling.lower() for spelling in spellings]
    for entry in re.split(r"[|\n]", _MARKETS)
    if (spellings := [spelling.replace("_", " ") for spelling in entry.split()])
}


def markets_in(text: str) -> list[str]:
    """In the order in which the text names them."""
    plain = f" {' '.join(words(re.sub(r'(?<![A-Za-z])U[.]?S[.]?(?![A-Za-z$])', ' usa ', text)))} "
    found = {
        name: max(positions)
        for name, spellings in _SPELLINGS.items()
        if (positions := [plain.rfind(f" {spelling} ") for spelling in spellings if f" {spelling} " in plain])
    }
    return sorted(found, key=found.__getitem__)
