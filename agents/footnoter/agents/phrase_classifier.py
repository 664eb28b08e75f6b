"""Kernel ridge regression over example phrases, by their meaning and by their wording.

An embedding knows that "order a cake" and "why did my cake sink?" share a subject. Only the words tell an
order from a question. Unlike the nearest example, the regression also learns that a city's name says little.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from footnoter.core.model import Vectors
from footnoter.core.words import stem, words

_SHARPNESS = 2.0
_WEIGHT_OF_WORDING = 0.25
_REGULARISATION = 0.3
# A class with fewer examples has its scores raised, so that a lone description can still win.
_MOST_RAISED = 0.8
_FULL_CLASS = 8


class PhraseClassifier:
    def __init__(self, groups: Sequence[Sequence[str]], vectors: Vectors) -> None:
        """`vectors` has a row of unit length for each phrase, group after group."""
        self._vectors = vectors
        features = [_features(text) for group in groups for text in group]
        self._scales = np.array([len(own) ** -0.5 for own in features], dtype=np.float32)
        rows: dict[str, list[int]] = defaultdict(list)
        for row, own in enumerate(features):
            for feature in own:
                rows[feature].append(row)
        self._rows = {feature: np.array(found, dtype=np.int32) for feature, found in rows.items()}

        likeness = np.stack(
            [self._likeness(own, cosines) for own, cosines in zip(features, vectors @ vectors.T, strict=True)]
        )
        sizes = [len(group) for group in groups]
        fullness = np.minimum(1, np.array(sizes, dtype=np.float32) / _FULL_CLASS)
        likeness[np.diag_indices_from(likeness)] += np.repeat(_REGULARISATION * fullness, sizes)
        targets = np.repeat(np.eye(len(groups), dtype=np.float32), sizes, axis=0)
        self._weights = np.linalg.solve(likeness, targets) * (1 + _MOST_RAISED * (1 - fullness))

    def scores(self, text: str, vector: Vectors) -> list[float]:
        """One for each group. They add up to about 1."""
        # einsum stays on this thread, where BLAS would spin on every core after each question.
        likeness = self._likeness(_features(text), np.einsum("ij,j->i", self._vectors, vector))
        return list(map(float, np.einsum("i,ij->j", likeness, self._weights)))

    def _likeness(self, features: set[str], cosines: Vectors) -> Vectors:
        shared = np.zeros_like(self._scales)
        for feature in features & self._rows.keys():
            shared[self._rows[feature]] += 1
        wording = shared * self._scales * len(features) ** -0.5
        return np.asarray(np.exp(_SHARPNESS * (cosines - 1)) + _WEIGHT_OF_WORDING * wording, dtype=np.float32)


def _features(text: str) -> set[str]:
    """Its stems, its pairs of words and how it starts. All numbers are alike."""
    said = ["0" if word.isdigit() else "is" if word == "s" else word for word in words(text[:2000])]
    openings = {"^" + " ".join(said[:1]), "^^" + " ".join(said[:2])}
    return openings | set(map(stem, said)) | set(map(" ".join, pairwise(said)))
