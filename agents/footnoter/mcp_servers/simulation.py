"""What the travel and party servers share: repeatable inventory, prices and confirmation codes."""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from footnoter.core.bookings import Booking, BookingStore
from footnoter.core.schema import Schema

MAX_NAME_CHARACTERS = 200
# No 0, O, 1 or I, which people mistake for each other.
_CODE_CHARACTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


def one_line(text: str) -> str:
    """Control characters have no place in a name, and would break a calendar file."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
    if len(line) > MAX_NAME_CHARACTERS:
        raise ValueError(f"use at most {MAX_NAME_CHARACTERS} characters")
    return line


def _filled(text: str) -> str:
    if not key(text):
        raise ValueError("give a name; it can't be blank")
    return text


Line = Annotated[str, AfterValidator(one_line)]
Name = Annotated[Line, AfterValidator(_filled)]


class Simulated(Schema):
    simulated: Literal[True] = True


class Priced(Simulated):
    currency: Literal["USD"] = "USD"


class Confirmed(Priced):
    confirmation_code: str = Field(description="Identifies the booking")
    price: int = Field(description="The total")


def key(name: str) -> str:
    """The same for spellings that differ in case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def proper(name: str) -> str:
    return name.title() if name.islower() else name


def number(low: int, high: int, *seeds: str) -> int:
    """Looks random, but depends only on the seeds."""
    digest = hashlib.sha256("/".join(map(key, seeds)).encode()).digest()
    return low + int.from_bytes(digest[:8]) % (high - low + 1)


def pick(options: Sequence[str], *seeds: str) -> str:
    return options[number(0, len(options) - 1, *seeds)]


def classify(wording: str, patterns: Mapping[str, str]) -> str | None:
    """The first class whose pattern starts a word of the wording."""
    return next(
        (name for name, pattern in patterns.items() if re.search(rf"\b(?:{pattern})", wording, re.I)), None
    )


def dollars(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def new_code(prefix: str) -> str:
    return f"{prefix}-{''.join(secrets.choice(_CODE_CHARACTERS) for _ in range(6))}"


async def keep(store: BookingStore, owner: str, domain: str, booked: Confirmed) -> None:
    await store.add(owner, Booking(booked.confirmation_code, domain, booked.model_dump(mode="json")))


def confirmation(sentence: str, booked: Confirmed) -> str:
    return f"{sentence}: {dollars(booked.price)}, confirmation {booked.confirmation_code} (simulated)."
