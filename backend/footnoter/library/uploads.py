"""Checks a file as it arrives."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from footnoter.core.errors import FootnoterError
from footnoter.library.formats.detection import media_type_of

LONGEST_FILENAME = 255

_CHUNK_BYTES = 2**20
# Controls, stray surrogates, and the marks that make a name display as another.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Received:
    path: Path
    sha256: str
    size: int
    media_type: str


def display_name(filename: str) -> str:
    """The name as given, less any folders and control characters."""
    name = _UNPRINTABLE.sub("", filename.replace("\\", "/").rpartition("/")[2]).strip()
    if len(name) > LONGEST_FILENAME:
        # The end holds the extension, and often what tells two files apart.
        name = f"{name[: LONGEST_FILENAME - 31]}…{name[-30:]}"
    return name if name.strip(".") else "document.pdf"


def receive(stream: BinaryIO, path: Path, max_mb: float, filename: str = "") -> Received:
    """Copy the stream to `path`, stopping as soon as it is too large."""
    digest = hashlib.sha256()
    size = 0
    with path.open("wb") as file:
        while chunk := stream.read(_CHUNK_BYTES):
            size += len(chunk)
            if size > max_mb * 2**20:
                raise FootnoterError(
                    "too_large",
                    f"This file is larger than {max_mb:g} MB. Split it, or raise FOOTNOTER_MAX_UPLOAD_MB.",
                )
            digest.update(chunk)
            file.write(chunk)
    if size == 0:
        raise FootnoterError("empty_file", "This file is empty (0 bytes). Save or download it again.")
    return Received(path, digest.hexdigest(), size, media_type_of(path, filename))
