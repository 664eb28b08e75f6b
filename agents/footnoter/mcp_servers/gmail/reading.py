"""Searches the inbox over IMAP. It is opened read-only, so no message is marked as read."""

import imaplib
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.gmail import account as accounts
from footnoter.mcp_servers.gmail.account import Account, Host, login_refused, unreachable
from footnoter.mcp_servers.gmail.results import Email, Inbox
from footnoter.mcp_servers.gmail.structure import Part, fetched, parts_of
from footnoter.mcp_servers.gmail.text import decoded, header_text, html_text, one_line, untransferred

MAX_EMAILS = 50
MAX_WORDS = 10
MAX_FETCHED_BYTES = 200_000
# For a whole page, so that fewer emails are each shown at more length.
PAGE_CHARACTERS = 3_000
_LEAST_CHARACTERS = 80
# About what an email's sender, date and subject take of that.
_HEADING_CHARACTERS = 100
_HEADER_CHARACTERS = 200
_MOST_ATTACHMENTS = 20
_MOST_TEXT_PARTS = 5
_HEADERS = "BODY.PEEK[HEADER.FIELDS (FROM SUBJECT)]<0.16384>"
# imaplib refuses a line of over a megabyte, which a large inbox's ids would make.
_SEARCHED_AT_ONCE = 50_000
_DEADLINE_SECONDS = 50


@dataclass(frozen=True)
class Search:
    unread: bool = False
    sender: str = ""
    words: Sequence[str] = ()


def read_inbox(account: Account, search: Search, limit: int, cursor: str = "") -> Inbox:
    """Newest first. The cursor names the last email shown, so new mail does not shift the pages."""
    if len(search.words) > MAX_WORDS:
        raise FootnoterError("too_many_words", f"Search for at most {MAX_WORDS} words.")
    with _opened(account) as inbox:
        validity, _, last = cursor.partition("-")
        if cursor and (validity != inbox.validity or not last.isdecimal()):
            raise FootnoterError(
                "invalid_cursor", "That cursor is not from this inbox. Start again without it."
            )
        found = inbox.search(search)
        left = [uid for uid in found if not cursor or uid < int(last)]
        page = left[:limit]
        return Inbox(
            emails=inbox.emails(page),
            total=len(found),
            next_cursor=f"{inbox.validity}-{page[-1]}" if len(left) > limit else None,
        )


class _OpenInbox:
    def __init__(self, client: imaplib.IMAP4, account: Account) -> None:
        self._client = client
        self._account = account
        self._deadline = time.monotonic() + _DEADLINE_SECONDS
        self._count = int(self._answer(client.select("INBOX", readonly=True))[-1] or 0)
        self.validity: str = (client.response("UIDVALIDITY")[1][-1] or b"0").decode()

    def search(self, search: Search) -> list[int]:
        terms = [("FROM", search.sender)] * bool(search.sender) + [("TEXT", word) for word in search.words]
        found: set[int] = set()
        for first in range(1, self._count + 1, _SEARCHED_AT_ONCE):
            span = f"{first}:{min(first + _SEARCHED_AT_ONCE - 1, self._count)}"
            scope = [span, "UNDELETED", *(["UNSEEN"] if search.unread else [])]
            matches = [self._matching(scope, *term) for term in terms] or [self._uids(scope)]
            found |= set.intersection(*matches)
        return sorted(found, reverse=True)

    def _matching(self, scope: list[str], key: str, text: str) -> set[int]:
        # As a literal, text can't be taken for a command. imaplib sends one a command.
        self._client.literal = text.encode()  # type: ignore[assignment]
        return self._uids(["CHARSET", "UTF-8", *scope, key])

    def _uids(self, criteria: list[str]) -> set[int]:
        lines = self._answer(self._client.uid("SEARCH", *criteria))
        return {int(uid) for line in lines if line for uid in line.split() if uid.isdigit()}

    def emails(self, uids: Sequence[int]) -> list[Email]:
        if not uids:
            return []
        found = self._fetch(uids, f"FLAGS INTERNALDATE BODYSTRUCTURE {_HEADERS}")
        room = max(_LEAST_CHARACTERS, PAGE_CHARACTERS // len(uids) - _HEADING_CHARACTERS)
        # One that was deleted since the search is not there.
        return [self._email(uid, found[uid], room) for uid in uids if uid in found]

    def _email(self, uid: int, items: dict[str, Any], room: int) -> Email:
        structure = items.get("BODYSTRUCTURE")
        parts = list(parts_of(structure))
        text, cut = self._opening(uid, parts, room)
        # Some senders leave the plain form empty.
        if not text and (rich := list(parts_of(structure, preferred="text/html"))) != parts:
            text, cut = self._opening(uid, rich, room)
        names = [part.filename[:_HEADER_CHARACTERS] for part in parts if part.filename]
        more = len(names) - _MOST_ATTACHMENTS
        return Email(
            author=_header(items.get("BODY"), "from"),
            title=_header(items.get("BODY"), "subject"),
            received=_received(items.get("INTERNALDATE")),
            is_unread=b"\\Seen" not in (items.get("FLAGS") or ()),
            excerpt=text[:room],
            is_cut=cut or len(text) > room,
            attachment_names=names[:_MOST_ATTACHMENTS] + [f"and {more} more"] * (more > 0),
        )

    def _opening(self, uid: int, parts: Sequence[Part], room: int) -> tuple[str, bool]:
        """Also whether any was left unfetched. A picture splits a text, and a mailing list adds a footer."""
        text = ""
        for position, part in enumerate(part for part in parts if part.is_text):
            if len(text) > room or position == _MOST_TEXT_PARTS:
                return text, True
            text = f"{text} {self._text(uid, part)}".strip()
            if part.size > MAX_FETCHED_BYTES:
                return text, True
        return text, False

    def _text(self, uid: int, part: Part) -> str:
        items = self._fetch([uid], f"BODY.PEEK[{part.section}]<0.{MAX_FETCHED_BYTES}>").get(uid, {})
        text = decoded(untransferred(items.get("BODY") or b"", part.encoding), part.charset)
        return one_line(html_text(text) if part.media_type == "text/html" else text)

    def _fetch(self, uids: Sequence[int], wanted: str) -> dict[int, dict[str, Any]]:
        lines = self._answer(self._client.uid("FETCH", ",".join(map(str, uids)), f"(UID {wanted})"))
        found: dict[int, dict[str, Any]] = {}
        for items in fetched(lines):
            found.setdefault(int(items.get("UID") or 0), {}).update(items)
        return found

    def _answer(self, reply: tuple[str, list[Any]]) -> list[Any]:
        status, lines = reply
        if status != "OK":
            raise _refusal(self._account, lines[-1])
        if time.monotonic() > self._deadline:
            raise FootnoterError(
                "mail_too_slow", "The mail server is too slow for this. Ask for fewer emails."
            )
        return lines


@contextmanager
def _opened(account: Account) -> Iterator[_OpenInbox]:
    host, client, timeout = account.host("imap"), None, accounts.SILENCE_SECONDS
    try:
        client = (
            imaplib.IMAP4_SSL(host.name, host.port, ssl_context=account.tls_context(), timeout=timeout)
            if host.tls
            else imaplib.IMAP4(host.name, host.port, timeout)
        )
        _sign_in(client, account, host)
        yield _OpenInbox(client, account)
        with suppress(OSError, imaplib.IMAP4.error):
            client.logout()
    except (OSError, UnicodeError, imaplib.IMAP4.abort) as error:
        raise unreachable(host, error) from None
    except imaplib.IMAP4.error as error:
        raise _refusal(account, error) from None
    finally:
        if client:
            with suppress(OSError):
                client.shutdown()


def _sign_in(client: imaplib.IMAP4, account: Account, host: Host) -> None:
    if not host.tls and "STARTTLS" in client.capabilities:
        client.starttls(account.tls_context())
    elif not host.tls:
        account.permit_plain(host)
    try:
        # LOGIN takes only ASCII.
        if "AUTH=PLAIN" in client.capabilities:
            client.authenticate("PLAIN", lambda _: f"\0{account.login}\0{account.password}".encode())
        else:
            client.login('"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", account.login)), account.password)
    except imaplib.IMAP4.abort:
        raise
    except (imaplib.IMAP4.error, UnicodeError) as error:
        if re.search(r"\[(?:UNAVAILABLE|LIMIT|INUSE)\]", str(error)):
            raise _refusal(account, "it can't take a login now; try again later") from None
        raise login_refused(host) from None


def _refusal(account: Account, said: object) -> FootnoterError:
    return FootnoterError(
        "mail_refused", f"The mail server refused to read the inbox ({account.quote(said)})."
    )


def _header(block: bytes | None, name: str) -> str:
    found = re.search(rf"(?im)^{name}[ \t]*:(.*(?:\n[ \t].*)*)", decoded(block or b""))
    return header_text(found[1])[:_HEADER_CHARACTERS] if found else ""


def _received(stamp: bytes | None) -> datetime | None:
    """The server's clock, since the Date header is whatever the sender likes."""
    try:
        return datetime.strptime((stamp or b"").decode().strip(), "%d-%b-%Y %H:%M:%S %z")
    except ValueError:
        return None
