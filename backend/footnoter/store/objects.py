"""Where files are kept: a folder here, a bucket in `bucket.py`. A key is a relative path, with slashes."""

import errno
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Protocol
from urllib.parse import quote, unquote

from footnoter.core.errors import FootnoterError

CHUNK_BYTES = 2**20

_UNFIT_FOR_A_NAME = re.compile("[%\\\\\x00-\x1f\x7f\udc80-\udcff]")


class StorageError(FootnoterError):
    """The storage's fault and no file's, so the work can be tried again."""

    def __init__(self, detail: str, may_pass: bool = True) -> None:
        super().__init__("storage_unavailable", detail)
        # False if it takes a change of settings.
        self.may_pass = may_pass


class Objects(Protocol):
    """Every method blocks. A prefix is the key of a folder."""

    @property
    def name(self) -> str: ...

    @property
    def folder(self) -> Path | None:
        """None if the files have no path on this machine."""

    def put(self, key: str, source: Path) -> None:
        """Whole or not at all, and durable on return. It may take `source` away."""

    def chunks(self, key: str) -> Iterator[bytes] | None:
        """None if there is no such file."""

    def sizes(self, prefix: str) -> dict[str, int]:
        """Every file below the prefix, by the rest of its key."""

    def copy(self, prefix: str, to: str) -> None: ...

    def remove(self, prefix: str) -> None: ...


def contents(objects: Objects, key: str) -> bytes | None:
    """For small files."""
    chunks = objects.chunks(key)
    return None if chunks is None else b"".join(chunks)


def escaped(key: str) -> str:
    """Fit to be a name in a bucket or an archive."""
    return _UNFIT_FOR_A_NAME.sub(lambda found: quote(found[0], errors="surrogateescape"), key)


def unescaped(name: str) -> str:
    return unquote(name, errors="surrogateescape")


class Folder:
    def __init__(self, path: Path) -> None:
        self.folder = path.absolute()
        self.name = str(self.folder)

    def put(self, key: str, source: Path) -> None:
        destination = self.folder / key
        with source.open("r+b") as file:
            os.fsync(file.fileno())
        destination.parent.mkdir(parents=True, exist_ok=True)
        source.replace(destination)
        for parent in Path(key).parents[:-1] or [Path()]:
            sync_folder(self.folder / parent)

    def chunks(self, key: str) -> Iterator[bytes] | None:
        try:
            return _read((self.folder / key).open("rb"))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None

    def sizes(self, prefix: str) -> dict[str, int]:
        top, found = self.folder / prefix, {}
        for parent, _, names in os.walk(top, onerror=_unless_gone):
            for path in (Path(parent, name) for name in names):
                with suppress(FileNotFoundError):
                    if stat.S_ISREG((status := path.lstat()).st_mode):
                        found[path.relative_to(top).as_posix()] = status.st_size
        return found

    def copy(self, prefix: str, to: str) -> None:
        if (self.folder / prefix).exists():
            shutil.copytree(self.folder / prefix, self.folder / to, symlinks=True, dirs_exist_ok=True)

    def remove(self, prefix: str) -> None:
        # Another process may be removing it too.
        while (self.folder / prefix).exists():
            with suppress(FileNotFoundError):
                shutil.rmtree(self.folder / prefix)


def sync_folder(folder: Path) -> None:
    """Makes a rename outlive a power cut, where the file system has a way to."""
    if os.name != "posix":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def _read(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise error
