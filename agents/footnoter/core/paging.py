"""Pages of a list that is given whole unless the caller asks for less."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import Field

from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema

Item = TypeVar("Item")

_NOT_PAGED = ""


class Paged(Schema):
    next_cursor: str | None = Field(
        default=_NOT_PAGED,
        exclude_if=lambda cursor: cursor == _NOT_PAGED,
        description="Null on the last page. Absent unless `limit` or `cursor` was passed.",
    )


@dataclass(frozen=True)
class Window:
    limit: int | None = None
    cursor: str | None = None

    def cut(self, items: Sequence[Item], key: Callable[[Item], str]) -> tuple[list[Item], str | None]:
        """The page and its `next_cursor`, which names the last item, so that additions shift nothing."""
        if self.limit is None and not self.cursor:
            return list(items), _NOT_PAGED
        cursors = [hashlib.sha256(ascii(key(item)).encode()).hexdigest()[:20] for item in items]
        if self.cursor and self.cursor not in cursors:
            raise FootnoterError(
                "invalid_cursor",
                "Pass the `next_cursor` of the previous page, unchanged. If the list has changed, start again.",
            )
        start = cursors.index(self.cursor) + 1 if self.cursor else 0
        end = start + (self.limit or len(items))
        return list(items[start:end]), cursors[end - 1] if end < len(items) else None


WHOLE = Window()
