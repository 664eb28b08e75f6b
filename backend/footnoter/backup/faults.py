"""Puts what the disk or the database refused into words."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from footnoter.core.errors import FootnoterError


@contextmanager
def explained(code: str, outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        raise FootnoterError(code, f"{error.strerror or error}{place}. {outcome}") from error
    except DBAPIError as error:
        reason = str(error.orig).partition("\n")[0]
        raise FootnoterError(code, f"The database failed ({reason}). {outcome}") from error
