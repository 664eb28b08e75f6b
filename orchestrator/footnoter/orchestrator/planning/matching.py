"""Finds the documents that a question names, however loosely."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from footnoter.core.documents import Document
from footnoter.core.words import DOCUMENT_WORDS, STOP_WORDS, fold, stem, words

_MOST_MATCHES = 8
# How many words may lie between "italy" and "document" for the one to qualify the other.
_CUE_DISTANCE = 3
_MOST_CORRECTED_WORDS = 60


@dataclass(frozen=True)
class NameMatch:
    document: Document
    reason: str
    # False when the question only shares a word with the name, as "the capital of Italy" does.
    certain: bool
    # Whether it says "the kettle", as one does of something that both sides know.
    definite: bool = False


def _name_words(filename: str) -> list[str]:
    name = re.sub(r"\.\w{1,5}$", "", filename)
    return words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))


def _is_telling(word: str) -> bool:
    return word not in STOP_WORDS and word not in DOCUMENT_WORDS and (len(word) > 1 or word.isdigit())


def _naming(document: Document | None) -> tuple[str, str] | None:
    return (document.filename, document.title) if document and document.status != "failed" else None


def _keys(document: Document) -> tuple[list[str], list[str], list[str]]:
    """Its whole name, the words of its name, and those of its title."""
    name = _name_words(document.filename)
    return ["".join(name)], list(filter(_is_telling, name)), list(filter(_is_telling, words(document.title)))


class NameIndex:
    """File names and titles by word, so that matching doesn't grow with the library."""

    def __init__(self, documents: Mapping[str, Document], earlier: "NameIndex | None" = None) -> None:
        """Only documents that differ from those of `earlier` are read. It is left as it was."""
        self.documents = documents
        before = earlier.documents if earlier else {}
        changed = [
            id
            for id in {**before, **documents}
            if (old := before.get(id)) is not (new := documents.get(id)) and _naming(old) != _naming(new)
        ]
        # The ids under a key are those of a dict, which keeps their order.
        self._indexes: list[dict[str, dict[str, None]]] = (
            list(map(dict, earlier._indexes)) if earlier else [{}, {}, {}]
        )
        self._by_spelling, self._by_name, self._by_title = self._indexes
        copied: set[tuple[int, str]] = set()

        def entries(document: Document) -> Iterator[dict[str, None]]:
            for n, (index, keys) in enumerate(zip(self._indexes, _keys(document), strict=True)):
                for key in keys:
                    if (n, key) not in copied:
                        copied.add((n, key))
                        index[key] = dict(index.get(key, {}))
                    yield index[key]

        for id in changed:
            for ids in entries(before[id]) if _naming(before.get(id)) else ():
                ids.pop(id, None)
            for ids in entries(documents[id]) if _naming(documents.get(id)) else ():
                ids[id] = None
        for n, key in copied:
            if not self._indexes[n][key]:
                del self._indexes[n][key]
        self._vocabulary = [
            word for word in {*self._by_name, *self._by_title} if word.isalpha() and len(word) >= 4
        ]

    def match(self, question: str) -> list[NameMatch]:
        asked = words(question)
        spelt_out, used = self._spelt_out(asked, fold(question))
        cues = [i for i, word in enumerate(asked) if word in DOCUMENT_WORDS]
        # "The conference" and "my lease" can only mean something that both sides know of.
        definite = {i + 1 for i, word in enumerate(asked) if word in ("the", "my", "our")}
        # So can "the robotics conference", though less surely.
        described = definite | {i + 1 for i in definite if i < len(asked) and _is_telling(asked[i])}
        hits: dict[str, set[int]] = defaultdict(set)
        title_hits: dict[str, set[int]] = defaultdict(set)
        for position, word in enumerate(asked):
            if position in used or not _is_telling(word):
                continue
            for id in self._by_name.get(word) or self._near(word, position, self._by_name):
                hits[id].add(position)
            if position in described or any(0 < cue - position <= 2 for cue in cues):
                for id in self._by_title.get(word) or self._near(word, position, self._by_title):
                    title_hits[id].add(position)
        hits = {id: found for id, found in hits.items() if any(not asked[i].isdigit() for i in found)}
        loose = []
        for id, positions in _best(hits or title_hits).items():
            if id not in spelt_out:
                phrase = " ".join(dict.fromkeys(asked[i] for i in sorted(positions)))
                certain = any(abs(cue - i) <= _CUE_DISTANCE for cue in cues for i in positions)
                if not certain and positions & definite:
                    name = _name_words(self.documents[id].filename)
                    certain = bool(hits) and sum(map(str.isalpha, name)) == 1
                is_definite = bool(positions & definite) or (bool(hits) and bool(positions & described))
                reason = f'its {"name" if hits else "title"} matches "{phrase}"'
                loose.append(NameMatch(self.documents[id], reason, certain, is_definite))
        named = [NameMatch(self.documents[id], "named in the question", True) for id in spelt_out]
        return named + loose

    def _spelt_out(self, asked: list[str], question: str) -> tuple[list[str], set[int]]:
        """Documents whose whole name is there, with any separators, and the words that spell it."""
        found: dict[str, None] = {}
        used: set[int] = set()
        for start in range(len(asked)):
            for end in range(min(len(asked), start + 12), start, -1):
                alike = self._by_spelling.get("".join(asked[start:end]), {}) if start not in used else {}
                ids = [id for id in alike if end - start > 1 or fold(self.documents[id].filename) in question]
                if ids:
                    found.update(dict.fromkeys(ids))
                    used.update(range(start, end))
        return list(found), used

    def _near(self, word: str, position: int, index: Mapping[str, Collection[str]]) -> set[str]:
        """Misspellings ("itlay") and derived forms ("italian", "japanese")."""
        if len(word) < 5 or not word.isalpha() or position > _MOST_CORRECTED_WORDS:
            return set()
        root = re.sub(r"(?:ian|ese|an|ish|n)$", "", word)
        forms = [stem(word), root, root + "y", root + "a", root + "ia", root + "o"] if len(root) >= 4 else []
        for form in {word, word.removesuffix("s")}:
            typos = process.extract(
                form, self._vocabulary, scorer=OSA.distance, score_cutoff=1 + len(form) // 9
            )
            forms += [typo for typo, _, _ in typos if typo[0] == word[0] and len(form) >= 5]
        return {id for form in forms for id in index.get(form, ())}


def _best(hits: Mapping[str, set[int]]) -> dict[str, set[int]]:
    """Drops a document when another matches all of its words and more, or when many match alike."""
    groups: dict[frozenset[int], list[str]] = defaultdict(list)
    for id, positions in hits.items():
        groups[frozenset(positions)].append(id)
    return {
        id: set(positions)
        for positions, ids in groups.items()
        if len(ids) <= _MOST_MATCHES and not any(positions < other for other in groups)
        for id in sorted(ids)
    }
