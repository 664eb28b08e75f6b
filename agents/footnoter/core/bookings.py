"""Where the simulated travel and party servers keep what each owner was offered and has booked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from footnoter.core.model import JsonObject


@dataclass(frozen=True)
class Booking:
    code: str
    domain: str
    details: JsonObject


class BookingStore(Protocol):
    async def add(self, owner: str, booking: Booking) -> None: ...

    async def bookings(self, owner: str, domain: str) -> list[Booking]:
        """Oldest first."""
        ...

    async def remember_offers(self, owner: str, kind: str, offers: Mapping[str, JsonObject]) -> None:
        """Keeps search results by key, so that they can be booked later. Old ones may be dropped."""
        ...

    async def offers(self, owner: str, kind: str) -> dict[str, JsonObject]:
        """Oldest first."""
        ...
