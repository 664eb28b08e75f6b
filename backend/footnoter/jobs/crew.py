"""This process's standing among those that share Postgres."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from footnoter.store import job_takers
from footnoter.store.database import Database
from footnoter.store.notices import Notices
from footnoter.store.presence import Presence

# "own" is for a command, which will soon exit: it does the jobs that it asks for, if nobody else would.
Takes = Literal["all", "own", "none"]

_TOPIC = "jobs"


@dataclass(frozen=True)
class Crew:
    """Every method blocks."""

    database: Database
    presence: Presence
    notices: Notices
    takes: Takes
    embedding_model: str | None

    def enlist(self) -> None:
        with self.database.reading() as db:
            if job_takers.has(db, self.presence.id):
                return
        with self.database.writing(only=_TOPIC) as db:
            job_takers.add(db, self.presence.id, self.embedding_model)

    def leave(self) -> None:
        with self.database.writing(only=_TOPIC) as db:
            job_takers.remove(db, self.presence.id)

    def is_empty(self) -> bool:
        with self.database.reading() as db:
            return not job_takers.models(db)

    def dead_among(self, processes: set[str]) -> set[str]:
        with self.database.reading() as db:
            living = self.presence.living(db)
        return set() if living is None else processes - living

    def announce(self, queue: str) -> None:
        self.notices.tell(_TOPIC, queue)

    def on_announcement(self, wake: Callable[[str | None], object]) -> None:
        self.notices.subscribe(_TOPIC, wake)
