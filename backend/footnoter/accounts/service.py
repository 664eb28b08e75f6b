"""Registers people, signs them in and out, and says whose a token or key is."""

import math
import secrets
import time
from dataclasses import dataclass
from typing import Literal

import jwt
from sqlalchemy import Connection

from footnoter.accounts import credentials, users
from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.credentials import HashingPool, digest
from footnoter.accounts.keys import KEY_START
from footnoter.accounts.limits import Limits
from footnoter.accounts.quotas import Quotas
from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema
from footnoter.store import accounts as store
from footnoter.store.accounts import Account
from footnoter.store.database import LOCAL_OWNER, Database

_ALGORITHM = "HS256"
# Other programs may sign with the same JWT_SECRET_KEY.
_AUDIENCE = "footnoter"
_KEY_USE_PRECISION_SECONDS = 60


@dataclass(frozen=True)
class Caller:
    owner: str
    username: str | None
    admin: bool
    # What the database knows this sign-in by. None for an API key.
    sign_in: str | None = None


# Without accounts, every caller.
OPERATOR = Caller(LOCAL_OWNER, None, admin=True)


class Token(Schema):
    access_token: str
    token_type: Literal["bearer"] = "bearer"
    expires_in: int


class Accounts:
    def __init__(self, config: AccountsConfig, database: Database) -> None:
        self.config = config
        self.database = database
        self.limits = Limits(config, database)
        self.quotas = Quotas(config, database)
        self._hashing = HashingPool()
        self._secret = config.jwt_secret_key

    def close(self) -> None:
        self._hashing.close()

    async def identify(self, credential: str | None) -> Caller | None:
        """Whose token or key this is. Asks the database each time, so that revoking one holds at once."""
        if not self.config.on:
            return OPERATOR
        if not credential or not credential.isascii():
            return None
        return await (self._by_key if credential.startswith(KEY_START) else self._by_token)(credential)

    async def register(self, username: str, password: str, address: str) -> Account:
        if self.config.signup != "open":
            raise FootnoterError(
                "signup_closed",
                "Sign-up is closed. Ask the admin, who makes accounts with `footnoter users add`.",
            )
        name = credentials.valid_username(username)
        credentials.check_new_password(password)
        await self.limits.count_registration(name, address)
        await self.database.read(lambda db: users.require_free(db, name))
        hashed = await self._hashing.run(lambda: credentials.hash_password(password))
        return await self.database.write(lambda db: users.add(db, name, hashed))

    async def login(self, username: str, password: str, address: str) -> Token:
        account = await self._verified(credentials.normalised(username), password, address)
        if account is None:
            raise _wrong_credentials()
        return await self._sign_in(account, address)

    async def change_password(self, username: str, current: str, new: str, address: str) -> Token:
        """Ends every sign-in, and begins a new one."""
        credentials.check_new_password(new)
        account = await self._verified(username, current, address)
        if account is None:
            raise FootnoterError("wrong_credentials", "That is not your current password.")
        hashed = await self._hashing.run(lambda: credentials.hash_password(new))
        return await self._sign_in(account, address, new_password_hash=hashed)

    async def logout(self, sign_in: str) -> None:
        await self.database.write(lambda db: store.end_sign_in(db, sign_in))

    async def _verified(self, username: str, password: str, address: str) -> Account | None:
        await self.limits.count_login(username, address)
        account = await self.database.read(lambda db: users.find(db, username))
        known = account.password_hash if account else None
        return account if await self._hashing.run(lambda: credentials.is_password(password, known)) else None

    async def _sign_in(self, account: Account, address: str, new_password_hash: str | None = None) -> Token:
        id, seconds = secrets.token_urlsafe(24), math.ceil(self.config.jwt_expire_minutes * 60)
        expires_at = int(time.time()) + seconds

        def record(db: Connection) -> None:
            # The password may have been changed, or the account removed, during the hashing.
            if store.locked(db, account.owner) != account:
                raise _wrong_credentials()
            if new_password_hash:
                store.set_password(db, account.owner, new_password_hash)
            store.add_sign_in(db, account.owner, digest(id), expires_at)
            self.limits.excuse_login(db, account.username, address)

        await self.database.write(record)
        claims = {"sub": account.username, "aud": _AUDIENCE, "jti": id, "exp": expires_at}
        token = jwt.encode(claims, await self._signing_secret(), _ALGORITHM)
        return Token(access_token=token, expires_in=seconds)

    async def _by_token(self, token: str) -> Caller | None:
        secret = await self._signing_secret()
        try:
            claims = jwt.decode(
                token, secret, [_ALGORITHM], audience=_AUDIENCE, options={"require": ["exp", "jti"]}
            )
        except jwt.InvalidTokenError:
            return None
        sign_in = digest(claims["jti"])
        account = await self.database.read(lambda db: store.signed_in(db, sign_in))
        return Caller(account.owner, account.username, account.admin, sign_in) if account else None

    async def _by_key(self, key: str) -> Caller | None:
        found = await self.database.read(lambda db: store.key_holder(db, digest(key)))
        if found is None:
            return None
        account, last_used_at = found
        if time.time() - (last_used_at or 0) > _KEY_USE_PRECISION_SECONDS:
            await self.database.write(lambda db: store.note_key_use(db, digest(key)))
        return Caller(account.owner, account.username, account.admin)

    async def _signing_secret(self) -> str:
        if self._secret is None:
            proposed = secrets.token_urlsafe(48)
            self._secret = await self.database.write(lambda db: store.keep_secret(db, "jwt", proposed))
        return self._secret


def _wrong_credentials() -> FootnoterError:
    return FootnoterError("wrong_credentials", "The username or the password is wrong.")
