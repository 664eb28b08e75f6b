import asyncio
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from footnoter.core.errors import FootnoterError
from footnoter.core.events import AnswerDelta, EvidenceFound, RunStarted
from footnoter.core.results import Evidence
from footnoter.runs.claims import Claim
from footnoter.runs.ending import cancel_stored
from footnoter.runs.log import RunLog
from footnoter.runs.replay import stored_events
from footnoter.runs.tails import Tails
from footnoter.store import runs as store
from footnoter.store.database import Database
from footnoter.store.notices import Notices


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "test.db")) as database:
        database.migrate()
        yield database


@pytest.fixture
async def log(database):
    claim = Claim("ann", "run", "this process")
    started = RunStarted(run_id="run", seq=1, conversation_id="chat", query="Why?", provider="p", model=None)
    with database.writing() as db:
        store.add_conversation(db, "ann", "chat", "Chat")
        store.add_run(db, "ann", "run", "chat", "{}", **claim.columns)
        store.add_events(db, "ann", "run", [(1, started.model_dump_json())])
    log = RunLog(database, Notices(database), claim, [started], lambda _: None)
    yield log
    log.seal()
    await log.writer


async def stored_types(database):
    return [event.type for event in await database.read(lambda db: stored_events(db, "run"))]


async def test_a_commit_whose_reply_was_lost_is_not_written_again(database, log, monkeypatch):
    async def commit_and_fail(work, only):
        monkeypatch.undo()
        await database.write(work, only)
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR
        raise error

    monkeypatch.setattr(database, "write", commit_and_fail)
    log.emit(AnswerDelta(text="Because"))
    await log.commit()
    assert await stored_types(database) == ["run_started", "answer_delta"]


async def test_a_lost_claim_stores_nothing_and_commits_nothing(database, log):
    await database.write(lambda db: store.update_run(db, "run", claim="another's"))
    log.emit(AnswerDelta(text="Because"))
    with pytest.raises(FootnoterError, match="no longer holds"):
        await log.commit()
    assert await stored_types(database) == [event.type async for event in log.follow(0)] == ["run_started"]


async def test_the_words_of_a_deleted_document_are_not_stored(database, log):
    log.emit(EvidenceFound(evidence=[Evidence(n=1, document_id="gone", text="A secret")]))
    await log.writer
    assert await stored_types(database) == ["run_started", "run_finished"]


async def test_followers_who_get_no_notices_share_one_poll(database, log):
    tails, queries = Tails(database), []

    async def follow():
        async def nothing():
            for event in ():
                yield event

        return [event.type async for event in tails.continuing(nothing(), "run", 1)]

    sa.event.listen(database.engine, "before_execute", lambda *call: queries.append(call))
    followers = [asyncio.create_task(follow()) for _ in range(200)]
    log.emit(AnswerDelta(text="Because"))
    await log.commit()
    await database.write(lambda db: cancel_stored(db, "ann", "run"))
    assert await asyncio.gather(*followers) == [["answer_delta", "run_finished"]] * 200
    assert len(queries) < 50
    tails.close()
