"""What a username and a password may be, and how secrets are hashed."""

import asyncio
import hashlib
import re
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from footnoter.core.errors import FootnoterError, TryLater

T = TypeVar("T")

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1024
LONGEST_USERNAME = 64
# ASCII only, so that no name can pass for another.
_USERNAME = re.compile(rf"[a-z0-9][a-z0-9._@+-]{{0,{LONGEST_USERNAME - 1}}}")
# Each hash takes 64 MB.
_HASHES_AT_ONCE = 2
_MOST_WAITING = 64
_BUSY_SECONDS = 5

_hasher = PasswordHasher()


def normalised(username: str) -> str:
    return unicodedata.normalize("NFKC", username).strip().casefold()


def is_username(name: str) -> bool:
    return bool(_USERNAME.fullmatch(name))


def valid_username(username: str) -> str:
    if not is_username(name := normalised(username)):
        raise FootnoterError(
            "invalid_username",
            f"A username has 1 to {LONGEST_USERNAME} characters from a-z, 0-9 and . _ @ + -, "
            "and starts with a letter or digit.",
        )
    return name


def check_new_password(password: str) -> None:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise FootnoterError(
            "invalid_password", f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters."
        )


def hash_password(password: str) -> str:
    return _hasher.hash(_bytes(password))


def is_password(password: str, password_hash: str | None) -> bool:
    """Takes as long without a hash as with one, so that the time doesn't tell who has an account."""
    if password_hash is None:
        hash_password(password)
        return False
    try:
        return _hasher.verify(password_hash, _bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def digest(secret: str) -> str:
    """For random secrets, which are too long to guess and so need no slow hash."""
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()


def _bytes(password: str) -> bytes:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


class HashingPool:
    """Threads of its own, so that a flood of logins takes neither the event loop nor questions' threads."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_HASHES_AT_ONCE, thread_name_prefix="hashing")
        self._waiting = 0

    async def run(self, work: Callable[[], T]) -> T:
        if self._waiting >= _MOST_WAITING:
            raise TryLater(
                "rate_limited", "Too many people are signing in. Try again shortly.", _BUSY_SECONDS
            )
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
