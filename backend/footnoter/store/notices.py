"""Short messages between the processes that share Postgres. With SQLite there is nobody to tell."""

import asyncio
import logging
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import sqlalchemy as sa

from footnoter.core.errors import FootnoterError
from footnoter.store.database import Database

logger = logging.getLogger(__name__)

_CHANNEL = "footnoter"
_WAKE_SECONDS = 0.25
_RECONNECT_SECONDS = 1.0

# Called in the listening thread, so it must be quick. None means that notices may have been missed.
Listener = Callable[[str | None], object]


class Notices:
    """A notice only says where to look. The rows hold the truth, since a notice can be lost."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sender = uuid.uuid4().hex
        self._listeners: dict[str, list[Listener]] = defaultdict(list)
        self._was_hearing = True
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_listening, name="notices", daemon=True)

    def send(self, db: sa.Connection, topic: str, body: str = "") -> None:
        """The other processes get it when the transaction commits."""
        if self._database.is_shared:
            db.execute(sa.select(sa.func.pg_notify(_CHANNEL, f"{self._sender} {topic} {body}")))

    def tell(self, topic: str, body: str = "") -> None:
        """Of something that is already committed. Blocks, and never fails."""
        if self._database.is_shared:
            with suppress(sa.exc.SQLAlchemyError, FootnoterError), self._database.engine.begin() as db:
                self.send(db, topic, body)

    def subscribe(self, topic: str, listener: Listener) -> None:
        self._listeners[topic].append(listener)

    def subscribe_loop(self, topic: str, listener: Listener) -> None:
        """The listener is called in the event loop that is running now."""
        loop = asyncio.get_running_loop()

        def pass_on(body: str | None) -> None:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(listener, body)

        self.subscribe(topic, pass_on)

    def start(self) -> None:
        if self._database.is_shared:
            self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _keep_listening(self) -> None:
        while not self._stopping.is_set():
            try:
                pooled = self._database.engine.raw_connection()
                connection: Any = pooled.driver_connection
                pooled.detach()
                with closing(connection):
                    self._listen(connection)
            except Exception as error:
                if self._was_hearing:
                    logger.warning("Not hearing from the other processes (%s).", type(error).__name__)
                self._was_hearing = False
                self._stopping.wait(_RECONNECT_SECONDS)

    def _listen(self, connection: Any) -> None:
        connection.autocommit = True
        connection.execute(f"LISTEN {_CHANNEL}")
        self._was_hearing = True
        for topic in list(self._listeners):
            self._deliver(topic, None)
        while not self._stopping.is_set():
            for notice in connection.notifies(timeout=_WAKE_SECONDS):
                sender, topic, body = notice.payload.split(" ", 2)
                if sender != self._sender:
                    self._deliver(topic, body)

    def _deliver(self, topic: str, body: str | None) -> None:
        for listener in self._listeners.get(topic, ()):
            try:
                listener(body)
            except Exception:
                logger.exception("A listener to %s failed.", topic)
