"""Lists, reads, renames and deletes conversations."""

import asyncio
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.core.events import RunFinished
from footnoter.core.paging import WHOLE, Paged, Window
from footnoter.core.results import Plan, Request, Result, Turn
from footnoter.core.schema import Schema
from footnoter.memory.forgetting import forget
from footnoter.runs.replay import stored_result
from footnoter.store import memories
from footnoter.store import runs as store
from footnoter.store.database import Database

_TITLE_CHARACTERS = 80


class ConversationSummary(Schema):
    id: str
    title: str
    created_at: datetime
    updated_at: datetime


class Conversation(Paged, ConversationSummary):
    turns: list[Turn]


class ConversationPage(Schema):
    conversations: list[ConversationSummary]
    next_cursor: str | None


def unknown_conversation(id: str) -> FootnoterError:
    return FootnoterError(
        "unknown_conversation", f"There is no conversation {id!r}. Leave the id out to start a new one."
    )


def title_from(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _TITLE_CHARACTERS else text[: _TITLE_CHARACTERS - 1].rstrip() + "…"


def turns_of(db: Connection, conversation_id: str, latest: int | None = None) -> list[Turn]:
    return [_turn(db, run) for run in store.runs_of(db, conversation_id, latest)]


def _turn(db: Connection, run: store.AnyRow) -> Turn:
    return Turn(query=Request.model_validate_json(run.request).query, result=stored_result(db, run))


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(self, owner: str, limit: int, cursor: str | None) -> ConversationPage:
        """Most recently used first."""
        before = _read_cursor(cursor) if cursor else None
        rows = await self._database.read(lambda db: store.list_conversations(db, owner, limit + 1, before))
        last = rows[limit - 1] if len(rows) > limit else None
        return ConversationPage(
            conversations=[_summary(row) for row in rows[:limit]],
            next_cursor=f"{last.updated_at!r}_{last.id}" if last else None,
        )

    async def get(self, owner: str, id: str, window: Window = WHOLE) -> Conversation:
        def read(db: Connection) -> Conversation:
            if (row := store.find_conversation(db, owner, id)) is None:
                raise unknown_conversation(id)
            runs, cursor = window.cut(store.runs_of(db, id), lambda run: run.id)
            return Conversation(
                **dict(_summary(row)), turns=[_turn(db, run) for run in runs], next_cursor=cursor
            )

        return await self._database.read(read)

    async def open(self, owner: str, id: str, title: str, exchanges: Sequence[tuple[str, str]]) -> None:
        """Makes the conversation if it is new, starting from the questions and answers that a client kept."""

        def create(db: Connection) -> None:
            if store.find_conversation(db, owner, id):
                return
            store.add_conversation(db, owner, id, title_from(title))
            for query, answer in exchanges:
                run_id, plan = str(uuid.uuid4()), Plan(question=query, source="direct")
                result = Result(
                    run_id=run_id,
                    conversation_id=id,
                    status="answered",
                    answer=answer,
                    plan=plan,
                    provider="client",
                    model=None,
                )
                store.add_run(db, owner, run_id, id, Request(query=query).model_dump_json())
                store.add_events(
                    db,
                    owner,
                    run_id,
                    [(1, RunFinished(run_id=run_id, seq=1, result=result).model_dump_json())],
                )
                store.update_run(db, run_id, status=result.status, result=result.model_dump_json())

        await self._database.write(create)

    async def rename(self, owner: str, id: str, title: str) -> Conversation:
        await self._database.write(lambda db: store.update_conversation(db, owner, id, title=title))
        return await self.get(owner, id)

    async def delete(self, owner: str, id: str) -> None:
        """With all that was remembered from it."""

        def remove(db: Connection) -> None:
            if not store.delete_conversation(db, owner, id):
                raise unknown_conversation(id)
            forget(db, owner, memories.newest(db, owner, conversation_id=id))

        await self._database.write(remove)
        await asyncio.to_thread(self._database.erase_deleted)

    async def clear(self, owner: str, id: str, must_exist: bool) -> None:
        """Removes its turns and its summary. Its id, and what was remembered from it, stay."""

        def empty(db: Connection) -> None:
            if store.find_conversation(db, owner, id):
                store.delete_runs(db, id)
                memories.drop_summaries(db, [id])
            elif must_exist:
                raise unknown_conversation(id)

        await self._database.write(empty)
        await asyncio.to_thread(self._database.erase_deleted)


def _summary(row: store.AnyRow) -> ConversationSummary:
    created, updated = (datetime.fromtimestamp(moment, UTC) for moment in (row.created_at, row.updated_at))
    return ConversationSummary(id=row.id, title=row.title, created_at=created, updated_at=updated)


def _read_cursor(cursor: str) -> tuple[float, str]:
    moment, _, id = cursor.partition("_")
    try:
        return float(moment), id
    except ValueError:
        raise FootnoterError(
            "invalid_cursor", "Pass the `next_cursor` of the previous page, unchanged."
        ) from None
