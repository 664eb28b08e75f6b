"""The party tools' structured results. A property is named after the parameter that it can fill."""

from typing import Literal

from footnoter.core.schema import Schema
from footnoter.mcp_servers.simulation import Confirmed, Priced, Simulated


class Invitations(Simulated):
    kind: Literal["invitations"] = "invitations"
    guest_names: list[str]
    # When reminders are real, a guest who gave no address is here by name.
    guest_emails: list[str]
    rsvp_count: int


class Expense(Schema):
    item: str
    quantity: int
    unit_price: int
    amount: int


class Budget(Priced):
    kind: Literal["budget"] = "budget"
    rsvp_count: int
    lines: list[Expense]
    total: int


class VenueBooking(Confirmed):
    kind: Literal["venue_booking"] = "venue_booking"
    location: str
    guest_count: int


class CakeOrder(Confirmed):
    kind: Literal["cake_order"] = "cake_order"
    flavor: str
    size: str
    servings: int
    inscription: str


class EntertainmentBooking(Confirmed):
    kind: Literal["entertainment_booking"] = "entertainment_booking"
    type: str


class DecorationsOrder(Confirmed):
    kind: Literal["decorations_order"] = "decorations_order"
    theme: str


class Reminders(Simulated):
    kind: Literal["reminders"] = "reminders"
    guest_emails: list[str]
    location: str


class EmailedReminders(Schema):
    kind: Literal["reminders"] = "reminders"
    simulated: bool
    guest_emails: list[str]
    location: str
    without_address: list[str]
    # The mail server's reason, by address.
    refused: dict[str, str] = {}
