"""What a load balancer or a monitor asks."""

from typing import Literal

from fastapi import APIRouter

from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema
from footnoter.server.dependencies import App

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
