"""The jobs that take a document from stored to ready. Its row says which one it needs next."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from footnoter.jobs import Jobs
from footnoter.jobs.failures import is_passing
from footnoter.library.background import BackgroundReader
from footnoter.library.catalog import Catalog
from footnoter.library.embedding import VectorBuilder
from footnoter.library.reading import Reader
from footnoter.store import documents as stored
from footnoter.store import waiting
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow


@dataclass(frozen=True)
class Pipeline:
    """A long document is done a slice at a time, and each slice queues behind shorter documents."""

    database: Database
    catalog: Catalog
    jobs: Jobs
    reader: Reader
    background: BackgroundReader
    builder: VectorBuilder
    on_searchable: Callable[[], object]

    def register(self, readers: int) -> None:
        for name, step, at_once, give_up in (
            ("read", self._read, readers, self.reader.give_up),
            ("finish", self.background.advance, 1, self.background.give_up),
            ("embed", self.builder.advance, 1, self.builder.give_up),
        ):
            self.jobs.register(name, partial(self._take, step), at_once, partial(self._due, name), give_up)

    def carry_on(self, row: DocumentRow) -> None:
        if row.status == "reading":
            self.jobs.start("read", row.id, row.size)
        elif row.work_done + row.work_left:
            self.jobs.start("finish", row.id, row.work_left)
        elif waiting.wants_vectors(row):
            self.jobs.start("embed", row.id, row.characters)

    def _read(self, document_id: str) -> None:
        self.reader.read(document_id)
        self.on_searchable()

    def _take(self, step: Callable[[str], None], document_id: str) -> None:
        try:
            step(document_id)
        except Exception as error:
            if is_passing(error):
                self.catalog.held_up(document_id)
            raise
        with self.database.reading() as connection:
            row = stored.get(connection, document_id)
        if row:
            self.carry_on(row)

    def _due(self, name: str) -> list[tuple[str, int]]:
        if name == "embed":
            self.builder.adopt_model()
        find = {"read": waiting.to_read, "finish": waiting.to_finish, "embed": waiting.to_embed}[name]
        with self.database.reading() as connection:
            return find(connection)
