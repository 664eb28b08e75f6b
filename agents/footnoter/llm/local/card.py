"""What is remembered about a model, so that a warm start needs no network and no self-test."""

import hashlib
import os
import re
import uuid
from pathlib import Path

from pydantic import BaseModel


class ModelCard(BaseModel):
    name: str
    gguf: Path
    tokenizer: Path | None
    # Sizes and times of the files this rests on; a change means preparing the model again.
    stamps: dict[Path, str]
    context_tokens: int
    billions_of_parameters: float
    control_tokens: list[str]
    reading_speed: float | None = None
    writing_speed: float | None = None

    def save(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json())


def load_card(path: Path) -> ModelCard | None:
    """None when the card is missing, damaged or out of date."""
    try:
        card = ModelCard.model_validate_json(path.read_bytes())
        return card if all(stamp(file) == seen for file, seen in card.stamps.items()) else None
    except (OSError, ValueError):
        return None


def stamp(path: Path) -> str:
    facts = path.stat()
    return f"{facts.st_size}:{facts.st_mtime_ns}"


def file_stem(name: str, *versions: str) -> str:
    """A readable file name that is unique to a model's name and versions."""
    digest = hashlib.sha256(os.fsencode("\n".join((name, *versions)))).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', Path(name).name)[:60]}-{digest}"


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
