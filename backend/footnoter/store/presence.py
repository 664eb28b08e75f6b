"""Which of the processes that share the database are alive, so that the others' work can be adopted."""

import logging
import threading
import time
import uuid
from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from footnoter.core.errors import FootnoterError
from footnoter.store.database import NOBODY, Database, metadata
from footnoter.store.frozen import end_frozen_writers

logger = logging.getLogger(__name__)

processes = sa.Table(
    "processes",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False, default=NOBODY),
    sa.Column("role", sa.String, nullable=False),
    # By the database's clock, since machines' clocks differ.
    sa.Column("expires_at", sa.Double, nullable=False),
)

_NOW = sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)
_BEATS_PER_LEASE = 5


def leaseholders(db: sa.Connection) -> set[str]:
    if db.dialect.name == "sqlite":
        return set()
    return set(db.scalars(sa.select(processes.c.id).where(processes.c.expires_at > _NOW)))


def has_server(db: sa.Connection) -> bool:
    servers = sa.select(processes.c.id).where(processes.c.role == "server", processes.c.expires_at > _NOW)
    return db.scalar(servers.limit(1)) is not None


class Presence:
    def __init__(self, database: Database, role: str, lease_seconds: float) -> None:
        self.id = uuid.uuid4().hex
        self.beat_seconds = lease_seconds / _BEATS_PER_LEASE
        self._database = database
        self._role = role
        self._lease_seconds = lease_seconds
        self._doubt_until = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_beating, name="presence", daemon=True)

    def start(self) -> None:
        """Blocks."""
        if self._database.is_shared:
            self._beat()
            self._thread.start()

    def living(self, db: sa.Connection) -> set[str] | None:
        """None just after an outage, when every lease has run out and the others need time to renew theirs."""
        if not self._database.is_shared:
            return {self.id}
        alive = leaseholders(db)
        return alive if self.id in alive and time.monotonic() >= self._doubt_until else None

    def close(self) -> None:
        """Leaves at once, so that nobody waits out the lease. Blocks."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()
            with suppress(SQLAlchemyError, FootnoterError), self._database.engine.begin() as db:
                db.execute(processes.delete().filter_by(id=self.id))

    def _keep_beating(self) -> None:
        while not self._stopping.wait(self.beat_seconds):
            try:
                if not self._beat():
                    self._doubt()
                # Here, since the shared threads are by then all writers that wait for the frozen one.
                with self._database.engine.begin() as db:
                    end_frozen_writers(db)
            except (SQLAlchemyError, FootnoterError) as error:
                logger.warning("Could not renew this process's lease (%s).", type(error).__name__)
                self._doubt()

    def _doubt(self) -> None:
        self._doubt_until = time.monotonic() + self._lease_seconds

    def _beat(self) -> bool:
        """Whether the lease was still running. It takes no writers' lock, so no long write can delay it."""
        expiry = _NOW + self._lease_seconds
        mine = processes.c.id == self.id
        with self._database.engine.begin() as db:
            renewal = processes.update().where(mine, processes.c.expires_at > _NOW).values(expires_at=expiry)
            if db.execute(renewal).rowcount:
                return True
            db.execute(processes.delete().where(mine | (processes.c.expires_at < _NOW - 3600)))
            db.execute(processes.insert().values(id=self.id, role=self._role, expires_at=expiry))
            return False
