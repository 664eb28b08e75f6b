"""Divides documents into parts by their outline, and finds what is most telling in each."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from footnoter.agents.documents.statements import is_prose, statements
from footnoter.core.documents import Passage
from footnoter.core.words import terms

_SENTENCE_CHARACTERS = range(40, 400)
# A section tends to open with what it is about.
_OPENING_BONUS = 0.5
_TITLE_BONUS = 0.5
_NEEDS_ITS_NEIGHBOUR = re.compile(r"(?:It|They|This|These|That|Those|Such|However|Also|See|Refer)\b|[a-z]")


@dataclass(frozen=True)
class Part:
    # Empty when the document has no outline there.
    title: str
    passages: list[Passage]

    @property
    def size(self) -> int:
        return sum(len(passage.text) for passage in self.passages)


def parts_of(passages: Sequence[Passage], count: int) -> list[Part]:
    """About `count` parts that hold all of one document, following its sections where it has them."""
    # A title above everything is the document's own, and divides nothing.
    depth = int(len({_title(passage, 0) for passage in passages} - {""}) < 2)
    parts = [Part(title, list(own)) for title, own in groupby(passages, lambda p: _title(p, depth))]
    fair_size = sum(part.size for part in parts) / count
    # A section stays whole up to about twice its share.
    largest = fair_size * min(2, len(parts))
    parts = [piece for part in parts for piece in _split(part, round(part.size / largest), depth + 1)]
    while len(parts) > count:
        at = min(range(len(parts) - 1), key=lambda index: parts[index].size + parts[index + 1].size)
        pair = parts[at : at + 2]
        parts[at : at + 2] = [
            Part(max(pair, key=lambda p: p.size).title, pair[0].passages + pair[1].passages)
        ]
    return parts


def _title(passage: Passage, depth: int) -> str:
    return passage.section.split(" > ")[: depth + 1][-1]


def _split(part: Part, pieces: int, depth: int) -> list[Part]:
    if pieces < 2:
        return [part]
    step = math.ceil(len(part.passages) / pieces)
    runs = [part.passages[start : start + step] for start in range(0, len(part.passages), step)]
    return [
        Part(Counter(_title(p, depth) for p in run).most_common(1)[0][0] or part.title, run) for run in runs
    ]


def most_telling(parts: Sequence[Part], by_sentence: bool) -> list[list[Passage]]:
    """Each part's passages or sentences, best first: those rich in the words that set the part apart."""
    held = [[terms(passage.text) for passage in part.passages] for part in parts]
    counts = [Counter(term for found in own for term in found if not term.isdigit()) for own in held]
    spread = Counter(term for count in counts for term in count)
    seen: set[str] = set()
    rankings = []
    for part, count in zip(parts, counts, strict=True):
        weights = {
            term: math.log(1 + n) * math.log(1 + len(parts) / spread[term]) for term, n in count.items()
        }
        # Text that stands twice is a running header or a standard notice.
        units = list({u.text: u for u in _units(part, by_sentence) if u.text not in seen}.values())
        units = units or part.passages[:1] * (not by_sentence)
        seen.update(unit.text for unit in units)
        title = terms(part.title)
        scores = [
            _richness(found := terms(unit.text), weights)
            * (1 + _OPENING_BONUS / (1 + position) + _TITLE_BONUS * len(title & found) / (len(title) or 1))
            for position, unit in enumerate(units)
        ]
        rankings.append([units[index] for index in sorted(range(len(units)), key=lambda i: -scores[i])])
    return rankings


def _richness(found: set[str], weights: dict[str, float]) -> float:
    return sum(weights.get(term, 0.0) for term in found) / (len(found) + 8)


def _units(part: Part, by_sentence: bool) -> list[Passage]:
    if not by_sentence:
        return part.passages
    lines = [line for passage in part.passages for line in statements(passage)]
    fitting = [line for line in lines if len(line.text) in _SENTENCE_CHARACTERS]
    prose = [line for line in fitting if is_prose(line.text) and not _NEEDS_ITS_NEIGHBOUR.match(line.text)]
    return prose or [line for line in fitting if "\t" not in line.text]
