"""Lists and counts things across whole documents. The model finds the items, and code counts them."""

import re
from collections.abc import Sequence

from footnoter.agents.base import Answer, Context
from footnoter.agents.documents.absence import not_found
from footnoter.agents.documents.passes import take_notes
from footnoter.agents.documents.selection import Reading
from footnoter.agents.sources import as_markdown
from footnoter.core.documents import Passage
from footnoter.core.results import Evidence
from footnoter.core.words import stem, words

_CUT_SHORT = (
    "The model ran out of room in one pass, so some items may be missing. Ask about a narrower subject."
)
_IN_WORDS = (
    r"two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|(?:twen|thir|for|fif|six|seven"
    r"|eigh|nine)ty|hundred|thousand|million|dozen"
)


def states_the_count(things: str, passages: Sequence[Passage]) -> bool:
    """As "815 warehouses", "Number of warehouses" or "Warehouses: 815" does, which needs no counting."""
    if not (head := words(re.split(r" (?:of|in|with|for|that) ", things)[0])):
        return False
    noun = re.escape(stem(head[-1]).removesuffix("i"))
    stated = re.compile(
        rf"(?:(?<![^\s(])(?!(?:19|20)\d\d\b)\d[\d,]*\)?|number of|\b(?:{_IN_WORDS}))[\s-](?:[a-z-]+\s){{0,3}}{noun}"
        rf"|\b{re.escape(head[-1])}(?:: *|\t)\d",
        re.I,
    )
    return any(stated.search(passage.text) for passage in passages)


async def list_items(task: str, things: str, reading: Reading, context: Context) -> Answer:
    """With `things`, the items are counted too."""
    wanted = f"List the {things} that count for this question: {task}" if things else task
    found = await take_notes(
        f"{wanted}\nWrite one item per line, in the source's words.",
        reading.passages,
        context.require_model(),
        context.emit,
    )
    items = {tuple(words(note.text)): note for note in found.notes}.values()
    if not items:
        return not_found(reading.coverage)
    context.add_evidence(Reading(found.passages, []).evidence())
    text = "\n".join(f"- {as_markdown(note.text)}" for note in items)
    if things:
        where = "" if all(item.complete for item in reading.coverage) else " in the pages read"
        count = f"{things.capitalize()} counted{where}: {'at least ' * found.cut_short}{len(items):,}"
        context.add_evidence([Evidence(text=count, tool="calculator")])
        text = f"{as_markdown(count)}\n\n{text}"
    return Answer(text, coverage=reading.coverage, warnings=[_CUT_SHORT] * found.cut_short)
