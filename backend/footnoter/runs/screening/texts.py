"""Makes filtered copies of a run's events and outcome. The run itself goes on with the originals."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from footnoter.core import events as ev
from footnoter.core.errors import FootnoterError
from footnoter.core.filters import Blocked
from footnoter.core.results import Citation, Comparison, Evidence
from footnoter.core.schema import Schema
from footnoter.orchestrator.orchestrator import Outcome
from footnoter.runs.screening.offsets import moved_claims
from footnoter.runs.screening.screen import Screen, refusal

WITHHELD = "(withheld by this server's filter)"
CHANGED = "This server's filter changed the answer after its statements were checked."

Item = TypeVar("Item", bound=Schema)
Source = TypeVar("Source", Citation, Evidence)


class FilteredTexts:
    def __init__(self, screen: Screen) -> None:
        # Once the filter has failed it is asked no more, and all is withheld.
        self.failure: FootnoterError | None = None
        self._screen = screen
        self._seen: dict[str, str] = {}

    async def event(self, event: ev.Event) -> ev.Event:
        match event:
            case ev.Planned():
                return event.model_copy(update={"warnings": await self._each(event.warnings)})
            case ev.EvidenceFound():
                found = [await self._source(item, "text", "context") for item in event.evidence]
                return event.model_copy(update={"evidence": found})
            case ev.Thought():
                return await self._fields(event, "text")
            # Without a wiring it is code's own refusal, which a resumed run must find as it was.
            case ev.ToolReturned() if event.wiring:
                spelt_out = "\n".join(_lines(event.data))
                data = event.data if await self._detail(spelt_out) == spelt_out else None
                return (await self._fields(event, "result")).model_copy(update={"data": data})
            case ev.StepFinished():
                step = await self._fields(event.step, "answer")
                step.error = step.error and await self._fields(step.error, "detail")
                return event.model_copy(update={"step": step, "warnings": await self._each(event.warnings)})
        return event

    async def outcome(self, outcome: Outcome) -> Outcome:
        if self.failure:
            raise self.failure
        try:
            answer = outcome.answer and await self._screen.text(outcome.answer, "answer")
        except Blocked as blocked:
            raise refusal("answer", blocked) from None
        if answer != outcome.answer:
            claims = await asyncio.to_thread(moved_claims, outcome.claims, outcome.answer, answer)
            comparison = outcome.comparison if claims else None
            outcome = replace(
                outcome,
                claims=claims,
                comparison=comparison,
                citations=[c for c in outcome.citations if comparison or f"[{c.n}]" in answer],
            )
        filtered = replace(
            outcome,
            answer=answer,
            citations=[await self._source(citation, "quote") for citation in outcome.citations],
            warnings=await self._each(outcome.warnings) + [CHANGED] * (answer != outcome.answer),
            error=outcome.error and await self._fields(outcome.error, "detail"),
            comparison=outcome.comparison and await self._table(outcome.comparison),
        )
        if self.failure:
            raise self.failure
        return filtered

    async def _table(self, table: Comparison) -> Comparison:
        rows = [await self._fields(row, "requirement", "required", "stated", "reason") for row in table.rows]
        return table.model_copy(update={"rows": rows})

    async def _source(self, source: Source, *names: str) -> Source:
        filtered = await self._fields(source, *names, "location", "url")
        # A rewritten address would lead somewhere else.
        return filtered if filtered.url == source.url else filtered.model_copy(update={"url": None})

    async def _fields(self, item: Item, *names: str) -> Item:
        texts = {name: await self._detail(text) for name in names if (text := getattr(item, name))}
        return item.model_copy(update=texts)

    async def _each(self, texts: Sequence[str]) -> list[str]:
        return [await self._detail(text) for text in texts]

    async def _detail(self, text: str) -> str:
        """A blocked detail doesn't block the answer, which may make no use of it."""
        if text and text not in self._seen:
            try:
                self._seen[text] = WITHHELD if self.failure else await self._screen.text(text, "detail")
            except Blocked:
                self._seen[text] = WITHHELD
            except FootnoterError as failure:
                self.failure, self._seen[text] = failure, WITHHELD
        return self._seen.get(text, "")


def _lines(data: object, name: str = "") -> Iterator[str]:
    """Not JSON, whose escapes would hide words from a pattern."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _lines(value, f"{name}{key}: ")
    elif isinstance(data, list):
        for value in data:
            yield from _lines(value, name)
    elif data is not None:
        yield f"{name}{data}"
