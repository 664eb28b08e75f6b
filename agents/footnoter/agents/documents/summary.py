"""Summarises whole documents, or a section that the question names."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from footnoter.agents.base import Answer, Context
from footnoter.agents.budget import is_slow_reader, survey_budget
from footnoter.agents.caller import ModelCaller
from footnoter.agents.documents.absence import not_found
from footnoter.agents.documents.asking import Inquiry
from footnoter.agents.documents.digest import Part, most_telling, parts_of
from footnoter.agents.documents.passes import Note, batches, take_notes
from footnoter.agents.documents.selection import Reading, fits, reading_of, topic_of, within
from footnoter.agents.documents.statements import in_turns
from footnoter.agents.sources import as_markdown
from footnoter.core.documents import Library, Passage
from footnoter.core.words import terms

_SMALL_MODEL_TASK = "Say what this is about and give its main facts, in at most four sentences."
_NOTES_TASK = "Write the main facts, as short sentences."
_QUOTED = "The most telling sentence of each part, quoted without a language model:"
_HOW_TO_WRITE_IT = terms(
    "write make provide whole entire section chapter takeaways sentences paragraph bullets words plain english "
    "executive concise detailed annual two three four five ten"
)
_LENGTH = re.compile(
    r"\b\d{1,4}[ -](?:\w+ )?(?:word|sentence|line|bullet|point|paragraph|takeaway)s?\b", re.I
)
_PLACE = re.compile(
    r"\b(page|slide|section|chapter|part|item)s? (\d{1,5}(?:\.\d+)*[A-Z]?)\b(?:(?: to |-|–)(\d{1,5})\b)?",
    re.I,
)
_PARTS_SHOWN = 12
_TOKENS_PER_PART = 80
_MOST_PARTS = 200
# With less to spend than this, a whole passage from each part would leave most parts out.
_WHOLE_PASSAGES_FROM_TOKENS = 6_000
_NUMBERING = re.compile(
    r"^(?:(?:item|part|chapter|section|note) )?(?:\d+[A-Z]?|[IVX]+)(?:\.\d+)*\b[.:)]?", re.I
)


async def text_to_summarise(task: str, context: Context, library: Library) -> list[list[Passage]]:
    """Each document's passages. Empty when the question's subject is not a section of any."""
    asked, place = _subjects(task, context), _PLACE.search(task)
    texts = []
    for document in context.documents:
        passages = await library.passages(document.id)
        named = {section for section in {p.section for p in passages} if asked <= terms(section)}
        texts.append([p for p in passages if p.section in named and (not place or _is_at(place, p))])
    return list(filter(None, texts))


def _is_at(place: re.Match[str], passage: Passage) -> bool:
    kind, first, last = place.groups()
    if kind.lower() in ("page", "slide"):
        numbers = [str(passage.page)]
    else:
        headings = (_NUMBERING.match(title) for title in passage.section.split(" > "))
        numbers = [found[0].split()[-1].rstrip(".:)").lower() for found in headings if found]
    if last and first.isdigit():
        return any(int(first) <= int(top) <= int(last) for n in numbers if (top := n.split(".")[0]).isdigit())
    return any(f"{number}.".startswith(f"{first.lower()}.") for number in numbers)


async def summarise(task: str, texts: Sequence[list[Passage]], context: Context, library: Library) -> Answer:
    if (model := context.model) is None:
        outline, quoted = await asyncio.to_thread(_outline, texts)
        reading = reading_of(context.documents, quoted)
        context.add_evidence(reading.evidence())
        return Answer(f"{_QUOTED}\n\n{outline}", coverage=reading.coverage, by_code=True)
    everything = [passage for text in texts for passage in text]
    budget = survey_budget(model.profile)
    whole = bool(context.request.thorough) or fits(everything, budget, model)
    chosen = everything if whole else await asyncio.to_thread(_digest, texts, budget, model)
    of_a_part = _subjects(task, context) or _PLACE.search(task)
    reading = reading_of(context.documents, chosen, whole and not of_a_part)
    question = _SMALL_MODEL_TASK if model.profile.small else task
    if at_once := len(batches(reading.passages, model, question)) == 1:
        answer = await Inquiry(question, context, library, reading).answer()
    else:
        answer = await _from_notes(question, reading, context, library, model)
    if answer.status == "answered" and (whole or not (model.profile.small or is_slow_reader(model.profile))):
        return answer
    # Quoting costs no time, and a short summary from a digest leaves most sections out.
    outline, quoted = await asyncio.to_thread(_outline, texts)
    context.add_evidence(
        Reading([p for p in quoted if not at_once or p not in reading.passages], []).evidence()
    )
    overview = answer.text if answer.status == "answered" else _QUOTED
    return replace(answer, text=f"{overview}\n\n{outline}".strip(), status="answered") if outline else answer


def _subjects(task: str, context: Context) -> set[str]:
    titles = terms(" ".join(document.title for document in context.documents))
    return topic_of(_LENGTH.sub(" ", _PLACE.sub(" ", task)), context.documents) - titles - _HOW_TO_WRITE_IT


def _rankings(
    texts: Sequence[list[Passage]], count: int, by_sentence: bool
) -> list[tuple[Part, list[Passage]]]:
    """Every document gets a part at least."""
    found: list[tuple[Part, list[Passage]]] = []
    for text in texts:
        parts = parts_of(text, max(1, count // len(texts)))
        found += zip(parts, most_telling(parts, by_sentence), strict=True)
    return found


def _digest(texts: Sequence[list[Passage]], budget: int, model: ModelCaller) -> list[Passage]:
    count = min(budget // _TOKENS_PER_PART, _MOST_PARTS)
    by_sentence = budget < _WHOLE_PASSAGES_FROM_TOKENS
    rankings = _rankings(texts, count if by_sentence else count // 4, by_sentence)
    # A document's first lines say what it is.
    openings = [replace(p := text[0], text=(cut := p.text[:240]), end=p.start + len(cut)) for text in texts]
    titled = [[replace(p, context=part.title) if by_sentence else p for p in best] for part, best in rankings]
    return within(openings * by_sentence + in_turns(titled), budget, model)


def _outline(texts: Sequence[list[Passage]]) -> tuple[str, list[Passage]]:
    """Markdown, and the sentences that it quotes."""
    lines, quoted, previous = [], [], ""
    for part, best in _rankings(texts, _PARTS_SHOWN, by_sentence=True):
        title = _NUMBERING.sub("", part.title).strip()
        # A heading with a figure in it would be taken for a claim.
        if best and title != previous and title and not re.search(r"\d", title):
            lines.append(f"\n#### {as_markdown(previous := title)}\n")
        lines += [f"- {as_markdown(sentence.text)}" for sentence in best[:1]]
        quoted += best[:1]
    return "\n".join(lines).strip(), quoted


async def _from_notes(
    question: str, reading: Reading, context: Context, library: Library, model: ModelCaller
) -> Answer:
    task = _NOTES_TASK if model.profile.small else f"{_NOTES_TASK} They are for this request: {question}"
    first = await take_notes(task, reading.passages, model, context.emit)
    if not (notes := first.notes):
        return not_found(reading.coverage)
    while len(batches(_as_passages(notes), model, question)) > 1:
        fewer = (await take_notes(task, _as_passages(notes), model, context.emit)).notes
        # A model that hardly shortens its notes would go round once for each.
        notes = fewer if 0 < len(fewer) <= 0.75 * len(notes) else notes[::2]
        if len(notes) == 1:
            break
    places = {(note.passage.document_id, note.passage.page, note.passage.start) for note in notes}
    sources = [p for p in first.passages if (p.document_id, p.page, p.start) in places]
    evidence = {
        (e.document_id, e.page, e.start): e for e in context.add_evidence(Reading(sources, []).evidence())
    }
    shown = [
        evidence[p.document_id, p.page, p.start].model_copy(update={"text": p.text, "context": ""})
        for p in _as_passages(notes)
    ]
    return await Inquiry(question, context, library, Reading(sources, reading.coverage)).answer(shown)


def _as_passages(notes: Sequence[Note]) -> list[Passage]:
    return [replace(note.passage, text=note.text, context="") for note in notes]
