"""Finds an answer's claims again after the filter has rewritten it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher

from footnoter.core.results import Claim

# A footnote's mark is one token, so that its digits never pair with a figure's.
_TOKEN = re.compile(r"\[\d+\]|\w+|\S")


def moved_claims(claims: Sequence[Claim], before: str, after: str) -> list[Claim]:
    """Each takes in whatever replaced its words. One that has no word left is dropped."""
    old, new = list(_TOKEN.finditer(before)), list(_TOKEN.finditer(after))
    matcher = SequenceMatcher(None, [t[0].casefold() for t in old], [t[0].casefold() for t in new])
    # For each old token: the range of new ones that stand for it, and whether it is a word that stayed.
    fates: list[tuple[int, int, bool]] = []
    for change, first, stop, new_first, new_stop in matcher.get_opcodes():
        for offset, token in enumerate(old[first:stop], new_first):
            is_word = token[0][0].isalnum()
            fates.append((offset, offset + 1, is_word) if change == "equal" else (new_first, new_stop, False))
    starts, taken = [token.start() for token in old], 0
    moved = []
    for claim in claims:
        its = fates[bisect_left(starts, claim.start) : bisect_left(starts, claim.end)]
        if any(stayed for _, _, stayed in its) and max(its[0][0], taken) < its[-1][1]:
            start, end = new[max(its[0][0], taken)].start(), new[its[-1][1] - 1].end()
            taken = its[-1][1]
            moved.append(claim.model_copy(update={"text": after[start:end], "start": start, "end": end}))
    return moved
