"""Register, sign in and out, and manage one's password and keys."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field

from footnoter.accounts import keys
from footnoter.accounts.credentials import LONGEST_PASSWORD
from footnoter.accounts.keys import KeyName, KeyPage, NewKey
from footnoter.accounts.service import Accounts, Token
from footnoter.core.errors import FootnoterError
from footnoter.core.results import Name
from footnoter.core.schema import Schema
from footnoter.server.authentication import COOKIE
from footnoter.server.dependencies import App, Owner, PageSize, SignedIn

router = APIRouter(tags=["accounts"])

Password = Annotated[str, Field(max_length=LONGEST_PASSWORD, repr=False)]


class Auth(Schema):
    mode: Literal["none", "accounts"]
    signup: Literal["open", "closed"]


class Credentials(Schema):
    username: Name
    password: Password


class Registered(Schema):
    username: str


class PasswordChange(Schema):
    current_password: Password
    new_password: Password


class Storage(Schema):
    used_bytes: int
    quota_bytes: int | None


class Me(Schema):
    username: str | None = Field(description="Null while accounts are off.")
    admin: bool
    storage: Storage
    withheld: list[str] = Field(description="Tool servers that need a grant from the admin.")


class KeyRequest(Schema):
    name: KeyName


async def _accounts(app: App) -> Accounts:
    if not app.accounts.config.on:
        raise FootnoterError(
            "accounts_off",
            "Accounts are off on this server, so no sign-in is needed. FOOTNOTER_AUTH=accounts turns them on.",
        )
    return app.accounts


AccountsOn = Annotated[Accounts, Depends(_accounts)]


@router.get("/auth")
async def get_auth(app: App) -> Auth:
    """Whether this server asks for a sign-in, and lets people register."""
    config = app.accounts.config
    return Auth(mode=config.auth, signup=config.signup if config.on else "closed")


@router.post("/register")
async def register(accounts: AccountsOn, body: Credentials, request: Request) -> Registered:
    """Makes an account, which is never an admin. It does not sign in."""
    account = await accounts.register(body.username, body.password, _address(request))
    return Registered(username=account.username)


@router.post("/login")
async def login(accounts: AccountsOn, body: Credentials, request: Request, response: Response) -> Token:
    """Gives a bearer token, and sets the same as a cookie."""
    token = await accounts.login(body.username, body.password, _address(request))
    _set_cookie(request, response, token.access_token, token.expires_in)
    return token


@router.post("/logout", status_code=204)
async def logout(accounts: AccountsOn, caller: SignedIn, request: Request, response: Response) -> None:
    """Ends this token, and no other."""
    if caller.sign_in is None:
        raise FootnoterError(
            "token_required", "An API key has no sign-in to end. DELETE /keys/{id} revokes it."
        )
    await accounts.logout(caller.sign_in)
    _set_cookie(request, response, "", 0)


@router.get("/me")
async def get_me(app: App, caller: SignedIn) -> Me:
    accounts = app.accounts
    used = await accounts.database.read(lambda db: accounts.quotas.used_bytes(db, caller.owner))
    withheld = await app.grants.withheld(caller.owner)
    return Me(
        username=caller.username,
        admin=caller.admin,
        storage=Storage(used_bytes=used, quota_bytes=accounts.config.quota_bytes),
        withheld=[s.name for s in app.tools.servers() if s.name in withheld and s.state != "off"],
    )


@router.post("/me/password")
async def change_password(
    accounts: AccountsOn, caller: SignedIn, body: PasswordChange, request: Request, response: Response
) -> Token:
    """Ends every token of the account, and gives a new one as /login does. API keys stay."""
    token = await accounts.change_password(
        caller.username or "", body.current_password, body.new_password, _address(request)
    )
    _set_cookie(request, response, token.access_token, token.expires_in)
    return token


@router.get("/keys")
async def list_keys(
    accounts: AccountsOn, owner: Owner, limit: PageSize = 100, cursor: str | None = None
) -> KeyPage:
    return await accounts.database.read(lambda db: keys.page(db, owner, limit, cursor))


@router.post("/keys")
async def create_key(accounts: AccountsOn, caller: SignedIn, body: KeyRequest) -> NewKey:
    """Needs a token: a key that could make keys would outlive its own revoking."""
    if caller.sign_in is None:
        raise FootnoterError("token_required", "An API key can't make keys. Use a token from POST /login.")
    return await accounts.database.write(lambda db: keys.create(db, caller.owner, body.name))


@router.delete("/keys/{id}", status_code=204)
async def revoke_key(accounts: AccountsOn, owner: Owner, id: str) -> None:
    await accounts.database.write(lambda db: keys.revoke(db, owner, id))


def _address(request: Request) -> str:
    """Behind a trusted proxy, uvicorn has put X-Forwarded-For here."""
    return request.client.host if request.client else ""


def _set_cookie(request: Request, response: Response, token: str, seconds: int) -> None:
    # The Origin shows https even when the proxy in front is not one that is trusted.
    secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https://")
    response.set_cookie(COOKIE, token, max_age=seconds, httponly=True, samesite="strict", secure=secure)
