"""How a vector is stored: as 16-bit floats, in a blob on SQLite and in pgvector's `halfvec` on Postgres.

Read or written through a declared table, it is the same bytes on both, so rows can be copied between them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.types import UserDefinedType

from footnoter.core.model import Vectors

_STORED = np.dtype("<f2")
BYTES_A_DIMENSION = _STORED.itemsize


def pack(vector: Vectors) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(blobs: Sequence[bytes]) -> NDArray[np.floating]:
    return np.frombuffer(b"".join(blobs), _STORED).reshape(len(blobs), -1)


class HalfVector(UserDefinedType[bytes]):
    """Of no fixed length, so that any model's vectors fit."""

    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "halfvec"

    def bind_expression(self, value: sa.BindParameter[bytes]) -> sa.ColumnElement[bytes]:
        return sa.cast(value, self)

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[bytes | None], str | None]:
        return lambda blob: None if blob is None else str(unpack([blob])[0].tolist())

    def result_processor(self, dialect: sa.Dialect, coltype: object) -> Callable[[Any], bytes | None]:
        return lambda text: None if text is None else pack(np.fromstring(text[1:-1], np.float32, sep=","))


VECTOR = sa.LargeBinary().with_variant(HalfVector(), "postgresql")
