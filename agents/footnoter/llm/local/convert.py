"""Turns Llama-architecture safetensors into a quantized GGUF, one tensor at a time."""

import ctypes
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - teaches NumPy bfloat16, which safetensors relies on
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray
from safetensors import safe_open

from footnoter.core.model import JsonObject
from footnoter.llm.hub import unavailable

_ROWS_AT_ONCE = 256
# Below this width 4-bit weights garble a model, and it is fast enough at 8 bits.
_NARROW_MODEL = 1024
_SENSITIVE = ("token_embd", "output", "attn_v")


def check_convertible(name: str, config: JsonObject) -> None:
    if config.get("model_type") != "llama" or config.get("rope_scaling") or config.get("quantization_config"):
        raise unavailable(
            f"{name} is not a plain Llama-architecture model, so it can't be converted. "
            "Name a GGUF build of it instead."
        )


def convert(folder: Path, shards: Sequence[Path], target: Path, on_fraction: Callable[[float], None]) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    check_convertible(str(folder), config)
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, folder, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    plan = []
    for shard in shards:
        with safe_open(shard, "numpy") as tensors:
            for source in tensors.keys():  # noqa: SIM118 - not iterable
                name = names.get_name(source, try_suffixes=(".weight", ".bias"))
                if name is None or source.endswith("inv_freq"):
                    continue
                shape = tensors.get_slice(source).get_shape()
                kind = _kind_for(name, shape, config)
                stored = gguf.quant_shape_to_byte_shape(shape, kind)
                writer.add_tensor_info(name, stored, np.dtype(np.uint8), int(np.prod(stored)), kind)
                plan.append((shard, source, name, kind))
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        with ThreadPoolExecutor(4) as pool:
            for done, (shard, source, name, kind) in enumerate(plan):
                on_fraction(done / len(plan))
                # Reopened each time, so that the mapped pages of earlier tensors are let go.
                with safe_open(shard, "numpy") as tensors:
                    weights = _in_rotary_order(name, tensors.get_tensor(source), config)
                writer.write_tensor_data(_encode(weights, kind, pool))
        writer.close()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _kind_for(name: str, shape: Sequence[int], config: JsonObject) -> Kind:
    if len(shape) == 1 or shape[-1] % 32:
        return Kind.F32
    if config["hidden_size"] < _NARROW_MODEL or name.split(".")[-2] in _SENSITIVE:
        return Kind.Q8_0
    # llama.cpp repacks Q4_0 for its fastest CPU kernels.
    return Kind.Q4_0


def _in_rotary_order(name: str, weights: NDArray[Any], config: JsonObject) -> NDArray[Any]:
    """Transformers stores the two halves of each rotary pair apart; llama.cpp wants them adjacent."""
    if ".attn_q." not in name and ".attn_k." not in name:
        return weights
    heads = config["num_attention_heads"]
    if ".attn_k." in name:
        heads = config.get("num_key_value_heads", heads)
    return weights.reshape(heads, 2, -1, *weights.shape[1:]).swapaxes(1, 2).reshape(weights.shape)


def _encode(weights: NDArray[Any], kind: Kind, pool: ThreadPoolExecutor) -> NDArray[Any]:
    if kind == Kind.F32:
        return weights.astype(np.float32)
    pieces = (weights[row : row + _ROWS_AT_ONCE] for row in range(0, len(weights), _ROWS_AT_ONCE))
    return np.concatenate(list(pool.map(lambda rows: _quantize(rows.astype(np.float32), kind), pieces)))


def _native_quantizer() -> Any:
    """llama.cpp's own quantizer, where the wheel exports it. It can search for each block's best scale."""
    from xllamacpp import xllamacpp as extension

    return getattr(ctypes.CDLL(extension.__file__), "ggml_quantize_chunk", None)


def _quantize(rows: NDArray[np.float32], kind: Kind) -> NDArray[Any]:
    quantize = _native_quantizer()
    if quantize is None:
        return gguf.quantize(rows, kind)
    rows = np.ascontiguousarray(rows)
    packed = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, kind), dtype=np.uint8)
    pointer, count = ctypes.c_void_p, ctypes.c_int64
    quantize.argtypes = [ctypes.c_int, pointer, pointer, count, count, count, pointer]
    # Any importance weights, even equal ones, switch the scale search on.
    importance = np.ones(rows.shape[1], dtype=np.float32)
    quantize(int(kind), rows.ctypes.data, packed.ctypes.data, 0, *rows.shape, importance.ctypes.data)
    return packed


def _describe_network(writer: gguf.GGUFWriter, config: JsonObject) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(int(config.get("num_key_value_heads") or heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(
        config.get("rope_theta") or config.get("rope_parameters", {}).get("rope_theta", 10_000)
    )
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: JsonObject) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    splitting = json.dumps(tokenizer["pre_tokenizer"])
    if tokenizer["model"]["type"] != "BPE" or "ByteLevel" not in splitting:
        raise unavailable("Only models with a byte-level BPE tokenizer can be converted. Name a GGUF build.")
    tokens = [f"[PAD{index}]" for index in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(
        "smollm" if "Digits" in splitting else "llama-bpe" if "{1,3}" in splitting else "gpt-2"
    )
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    # Chat templates write the opening token themselves.
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True, n_vocab=len(tokens)).add_to_gguf(writer, quiet=True)
