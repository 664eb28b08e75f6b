"""Documents' files, kept by id so that no name from outside becomes a path."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from footnoter.core.errors import FootnoterError
from footnoter.store.file_cache import FileCache
from footnoter.store.objects import Folder, Objects, StorageError, contents

DOCUMENTS = "documents"
ORIGINAL = "original"
# The working copy of a file that had a password.
DECRYPTED = "decrypted"
# Tells this storage from any other. See `placement.py`.
MARKER = "library-id"

_RECHECK_SECONDS = 60


def key_of(document_id: str, name: str) -> str:
    return f"{DOCUMENTS}/{document_id}/{name}"


class FileStore:
    """Every method but `original` and `viewable` may block on the network."""

    def __init__(
        self, data_dir: Path, objects: Objects | None = None, process: str = "", cache_mb: float = 1024
    ) -> None:
        self.objects = objects or Folder(data_dir)
        self.in_data_folder = self.objects.folder == data_dir.absolute()
        # Beside the files, so that keeping one is a rename. Each name in it starts with its process's id.
        self.scratch = (self.objects.folder or data_dir.absolute()) / "scratch"
        self.closed = threading.Event()
        self._process = process or uuid.uuid4().hex
        cached = self.scratch / f"{self._process}.cache"
        self.cache = None if self.objects.folder else FileCache(cached, cache_mb * 2**20)
        self._documents = self.objects.folder / DOCUMENTS if self.objects.folder else cached

    def prepare(self) -> None:
        for folder in (self.scratch,) if self.cache else (self.scratch, self._documents):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def close(self) -> None:
        self.closed.set()
        if self.cache:
            self.cache.close()

    def original(self, document_id: str) -> Path:
        """Where it is on this machine, once it has been fetched."""
        return self._documents / document_id / ORIGINAL

    def viewable(self, document_id: str) -> Path:
        copy = self._documents / document_id / DECRYPTED
        return copy if copy.exists() else self.original(document_id)

    def fetch(self, document_id: str, viewable: bool = True) -> Path:
        """A path to open straight away."""
        with self.cache.holding(document_id, linger=True) if self.cache else nullcontext():
            return self._fetch(document_id, viewable, _RECHECK_SECONDS)

    @contextmanager
    def using(self, document_id: str) -> Iterator[Path]:
        """The viewable file, which stays for as long as it is used."""
        with self.cache.holding(document_id) if self.cache else nullcontext():
            yield self._fetch(document_id, True, recheck_seconds=0)

    def scratch_path(self) -> Path:
        return self.scratch / f"{self._process}.{uuid.uuid4().hex}"

    @contextmanager
    def scratch_file(self) -> Iterator[Path]:
        path = self.scratch_path()
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def keep(self, scratch: Path, document_id: str, name: str) -> None:
        self.objects.put(key_of(document_id, name), scratch)
        if self.cache:
            with self.cache.holding(document_id):
                self.cache.add(document_id, name, scratch)

    def remove(self, document_id: str) -> None:
        if self.cache:
            self.cache.drop([document_id], at_once=True)
        self._require_in_place()
        self.objects.remove(f"{DOCUMENTS}/{document_id}")

    def _fetch(self, document_id: str, viewable: bool, recheck_seconds: float) -> Path:
        place = self.viewable if viewable else self.original
        if self.cache:
            with self.cache.holding(document_id) as copies, copies.fetching:
                # Another process adds one when a refused upload is repeated with its password.
                known_plain = copies.plain_at and time.monotonic() - copies.plain_at < recheck_seconds
                if viewable and not known_plain and not self._download(self.cache, document_id, DECRYPTED):
                    copies.plain_at = time.monotonic()
                if not place(document_id).exists():
                    self._download(self.cache, document_id, ORIGINAL)
        if (path := place(document_id)).exists():
            return path
        self._require_in_place()
        raise FootnoterError("file_missing", "This document's file is gone. Delete it, and upload it again.")

    def _require_in_place(self) -> None:
        """A share that is not mounted looks like a folder whose files are all gone."""
        if not self.in_data_folder and contents(self.objects, MARKER) is None:
            raise StorageError(
                f"{self.objects.name} holds no library. Check that it is mounted, or in place."
            )

    def _download(self, cache: FileCache, document_id: str, name: str) -> bool:
        if (self._documents / document_id / name).exists():
            return True
        if (chunks := self.objects.chunks(key_of(document_id, name))) is None:
            return False
        try:
            with self.scratch_file() as scratch:
                with scratch.open("wb") as file:
                    file.writelines(chunks)
                cache.add(document_id, name, scratch)
        except OSError as error:
            detail = f"The file could not be fetched ({error.strerror}). Check the data folder and its disk."
            raise StorageError(detail) from error
        return True
