"""Who may use the tool servers that act with the operator's credentials."""

from collections.abc import Collection
from typing import Protocol


class Grants(Protocol):
    async def withheld(self, owner: str) -> Collection[str]:
        """The names of the servers that this owner may not use."""
        ...


class AllGranted:
    """Without accounts, the only user is the operator."""

    async def withheld(self, owner: str) -> Collection[str]:
        return ()
