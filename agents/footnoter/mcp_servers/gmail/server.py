"""The email tools."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp_types import CallToolResult
from pydantic import AfterValidator, BeforeValidator, Field

from footnoter.core.mail import DeliveryUnknown, Letter
from footnoter.mcp_servers.bundled import BundledServer, literal, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.deliveries import refusals, unconfirmed
from footnoter.mcp_servers.gmail.account import Account
from footnoter.mcp_servers.gmail.reading import MAX_EMAILS, Search, read_inbox
from footnoter.mcp_servers.gmail.results import Email, Inbox, Sent
from footnoter.mcp_servers.gmail.sending import SmtpMailer
from footnoter.mcp_servers.simulation import Line, counted

Recipients = Annotated[
    list[Annotated[str, Field(json_schema_extra={"format": "email"})]],
    Field(min_length=1, description="Recipients' email addresses"),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
Term = Annotated[Line, AfterValidator(lambda text: text.strip('"“” '))]
Cursor = Annotated[
    str, Field(pattern=r"^([0-9]{1,10}-[0-9]{1,10})?$", description="next_cursor of the page before")
]


def build(account: Account, callers: Callers) -> MCPServer:
    server = BundledServer("gmail", "Sends email, and reads and searches the inbox.", callers)

    @server.offer(
        "send email, send mail, send e-mail, write email, compose email, shoot email, drop email, email to, "
        "email that, email saying, mail that, mail saying",
        open_world=True,
        notice="This sends a real email, exactly as shown, from the operator's mailbox.",
    )
    async def send_email(
        to: Recipients,
        subject: Annotated[str, Field(description="A few words on what it is about")],
        body: Annotated[str, Field(min_length=1, description="What to tell them, as a full sentence")],
    ) -> Annotated[CallToolResult, Sent]:
        """Send an email."""
        try:
            delivery = await SmtpMailer(account).send(Letter(to, subject, body))
        except DeliveryUnknown as error:
            return unconfirmed(error)
        about = f" “{subject}”" if subject else ""
        sentence = literal(f"Sent the email{about} to {', '.join(delivery.accepted)}.")
        sent = Sent(accepted=list(delivery.accepted), refused=dict(delivery.refused))
        return reply(sentence + refusals(delivery), sent)

    @server.offer(
        "inbox, mailbox, unread, read email, read mail, check email, check mail, show email, list email, "
        "latest email, recent email, last email, new email, new mail, any email, search email, find email, did email",
        read_only=True,
        open_world=True,
    )
    def read_emails(
        unread: Annotated[bool, Field(description="Only unread or new ones")] = False,
        sender: Annotated[Term, Field(description="Who they are from")] = "",
        words: Annotated[Term, Field(description="What they are about")] = "",
        limit: Annotated[int, Field(ge=1, le=MAX_EMAILS, description="How many emails")] = 5,
        cursor: Cursor = "",
    ) -> Annotated[CallToolResult, Inbox]:
        """List the latest emails in the inbox, leaving them unread."""
        search = Search(unread, sender, words.split())
        inbox = read_inbox(account, search, limit, cursor)
        return reply(_listing(inbox, search, bool(cursor)), inbox)

    return server


def _listing(inbox: Inbox, search: Search, continued: bool) -> str:
    found = counted(inbox.total, "unread email" if search.unread else "email")
    found += f" from “{search.sender}”" if search.sender else ""
    found += f" with “{' '.join(search.words)}”" if search.words else ""
    heading = f"The inbox has {literal(found if inbox.total else 'no' + found[1:])}."
    if inbox.emails and len(inbox.emails) < inbox.total:
        heading += f" The {'next' if continued else 'latest'} {len(inbox.emails)}:"
    blocks = [heading, *map(_entry, inbox.emails)]
    if inbox.next_cursor:
        blocks.append(f"For older ones, ask for up to {MAX_EMAILS}, or give the cursor {inbox.next_cursor}.")
    return "\n\n".join(blocks)


def _entry(email: Email) -> str:
    """Whatever the sender wrote is escaped, and never starts a line."""
    facts = [f"From {email.author or 'an unnamed sender'}"]
    facts += [f"{email.received.astimezone():%d %b %Y %H:%M %Z}"] if email.received else []
    facts += ["unread"] * email.is_unread
    lines = [f"- {literal(', '.join(facts))}: **“{literal(email.title or '(no subject)')}”**"]
    if email.attachment_names:
        lines[0] += f" Attached: {literal(', '.join(email.attachment_names))}"
    if email.excerpt:
        lines.append(f"  > “{literal(email.excerpt)}{'…' * email.is_cut}”")
    return "\n".join(lines)
