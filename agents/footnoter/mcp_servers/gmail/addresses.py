"""Reads email addresses strictly, so that a message goes to those whom the approval showed and nobody else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footnoter.core.errors import FootnoterError
from footnoter.core.mail import MAX_RECIPIENTS

MAX_ADDRESS_CHARACTERS = 254
_MAX_NAME_CHARACTERS = 200
# A name holds no @, which could pass for the address.
_ENTRY = re.compile(r' *+(?:(?:"([^"<>@]*+)" *+|([^"<>@,;]*+))<([^<>]*+)>|([^ <>,;]++)) *+(?:[,;] *+|$)')
# Without % and !, with which some servers relay to another address.
_MAILBOX = re.compile(r"([\w#$&'*+/=?^`{|}~-]+(?:\.[\w#$&'*+/=?^`{|}~-]+)*)@([\w-]+(?:\.[\w-]+)*)")


@dataclass(frozen=True)
class Address:
    name: str
    # With its domain in ASCII.
    mailbox: str


def read_addresses(entries: Sequence[str]) -> list[Address]:
    """An entry may list several, with commas. An address given twice counts once."""
    found: dict[str, Address] = {}
    for entry in entries:
        for address in _listed_in(entry.strip()):
            found.setdefault(address.mailbox.lower(), address)
            if len(found) > MAX_RECIPIENTS:
                raise FootnoterError(
                    "too_many_recipients",
                    f"An email has at most {MAX_RECIPIENTS} recipients. Send it in parts.",
                )
    if not found:
        raise FootnoterError("invalid_email", "Give at least one email address.")
    return list(found.values())


def _listed_in(entry: str) -> Iterator[Address]:
    position = 0
    while position < len(entry):
        match = _ENTRY.match(entry, position)
        if not match or not match[0].isprintable():
            raise _invalid(entry)
        name, mailbox = (match[1] or match[2] or "").strip(), _mailbox(match[3] or match[4] or "")
        if not mailbox or len(name) > _MAX_NAME_CHARACTERS:
            raise _invalid(match[0])
        yield Address(name, mailbox)
        position = match.end()


def _mailbox(text: str) -> str | None:
    # Some servers decode "=?...?=" in an address, and so deliver to another.
    if len(text) > MAX_ADDRESS_CHARACTERS or "=?" in text or not (match := _MAILBOX.fullmatch(text)):
        return None
    try:
        domain = match[2].encode("idna")
        # Python's IDNA turns straße.de into strasse.de, which someone else may own.
        if not match[2].isascii() and domain.decode("idna") != match[2].lower():
            return None
    except UnicodeError:
        return None
    return f"{match[1]}@{domain.decode()}"


def _invalid(entry: str) -> FootnoterError:
    return FootnoterError(
        "invalid_email",
        f"{entry[:80]!r} is not an email address. Write it as ann@example.com or Ann <ann@example.com>.",
    )
