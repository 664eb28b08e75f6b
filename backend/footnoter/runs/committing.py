"""Lets the logs of many runs share one transaction, where the database has one writer anyway."""

import asyncio
import contextvars
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from footnoter.store.database import Database
from footnoter.store.faults import storage_fault

Write = Callable[[Connection], bool]


@dataclass(frozen=True)
class _Waiting:
    write: Write
    run_id: str
    outcome: asyncio.Future[bool]


# A database has a line for as long as a task is working through it.
_lines: WeakKeyDictionary[Database, list[_Waiting]] = WeakKeyDictionary()
_tasks: set[asyncio.Task[None]] = set()


async def commit_with_others(database: Database, write: Write, run_id: str) -> bool:
    """As `Database.write`. `write` may be called again, after a transaction that was rolled back."""
    if database.is_shared:
        return await database.write(write, run_id)
    waiting = _Waiting(write, run_id, asyncio.get_running_loop().create_future())
    if database not in _lines:
        _lines[database] = []
        # It works for every run, and so is no part of this one's trace.
        task = asyncio.create_task(_work_through(database), context=contextvars.Context())
        _tasks.add(task)
        task.add_done_callback(_tasks.discard)
    _lines[database].append(waiting)
    return await waiting.outcome


async def _work_through(database: Database) -> None:
    try:
        while group := [waiting for waiting in _lines[database] if not waiting.outcome.cancelled()]:
            _lines[database] = []
            await _commit(database, group)
    finally:
        del _lines[database]


async def _commit(database: Database, group: list[_Waiting]) -> None:
    try:
        outcomes = await database.write(lambda db: [waiting.write(db) for waiting in group], None)
    except Exception as error:
        if len(group) > 1 and storage_fault(error) is None:
            # One run's mistake must not end the others.
            for waiting in group:
                await _commit(database, [waiting])
            return
        for waiting in group:
            if not waiting.outcome.cancelled():
                waiting.outcome.set_exception(error)
        return
    for waiting, outcome in zip(group, outcomes, strict=True):
        if not waiting.outcome.cancelled():
            waiting.outcome.set_result(outcome)
