"""What a load balancer or a monitor asks."""

from secrets import compare_digest
from typing import Annotated, Literal

from fastapi import APIRouter, Header
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from footnoter.accounts.users import not_signed_in
from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema
from footnoter.server.dependencies import App, Visitor

router = APIRouter(tags=["status"])


class Probed(Schema):
    status: Literal["ok"] = "ok"


@router.get("/health/live")
async def live() -> Probed:
    """The process answers. Nothing else is checked."""
    return Probed()


@router.get("/health/ready")
async def ready(app: App) -> Probed:
    """503 `not_ready` while the server drains, or when its database or file storage doesn't answer."""
    if faults := await app.readiness.faults():
        raise FootnoterError("not_ready", f"Not ready: {', '.join(faults)}.")
    return Probed()


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(
    app: App, caller: Visitor, authorization: Annotated[str, Header(include_in_schema=False)] = ""
) -> PlainTextResponse:
    """For Prometheus. With accounts, it needs an admin's key, or FOOTNOTER_METRICS_TOKEN as the bearer token."""
    if not _carries(authorization, app.settings.metrics_token):
        if caller is None:
            raise not_signed_in()
        if not caller.admin:
            raise FootnoterError("not_granted", "Metrics need an admin's key, or FOOTNOTER_METRICS_TOKEN.")
    return PlainTextResponse(await app.telemetry.metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _carries(authorization: str, token: str | None) -> bool:
    scheme, _, given = authorization.partition(" ")
    return bool(
        token and scheme.lower() == "bearer" and compare_digest(given.strip().encode(), token.encode())
    )
