"""A cross-encoder, which reads a query and a passage together and says how well they fit."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from footnoter.llm import bert
from footnoter.llm.hub import ModelFiles, unavailable
from footnoter.llm.loading import BackgroundModel

logger = logging.getLogger(__name__)

DEFAULT_RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"

# Time grows with length, and figures take a token for every digit or two.
_MAX_TOKENS = 256
_MAX_QUERY_TOKENS = 64
_CHARACTERS_PER_TOKEN = 16

# BERT's English vocabulary has 30,522 entries, and the multilingual ones have over 100,000.
_LARGEST_ENGLISH_VOCABULARY = 50_000
_WORD = re.compile(r"[^\W\d_]{3,}")
_SAMPLE_CHARACTERS = 1000
# An English vocabulary holds about nine in ten of English words whole, and under half of another language's.
# The fewer words there are to go by, the lower the bar.
_LEAST_KNOWN_OF_ALL = 0.7
_LEAST_KNOWN_OF_ONE = 0.5
_LEAST_KNOWN_OF_A_QUERY = 0.4
_FEWEST_WORDS_TO_JUDGE = 20
_ONE_TOKEN_AND_MARKS = 3


class CrossEncoder(BackgroundModel["_Scorer"]):
    """`model` holds a BERT classifier with one output: config.json, tokenizer.json and model.safetensors."""

    def __init__(self, model: str = DEFAULT_RERANKER_MODEL) -> None:
        super().__init__(model, "reranker", DEFAULT_RERANKER_MODEL)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """The model's logits. Empty if it knows only English, and these are in another language."""
        return self._loaded().score(query, texts)

    def _open(self, files: ModelFiles) -> "_Scorer":
        return _Scorer(files)

    def _load(self) -> None:
        super()._load()
        if self.problem:
            logger.warning("Search goes without reranking. %s", self.problem)


class _Scorer:
    def __init__(self, files: ModelFiles) -> None:
        files.fetch("config.json")
        config = files.config("config.json")
        if not bert.is_bert(config) or len(config.get("id2label", ())) != 1:
            raise unavailable(
                f"{files.name} is not a BERT cross-encoder with one output. "
                f"Choose a model like {DEFAULT_RERANKER_MODEL}."
            )
        self._tokenizer = files.tokenizer()
        self._is_english = config["vocab_size"] <= _LARGEST_ENGLISH_VOCABULARY
        path = files.fetch(bert.WEIGHTS)
        self._bert = bert.Bert(path, config, first_only=True)
        weights = bert.Weights(path)
        self._pooler = weights["pooler.dense.weight"], weights["pooler.dense.bias"]
        self._classifier = weights["classifier.weight"][0], weights["classifier.bias"][0]

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if self._is_english and self._any_foreign(query, texts):
            return []
        first = self._tokens(query, _MAX_QUERY_TOKENS)
        room = min(_MAX_TOKENS, self._bert.max_tokens) - len(first)
        # One text a run, as with embeddings: batch-mates would shift a quantized model's score.
        return [self._logit(first, self._tokens(text, room + 1)[1:]) for text in texts]

    def _any_foreign(self, query: str, texts: Sequence[str]) -> bool:
        """One foreign text is enough, since it would lose to the English ones whatever it says."""
        each = [self._known_words(text) for text in texts]
        judged = [
            (self._known_words(query), _LEAST_KNOWN_OF_A_QUERY),
            ([is_known for known in each for is_known in known], _LEAST_KNOWN_OF_ALL),
            *((known, _LEAST_KNOWN_OF_ONE) for known in each if len(known) >= _FEWEST_WORDS_TO_JUDGE),
        ]
        return any(sum(known) < least * len(known) for known, least in judged)

    def _known_words(self, text: str) -> list[bool]:
        """Names say nothing of a text's language, so words with a capital are left out."""
        words = [word for word in _WORD.findall(text[:_SAMPLE_CHARACTERS]) if word == word.lower()]
        return [
            len(self._tokenizer.encode(word).ids) == _ONE_TOKEN_AND_MARKS and word.isascii() for word in words
        ]

    def _tokens(self, text: str, most: int) -> list[int]:
        """With the opening and the closing mark."""
        encodable = text[: most * _CHARACTERS_PER_TOKEN].encode(errors="replace").decode()
        ids = list(self._tokenizer.encode(encodable).ids)
        return [*ids[:-1][: most - 1], ids[-1]]

    def _logit(self, first: list[int], second: list[int]) -> float:
        state = self._bert.states(first + second, len(first))[0]
        # einsum stays on this thread, where BLAS would spin on cores that the chat model needs.
        pooled = np.tanh(np.einsum("ij,j->i", self._pooler[0], state) + self._pooler[1])
        return float(pooled @ self._classifier[0] + self._classifier[1])
