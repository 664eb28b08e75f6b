"""The mail tools' structured results.

No property is named after a parameter, so that nothing a stranger wrote is offered as an argument of a later call.
"""

from datetime import datetime
from typing import Literal

from footnoter.core.schema import Schema


class Sent(Schema):
    kind: Literal["email_sent"] = "email_sent"
    simulated: Literal[False] = False
    accepted: list[str]
    # The mail server's reason, by address.
    refused: dict[str, str]


class Email(Schema):
    author: str
    title: str
    received: datetime | None
    is_unread: bool
    excerpt: str
    is_cut: bool
    attachment_names: list[str]


class Inbox(Schema):
    kind: Literal["emails"] = "emails"
    simulated: Literal[False] = False
    # A small model doesn't retell the listing, so no email can steer its answer.
    presented: Literal[True] = True
    emails: list[Email]
    # How many match, on all pages.
    total: int
    next_cursor: str | None
