"""The party's reminders: simulated, or really emailed when the operator has set mail up."""

from collections.abc import Sequence
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp_types import CallToolResult
from pydantic import BeforeValidator, Field

from footnoter.core.errors import FootnoterError
from footnoter.core.grants import AllGranted
from footnoter.core.mail import DeliveryUnknown, Letter, Post
from footnoter.mcp_servers.bundled import BundledServer, literal, reply
from footnoter.mcp_servers.deliveries import refusals, unconfirmed
from footnoter.mcp_servers.party import guests
from footnoter.mcp_servers.party.results import EmailedReminders, Reminders
from footnoter.mcp_servers.simulation import Line, Name

_KEYWORDS = "remind, reminder, notify, nudge, let know, tell guests, email guests"
_SUBJECT = "Party reminder"
_TEXT = "This is a reminder that the party is at {location}."

Email = Annotated[Line, Field(json_schema_extra={"format": "email"})]
Emails = Annotated[
    list[Email], Field(min_length=1, description="Guests' email addresses"), BeforeValidator(guests.split)
]
EmailsOrNames = Annotated[Emails, Field(description="Guests' email addresses (name any who has none)")]
Location = Annotated[Name, Field(description="Where the party is")]


def add_simulated_reminders(server: BundledServer) -> None:
    @server.offer(_KEYWORDS)
    async def send_reminders(
        guest_emails: Emails, location: Location
    ) -> Annotated[CallToolResult, Reminders]:
        """Remind guests where the party is."""
        sent = Reminders(guest_emails=guests.addresses(guest_emails), location=location)
        return reply(f"{_reminded(sent.guest_emails, location)} (simulated: no email was sent).", sent)


def add_emailed_reminders(server: BundledServer, post: Post) -> None:
    with_accounts = not isinstance(post.grants, AllGranted)

    @server.offer(
        _KEYWORDS,
        open_world=True,
        notice=f"This sends a real email to these addresses, with the subject “{_SUBJECT}” and the text “{_TEXT}” "
        "A guest without an address gets nothing."
        + " Unless you have been granted gmail, it is only simulated."
        * with_accounts,
    )
    async def send_reminders(
        guest_emails: EmailsOrNames, location: Location, context: Context[Any, Any]
    ) -> Annotated[CallToolResult, EmailedReminders]:
        """Remind guests where the party is."""
        addresses, unreachable = guests.reachable(guest_emails)
        if not addresses:
            raise FootnoterError(
                "no_address",
                f"No reminder was sent: no email address was given for {literal(', '.join(unreachable))}. "
                "Only the user can give them.",
            )
        result = EmailedReminders(
            simulated=True, guest_emails=addresses, location=location, without_address=unreachable
        )
        left_out = f" No address was given for {literal(', '.join(unreachable))}." if unreachable else ""
        if not await post.serves(server.owner(context)):
            why = "simulated: no email was sent, since the admin has not granted you gmail"
            return reply(f"{_reminded(addresses, location)} ({why}).{left_out}", result)
        try:
            letter = Letter(addresses, _SUBJECT, _TEXT.format(location=location), blind=True)
            delivery = await post.mailer.send(letter)
        except DeliveryUnknown as error:
            return unconfirmed(error)
        result.simulated, result.guest_emails = False, list(delivery.accepted)
        result.refused = dict(delivery.refused)
        sentence = f"{_reminded(delivery.accepted, location)} (a real email was sent)."
        return reply(sentence + refusals(delivery) + left_out, result)


def _reminded(addresses: Sequence[str], location: str) -> str:
    return literal(f"Reminded {guests.listed(addresses)} of the party at {location}")
