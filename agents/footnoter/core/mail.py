"""Sending email, for the tools that do so on the operator's account."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from footnoter.core.errors import FootnoterError
from footnoter.core.grants import Grants

# The fewest that an SMTP server must accept for one message, and the most that Gmail does.
MAX_RECIPIENTS = 100


@dataclass(frozen=True)
class Letter:
    # Each is `ann@example.com` or `Ann <ann@example.com>`.
    to: Sequence[str]
    subject: str
    body: str
    # The recipients don't see each other's addresses.
    blind: bool = False


@dataclass(frozen=True)
class Delivery:
    accepted: Sequence[str]
    # The mail server's reason, by address.
    refused: Mapping[str, str]


class DeliveryUnknown(FootnoterError):
    """The message was handed over and no answer came. Sending it again might deliver it twice."""

    def __init__(self, detail: str) -> None:
        super().__init__("delivery_unknown", detail)


class Mailer(Protocol):
    async def send(self, letter: Letter) -> Delivery:
        """Tries once. Any FootnoterError but DeliveryUnknown means that nobody got it."""
        ...


@dataclass(frozen=True)
class Post:
    """The operator's mailbox, as another server may use it: only for those who have been granted gmail."""

    mailer: Mailer
    grants: Grants

    async def serves(self, owner: str) -> bool:
        return "gmail" not in await self.grants.withheld(owner)
