"""Gives an account the data from single-user use.

The account takes that data's owner id, so none of it is rewritten, and ids made from the owner still hold.
"""

from pathlib import PurePosixPath

from sqlalchemy import Connection

from footnoter.accounts.config import AccountsConfig
from footnoter.core.errors import FootnoterError
from footnoter.store import accounts as store
from footnoter.store import owners
from footnoter.store.accounts import Account
from footnoter.store.database import LOCAL_OWNER
from footnoter.store.workspaces import Workspaces

_OF_THE_ACCOUNT = {table.name for table in (store.accounts, store.sign_ins, store.api_keys, store.grants)}
# Rows that pass by themselves, and that would clash for no good reason.
_FLEETING = {"rate_limits", "offers"}


def has_own_data(db: Connection, config: AccountsConfig, account: Account) -> bool:
    """A running server keeps documents in memory by owner, so these can move only while none runs."""
    if account.owner == LOCAL_OWNER:
        return False
    return bool(
        owners.holding(db, account.owner) - _OF_THE_ACCOUNT - _FLEETING
        or config.workspaces.sizes(account.owner)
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
    if name := _clashing_file(config.workspaces, account.owner):
        raise _clash(account, f"a workspace file {name!r}")
    # Copied, so that nothing is lost if the transaction fails.
    config.workspaces.copy(account.owner, LOCAL_OWNER)


def _clashing_file(workspaces: Workspaces, owner: str) -> str | None:
    held = workspaces.sizes(LOCAL_OWNER)
    folders = {folder for name in held for folder in _folders(name)}
    for name in workspaces.sizes(owner):
        differs = name in held and workspaces.read(owner, name) != workspaces.read(LOCAL_OWNER, name)
        if differs or name in folders or any(folder in held for folder in _folders(name)):
            return name
    return None


def _folders(name: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(name).parents]


def _clash(account: Account, what: str) -> FootnoterError:
    return FootnoterError(
        "adoption_clash",
        f"Both {account.username} and the single-user data have {what}, so nothing was changed. "
        "Delete the account's copy, or adopt into a new account.",
    )
