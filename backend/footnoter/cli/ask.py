"""`footnoter ask`."""

import asyncio
import getpass
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from footnoter.cli.approval import ask_for_decision
from footnoter.cli.client import Client, connect
from footnoter.cli.display import Display
from footnoter.core.documents import Document
from footnoter.core.errors import FootnoterError
from footnoter.core.events import RunFinished
from footnoter.core.results import Request, Result
from footnoter.settings import load_settings

_POLL_SECONDS = 0.05


def ask_once(
    question: str,
    files: Sequence[Path],
    provider: str | None,
    model: str | None,
    trace: bool,
    as_json: bool,
    thorough: bool,
) -> None:
    settings = load_settings()
    request = make_request(query=question, provider=provider, model=model, thorough=thorough or None)
    display = Display(trace)

    async def ask() -> Result:
        async with connect(settings) as client:
            request.selected_documents = [(await _add(client, path, display)).id for path in files]
            return await follow_to_the_end(client, request, display)

    result = asyncio.run(ask())
    report(result, display, as_json)
    if result.provider == "extractive" and (provider or settings.provider) == "auto":
        display.note("Add --provider local to wait for the model.")


def report(result: Result, display: Display, as_json: bool) -> None:
    if as_json:
        print(result.model_dump_json(indent=2))
    raise_failure(result)
    if not as_json:
        display.result(result)


def raise_failure(result: Result) -> None:
    if result.error:
        raise FootnoterError(result.error.code, result.error.detail)


def make_request(**fields: object) -> Request:
    try:
        return Request.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise FootnoterError("invalid_request", f"{fault['loc'][0]}: {fault['msg']}") from None


async def follow_to_the_end(client: Client, request: Request, display: Display) -> Result:
    """Asks the person about each approval on the way."""
    run_id = ""
    events = client.ask(request)
    try:
        while event := await anext(events, None):
            run_id = event.run_id
            display.event(event)
            if isinstance(event, RunFinished):
                if not event.result.approvals:
                    return event.result
                events = client.decide(event, await ask_for_decision(event.result.approvals[0], display))
    except asyncio.CancelledError:
        if run_id:
            await client.cancel(run_id)
        raise
    raise FootnoterError(
        "interrupted", f"The server stopped during run {run_id}. It resumes at the next start."
    )


async def _add(client: Client, path: Path, display: Display, password: str | None = None) -> Document:
    try:
        with path.open("rb") as content:
            document = await client.upload(path.name, content, password)
    except OSError as error:
        raise FootnoterError("unreadable", f"Can't open {path}: {error.strerror}.") from error
    except FootnoterError as error:
        if error.code == "password_required" and password is None and sys.stdin.isatty():
            return await _add(client, path, display, getpass.getpass(f"Password for {path.name}: "))
        raise
    document = await _finished(client, document, display)
    for warning in document.warnings:
        display.note(f"{document.filename}: {warning}", "yellow")
    return document


async def _finished(client: Client, document: Document, display: Display) -> Document:
    shown = None
    while document.status not in ("ready", "failed"):
        percent = int((document.progress or 0) * 20) * 5
        if (left := len(document.pending_pages)) and percent != shown:
            shown = percent
            display.note(f"{document.filename}: OCR at {percent}%, {left} page{'s' * (left > 1)} left")
        await asyncio.sleep(_POLL_SECONDS * (5 if left else 1))
        document = await client.document(document.id)
    if document.error:
        await client.delete(document.id)
        raise FootnoterError(document.error.code, document.error.detail)
    return document
