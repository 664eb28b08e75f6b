"""What routes are handed."""

from typing import Annotated

from fastapi import Depends, Query, Request

from footnoter.store.database import LOCAL_OWNER
from footnoter.wiring import Services


async def _services(request: Request) -> Services:
    services: Services = request.state.services
    return services


async def _owner() -> str:
    return LOCAL_OWNER


App = Annotated[Services, Depends(_services)]
Owner = Annotated[str, Depends(_owner)]
PageSize = Annotated[int, Query(ge=1, le=1000)]
