"""What code can tell about the documents that a request needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import OSA

from footnoter.agents.documents.selection import topic_of
from footnoter.core.documents import Document, Library, Passage
from footnoter.core.results import PlannedDocument, Turn
from footnoter.core.words import stem, subject_terms, terms, words
from footnoter.orchestrator.planning import cues
from footnoter.orchestrator.planning.matching import NameIndex

_HITS = 12
# The share of the question's words that a passage must hold; with vectors, that plus closeness and leaning.
_SHARE_ALONE = 0.6
_EVIDENCE_NEEDED = 0.9
_MOST_DOCUMENTS_BY_CONTENT = 4
_MOST_CANDIDATES = 8
_LEANING_FOR_A_TITLE = -0.5
# However general a question sounds, a passage that is close and holds its words still answers it.
_MOST_LEANING_AGAINST = -0.3
# "The base" is one that both sides know of.
_FOR_A_KNOWN_THING = 0.12
_NEAR = 0.25
_CLOSE = 0.35
_IN_OTHER_WORDS = 0.22
# Words that share this many first letters count as one: "register" and "registration".
_ROOT = 6


@dataclass
class DocumentHints:
    # Ticked, named, or plainly holding the answer. These are used whatever the model says.
    chosen: dict[str, PlannedDocument] = field(default_factory=dict)
    # Worth offering to the model, best first.
    candidates: dict[str, PlannedDocument] = field(default_factory=dict)
    # Whether the message asks for documents, even if it is not clear which.
    wanted: bool = False
    # Whether it also asks about something that they don't mention.
    reaches_beyond: bool = False
    # Whether only shared words speak for the chosen ones, and no passage is near in meaning.
    rests_on_words: bool = False
    # The one whose subject it speaks of as known, as in "the kettle's price", if a passage fits.
    described: list[PlannedDocument] = field(default_factory=list)


def planned(document: Document, reason: str) -> PlannedDocument:
    return PlannedDocument(id=document.id, filename=document.filename, reason=reason)


async def gather_document_hints(
    message: str,
    ticked: Sequence[Document],
    previous: Turn | None,
    names: NameIndex,
    library: Library,
    leaning: float = 0,
) -> DocumentHints:
    """`previous` is the turn that the message follows up, if it looks like a follow-up.

    `leaning` is above 0 when it sounds more like a question for documents than one of general knowledge.
    """
    documents = names.documents
    hints = DocumentHints({document.id: planned(document, "ticked") for document in ticked})
    hints.wanted = bool(ticked) or cues.points_at_documents(message)
    if not documents:
        return hints
    matches = names.match(message)
    for match in matches:
        group = hints.chosen if match.certain else hints.candidates
        group.setdefault(match.document.id, planned(match.document, match.reason))

    hits: list[Passage] = []
    if not hints.chosen:
        hits = await _choose_by_content(message, previous, hints, documents, library, leaning)
    if not hints.chosen and leaning > _LEANING_FOR_A_TITLE:
        hints.chosen = {m.document.id: hints.candidates[m.document.id] for m in matches if m.definite}
    hints.wanted = hints.wanted or bool(hints.chosen)
    known = {match.document.id for match in matches if match.definite} & hints.chosen.keys()
    hints.rests_on_words = bool(hits) and not matches and all((hit.similarity or 1) < _NEAR for hit in hits)
    landmarks = cues.landmarks(message)
    hints.described = [
        planned(documents[hit.document_id], "its text matches the request")
        for hit in hits
        if (hit.document_id in known and (hit.similarity is None or hit.similarity >= _NEAR))
        or (hit.document_id in documents and (hit.similarity or 0) >= _CLOSE and landmarks & terms(hit.text))
    ][:1]
    if hints.chosen and (subject := cues.outside_subject(message)):
        chosen = [documents[id] for id in hints.chosen if id in documents]
        hints.reaches_beyond = await _mentions_something_absent(subject, chosen, library)

    for hit in hits:
        if hit.document_id in documents:
            hints.candidates.setdefault(
                hit.document_id, planned(documents[hit.document_id], "best search match")
            )
    others = [item for item in hints.candidates.items() if item[0] not in hints.chosen]
    hints.candidates = dict(others[:_MOST_CANDIDATES])
    return hints


async def _choose_by_content(
    message: str,
    previous: Turn | None,
    hints: DocumentHints,
    documents: Mapping[str, Document],
    library: Library,
    leaning: float,
) -> list[Passage]:
    mentioned = list(hints.candidates)
    for id in mentioned:
        if not topic_of(message, [documents[id]]):
            hints.chosen[id] = hints.candidates[id]
    earlier = previous.result.plan.documents if previous and previous.result.plan else []
    earlier = [item for item in earlier if item.id in documents]
    if earlier and not hints.chosen:
        # "And in Japan?" moves to the Japanese file; any other follow-up stays where it was.
        hints.chosen = {id: hints.candidates[id] for id in mentioned} or {
            item.id: planned(documents[item.id], "used earlier in the conversation") for item in earlier
        }
    if hints.chosen:
        return []

    hits = await library.search(message, mentioned, _HITS) if mentioned else []
    strong = _strong(
        message, topic_of(message, [documents[id] for id in mentioned]), hits, documents, leaning
    )
    if not strong:
        hits += await library.search(message, None, _HITS)
        strong = _strong(message, subject_terms(message), hits, documents, leaning)
    for id in strong[:_MOST_DOCUMENTS_BY_CONTENT]:
        hints.chosen[id] = hints.candidates.get(id) or planned(documents[id], "its text matches the question")
    return hits


def _strong(
    message: str, asked: set[str], hits: Sequence[Passage], documents: Mapping[str, Document], leaning: float
) -> list[str]:
    """Documents with a passage that is about the question, not merely the nearest there is."""
    shares: dict[str, float] = {}
    taken_as_known = cues.definite_terms(message)
    for hit in hits:
        if not asked or not (document := documents.get(hit.document_id)):
            continue
        held = _held(asked, f"{hit.document} {document.title} {hit.context} {hit.text}")
        share = len(held) / len(asked)
        if hit.similarity is None:
            is_strong = share >= _SHARE_ALONE
        else:
            evidence = share + hit.similarity + max(leaning, leaning / 2, _MOST_LEANING_AGAINST)
            evidence += _FOR_A_KNOWN_THING * bool(held & taken_as_known)
            # It may be asked in other words altogether: "turn itself off" for "cuts the power".
            in_other_words = min(leaning, hit.similarity) >= _IN_OTHER_WORDS
            is_strong = share == 1 or (share > 0 and evidence >= _EVIDENCE_NEEDED) or in_other_words
        if is_strong:
            shares[document.id] = max(share, shares.get(document.id, 0))
    return [id for id, share in shares.items() if share >= max(shares.values()) - 0.1]


def _held(asked: set[str], text: str) -> set[str]:
    """The terms that the text has, give or take an ending or a slip in spelling."""
    present = terms(text)
    roots = {term[:_ROOT] for term in present}

    def is_a_slip(term: str) -> bool:
        near = process.extract(term, present, scorer=OSA.distance, score_cutoff=1)
        # Swapped or dropped letters. A changed one usually makes another word.
        return any(k[0] == term[0] and (set(k) == set(term) or len(k) > len(term)) for k, _, _ in near)

    return {t for t in asked if t[:_ROOT] in roots or (len(t) > 4 and t.isalpha() and is_a_slip(t))}


async def _mentions_something_absent(message: str, chosen: Sequence[Document], library: Library) -> bool:
    """Comparing two of the person's files, or two years of one, needs no outside knowledge."""
    topic = (
        topic_of(message, chosen) - cues.ASKING_TERMS - terms(" ".join(document.title for document in chosen))
    )
    for word in dict.fromkeys(words(message)):
        if stem(word) in topic and len(word) > 1 and word.isalpha():
            hits = await library.search(word, [document.id for document in chosen], _HITS)
            if not any(stem(word) in terms(f"{hit.section} {hit.context} {hit.text}") for hit in hits):
                return True
    return False
