"""Writes the few ONNX messages that a graph of ours needs.

The `onnx` package would do it too, at the price of a large install. The field numbers are those of
onnx.proto, which never change.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_IR_VERSION = 8
_ELEMENT_TYPES = {"float32": 1, "int8": 3, "int64": 7}
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE = 1, 2


def tensor(name: str, value: NDArray[Any]) -> bytes:
    raw = np.ascontiguousarray(value, value.dtype.newbyteorder("<")).tobytes()
    return (
        _fields(1, *value.shape)
        + _fields(2, _ELEMENT_TYPES[value.dtype.name])
        + _fields(8, name)
        + _fields(9, raw)
    )


def node(
    operator: str, domain: str, inputs: Sequence[str], output: str, attributes: Mapping[str, float]
) -> bytes:
    named = (_attribute(name, value) for name, value in attributes.items())
    return (
        _fields(1, *inputs)
        + _fields(2, output)
        + _fields(4, operator)
        + _fields(5, *named)
        + _fields(7, domain)
    )


def float_value(name: str, shape: Sequence[int | None]) -> bytes:
    """A graph's input or output. None stands for any length."""
    dimensions = _fields(1, *(b"" if length is None else _fields(1, length) for length in shape))
    kind = _fields(1, _ELEMENT_TYPES["float32"]) + _fields(2, dimensions)
    return _fields(1, name) + _fields(2, _fields(1, kind))


def model(
    nodes: Sequence[bytes],
    constants: Sequence[bytes],
    source: bytes,
    result: bytes,
    opsets: Mapping[str, int],
) -> bytes:
    graph = (
        _fields(1, *nodes)
        + _fields(2, "graph")
        + _fields(5, *constants)
        + _fields(11, source)
        + _fields(12, result)
    )
    versions = (_fields(1, domain) + _fields(2, version) for domain, version in opsets.items())
    return _fields(1, _IR_VERSION) + _fields(7, graph) + _fields(8, *versions)


def _attribute(name: str, value: float) -> bytes:
    if isinstance(value, int):
        return _fields(1, name) + _fields(3, value) + _fields(20, _INT_ATTRIBUTE)
    return _fields(1, name) + _fields(2, value) + _fields(20, _FLOAT_ATTRIBUTE)


def _fields(number: int, *values: float | str | bytes) -> bytes:
    """Protobuf's wire format: a key made of the field's number and its kind, and then the value."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    """Of a number that is not negative."""
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
