"""What routes are handed."""

from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from footnoter.accounts.service import Caller
from footnoter.accounts.users import not_signed_in
from footnoter.core.paging import Window
from footnoter.wiring import Services

# Only describes the header in the schema. The `Authentication` middleware has read it already.
_BEARER = HTTPBearer(auto_error=False, description="With accounts on: a token from /login, or an API key.")


async def _services(request: Request) -> Services:
    services: Services = request.state.services
    return services


async def _visitor(request: Request) -> Caller | None:
    caller: Caller | None = request.state.caller
    return caller


Visitor = Annotated[Caller | None, Depends(_visitor)]


async def _signed_in(caller: Visitor, _: Annotated[object, Depends(_BEARER)]) -> Caller:
    if caller is None:
        raise not_signed_in()
    return caller


SignedIn = Annotated[Caller, Depends(_signed_in)]


async def _owner(caller: SignedIn) -> str:
    return caller.owner


App = Annotated[Services, Depends(_services)]
Owner = Annotated[str, Depends(_owner)]
_LONGEST_PAGE = 1000
PageSize = Annotated[int, Query(ge=1, le=_LONGEST_PAGE)]


async def _window(
    limit: Annotated[int | None, Query(ge=1, le=_LONGEST_PAGE, description="All of them if unset.")] = None,
    cursor: str | None = None,
) -> Window:
    return Window(limit, cursor)


Paging = Annotated[Window, Depends(_window)]
