"""The same runs, for clients that think in chat messages."""

import uuid
from itertools import pairwise
from typing import Literal, Self

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field, model_validator

from footnoter.core.errors import FootnoterError
from footnoter.core.results import Name, Options, Query, Request, Result, RunStatus, Text
from footnoter.core.schema import Schema
from footnoter.runs.idempotency import IdempotencyKey
from footnoter.runs.screening.screen import Screen
from footnoter.server.dependencies import App, Owner
from footnoter.server.routes.questions import KeyHeader
from footnoter.server.sse import EVENT_RESPONSES, event_stream

router = APIRouter(tags=["chat"])

_SESSIONS = uuid.UUID("0b6f3f1e-52c4-4d0b-8f0e-3a7d9c41e6a2")
CURRENT_CHAT = "Current chat"


class ChatMessage(Schema):
    role: Literal["system", "user", "assistant"]
    content: Text

    @property
    def is_a_question(self) -> bool:
        return self.role == "user" and bool(self.content.replace("\x00", "").strip())


class Chat(Options):
    message: Query | None = Field(default=None, description="Continues your current chat.")
    messages: list[ChatMessage] | None = Field(
        default=None, max_length=1000, description="A whole exchange, ending in the user's turn."
    )
    session_name: Name | None = Field(default=None, description="Names a conversation that the server keeps.")

    @model_validator(mode="after")
    def _ends_in_a_question(self) -> Self:
        if (self.message is None) == (not self.messages):
            raise ValueError("send either `message` or `messages`")
        if self.messages and not self.messages[-1].is_a_question:
            raise ValueError("the last of `messages` must be the user's, and not blank")
        return self


class ChatResult(Result):
    status: Literal["success", "error"]  # type: ignore[assignment]
    run_status: RunStatus
    response: str


def session_id(owner: str, name: str) -> str:
    return str(uuid.uuid5(_SESSIONS, f"{owner}/{name}"))


async def _start(app: App, owner: str, chat: Chat, header: str | None) -> str:
    key = IdempotencyKey.of(header, chat)
    if repeated := await app.runs.started_with(owner, key):
        return repeated
    *earlier, latest = chat.messages or [ChatMessage(role="user", content=chat.message or "")]
    request = Request(query=latest.content, **chat.model_dump(include=set(Options.model_fields)))
    name = chat.session_name or (CURRENT_CHAT if chat.message else None)
    if not request.conversation_id and (name or earlier):
        # So that a request over the limit leaves no conversation behind.
        await app.accounts.limits.check_run(owner)
        await app.models.require_room(owner, request.provider, request.model)
        screen = await Screen.of(app.hook, app.database, owner)
        request = await screen.request(request)
        id = session_id(owner, name) if name else str(uuid.uuid4())
        exchanges = [
            (asked.content, answered.content)
            for asked, answered in pairwise(earlier)
            if asked.is_a_question and answered.role == "assistant"
        ]
        await app.conversations.open(owner, id, name or request.query, await screen.exchanges(exchanges))
        request.conversation_id = id
    opened = None if name or chat.conversation_id else request.conversation_id
    try:
        run_id = await app.runs.start(owner, request, key)
    except FootnoterError:
        if opened:
            await app.conversations.delete(owner, opened)
        raise
    # Repeats that arrived together each opened a conversation, and the run is in one of them.
    if key and opened and (await app.runs.result(owner, run_id)).conversation_id != opened:
        await app.conversations.delete(owner, opened)
    return run_id


@router.post("/chat")
async def chat(app: App, owner: Owner, body: Chat, key: KeyHeader = None) -> ChatResult:
    result = await app.runs.wait(owner, await _start(app, owner, body, key))
    waiting = ", ".join(approval.tool for approval in result.approvals)
    response = (
        result.error.detail
        if result.error
        else f"Waiting for approval to call {waiting}."
        if waiting
        else result.answer
    )
    status = "error" if result.status in ("failed", "cancelled") else "success"
    return ChatResult.model_validate(
        dict(result) | {"status": status, "run_status": result.status, "response": response}
    )


@router.post("/chat/stream", responses=EVENT_RESPONSES)
async def chat_stream(app: App, owner: Owner, body: Chat, key: KeyHeader = None) -> StreamingResponse:
    return event_stream(await app.runs.follow(owner, await _start(app, owner, body, key)))
