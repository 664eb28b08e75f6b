"""Documents' files, kept by id so that no name from outside becomes a path."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_UNSETTLED = ".unsettled"


class FileStore:
    def __init__(self, data_dir: Path) -> None:
        self._documents = data_dir.absolute() / "documents"
        self._scratch = data_dir.absolute() / "scratch"

    def prepare(self, is_document: Callable[[str], bool]) -> None:
        """Make the folders, and clear up after uploads and deletes that a crash cut short.

        Other files without a row are left alone: after a lost database they are the only copy.
        """
        for note in self._scratch.glob(f"*{_UNSETTLED}"):
            if not is_document(note.stem):
                self.remove(note.stem)
        shutil.rmtree(self._scratch, ignore_errors=True)
        for folder in (self._documents, self._scratch):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def original(self, document_id: str) -> Path:
        return self._documents / document_id / "original"

    def working_copy(self, document_id: str) -> Path:
        return self._documents / document_id / "decrypted"

    def viewable(self, document_id: str) -> Path:
        copy = self.working_copy(document_id)
        return copy if copy.exists() else self.original(document_id)

    @contextmanager
    def scratch_file(self) -> Iterator[Path]:
        path = self._scratch / uuid.uuid4().hex
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    @contextmanager
    def unsettled(self, document_id: str) -> Iterator[None]:
        """Surrounds a change to both a document's row and its files."""
        note = self._scratch / f"{document_id}{_UNSETTLED}"
        note.touch()
        yield
        note.unlink(missing_ok=True)

    def keep(self, scratch: Path, destination: Path) -> None:
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        destination.parent.mkdir(exist_ok=True)
        scratch.replace(destination)

    def remove(self, document_id: str) -> None:
        folder = self._documents / document_id
        if folder.exists():
            shutil.rmtree(folder)
