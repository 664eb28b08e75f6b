"""Sentence embeddings on ONNX Runtime."""

import json
import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from footnoter.core.errors import FootnoterError
from footnoter.core.model import JsonObject, Vectors
from footnoter.llm.hub import ModelFiles, unavailable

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
)
_POOLING = "1_Pooling/config.json"
_SENTENCE_CONFIG = "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
_CONFIGS = ("config.json", "tokenizer_config.json", _POOLING, _SENTENCE_CONFIG, _PROMPTS)


class OnnxEmbedder:
    """`model` is a hub name or a folder, holding an ONNX file and tokenizer.json."""

    def __init__(self, model: str = DEFAULT_EMBEDDING_MODEL) -> None:
        self._name = model
        self._encoder: _Encoder | None = None
        self._loader: threading.Thread | None = None
        self._starting = threading.Lock()
        self.problem: str | None = None
        # Routing, planning and reading all embed the same question.
        self._one_query = lru_cache(maxsize=256)(self._embed_queries)

    @property
    def name(self) -> str:
        return self._name

    @property
    def ready(self) -> bool:
        return self._encoder is not None

    def start(self) -> None:
        """Fetch and load in the background. After a failure, calling it again retries."""
        with self._starting:
            if self.ready or (self._loader and self._loader.is_alive()):
                return
            self.problem = None
            self._loader = threading.Thread(target=self._load, name="embedder", daemon=True)
            self._loader.start()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until loading ends, starting it if nobody has. Says whether the model is ready."""
        if self._loader is None:
            self.start()
        with self._starting:
            loader = self._loader
        if loader:
            loader.join(timeout)
        return self.ready

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._one_query(texts[0]).copy() if len(texts) == 1 else self._embed_queries(*texts)

    def _embed_queries(self, *texts: str) -> Vectors:
        encoder = self._loaded()
        return encoder.embed(encoder.query_prefix, texts)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        encoder = self._loaded()
        return encoder.embed(encoder.passage_prefix, texts)

    def _loaded(self) -> "_Encoder":
        if self._encoder is None:
            raise unavailable(self.problem or f"The embedding model {self._name} is not loaded yet.")
        return self._encoder

    def _load(self) -> None:
        try:
            files = ModelFiles(self._name)
            self._encoder = _Encoder(files, _fetch(files))
        except FootnoterError as error:
            self.problem = error.detail
        except Exception as error:  # ONNX Runtime and tokenizers raise plain exceptions.
            self.problem = f"{self._name} could not be loaded ({error}). Choose an ONNX embedding model."


def _fetch(files: ModelFiles) -> Path:
    weights = next(filter(None, map(files.on_disk, _WEIGHTS)), None)
    if weights and files.on_disk("tokenizer.json"):
        return weights
    listing = files.listing()
    chosen = next((name for name in _WEIGHTS if name in listing), None)
    if chosen is None:
        raise unavailable(f"{files.name} has no ONNX file. Choose a model like {DEFAULT_EMBEDDING_MODEL}.")
    for name in (*_CONFIGS, f"{chosen}_data"):
        if name in listing:
            files.fetch(name)
    files.fetch("tokenizer.json")
    # Last, so that finding it in the cache means the rest is there too.
    return files.fetch(chosen)


def _config(files: ModelFiles, name: str) -> JsonObject:
    path = files.on_disk(name)
    return json.loads(path.read_bytes()) if path else {}


class _Encoder:
    def __init__(self, files: ModelFiles, weights: Path) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(files.fetch("tokenizer.json")))
        tokenizer.padding = None
        tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._max_tokens = min(
            MAX_TOKENS,
            _config(files, "tokenizer_config.json").get("model_max_length") or MAX_TOKENS,
            _config(files, _SENTENCE_CONFIG).get("max_seq_length") or MAX_TOKENS,
        )

        # ONNX exports often leave out the pooling and prompt files; the family name then decides.
        origin = f"{Path(files.name).name} {_config(files, 'config.json').get('_name_or_path', '')}"
        family = re.split(r"[^a-z0-9]+", origin.lower())
        pooling = _config(files, _POOLING)
        self._position: int | None = None
        if pooling.get("pooling_mode_cls_token", not pooling and "bge" in family):
            self._position = 0
        elif pooling.get("pooling_mode_lasttoken"):
            self._position = -1
        prompts = _config(files, _PROMPTS).get("prompts") or {}
        e5 = "e5" in family
        self.query_prefix: str = prompts.get("query") or ("query: " if e5 else "")
        self.passage_prefix: str = (
            prompts.get("passage") or prompts.get("document") or ("passage: " if e5 else "")
        )

        self._session = _open_session(weights)
        self._inputs = [item.name for item in self._session.get_inputs()]
        outputs = [item.name for item in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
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
        tokens = np.array([ids], dtype=np.int64)
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states = self._session.run([self._output], {name: feed[name] for name in self._inputs})[0][0]
        if states.ndim == 2:
            states = states.mean(axis=0) if self._position is None else states[self._position]
        return np.asarray(states / max(float(np.linalg.norm(states)), 1e-12), dtype=np.float32)


def _open_session(weights: Path) -> Any:
    import onnxruntime
    import psutil

    options = onnxruntime.SessionOptions()
    # Half the cores and no spinning: the chat model and the PDF readers share this machine.
    options.intra_op_num_threads = max(1, min(4, (psutil.cpu_count(logical=False) or 2) // 2))
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
