"""The archive: a ZIP file of tables and files, with a manifest of their checksums. docs/backup.md has the format."""

import hashlib
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from footnoter.core.errors import FootnoterError
from footnoter.store.objects import CHUNK_BYTES, escaped, sync_folder, unescaped

# Raise it only for a change that this reader would misread. Every earlier format must still open.
FORMAT = 1

_KIND = "footnoter-backup"
_MANIFEST = "manifest.json"
_LARGEST_JSON_BYTES = 2**28
_TABLE = re.compile(r"tables/\w+\.jsonl", re.ASCII)
_FILE = re.compile(r"documents/[\w-]+/(original|decrypted)|workspaces/[\w-]+/[^\0]+", re.ASCII)
# What `zipfile` raises for damage, for a password and for a compression that it lacks.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError, OSError)


class Member(BaseModel):
    size: int = Field(ge=0, lt=2**64)
    sha256: str


class Manifest(BaseModel):
    kind: str = _KIND
    format: int = FORMAT
    created_at: datetime
    # Of the database's schema, as Alembic names it.
    revision: str
    # Each table's columns, in the order of its rows' values.
    tables: dict[str, list[str]] = {}
    members: dict[str, Member] = {}
    # Documents that were deleted while the backup ran, and those whose file the library had lost.
    deleted: list[str] = []
    missing: list[str] = []


def is_file_key(key: str) -> bool:
    """Whether it names a document's or a workspace's file, and can lead nowhere else."""
    parts = re.split(r"[/\\:]" if os.name == "nt" else "/", key)
    return bool(_FILE.fullmatch(key)) and {"", ".", ".."}.isdisjoint(parts)


def damaged(why: str) -> FootnoterError:
    return FootnoterError(
        "backup_damaged", f"This backup is damaged: {why}. Nothing was restored. Use another copy."
    )


def too_new(what: str) -> FootnoterError:
    return FootnoterError(
        "unknown_data_format", f"This backup was made by a newer Footnoter ({what}). Upgrade to restore it."
    )


class Writer:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self.manifest = manifest
        self._archive = archive

    def add_table(self, name: str, columns: list[str], rows: Iterable[list[Any]]) -> None:
        self.manifest.tables[name] = columns
        lines = (f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows)
        self._add(_table_member(name), lines, zipfile.ZIP_DEFLATED)

    def add_file(self, key: str, chunks: Iterable[bytes]) -> None:
        # Most documents are compressed already.
        self._add(escaped(key), chunks, zipfile.ZIP_STORED)

    def finish(self) -> None:
        self._add(_MANIFEST, [self.manifest.model_dump_json(indent=1).encode()], zipfile.ZIP_DEFLATED)
        del self.manifest.members[_MANIFEST]

    def _add(self, name: str, chunks: Iterable[bytes], compression: int) -> None:
        entry = zipfile.ZipInfo(name, self.manifest.created_at.timetuple()[:6])
        entry.compress_type, entry.external_attr = compression, 0o100600 << 16
        digest = hashlib.sha256()
        with self._archive.open(entry, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                member.write(chunk)
        self.manifest.members[name] = Member(size=entry.file_size, sha256=digest.hexdigest())


@contextmanager
def writing(path: Path, manifest: Manifest) -> Iterator[Writer]:
    """The file appears whole or not at all, and only its owner can read it."""
    path = path.resolve()
    if path.exists() and not _is_replaceable(path):
        raise FootnoterError("backup_failed", f"{path} exists, and is not a backup. Name another file.")
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:50]}.", suffix=".partial")
    try:
        with os.fdopen(descriptor, "w+b") as file:
            with zipfile.ZipFile(file, "w") as archive:
                yield (writer := Writer(archive, manifest))
                writer.finish()
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
        sync_folder(path.parent)
    finally:
        Path(draft).unlink(missing_ok=True)


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with suppress(FootnoterError), reading(path):
        return True
    return path.stat().st_size == 0


class Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.manifest = self._read_manifest()

    def verify(self) -> None:
        """Reads every byte."""
        # Zipping it afresh adds entries for the folders.
        names = [name for name in self._archive.namelist() if name != _MANIFEST and not name.endswith("/")]
        listed = self.manifest.members
        for name in names:
            if name not in listed or not (_TABLE.fullmatch(name) or is_file_key(unescaped(name))):
                raise damaged(f"it holds {name[:200]!r}, which does not belong")
        if len(names) != len({unescaped(name) for name in names}):
            raise damaged("it holds a file twice")
        if absent := {*listed, *map(_table_member, self.manifest.tables)}.difference(names):
            raise damaged(f"it lacks {min(absent)[:200]!r}")
        for name in names:
            digest = hashlib.sha256()
            if fits := self._archive.getinfo(name).file_size == listed[name].size:
                for chunk in self.chunks(name):
                    digest.update(chunk)
            if not fits or digest.hexdigest() != listed[name].sha256:
                raise damaged(f"{name!r} does not match its checksum")

    def files(self) -> dict[str, str]:
        """Each file's key in the storage, with its member's name."""
        return {unescaped(name): name for name in self.manifest.members if not _TABLE.fullmatch(name)}

    def chunks(self, name: str) -> Iterator[bytes]:
        with _unreadable(name), self._archive.open(name) as member:
            while chunk := member.read(CHUNK_BYTES):
                yield chunk

    def rows(self, table: str) -> Iterator[Any]:
        with _unreadable(name := _table_member(table)), self._archive.open(name) as member:
            while line := member.readline(_LARGEST_JSON_BYTES):
                yield json.loads(line)

    def _read_manifest(self) -> Manifest:
        if _MANIFEST not in self._archive.namelist():
            raise _not_a_backup()
        with _unreadable(_MANIFEST), self._archive.open(_MANIFEST) as member:
            fields = json.loads(member.read(_LARGEST_JSON_BYTES))
        if not isinstance(fields, dict) or fields.get("kind") != _KIND:
            raise _not_a_backup()
        if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
            raise too_new(f"format {fields['format']}")
        try:
            return Manifest.model_validate(fields)
        except ValidationError:
            raise damaged("its manifest is incomplete") from None


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE:
            raise _not_a_backup() from None
        with archive:
            yield Reader(archive)


@contextmanager
def _unreadable(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise damaged(f"{name!r} can't be read") from error


def _table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def _not_a_backup() -> FootnoterError:
    return FootnoterError(
        "backup_damaged",
        "This file is not a backup, or is cut short. Give the file just as `footnoter backup` wrote it.",
    )
