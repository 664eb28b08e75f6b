"""Runs a BERT model's safetensors on ONNX Runtime, in int8, for models that come without an ONNX file.

The graph takes well under a second to build, so it is not kept on disk.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footnoter.core.model import JsonObject, Vectors
from footnoter.llm import onnx_file

WEIGHTS = "model.safetensors"

_FUSED = "com.microsoft"
# Seven bits: without VNNI, a processor's sums of eight-bit products overflow.
_LARGEST_WEIGHT = 63


def open_session(model: Path | bytes) -> Any:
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
    source = model if isinstance(model, bytes) else str(model)
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def is_bert(config: JsonObject) -> bool:
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


class Weights:
    """A checkpoint's tensors, read from its file as they are needed."""

    def __init__(self, path: Path) -> None:
        from safetensors import safe_open

        open_untyped: Any = safe_open
        self._file = open_untyped(path, "numpy")
        self._names = {name.removeprefix("bert."): name for name in self._file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> Vectors:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def rows(self, name: str, numbers: Sequence[int]) -> Vectors:
        table = self._file.get_slice(self._names[name])
        return np.concatenate([table[n : n + 1] for n in numbers], dtype=np.float32)


class Bert:
    """With `first_only`, the last layer is finished for the first token alone, as a classifier needs."""

    def __init__(self, path: Path, config: JsonObject, first_only: bool = False) -> None:
        self._session = open_session(_Graph(Weights(path), config).serialized(first_only))
        # The table of words is most of the file. Left there, only the rows in use take memory.
        self._weights = Weights(path)
        self._positions = self._weights["embeddings.position_embeddings.weight"]
        self._types = self._weights["embeddings.token_type_embeddings.weight"]
        self.max_tokens = len(self._positions)

    def states(self, ids: Sequence[int], first_length: int | None = None) -> Vectors:
        """The last layer's row for each token. Those after `first_length` are a pair's second text."""
        embedded = self._weights.rows("embeddings.word_embeddings.weight", ids) + self._positions[: len(ids)]
        embedded += self._types[(np.arange(len(ids)) >= (first_length or len(ids))).astype(int)]
        return np.asarray(self._session.run(None, {"embedded": embedded[None]})[0][0])


class _Graph:
    def __init__(self, weights: Weights, config: JsonObject) -> None:
        self._weights = weights
        self._config = config
        self._epsilon = float(config.get("layer_norm_eps", 1e-12))
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def serialized(self, first_only: bool) -> bytes:
        scale = self._scale_and_shift("embeddings.LayerNorm")
        states = self._node("LayerNormalization", "embedded", *scale, domain="", epsilon=self._epsilon)
        layers = self._config["num_hidden_layers"]
        for number in range(layers):
            states = self._layer(f"encoder.layer.{number}", states, first_only and number == layers - 1)
        shape = [1, None, self._config["hidden_size"]]
        source, result = (onnx_file.float_value(name, shape) for name in ("embedded", states))
        return onnx_file.model(self._nodes, self._constants, source, result, {"": 17, _FUSED: 1})

    def _layer(self, name: str, states: str, first_only: bool) -> str:
        kept = states
        if first_only:
            kept = self._node("Gather", states, self._constant(np.zeros(1, np.int64)), domain="", axis=1)
        attended = self._node(
            "MultiHeadAttention",
            self._linear(f"{name}.attention.self.query", kept),
            self._linear(f"{name}.attention.self.key", states),
            self._linear(f"{name}.attention.self.value", states),
            num_heads=self._config["num_attention_heads"],
        )
        states = self._added(f"{name}.attention.output", attended, kept)
        widened = self._node("Gelu", self._linear(f"{name}.intermediate.dense", states))
        return self._added(f"{name}.output", widened, states)

    def _added(self, name: str, source: str, residual: str) -> str:
        inputs = (
            self._linear(f"{name}.dense", source),
            residual,
            *self._scale_and_shift(f"{name}.LayerNorm"),
        )
        return self._node("SkipLayerNormalization", *inputs, epsilon=self._epsilon)

    def _linear(self, name: str, source: str) -> str:
        matrix = self._weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        rounded, bias = np.rint(matrix / scales).astype(np.int8), self._weights[f"{name}.bias"]
        inputs = (source, self._constant(rounded), self._constant(scales), "", self._constant(bias))
        return self._node("DynamicQuantizeMatMul", *inputs)

    def _scale_and_shift(self, name: str) -> list[str]:
        return [self._constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias")]

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx_file.tensor(name, value))
        return name

    def _node(self, operator: str, *inputs: str, domain: str = _FUSED, **attributes: float) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(onnx_file.node(operator, domain, inputs, output, attributes))
        return output
