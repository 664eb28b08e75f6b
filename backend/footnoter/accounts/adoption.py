"""Gives an account the data from single-user use.

The account takes that data's owner id, so none of it is rewritten, and ids made from the owner still hold.
"""

import shutil
from pathlib import Path

from sqlalchemy import Connection

from footnoter.accounts.config import AccountsConfig
from footnoter.core.errors import FootnoterError
from footnoter.store import accounts as store
from footnoter.store import owners
from footnoter.store.accounts import Account
from footnoter.store.database import LOCAL_OWNER

_OF_THE_ACCOUNT = {table.name for table in (store.accounts, store.sign_ins, store.api_keys, store.grants)}
# Rows that pass by themselves, and that would clash for no good reason.
_FLEETING = {"rate_limits", "offers"}


def has_own_data(db: Connection, config: AccountsConfig, account: Account) -> bool:
    """A running server keeps documents in memory by owner, so these can move only while none runs."""
    if account.owner == LOCAL_OWNER:
        return False
    return bool(
        owners.holding(db, account.owner) - _OF_THE_ACCOUNT - _FLEETING or _files(config, account.owner)
    )


def adopt(db: Connection, config: AccountsConfig, account: Account) -> None:
    """What the account has already is kept beside it. Afterwards, remove the account's old workspace."""
    if account.owner == LOCAL_OWNER:
        return
    if adopter := store.of_owner(db, LOCAL_OWNER):
        raise FootnoterError("already_adopted", f"{adopter.username} has adopted the single-user data.")
    if LOCAL_OWNER in store.removed_owners(db):
        raise FootnoterError(
            "removal_under_way", "That data is a removed user's, and is being erased. Try again shortly."
        )
    if table := owners.move(db, account.owner, LOCAL_OWNER, dropping=_FLEETING):
        raise _clash(account, f"one of the same {table.replace('_', ' ')}")
    source, target = config.workspace(account.owner), config.workspace(LOCAL_OWNER)
    for name in _files(config, account.owner):
        blocked = any((target / folder).is_file() for folder in name.parents)
        if blocked or ((target / name).exists() and not _same(source / name, target / name)):
            raise _clash(account, f"a workspace file {str(name)!r}")
    if source.exists():
        # Copied, so that nothing is lost if the transaction fails.
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)


def _files(config: AccountsConfig, owner: str) -> list[Path]:
    folder = config.workspace(owner)
    return [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]


def _same(one: Path, other: Path) -> bool:
    return other.is_file() and one.read_bytes() == other.read_bytes()


def _clash(account: Account, what: str) -> FootnoterError:
    return FootnoterError(
        "adoption_clash",
        f"Both {account.username} and the single-user data have {what}, so nothing was changed. "
        "Delete the account's copy, or adopt into a new account.",
    )
