"""The operator's mailbox: where it is, how to sign in, and how the connection is protected."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from footnoter.core.addresses import is_loopback
from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.gmail.addresses import Address, read_addresses
from footnoter.mcp_servers.gmail.text import one_line

Protocol = Literal["smtp", "imap"]

SILENCE_SECONDS = 20.0
_GMAIL = {"smtp": "smtps://smtp.gmail.com", "imap": "imaps://imap.gmail.com"}
_PORTS = {"smtps": 465, "smtp": 587, "imaps": 993, "imap": 143}
_MOST_QUOTED_CHARACTERS = 200


@dataclass(frozen=True)
class Host:
    name: str
    port: int
    # TLS from the first byte, rather than after STARTTLS.
    tls: bool
    setting: str

    def __str__(self) -> str:
        return f"{self.name}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.name)


@dataclass(frozen=True, kw_only=True)
class Account:
    address: str = ""
    password: str = field(default="", repr=False)
    username: str = ""
    smtp_url: str | None = None
    imap_url: str | None = None
    ca_file: Path | None = None
    allow_plain: bool = False

    def lacks(self) -> str | None:
        """What is missing or wrong, found without connecting."""
        if not (self.address and self.password):
            return (
                "Set FOOTNOTER_MAIL_ADDRESS and FOOTNOTER_MAIL_PASSWORD (for Gmail, an app password). "
                "For another mailbox, also set FOOTNOTER_SMTP_URL and FOOTNOTER_IMAP_URL."
            )
        try:
            login = self.login
            if self.smtp_url:
                self.host("smtp")
            if self.imap_url:
                self.host("imap")
        except FootnoterError as error:
            return error.detail
        if not (login + self.password).isprintable():
            return "Remove the line break or control character from FOOTNOTER_MAIL_PASSWORD or FOOTNOTER_MAIL_USERNAME."
        if self.ca_file and not self.ca_file.is_file():
            return "FOOTNOTER_MAIL_CA_FILE is not a file. Give the path of a PEM certificate, or unset it."
        return None

    @property
    def sender(self) -> Address:
        try:
            (sender,) = read_addresses([self.address])
        except (FootnoterError, ValueError):
            raise _unusable("Set FOOTNOTER_MAIL_ADDRESS to one address, such as ann@example.com.") from None
        return sender

    @property
    def login(self) -> str:
        mailbox = self.sender.mailbox
        return self.username or mailbox

    @property
    def can_send(self) -> bool:
        return not self.lacks() and bool(self.smtp_url or not self.imap_url)

    def host(self, protocol: Protocol) -> Host:
        setting = f"FOOTNOTER_{protocol.upper()}_URL"
        advice = (
            f"Set {setting} to {protocol}s://host[:port] for TLS, or {protocol}://host[:port] for STARTTLS."
        )
        url = self.smtp_url if protocol == "smtp" else self.imap_url
        # Another provider's password must not go to Google because one of the two was left out.
        if not url and (self.smtp_url or self.imap_url):
            raise _unusable(f"This mailbox has no {protocol.upper()} server. {advice}")
        try:
            parts = urlsplit(url or _GMAIL[protocol])
            port = parts.port
        except ValueError:
            raise _unusable(advice) from None
        if parts.scheme not in (protocol, f"{protocol}s") or not parts.hostname or "@" in parts.netloc:
            raise _unusable(advice)
        return Host(parts.hostname, port or _PORTS[parts.scheme], parts.scheme != protocol, setting)

    def tls_context(self) -> ssl.SSLContext:
        """smtplib and imaplib check no certificate unless they are given a context that does."""
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError:
            raise _unusable("FOOTNOTER_MAIL_CA_FILE can't be read as PEM certificates.") from None

    def permit_plain(self, host: Host) -> None:
        if not (host.is_loopback or self.allow_plain):
            raise _unusable(
                f"The mail server {host} offers no encryption, so the password was not sent. Give its TLS port in "
                f"{host.setting}, or set FOOTNOTER_MAIL_ALLOW_PLAIN=true if you trust the network."
            )

    def quote(self, said: object) -> str:
        """A server's own words, fit to show."""
        text = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
        return one_line(text.replace(self.password, "***"))[:_MOST_QUOTED_CHARACTERS].rstrip(".")


def login_refused(host: Host, code: int | None = None) -> FootnoterError:
    """The reply is not quoted, since a server may echo what it was sent."""
    return FootnoterError(
        "mail_login_refused",
        f"The mail server {host} refused the login{f' ({code})' if code else ''}. Check FOOTNOTER_MAIL_PASSWORD, "
        "and FOOTNOTER_MAIL_ADDRESS or FOOTNOTER_MAIL_USERNAME. Gmail takes only an app password, which needs "
        "2-Step Verification.",
    )


def unreachable(host: Host, error: Exception) -> FootnoterError:
    cause = error.__context__ if isinstance(error.__context__, OSError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        why = (
            f"has a certificate that can't be trusted ({cause.verify_message.rstrip('.')}). "
            "If it has an authority of its own, set FOOTNOTER_MAIL_CA_FILE."
        )
    elif isinstance(cause, TimeoutError | ssl.SSLError):
        fault = (
            f"was silent for {SILENCE_SECONDS:g} s" if isinstance(cause, TimeoutError) else "failed at TLS"
        )
        why = f"{fault}. Check that the scheme in {host.setting} suits the port."
    else:
        reason = getattr(cause, "strerror", None) or "the connection ended early"
        why = f"could not be reached ({reason}). Check the network and {host.setting}."
    return FootnoterError("mail_unreachable", f"The mail server {host} {why}")


def _unusable(detail: str) -> FootnoterError:
    return FootnoterError("mail_not_configured", detail)
