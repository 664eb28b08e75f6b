"""Ask, plan, and follow or stop a run."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse

from footnoter.core.errors import TryLater
from footnoter.core.results import Decision, Plan, Request, Result
from footnoter.runs.attachments import find_attachment
from footnoter.runs.comparison_files import as_csv, as_markdown
from footnoter.runs.idempotency import IdempotencyKey
from footnoter.server.dependencies import App, Owner
from footnoter.server.problems import problem, problem_for
from footnoter.server.sse import EVENT_RESPONSES, event_stream

router = APIRouter(tags=["questions"])

KeyHeader = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        pattern="^[ -~]+$",
        description="For 24 hours, the same key and body give the same run instead of a new one.",
    ),
]


@router.post("/orchestrate", response_model=Result)
async def orchestrate(app: App, owner: Owner, request: Request, key: KeyHeader = None) -> Result | Response:
    """Answers a question. A run that fails outright is an error, with its `run_id`."""
    return await _awaited(app, owner, await app.runs.start(owner, request, IdempotencyKey.of(key, request)))


async def _awaited(app: App, owner: str, run_id: str) -> Result | Response:
    try:
        return _result_or_problem(await app.runs.wait(owner, run_id))
    except TryLater as error:
        return problem_for(error, run_id=run_id)


def _result_or_problem(result: Result) -> Result | Response:
    if result.error:
        ids = {"run_id": result.run_id, "conversation_id": result.conversation_id}
        return problem(result.error.code, result.error.detail, None, **ids)
    return result


@router.post("/orchestrate/stream", responses=EVENT_RESPONSES)
async def orchestrate_stream(
    app: App, owner: Owner, request: Request, key: KeyHeader = None
) -> StreamingResponse:
    """The same, as events. The run goes on if the client leaves."""
    run_id = await app.runs.start(owner, request, IdempotencyKey.of(key, request))
    return event_stream(await app.runs.follow(owner, run_id))


@router.post("/plan")
async def plan(app: App, owner: Owner, request: Request) -> Plan:
    """The plan alone. Nothing is run or stored."""
    return await app.runs.plan(owner, request)


@router.get("/runs/{id}")
async def get_run(app: App, owner: Owner, id: str) -> Result:
    return await app.runs.result(owner, id)


@router.get("/runs/{id}/events", responses=EVENT_RESPONSES)
async def get_events(
    app: App, owner: Owner, id: str, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0
) -> StreamingResponse:
    """Replays the events after `Last-Event-ID`, then follows the run."""
    return event_stream(await app.runs.follow(owner, id, last_event_id))


@router.post("/runs/{id}/cancel")
async def cancel_run(app: App, owner: Owner, id: str) -> Result:
    """Stops the run. One that has ended is returned as it is."""
    return await app.runs.cancel(owner, id)


@router.post("/runs/{id}/approvals/{approval_id}", response_model=Result)
async def decide(
    app: App, owner: Owner, id: str, approval_id: str, decision: Decision, wait: bool = True
) -> Result | Response:
    """Approves, edits or denies a call. Returns when the run ends or pauses again, or at once without `wait`."""
    await app.runs.decide(owner, id, approval_id, decision)
    return await _awaited(app, owner, id) if wait else _result_or_problem(await app.runs.result(owner, id))


@router.get("/runs/{id}/attachments/{filename}", response_class=Response)
async def get_attachment(app: App, owner: Owner, id: str, filename: str) -> Response:
    """A file that one of the run's tool results carries, such as `itinerary.ics`."""
    media_type, text = find_attachment(await app.runs.result(owner, id), filename)
    return _download(filename, media_type, text)


@router.get("/runs/{id}/comparison.csv", response_class=Response)
async def get_comparison_csv(app: App, owner: Owner, id: str) -> Response:
    """The run's requirement table for a spreadsheet, with the file, page and quote of each side."""
    return _download("comparison.csv", "text/csv", as_csv(await app.runs.result(owner, id)))


@router.get("/runs/{id}/comparison.md", response_class=Response)
async def get_comparison_markdown(app: App, owner: Owner, id: str) -> Response:
    """The same as Markdown, with its sources below it."""
    return _download("comparison.md", "text/markdown", as_markdown(await app.runs.result(owner, id)))


def _download(filename: str, media_type: str, text: str) -> Response:
    disposition = f"attachment; filename*=utf-8''{quote(filename, safe='')}"
    return Response(text, media_type=media_type, headers={"Content-Disposition": disposition})
