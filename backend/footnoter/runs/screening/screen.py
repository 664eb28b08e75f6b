"""The filter as it applies to one person's request."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from footnoter.core.errors import FootnoterError
from footnoter.core.filters import About, Blocked, Part
from footnoter.core.results import MAX_QUERY_CHARACTERS, Request
from footnoter.runs.screening.hook import Hook, filter_failed
from footnoter.store import accounts
from footnoter.store.database import Database

Exchange = tuple[str, str]


class _Passed(Request):
    """Has been through the filter, which must not rewrite it twice."""


def refusal(part: Part, blocked: Blocked) -> FootnoterError:
    return FootnoterError(f"{part}_blocked", blocked.reason or f"This server's filter blocked the {part}.")


@dataclass(frozen=True)
class Screen:
    hook: Hook | None = None
    username: str | None = None

    @classmethod
    async def of(cls, hook: Hook | None, database: Database, owner: str) -> "Screen":
        account = await database.read(lambda db: accounts.of_owner(db, owner)) if hook else None
        return cls(hook, account.username if account else None)

    @property
    def reads_answers(self) -> bool:
        return bool(self.hook and self.hook.answer)

    async def text(self, text: str, part: Part) -> str:
        """Raises Blocked, or `filter_failed`."""
        if self.hook and (method := self.hook.question if part == "question" else self.hook.answer):
            return await self.hook.call(method, text, About(part, self.username))
        return text

    async def request(self, request: Request) -> Request:
        if self.hook is None or isinstance(request, _Passed):
            return request
        try:
            query = await self.text(request.query, "question")
        except Blocked as blocked:
            raise refusal("question", blocked) from None
        if not query.strip():
            raise refusal("question", Blocked())
        try:
            return _Passed.model_validate(dict(request) | {"query": query})
        except ValidationError:
            raise filter_failed("made the question too long") from None

    async def exchanges(self, exchanges: Sequence[Exchange]) -> list[Exchange]:
        """Both sides of a client's history are the client's words, and will reach a model.

        What is blocked is left out and not refused, since a client sends it again with every later turn.
        """
        kept = []
        for asked, answered in exchanges:
            if (question := await self.earlier(asked)) and (
                answer := await self.earlier(answered)
            ) is not None:
                kept.append((question, answer))
        return kept

    async def earlier(self, text: str) -> str | None:
        """One message of a client's history, or None if it is blocked."""
        try:
            return (await self.text(text, "question")).replace("\x00", " ").strip()[:MAX_QUERY_CHARACTERS]
        except Blocked:
            return None
