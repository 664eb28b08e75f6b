"""A stand-in for `core.model.Embedder`."""

import zlib

import numpy as np

from footnoter.core.words import words


class WordEmbedder:
    """Texts are near when they share words. `seen` holds every text that it embedded."""

    def __init__(self, name="words", ready=True):
        self.name, self.ready, self.seen = name, ready, []

    def embed_queries(self, texts):
        self.seen += texts
        vectors = np.full((len(texts), 1024), 1e-6, dtype=np.float32)
        for row, text in enumerate(texts):
            for word in words(text):
                vectors[row, zlib.crc32(word.encode()) % 1024] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
