"""Reads guest lists, and gives an address to each guest who came without one."""

import re
import unicodedata
from collections.abc import Sequence

from footnoter.core.errors import FootnoterError

MAX_GUESTS = 10_000
_NAMED_IN_TEXT = 10
_ADDRESS = re.compile(r"\w[\w.+'%-]*@[\w-]+(?:\.[\w-]+)+")
# Whole, so that a malformed address is refused rather than trimmed to someone else's.
_MEANT_AS_ADDRESS = re.compile(r"(?<![^\s<>():])[^\s<>():@]*+@[^\s<>():]*+")


def split(guests: object) -> object:
    """Reads "Ann, Bo and Cy" as three guests, whether it comes alone or as an item of a list."""
    entries = [guests] if isinstance(guests, str) else guests
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        return guests
    parts = (part.strip() for entry in entries for part in re.split(r"[,;&\n]|(?<!\S)and(?!\S)", entry))
    found = [part for part in parts if part]
    if not 1 <= len(found) <= MAX_GUESTS:
        raise ValueError(f"list between 1 and {MAX_GUESTS:,} guests")
    return found


def address_book(guests: Sequence[str]) -> dict[str, str]:
    """Names by address. An address given twice is one guest; a name given twice is two."""
    book: dict[str, str] = {}
    namesakes: dict[str, int] = {}
    for guest in guests:
        if given := _ADDRESS.search(guest):
            book.setdefault(given[0].lower(), guest.replace(given[0], "").strip(" <>():") or given[0])
            continue
        plain = unicodedata.normalize("NFKD", guest).encode("ascii", "ignore").decode().lower()
        mailbox = ".".join(re.findall(r"[a-z0-9]+", plain)) or "guest"
        address = f"{mailbox}@example.com"
        while address in book:
            namesakes[mailbox] = namesakes.get(mailbox, 1) + 1
            address = f"{mailbox}{namesakes[mailbox]}@example.com"
        book[address] = guest
    return book


def addresses(entries: Sequence[str]) -> list[str]:
    found = []
    for entry in entries:
        if not (given := _ADDRESS.search(entry)):
            raise FootnoterError(
                "invalid_email",
                f"{entry!r} is not an email address. Give addresses, such as those that invite_guests returns.",
            )
        found.append(given[0].lower())
    return list(dict.fromkeys(found))


def as_given(guests: Sequence[str]) -> list[tuple[str, str]]:
    """Each guest's address and name. The name stands in for a missing address."""
    book: dict[object, tuple[str, str]] = {}
    for position, guest in enumerate(guests):
        name = _MEANT_AS_ADDRESS.sub("", guest).strip(" <>():")
        given = [address.rstrip(".") for address in _MEANT_AS_ADDRESS.findall(guest)]
        for address in given:
            book.setdefault(address.lower(), (address, name or address))
        if not given:
            book[position] = (guest, guest)
    return list(book.values())


def reachable(guests: Sequence[str]) -> tuple[list[str], list[str]]:
    """The addresses, and the names of the guests who have none."""
    entries = [entry for entry, _ in as_given(guests)]
    return [entry for entry in entries if "@" in entry], [entry for entry in entries if "@" not in entry]


def listed(names: Sequence[str]) -> str:
    if len(names) > _NAMED_IN_TEXT:
        return f"{', '.join(names[:_NAMED_IN_TEXT])} and {len(names) - _NAMED_IN_TEXT:,} more"
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
