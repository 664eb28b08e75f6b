"""Makes and finds accounts. Each function is part of a transaction."""

import uuid

from sqlalchemy import Connection

from footnoter.accounts.credentials import is_username, normalised
from footnoter.core.errors import FootnoterError
from footnoter.store import accounts as store
from footnoter.store.accounts import Account

NO_ADMIN = "There is no admin. Make one with `footnoter users add NAME --admin --adopt`."


def not_signed_in() -> FootnoterError:
    return FootnoterError(
        "not_signed_in",
        "You are not signed in, or no longer. Send a token from POST /login, or an API key, "
        "as `Authorization: Bearer`.",
    )


def find(db: Connection, username: str) -> Account | None:
    return store.named(db, name) if is_username(name := normalised(username)) else None


def require(db: Connection, username: str) -> Account:
    if (account := find(db, username)) is None:
        raise FootnoterError("unknown_user", f"There is no user {username!r}. See `footnoter users list`.")
    return account


def require_free(db: Connection, username: str) -> None:
    if find(db, username):
        raise _taken(username)


def add(db: Connection, username: str, password_hash: str, admin: bool = False) -> Account:
    """The owner id is random, so whoever takes the name of a removed user gets nothing of theirs."""
    account = Account(uuid.uuid4().hex, username, password_hash, admin)
    if not store.add(db, account):
        raise _taken(username)
    return account


def has_admin(db: Connection) -> bool:
    return any(account.admin for account in store.everyone(db))


def _taken(username: str) -> FootnoterError:
    return FootnoterError("username_taken", f"The username {username!r} is taken. Choose another.")
