"""Makes every value one that both databases take, and take alike."""

import json
import re
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext

from footnoter.core.errors import FootnoterError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ESCAPED_NUL = re.compile(r"(\\\\)|\\u0000")
# Postgres's states for a number out of range, and for a key too long for its index.
_TOO_LARGE = ("22003", "54000")


def storable(text: str) -> str:
    """Postgres refuses NUL, and neither takes half a surrogate pair. One character each, so offsets hold."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def among(db: sa.Connection, column: sa.ColumnElement[Any], values: Collection[Any]) -> Any:
    """As `in_`, but with one parameter however many values there are."""
    return among_given(db.dialect.name, column, None, list(values))


def among_given(
    dialect: str, column: sa.ColumnElement[Any], name: str | None, default: list[Any] | None = None
) -> Any:
    """For a statement that is built once, and given a list under `name` when it is run."""
    if dialect == "sqlite":
        listed = sa.func.json_each(sa.bindparam(name, default, sa.JSON)).table_valued("value")
        return column.in_(sa.select(listed.c.value))
    return column == sa.any_(sa.bindparam(name, default, sa.ARRAY(column.type)))


def create_engine(url: sa.URL, **options: Any) -> sa.Engine:
    # An error's message would otherwise carry people's text and password hashes into the log.
    engine = sa.create_engine(url, hide_parameters=True, json_serializer=_as_json, **options)
    sa.event.listen(engine, "before_cursor_execute", _clean_parameters, retval=True)
    sa.event.listen(engine, "handle_error", _refuse_too_large)
    return engine


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    if "NaN" in text or "Infinity" in text:
        text = json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False)
    if "\\u0000" in text:
        text = _ESCAPED_NUL.sub(lambda found: found[1] or "\ufffd", text)
    return storable(text)


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {name: _clean(each) for name, each in value.items()}
    return type(value)(map(_clean, value)) if type(value) in (list, tuple) else value


def _clean_parameters(_db: object, _cursor: object, statement: str, parameters: Any, *_: object) -> Any:
    return statement, _clean(parameters)


def _refuse_too_large(context: ExceptionContext) -> None:
    error = context.original_exception
    if isinstance(error, OverflowError) or getattr(error, "sqlstate", None) in _TOO_LARGE:
        raise FootnoterError("invalid_request", "A number or a name is too large for the database.")
