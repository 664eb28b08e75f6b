"""Sets requirements from general knowledge beside what the documents state. Code does the comparing."""

from collections.abc import Sequence
from dataclasses import dataclass

from footnoter.agents.documents.selection import Reading
from footnoter.agents.requirements import Requirement
from footnoter.core.documents import Library
from footnoter.core.words import terms, words
from footnoter.orchestrator.claims.answer import CheckedText
from footnoter.orchestrator.claims.facts import facts_of
from footnoter.orchestrator.claims.labelling import Labelled
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.claims.support import Quote

_PASSAGES_SEARCHED = 3
_ADVICE = "Verify these requirements before you act on them, or upload the rules and ask again."


@dataclass(frozen=True)
class Pair:
    requirement: Requirement
    stated: Quote | None

    @property
    def heading(self) -> str:
        if self.stated is None:
            return "Not found in your document"
        return "Seems to agree" if _agrees(self.requirement.value, self.stated) else "May need to change"


async def pair_up(
    requirements: Sequence[Requirement], ledger: Ledger, library: Library, document_ids: Sequence[str]
) -> list[Pair]:
    pairs = []
    for requirement in requirements:
        if _statement_about(requirement, ledger) is None and document_ids:
            found = await library.search(requirement.subject, document_ids, _PASSAGES_SEARCHED)
            ledger.add(
                Reading([p for p in found if terms(requirement.subject) <= terms(p.text)], []).evidence()
            )
        pairs.append(Pair(requirement, _statement_about(requirement, ledger)))
    return pairs


def write_contrast(pairs: Sequence[Pair], authority: str, text: CheckedText) -> None:
    for heading in ("May need to change", "Seems to agree", "Not found in your document"):
        group = [pair for pair in pairs if pair.heading == heading]
        if group:
            text.put(f"\n\n**{heading}**\n")
        for pair in group:
            text.put("\n- ")
            required = (
                f"{authority} requires {pair.requirement.value}"
                if authority
                else f"required: {pair.requirement.value}"
            )
            if pair.stated:
                text.put(Labelled(" ".join(pair.stated.text.split()), "document", [pair.stated]), " — ")
            else:
                required = f"{pair.requirement.subject}: {required}"
            text.put(Labelled(required, "model"))
    text.put(f"\n\n{_ADVICE}")


def _statement_about(requirement: Requirement, ledger: Ledger) -> Quote | None:
    """The statement that names the property most directly. A heading names it but states nothing."""
    subject = terms(requirement.subject)
    quotes = [quote for source in ledger.sources if source.evidence.document_id for quote in source.quotes]
    naming = [
        q
        for q in quotes
        if subject and subject <= terms(q.text) and (":" in q.text or len(words(q.text)) > 5)
    ]
    return min(naming, key=lambda quote: len(terms(quote.text.partition(":")[0]) - subject), default=None)


def _agrees(value: str, stated: Quote) -> bool:
    for option in map(facts_of, value.split(" or ")):
        same_words = option.codes <= stated.facts.codes and option.terms <= stated.facts.terms
        if same_words and all(map(stated.states, option.figures)):
            return True
    return False
