"""Sentence embeddings on ONNX Runtime."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from footnoter.core.model import Vectors
from footnoter.llm import bert
from footnoter.llm.hub import ModelFiles, unavailable
from footnoter.llm.loading import BackgroundModel

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"

MAX_TOKENS = 512
# Spares tokenizing text that truncation would drop anyway.
_MAX_CHARACTERS = MAX_TOKENS * 16
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
    bert.WEIGHTS,
)
_POOLING = "1_Pooling/config.json"
_SENTENCE_CONFIG = "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
_CONFIGS = ("config.json", "tokenizer_config.json", _POOLING, _SENTENCE_CONFIG, _PROMPTS)


class OnnxEmbedder(BackgroundModel["_Encoder"]):
    """`model` holds tokenizer.json, and an ONNX file or a BERT model's safetensors."""

    def __init__(self, model: str = DEFAULT_EMBEDDING_MODEL) -> None:
        super().__init__(model, "embedding model", DEFAULT_EMBEDDING_MODEL)
        # Routing, planning and reading all embed the same question.
        self._one_query = lru_cache(maxsize=256)(self._embed_queries)

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._one_query(texts[0]).copy() if len(texts) == 1 else self._embed_queries(*texts)

    def _embed_queries(self, *texts: str) -> Vectors:
        encoder = self._loaded()
        return encoder.embed(encoder.query_prefix, texts)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        encoder = self._loaded()
        return encoder.embed(encoder.passage_prefix, texts)

    def _open(self, files: ModelFiles) -> "_Encoder":
        return _Encoder(files, _fetch(files))


def _fetch(files: ModelFiles) -> Path:
    weights = next(filter(None, map(files.on_disk, _WEIGHTS)), None)
    runs = weights and (weights.name != bert.WEIGHTS or bert.is_bert(files.config("config.json")))
    if weights and runs and files.on_disk("tokenizer.json"):
        return weights
    listing = files.listing()
    chosen = next((name for name in _WEIGHTS if name in listing), None)
    for name in (*_CONFIGS, f"{chosen}_data"):
        if name in listing:
            files.fetch(name)
    if chosen is None or (chosen == bert.WEIGHTS and not bert.is_bert(files.config("config.json"))):
        raise unavailable(
            f"{files.name} has no ONNX file, and is no BERT model in safetensors. "
            f"Choose a model like {DEFAULT_EMBEDDING_MODEL}."
        )
    files.fetch("tokenizer.json")
    # Last, so that finding it in the cache means the rest is there too.
    return files.fetch(chosen)


class _Encoder:
    def __init__(self, files: ModelFiles, weights: Path) -> None:
        self._tokenizer = files.tokenizer()
        self._max_tokens = min(
            MAX_TOKENS,
            files.config("tokenizer_config.json").get("model_max_length") or MAX_TOKENS,
            files.config(_SENTENCE_CONFIG).get("max_seq_length") or MAX_TOKENS,
        )

        # ONNX exports often leave out the pooling and prompt files; the family name then decides.
        origin = f"{Path(files.name).name} {files.config('config.json').get('_name_or_path', '')}"
        family = re.split(r"[^a-z0-9]+", origin.lower())
        pooling = files.config(_POOLING)
        self._position: int | None = None
        if pooling.get("pooling_mode_cls_token", not pooling and "bge" in family):
            self._position = 0
        elif pooling.get("pooling_mode_lasttoken"):
            self._position = -1
        prompts = files.config(_PROMPTS).get("prompts") or {}
        e5 = "e5" in family
        self.query_prefix: str = prompts.get("query") or ("query: " if e5 else "")
        self.passage_prefix: str = (
            prompts.get("passage") or prompts.get("document") or ("passage: " if e5 else "")
        )

        is_exported = weights.name != bert.WEIGHTS
        self._model = _Exported(weights) if is_exported else bert.Bert(weights, files.config("config.json"))
        self._dimensions = len(self._vector("ready"))

    def embed(self, prefix: str, texts: Sequence[str]) -> Vectors:
        # One text a run. A quantized model scales activations over the whole batch, so batch-mates
        # would shift a vector; and on one thread batches gain nothing. Runs need no lock.
        vectors = np.empty((len(texts), self._dimensions), dtype=np.float32)
        for row, text in enumerate(texts):
            vectors[row] = self._vector(prefix + text[:_MAX_CHARACTERS])
        return vectors

    def _vector(self, text: str) -> Vectors:
        ids = list(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)
        if len(ids) > self._max_tokens:
            ids = [*ids[: self._max_tokens - 1], ids[-1]]
        states = self._model.states(ids)
        if states.ndim == 2:
            states = states.mean(axis=0) if self._position is None else states[self._position]
        return np.asarray(states / max(float(np.linalg.norm(states)), 1e-12), dtype=np.float32)


class _Exported:
    def __init__(self, weights: Path) -> None:
        self._session = bert.open_session(weights)
        self._inputs = [item.name for item in self._session.get_inputs()]
        outputs = [item.name for item in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def states(self, ids: Sequence[int]) -> Vectors:
        """A row for each token, or the one vector of a model that pools them itself."""
        tokens = np.array([ids], dtype=np.int64)
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return np.asarray(
            self._session.run([self._output], {name: feed[name] for name in self._inputs})[0][0]
        )
