"""List, read, rename and delete conversations."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from footnoter.core.results import Query
from footnoter.core.schema import Schema
from footnoter.runs.conversations import Conversation, ConversationPage
from footnoter.server.dependencies import App, Owner, PageSize, Paging

router = APIRouter(prefix="/conversations", tags=["conversations"])


class Rename(Schema):
    title: Annotated[Query, Field(max_length=200)]


@router.get("")
async def list_conversations(
    app: App, owner: Owner, limit: PageSize = 100, cursor: str | None = None
) -> ConversationPage:
    return await app.conversations.page(owner, limit, cursor)


@router.get("/{id}")
async def get_conversation(app: App, owner: Owner, id: str, paging: Paging) -> Conversation:
    """`limit` and `cursor` page through its turns, oldest first."""
    return await app.conversations.get(owner, id, paging)


@router.patch("/{id}")
async def rename_conversation(app: App, owner: Owner, id: str, body: Rename) -> Conversation:
    return await app.conversations.rename(owner, id, body.title)


@router.delete("/{id}", status_code=204)
async def delete_conversation(app: App, owner: Owner, id: str) -> None:
    await app.runs.cancel_conversation(owner, id)
    await app.conversations.delete(owner, id)
