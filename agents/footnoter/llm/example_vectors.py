"""Keeps the vectors of agents' and tools' example phrases on disk. Embedding them anew takes seconds."""

import hashlib
import os
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from footnoter.core.model import Embedder, Vectors


class ExampleVectors:
    def __init__(self, embedder: Embedder, cache_dir: Path) -> None:
        self._embedder = embedder
        self._path = cache_dir / f"examples-{_digest(embedder.name)}.npz"
        self._known: dict[str, Vectors] | None = None

    def __call__(self, texts: Sequence[str]) -> Vectors:
        if self._known is None:
            self._known = self._load()
        if new := [text for text in dict.fromkeys(texts) if _digest(text) not in self._known]:
            self._known.update(zip(map(_digest, new), self._embedder.embed_queries(new), strict=True))
            self._save(self._known)
        return np.stack([self._known[_digest(text)] for text in texts])

    def _load(self) -> dict[str, Vectors]:
        try:
            with np.load(self._path) as stored:
                return dict(zip(stored["digests"].tolist(), stored["vectors"], strict=True))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return {}

    def _save(self, known: dict[str, Vectors]) -> None:
        # A cache that can't be written only costs time.
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            partial = self._path.with_suffix(f".{os.getpid()}.npz")
            np.savez(partial, digests=list(known), vectors=np.stack(list(known.values())))
            partial.replace(self._path)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
