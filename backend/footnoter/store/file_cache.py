"""One process's copies of the documents in a bucket, since the readers need real files."""

import shutil
import threading
import time
from collections import OrderedDict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

# Time for whoever was just given a path to open it.
_GRACE_SECONDS = 5


@dataclass
class Copies:
    """Those of one document."""

    sizes: dict[str, int] = field(default_factory=dict)
    # When the bucket last had no decrypted copy.
    plain_at: float | None = None
    fetching: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0
    kept_until: float = 0


class FileCache:
    """The least recently used go first. One that is in use stays, even beyond the limit."""

    def __init__(self, folder: Path, limit_bytes: float) -> None:
        self.folder = folder
        self._limit_bytes = limit_bytes
        self._copies: OrderedDict[str, Copies] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def holding(self, document_id: str, linger: bool = False) -> Iterator[Copies]:
        with self._lock:
            copies = self._copies.setdefault(document_id, Copies())
            self._copies.move_to_end(document_id)
            copies.users += 1
        try:
            yield copies
        finally:
            with self._lock:
                copies.users -= 1
                if linger:
                    copies.kept_until = time.monotonic() + _GRACE_SECONDS
            self.trim()

    def add(self, document_id: str, name: str, source: Path) -> None:
        """Call it while holding the document."""
        size = source.stat().st_size
        with self._lock:
            for folder in (self.folder, self.folder / document_id):
                folder.mkdir(mode=0o700, exist_ok=True)
            source.replace(self.folder / document_id / name)
            self._copies[document_id].sizes[name] = size

    def documents(self) -> list[str]:
        with self._lock:
            return list(self._copies)

    def drop(self, document_ids: Collection[str], at_once: bool = False) -> None:
        """One that is in use stays until a later call. `at_once` takes its files even so."""
        with self._lock:
            for document_id in document_ids:
                if (copies := self._copies.get(document_id)) and (at_once or _is_idle(copies)):
                    self._drop(document_id)

    def trim(self) -> None:
        with self._lock:
            excess = sum(sum(copies.sizes.values()) for copies in self._copies.values()) - self._limit_bytes
            for document_id, copies in list(self._copies.items()) if excess > 0 else ():
                if excess > 0 and _is_idle(copies):
                    excess -= sum(copies.sizes.values())
                    self._drop(document_id)

    def close(self) -> None:
        with self._lock:
            for document_id in [id for id, copies in self._copies.items() if not copies.users]:
                self._drop(document_id)
            if not self._copies:
                shutil.rmtree(self.folder, ignore_errors=True)

    def _drop(self, document_id: str) -> None:
        shutil.rmtree(self.folder / document_id, ignore_errors=True)
        self._copies[document_id].sizes.clear()
        if not self._copies[document_id].users:
            del self._copies[document_id]


def _is_idle(copies: Copies) -> bool:
    return not copies.users and time.monotonic() >= copies.kept_until
