"""Answers from the person's documents."""

import asyncio
from dataclasses import replace

from footnoter.agents.base import Agent, Answer, Context
from footnoter.agents.budget import is_slow_reader, reading_budget, survey_budget, thorough_seconds
from footnoter.agents.caller import ModelCaller
from footnoter.agents.documents import by_code, languages
from footnoter.agents.documents.absence import (
    gaps,
    names_and_years,
    never_mentioned,
    not_found,
    thorough_offer,
    with_thorough_offer,
)
from footnoter.agents.documents.asking import Inquiry
from footnoter.agents.documents.calculation import calculate_by_name
from footnoter.agents.documents.front_matter import asks_for_front_matter
from footnoter.agents.documents.listing import list_items, states_the_count
from footnoter.agents.documents.passes import take_notes
from footnoter.agents.documents.scope import Scope, counted_things, scope_of
from footnoter.agents.documents.selection import (
    Reading,
    all_passages,
    narrowed,
    ranked_passages,
    reading_of,
    topic_of,
    whole_text,
    within,
)
from footnoter.agents.documents.statements import in_turns
from footnoter.agents.documents.summary import summarise, text_to_summarise
from footnoter.agents.documents.waiting import with_first_pages_read
from footnoter.core.documents import Library, Passage
from footnoter.core.errors import FootnoterError

_LEAST_ROOM = 150
# More than these are searched, and not read through, unless the request is thorough.
_MOST_DOCUMENTS_READ_THROUGH = 50
# With room for fewer tokens than this, the order of the search results decides what is read.
_WORTH_RERANKING_TOKENS = 3_000
_PARTIAL_READ = "This answer comes from the most telling passages, not from every word."


class InternalAgent(Agent):
    name = "internal_agent"
    description = "Answers from the person's uploaded documents, with page citations."
    sees_documents = True

    async def run(self, task: str, context: Context) -> Answer:
        if context.library is None or not context.documents:
            return Answer("There is no document to answer from. Upload one and ask again.", "not_found")
        library = context.library
        context = await with_first_pages_read(context, library)
        scope = scope_of(task, context.documents)
        answer = await _Question(task, scope, context, library).answer()
        return _with_offer(answer, scope, context)


class _Question:
    def __init__(self, task: str, scope: Scope, context: Context, library: Library) -> None:
        self._task = task
        self._scope = scope
        self._context = context
        self._library = library
        self._documents = context.documents
        self._thorough = bool(context.request.thorough)
        self._reads_through = self._thorough or len(self._documents) <= _MOST_DOCUMENTS_READ_THROUGH

    async def answer(self) -> Answer:
        task, context, library, model = self._task, self._context, self._library, self._context.model
        if self._reads_through and (tallied := await by_code.tallied(task, context, library)):
            return tallied
        if (model is None or model.profile.small) and (looked_up := await self._look_up()):
            return looked_up
        if model and reading_budget(model.profile, used=model.count_tokens(task)) < _LEAST_ROOM:
            raise FootnoterError(
                "context_overflow",
                "The question leaves the model no room for the documents. Shorten it, or choose a larger model.",
            )
        summarising = self._scope == "summary" and self._reads_through
        if summarising and (texts := await text_to_summarise(task, context, library)):
            return await summarise(task, texts, context, library)
        return await (self._ask(model) if model else by_code.quoted(task, context, library))

    async def _look_up(self) -> Answer | None:
        """What code does better than a small model."""
        if asks_for_front_matter(self._task) and "date" not in self._task.lower():
            return await by_code.opening(self._context, self._library)
        return await by_code.figure(self._task, self._context, self._library)

    async def _ask(self, model: ModelCaller) -> Answer:
        budget = reading_budget(model.profile, used=model.count_tokens(self._task))
        whole = await whole_text(self._library, self._documents, budget, model)
        ranked = whole or await self._ranked(self._task, budget)
        if translation := await self._translation(ranked, model, needed=model.profile.small or not whole):
            if model.profile.small:
                # Code can't check a translated answer, and this model can't be trusted without a check.
                return await by_code.quoted(translation, self._context, self._library)
            ranked = in_turns([await self._ranked(translation, budget), ranked])
        elif model.profile.small and (absent := await self._absent_subject()):
            return not_found(reading_of(self._documents, whole, bool(whole)).coverage, absent)

        things = counted_things(self._task)
        if (things and not states_the_count(things, ranked[:5])) or (self._scope == "list" and not whole):
            survey = await self._survey(ranked, model)
            # Shown only the best matches, a small model takes every line for one of the things.
            if not (things and model.profile.small and any(item.left_out for item in survey.coverage)):
                return await list_items(self._task, things, survey, self._context)
        if whole:
            reading = reading_of(self._documents, whole, whole=True)
        elif self._thorough:
            reading = await self._after_reading_everything(ranked, budget, model)
        else:
            if is_slow_reader(model.profile) and len(self._documents) == 1:
                ranked = await narrowed(self._task, self._documents[0], ranked, self._library)
            reading = reading_of(self._documents, within(ranked, budget, model))
        if not reading.passages:
            return not_found(reading.coverage)
        inquiry = Inquiry(self._task, self._context, self._library, reading)
        may_calculate = len(self._documents) == 1 and not model.profile.small
        if may_calculate and (
            worked := await calculate_by_name(self._task, self._library, self._documents[0])
        ):
            inquiry.calculations.append(worked)
            inquiry.reading = reading.with_more([row for _, row in worked.inputs])
        return await inquiry.answer()

    async def _ranked(self, question: str, budget: int) -> list[Passage]:
        """The person's own words are searched beside the planner's, which may have lost a term of theirs."""
        rerank = budget < _WORTH_RERANKING_TOKENS
        ranked = await ranked_passages(self._library, self._documents, question, rerank)
        raw = self._context.request.query
        if raw == self._task or question != self._task or not topic_of(raw, self._documents):
            return ranked
        as_asked = await ranked_passages(self._library, self._documents, raw)
        return in_turns([ranked[::2], ranked[1::2], as_asked])

    async def _translation(self, ranked: list[Passage], model: ModelCaller, needed: bool) -> str:
        if not needed:
            return ""
        sample = " ".join(passage.text for passage in ranked[:3])
        if sample and not languages.differ(self._task, sample):
            return ""
        # A table of names or references looks like any language, so the document's opening must agree.
        source = ranked[0].document_id if ranked else self._documents[0].id
        sample = " ".join(passage.text for passage in (await self._library.passages(source))[:4])
        if not sample or not languages.differ(self._task, sample):
            return ""
        return await languages.translate(self._task, sample, model)

    async def _absent_subject(self) -> str:
        """A small model answers about the nearest thing that it is shown, in place of one that isn't there."""
        names = names_and_years(self._task)
        if not names or not self._reads_through or self._task != self._context.question:
            return ""
        passages = await all_passages(self._library, self._documents)
        labels = " ".join(f"{document.filename} {document.title}" for document in self._documents)
        absent = await asyncio.to_thread(never_mentioned, names, passages, labels)
        unread = any(document.pending_pages or document.unreadable_pages for document in self._documents)
        text = "The text that could be read" if unread else "The text"
        return f"{text} never mentions {' or '.join(dict.fromkeys(absent))}." if absent else ""

    async def _survey(self, ranked: list[Passage], model: ModelCaller) -> Reading:
        """Everything if time allows, and otherwise the best matches that it allows."""
        budget = survey_budget(model.profile)
        if self._thorough:
            return reading_of(self._documents, await all_passages(self._library, self._documents), whole=True)
        whole = await whole_text(self._library, self._documents, budget, model)
        return reading_of(self._documents, whole or within(ranked, budget, model), bool(whole))

    async def _after_reading_everything(
        self, ranked: list[Passage], budget: int, model: ModelCaller
    ) -> Reading:
        everything = await self._survey(ranked, model)
        task = f"Copy the sentences that help to answer this question: {self._task}"
        noted = (await take_notes(task, everything.passages, model, self._context.emit)).passages
        scores = await self._library.relevance(self._task, [passage.text for passage in noted])
        if scores:
            noted = [p for _, p in sorted(zip(scores, noted, strict=True), key=lambda pair: -pair[0])]
        chosen = reading_of(self._documents, within(in_turns([noted, ranked]), budget, model))
        return Reading(chosen.passages, everything.coverage)


def _with_offer(answer: Answer, scope: Scope, context: Context) -> Answer:
    """Says what was left unread, and how long reading it would take."""
    sizes = {document.id: document.characters for document in context.documents}
    coverage = [
        item.model_copy(
            update={"thorough_seconds": thorough_seconds(context.model.profile, sizes[item.document_id])}
        )
        if context.model and not answer.by_code and item.left_out and not context.request.thorough
        else item
        for item in answer.coverage
    ]
    if answer.status == "not_found":
        return with_thorough_offer(replace(answer, coverage=coverage))
    warnings = [*answer.warnings, *gaps([item.model_copy(update={"unreadable": []}) for item in coverage])]
    if scope != "fact" and (offer := thorough_offer(coverage)):
        warnings.append(f"{_PARTIAL_READ} {offer}")
    return replace(answer, coverage=coverage, warnings=warnings)
