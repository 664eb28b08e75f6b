"""Sends one message over SMTP, once."""

import asyncio
import base64
import smtplib
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, quote

from footnoter.core.errors import FootnoterError
from footnoter.core.mail import Delivery, DeliveryUnknown, Letter
from footnoter.mcp_servers.gmail import account as accounts
from footnoter.mcp_servers.gmail.account import Account, Host, login_refused, unreachable
from footnoter.mcp_servers.gmail.addresses import Address, read_addresses

MAX_SUBJECT_CHARACTERS = 500
MAX_BODY_CHARACTERS = 100_000


@dataclass(frozen=True)
class SmtpMailer:
    account: Account

    async def send(self, letter: Letter) -> Delivery:
        abandoned = threading.Event()
        try:
            return await asyncio.to_thread(self._send, letter, abandoned)
        except DeliveryUnknown:
            raise
        except FootnoterError as error:
            raise FootnoterError(error.code, f"{error.detail} Nothing was sent.") from None
        finally:
            # A thread outlives a cancelled call, and must not go on to send.
            abandoned.set()

    def _send(self, letter: Letter, abandoned: threading.Event) -> Delivery:
        recipients = read_addresses(letter.to)
        _check(letter)
        host, client = self.account.host("smtp"), None
        try:
            client = self._connect(host)
            self._sign_in(client, host)
            delivery = self._address(client, recipients)
            if abandoned.is_set():
                raise FootnoterError("cancelled", "The call was stopped.")
            # One that the server can't spell would make the header unsendable.
            shown = [r for r in recipients if r.mailbox.isascii() or r.mailbox in delivery.accepted]
            self._hand_over(client, compose(self.account.sender, shown, letter), delivery)
            return delivery
        except smtplib.SMTPResponseException as error:
            said = self._said(error.smtp_code, error.smtp_error)
            advice = "Try again later." if error.smtp_code < 500 else ""
            raise FootnoterError(
                "mail_refused", f"The mail server refused ({said}). {advice}".strip()
            ) from None
        except (OSError, UnicodeError) as error:
            raise unreachable(host, error) from None
        finally:
            if client:
                # Its answer to QUIT changes nothing, so it is not awaited.
                with suppress(OSError):
                    client.putcmd("quit")
                client.close()

    def _connect(self, host: Host) -> smtplib.SMTP:
        # Without a name, smtplib looks this machine's up, which is slow and tells recipients what it is.
        name, timeout = "[127.0.0.1]", accounts.SILENCE_SECONDS
        if host.tls:
            return smtplib.SMTP_SSL(
                host.name, host.port, name, timeout=timeout, context=self.account.tls_context()
            )
        return smtplib.SMTP(host.name, host.port, name, timeout=timeout)

    def _sign_in(self, client: smtplib.SMTP, host: Host) -> None:
        client.ehlo_or_helo_if_needed()
        if not host.tls and client.has_extn("starttls"):
            client.starttls(context=self.account.tls_context())
            client.ehlo_or_helo_if_needed()
        elif not host.tls:
            self.account.permit_plain(host)
        # A relay that trusts its network offers no login.
        if not client.has_extn("auth"):
            return
        # Not smtplib's login: that takes only ASCII, and tries a refused password again by each method.
        login, password = self.account.login, self.account.password
        methods = client.esmtp_features["auth"].upper().split()
        if "PLAIN" in methods:
            lines = [f"AUTH PLAIN {_base64(chr(0).join(['', login, password]))}"]
        elif "LOGIN" in methods:
            lines = ["AUTH LOGIN", _base64(login), _base64(password)]
        else:
            raise FootnoterError(
                "mail_login_refused", f"The mail server {host} takes no password by AUTH PLAIN or AUTH LOGIN."
            )
        for line in lines:
            code, _ = client.docmd(line)
            if code != 334:
                break
        if 400 <= code < 500:
            raise smtplib.SMTPResponseException(code, "it can't check the login now")
        if code != 235:
            raise login_refused(host, code)

    def _address(self, client: smtplib.SMTP, recipients: Sequence[Address]) -> Delivery:
        sender = self.account.sender.mailbox
        mailboxes = [recipient.mailbox for recipient in recipients]
        international = client.has_extn("smtputf8") and not "".join([sender, *mailboxes]).isascii()
        code, said = client.mail(sender, ["SMTPUTF8"] if international else [])
        if code != 250:
            raise smtplib.SMTPResponseException(code, said)
        refused = {}
        for mailbox in mailboxes:
            if not (mailbox.isascii() or international):
                refused[mailbox] = "the mail server takes only ASCII addresses"
                continue
            code, said = client.docmd("RCPT", f"TO:<{mailbox}>")
            if code == 421:
                raise smtplib.SMTPResponseException(code, said)
            if code not in (250, 251):
                refused[mailbox] = self._said(code, said)
        if len(refused) == len(mailboxes):
            reasons = "; ".join(f"{mailbox} ({why})" for mailbox, why in list(refused.items())[:10])
            raise FootnoterError("mail_refused", f"The mail server refused every recipient: {reasons}.")
        return Delivery([mailbox for mailbox in mailboxes if mailbox not in refused], refused)

    def _hand_over(self, client: smtplib.SMTP, message: bytes, delivery: Delivery) -> None:
        try:
            code, said = client.data(message)
        except smtplib.SMTPDataError:
            raise
        except OSError:
            code, said = -1, b""
        if 400 <= code < 600:
            raise smtplib.SMTPResponseException(code, said)
        if code != 250:
            raise DeliveryUnknown(
                f"The outcome is unknown: the mail server did not confirm the email to {', '.join(delivery.accepted)}, "
                "which may have gone out. It was not sent again. Check the Sent folder, or ask, before you repeat it."
            )

    def _said(self, code: int, said: bytes | str) -> str:
        return f"{code} {self.account.quote(said)}"


def compose(sender: Address, recipients: Sequence[Address], letter: Letter) -> bytes:
    content = EmailMessage(SMTP)
    content.set_content(letter.body, cte="quoted-printable")
    # Written here because EmailMessage decodes "=?...?=" in a value, and with it any line break hidden there.
    headers = {
        "From": _named(sender),
        "To": "undisclosed-recipients:;" if letter.blind else ",\r\n ".join(map(_named, recipients)),
        "Subject": _encoded(letter.subject) or letter.subject,
        "Date": formatdate(usegmt=True),
        "Message-ID": make_msgid(domain=sender.mailbox.rpartition("@")[2]),
    }
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode() + content.as_bytes()


def _check(letter: Letter) -> None:
    if len(letter.subject) > MAX_SUBJECT_CHARACTERS or len(letter.body) > MAX_BODY_CHARACTERS:
        raise FootnoterError(
            "email_too_long",
            f"An email has a subject of at most {MAX_SUBJECT_CHARACTERS} characters, and a body of at most "
            f"{MAX_BODY_CHARACTERS:,}. Shorten it.",
        )
    if any(c < " " or c in "\x7f\x85\u2028\u2029" for c in letter.subject):
        raise FootnoterError("invalid_subject", "A subject is one line, without control characters.")
    if not (letter.subject + letter.body).strip():
        raise FootnoterError("empty_email", "The email has neither a subject nor a body. Say what to write.")


def _named(address: Address) -> str:
    if not address.name:
        return address.mailbox
    name = _encoded(address.name) or f'"{quote(address.name)}"'
    return f"{name} <{address.mailbox}>"


def _encoded(text: str) -> str | None:
    """None when the text can stand in a header as it is."""
    if text.isascii() and "=?" not in text:
        return None
    return Header(text, "utf-8", header_name="Subject").encode(linesep="\r\n")


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
