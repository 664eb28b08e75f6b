"""What `footnoter users` does. It starts no job, and a running server sees each change at once."""

import getpass
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import typer
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection

from footnoter.accounts import adoption, credentials, keys, removal, users
from footnoter.accounts.quotas import Quotas
from footnoter.core.errors import FootnoterError
from footnoter.data_folder import owning
from footnoter.settings import Settings, load_settings
from footnoter.store import accounts as store
from footnoter.store import placement
from footnoter.store.accounts import Account
from footnoter.store.database import LOCAL_OWNER, Database
from footnoter.store.files import FileStore
from footnoter.store.presence import has_server
from footnoter.tool_servers import restricted_servers
from footnoter.wiring import accounts_config, open_database

_ERASING_SECONDS = 60
_POLL_SECONDS = 0.1


class Manager:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._config = accounts_config(settings)
        self._database = database

    def add(self, username: str, admin: bool, adopt: bool, from_stdin: bool) -> None:
        name = credentials.valid_username(username)
        with self._database.reading() as db:
            users.require_free(db, name)
        hashed = _new_password_hash(name, from_stdin)
        with self._database.writing() as db:
            account = users.add(db, name, hashed, admin)
            if adopt:
                adoption.adopt(db, self._config, account)
        print(f"Added {name}{', an admin' * admin}{', with the single-user data' * adopt}.")
        if not self._config.on:
            print("Accounts are off here. Serve with FOOTNOTER_AUTH=accounts to use them.", file=sys.stderr)

    def show(self) -> None:
        # Through other storage, the sizes would lack the workspaces.
        self._require_its_files()
        quotas = Quotas(self._config, self._database)
        with self._database.reading() as db:
            everyone = store.everyone(db)
            width = max((len(account.username) for account in everyone), default=0)
            for account in everyone:
                notes = [f"granted {server}" for server in sorted(store.granted(db, account.owner))]
                notes += ["adopted the single-user data"] * (account.owner == LOCAL_OWNER)
                role, megabytes = (
                    "admin" if account.admin else "user",
                    quotas.used_bytes(db, account.owner) / 2**20,
                )
                print(
                    f"{account.username:{width}}  {role:5}  {megabytes:8.1f} MB  {', '.join(notes)}".rstrip()
                )
            if not users.has_admin(db):
                print(users.NO_ADMIN, file=sys.stderr)

    def set_password(self, username: str, from_stdin: bool, revoke_keys: bool) -> None:
        hashed = _new_password_hash(self._account(username).username, from_stdin)
        with self._database.writing() as db:
            account = users.require(db, username)
            store.set_password(db, account.owner, hashed)
            if revoke_keys:
                keys.revoke_all(db, account.owner)
        print(f"{account.username} has a new password, and is signed out everywhere.")

    def make_key(self, username: str, name: str) -> None:
        try:
            name = TypeAdapter(keys.KeyName).validate_python(name)
        except ValidationError:
            raise FootnoterError(
                "invalid_request", f"--name takes 1 to {keys.LONGEST_NAME} characters."
            ) from None
        with self._database.writing() as db:
            made = keys.create(db, users.require(db, username).owner, name)
        print(made.key)

    def remove(self, username: str, confirmed: bool) -> None:
        account = self._account(username)
        adopted = ", the adopted single-user data too" * (account.owner == LOCAL_OWNER)
        if not confirmed:
            typer.confirm(f"Delete {account.username} and all their data{adopted}?", abort=True, err=True)
        with self._database.writing() as db:
            store.remove(db, owner := users.require(db, username).owner)
        if self._erased(owner):
            print(f"Removed {account.username} and their data.")
        else:
            print(f"Removed {account.username}. The server has yet to erase their data; see its log.")

    def grant(self, username: str, server: str) -> None:
        restricted = restricted_servers(self._settings)
        if (server := server.lower()) not in restricted:
            raise FootnoterError(
                "unknown_tool_server",
                f"No server called {server!r} needs a grant. These do: {', '.join(sorted(restricted))}.",
            )
        with self._database.writing() as db:
            account = users.require(db, username)
            store.grant(db, account.owner, server)
        print(f"{account.username} may use {server}.")

    def revoke(self, username: str, server: str) -> None:
        with self._database.writing() as db:
            account = users.require(db, username)
            if account.admin:
                raise FootnoterError("not_granted", f"{account.username} is an admin, and needs no grant.")
            if not store.revoke(db, account.owner, server.lower()):
                raise FootnoterError("not_granted", f"{account.username} has no grant for {server!r}.")
        print(f"{account.username} may no longer use {server.lower()}.")

    def adopt(self, username: str) -> None:
        self._require_its_files()
        with ExitStack() as stack:
            with self._database.writing() as db:
                account = users.require(db, username)
                if adoption.has_own_data(db, self._config, account) and not self._is_alone(db, stack):
                    raise FootnoterError(
                        "data_folder_in_use",
                        f"{account.username} has data already. Stop every server while the two are merged.",
                    )
                adoption.adopt(db, self._config, account)
            if account.owner != LOCAL_OWNER:
                self._config.workspaces.remove(account.owner)
        print(f"{account.username} has the single-user data.")

    def _require_its_files(self) -> None:
        placement.check(self._database, FileStore(self._config.data_dir, self._config.objects))

    def _account(self, username: str) -> Account:
        with self._database.reading() as db:
            return users.require(db, username)

    def _erased(self, owner: str) -> bool:
        """A running server does the erasing, since it has runs to stop and caches to drop."""
        deadline = time.monotonic() + _ERASING_SECONDS
        while time.monotonic() < deadline:
            with ExitStack() as stack:
                with self._database.reading() as db:
                    alone = self._is_alone(db, stack)
                    if owner not in store.removed_owners(db):
                        return True
                if alone:
                    removal.erase(self._config, self._database, owner)
                    return True
            time.sleep(_POLL_SECONDS)
        return False

    def _is_alone(self, db: Connection, stack: ExitStack) -> bool:
        """Whether no server has the library. On SQLite, none can start until `stack` closes."""
        if self._database.is_shared:
            return not has_server(db)
        try:
            stack.enter_context(owning(self._settings.data_dir))
        except FootnoterError as error:
            if error.code != "data_folder_in_use":
                raise
            return False
        return True


@contextmanager
def managing() -> Iterator[Manager]:
    settings = load_settings()
    try:
        with closing(open_database(settings)) as database:
            # An account made now would keep the restore from being run again.
            with database.reading() as db:
                placement.require_restored(db)
            yield Manager(settings, database)
    except BrokenPipeError:
        raise
    except OSError as error:
        detail = (
            f"Can't use {error.filename or settings.data_dir} ({error.strerror}). Check FOOTNOTER_DATA_DIR."
        )
        raise FootnoterError("data_folder_unusable", detail) from error


def _new_password_hash(username: str, from_stdin: bool) -> str:
    if from_stdin:
        password = sys.stdin.readline(2 * credentials.LONGEST_PASSWORD).rstrip("\r\n")
    elif sys.stdin.isatty():
        password = getpass.getpass(f"New password for {username}: ")
        credentials.check_new_password(password)
        if getpass.getpass("Once more: ") != password:
            raise FootnoterError("invalid_password", "The two passwords differ, so nothing was changed.")
    else:
        raise FootnoterError("password_required", "There is no terminal to ask in. Use --password-stdin.")
    credentials.check_new_password(password)
    return credentials.hash_password(password)
