"""Footnoter as a model, for OpenAI's clients."""

import uuid
from typing import Literal

from fastapi import APIRouter, Request, Response

from footnoter.core.errors import FootnoterError
from footnoter.core.paging import Paged
from footnoter.core.schema import Schema
from footnoter.runs.continuing import TURNS_COMPARED, conversation_ending_in
from footnoter.runs.screening.screen import Screen
from footnoter.server.completions.errors import OpenAIErrorBody
from footnoter.server.completions.replies import ChatCompletion, Reply
from footnoter.server.completions.requests import DEFAULT_MODEL, CompletionRequest, unknown_model
from footnoter.server.completions.responses import CompletionResponse
from footnoter.server.dependencies import App, Owner, Paging

router = APIRouter(
    prefix="/v1",
    tags=["openai"],
    responses={"default": {"model": OpenAIErrorBody, "description": "An error, in OpenAI's shape."}},
)


class ModelCard(Schema):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "footnoter"


class ModelList(Paged):
    object: Literal["list"] = "list"
    data: list[ModelCard]


async def _model_ids(app: App) -> list[str]:
    ids = [DEFAULT_MODEL]
    for provider in await app.models.providers():
        if provider.available:
            prefix = f"{DEFAULT_MODEL}/{provider.name}"
            ids += [prefix, *(f"{prefix}/{model}" for model in dict.fromkeys(provider.models))]
    return ids


@router.get("/models")
async def list_models(app: App, _: Owner, paging: Paging) -> ModelList:
    """`footnoter` is the server's default. The others name a provider, or one of its models."""
    ids, cursor = paging.cut(await _model_ids(app), str)
    return ModelList(data=[ModelCard(id=id) for id in ids], next_cursor=cursor)


@router.get("/models/{id:path}")
async def get_model(app: App, _: Owner, id: str) -> ModelCard:
    if id not in await _model_ids(app):
        raise unknown_model(id)
    return ModelCard(id=id)


async def _start(app: App, owner: str, body: CompletionRequest) -> str:
    request, exchanges = body.question(), body.exchanges()
    if request.conversation_id or not exchanges:
        return await app.runs.start(owner, request)
    await app.accounts.limits.check_run(owner)
    screen = await Screen.of(app.hook, app.database, owner)
    request = await screen.request(request)
    # The questions as they were stored, beside the answers as they were given.
    latest = [(q, a) for asked, a in exchanges[-2 * TURNS_COMPARED :] if (q := await screen.earlier(asked))]
    if latest:
        request.conversation_id = await app.database.read(
            lambda db: conversation_ending_in(db, owner, latest)
        )
    if request.conversation_id or not (exchanges := await screen.exchanges(exchanges)):
        return await app.runs.start(owner, request)
    request.conversation_id = opened = str(uuid.uuid4())
    await app.conversations.open(owner, opened, exchanges[0][0], exchanges)
    try:
        return await app.runs.start(owner, request)
    except FootnoterError:
        await app.conversations.delete(owner, opened)
        raise


@router.post("/chat/completions", response_model=ChatCompletion)
async def create_chat_completion(app: App, owner: Owner, body: CompletionRequest, http: Request) -> Response:
    """The answer with its sources below it, and the Result in `footnoter`. With `stream`, the same in chunks."""
    reply = Reply(
        run_id=await _start(app, owner, body),
        model=body.model or DEFAULT_MODEL,
        address=str(http.base_url).rstrip("/"),
        notes=body.notes,
        include_usage=bool(body.stream_options and body.stream_options.include_usage),
    )
    return CompletionResponse(app.runs, owner, reply, bool(body.stream))
