"""PDFs dropped into the top of the data folder."""

import hashlib
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from footnoter.core.errors import FootnoterError
from footnoter.library.formats.detection import media_type_of
from footnoter.library.formats.media_types import PDF

logger = logging.getLogger(__name__)


def _dropped(data_dir: Path) -> list[Path]:
    found = (path for path in data_dir.iterdir() if path.suffix.lower() == ".pdf")
    return sorted(path for path in found if path.is_file() and not path.name.startswith("."))


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


async def take_in(data_dir: Path, add: Callable[[str, BinaryIO], Awaitable[object]]) -> None:
    """Move each file into the library. One that is refused, or is still being written, stays."""
    for path in _dropped(data_dir):
        try:
            before = _version(path)
            if before[0] and media_type_of(path, path.name) != PDF:
                raise FootnoterError("unsupported_type", "This file is not a PDF. Upload it instead.")
            with path.open("rb") as stream:
                await add(path.name, stream)
            if _version(path) == before:
                path.unlink()
        except (FootnoterError, OSError) as error:
            if path.exists():
                logger.warning("Left %r in the data folder: %s", path.name, error)


def remove_copies(data_dir: Path, size: int, sha256: str) -> None:
    """A dropped copy of a deleted document would bring it back at the next start."""
    for path in _dropped(data_dir):
        with suppress(OSError):
            if path.stat().st_size == size:
                with path.open("rb") as file:
                    same = hashlib.file_digest(file, "sha256").hexdigest() == sha256
                if same:
                    path.unlink()
