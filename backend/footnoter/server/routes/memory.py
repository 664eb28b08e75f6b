"""List and delete what is remembered, and clear a conversation."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from footnoter.core.results import Name
from footnoter.core.schema import Schema
from footnoter.memory.listing import Kind, MemoryPage
from footnoter.server.dependencies import App, Owner, PageSize
from footnoter.server.routes.chat import CURRENT_CHAT, session_id

router = APIRouter(tags=["memory"])


class Clear(Schema):
    memory: bool = Field(default=False, description="Also forget everything that is remembered of you.")
    conversation_id: Name | None = Field(default=None, description="Your current chat if unset.")
    session_name: Name | None = Field(default=None, description="A conversation that `/chat` named.")


class Cleared(Schema):
    status: Literal["success"] = "success"
    conversation_id: str
    memory: bool


@router.get("/memory")
async def list_memories(
    app: App, owner: Owner, kind: Kind | None = None, limit: PageSize = 100, cursor: str | None = None
) -> MemoryPage:
    return await app.memory.page(owner, kind, limit, cursor)


@router.delete("/memory/{id}", status_code=204)
async def delete_memory(app: App, owner: Owner, id: str) -> None:
    await app.memory.delete(owner, id=id)


@router.delete("/memory", status_code=204)
async def delete_all_memories(app: App, owner: Owner) -> None:
    await app.memory.delete(owner)


@router.post("/clear")
async def clear(app: App, owner: Owner, body: Clear | None = None) -> Cleared:
    body = body or Clear()
    id = body.conversation_id or session_id(owner, body.session_name or CURRENT_CHAT)
    await app.runs.cancel_conversation(owner, id)
    await app.conversations.clear(owner, id, must_exist=bool(body.conversation_id))
    if body.memory:
        await app.memory.delete(owner)
    return Cleared(conversation_id=id, memory=body.memory)
