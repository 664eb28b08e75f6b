"""Answers that code writes from the documents, with no model."""

from footnoter.agents.base import Answer, Context
from footnoter.agents.documents.absence import not_found
from footnoter.agents.documents.calculation import Calculation, calculate_by_name
from footnoter.agents.documents.cells import Cell, find_cell, without_subject
from footnoter.agents.documents.extract import quote_best_sentences
from footnoter.agents.documents.formulas import figure_asked_for
from footnoter.agents.documents.selection import Reading, ranked_passages, reading_of, topic_of
from footnoter.agents.documents.statements import statements
from footnoter.agents.documents.tally import can_tally, tally
from footnoter.agents.sources import as_markdown
from footnoter.core.documents import Document, Library
from footnoter.core.results import Evidence
from footnoter.core.words import terms

_QUOTED_PASSAGES = 8
_OPENING_LINES = 5
_CLOSE_IN_MEANING = 0.45
_MOST_DOCUMENTS_LOOKED_UP = 8


async def tallied(question: str, context: Context, library: Library) -> Answer | None:
    """A count of words, pages, tables or figures, over every page."""
    if not can_tally(question):
        return None
    texts = [await library.passages(document.id) for document in context.documents]
    tallies = [tally(question, *pair) for pair in zip(context.documents, texts, strict=True)]
    blocks = []
    for document, found in zip(context.documents, tallies, strict=True):
        if found is None:
            return None
        counted = Evidence(text=found.sentence, context=document.filename, tool="calculator")
        context.add_evidence([counted, *Reading(list(found.examples), []).evidence()])
        examples = "\n".join(f"- {as_markdown(example.text)}" for example in found.examples)
        blocks += [_heading(document, context), as_markdown(found.sentence), examples]
    coverage = reading_of(context.documents, [passage for text in texts for passage in text], True).coverage
    return Answer("\n\n".join(filter(None, blocks)), coverage=coverage, by_code=True)


async def figure(question: str, context: Context, library: Library) -> Answer | None:
    """A table's cell, or a calculation from cells. None unless every document has it."""
    if len(context.documents) > _MOST_DOCUMENTS_LOOKED_UP:
        return None
    found: list[Cell | Calculation] = []
    wanted = figure_asked_for(without_subject(question, context.documents))
    for document in context.documents:
        cell = await find_cell(library, document.id, wanted.name, wanted.year) if wanted else None
        if (own := cell or await calculate_by_name(question, library, document)) is None:
            return None
        found.append(own)
    calculations = [item for item in found if isinstance(item, Calculation)]
    rows = [item.row for item in found if isinstance(item, Cell)]
    reading = reading_of(context.documents, rows + [row for item in calculations for _, row in item.inputs])
    evidence = context.add_evidence([*reading.evidence(), *(item.evidence for item in calculations)])
    blocks = [
        block
        for document, item in zip(context.documents, found, strict=True)
        for block in (_heading(document, context), item.written(evidence))
    ]
    return Answer("\n\n".join(filter(None, blocks)), coverage=reading.coverage, by_code=True)


async def opening(context: Context, library: Library) -> Answer | None:
    """The first lines of one document, which hold its title and authors without naming them as such."""
    if len(context.documents) != 1:
        return None
    first = (await library.passages(context.documents[0].id))[:2]
    lines = [line for passage in first if passage.page == first[0].page for line in statements(passage)]
    if not (reading := reading_of(context.documents, lines[:_OPENING_LINES])).passages:
        return None
    quotes = [f"- {as_markdown(item.text)} [{item.n}]" for item in context.add_evidence(reading.evidence())]
    return Answer(
        "\n".join(["It opens with these lines:", "", *quotes]), coverage=reading.coverage, by_code=True
    )


async def quoted(question: str, context: Context, library: Library) -> Answer:
    """The sentences that match best."""
    best = (await ranked_passages(library, context.documents, question))[:_QUOTED_PASSAGES]
    coverage = reading_of(context.documents, best).coverage
    evidence = context.add_evidence(Reading(best, coverage).evidence())
    on_topic = any((passage.similarity or 0) >= _CLOSE_IN_MEANING for passage in best)
    topic = topic_of(question, context.documents)
    # The words of a title say which document is meant, not which sentence.
    titles = terms(" ".join(document.title for document in context.documents))
    text = quote_best_sentences(topic - titles or topic, evidence, on_topic)
    return Answer(text, coverage=coverage, by_code=True) if text else not_found(coverage)


def _heading(document: Document, context: Context) -> str:
    return f"{as_markdown(document.filename)}:" if len(context.documents) > 1 else ""
