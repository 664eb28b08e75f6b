"""Sends one tool call: at most once, unless the tool is read-only."""

import asyncio
import json
from collections.abc import Coroutine
from typing import Any, TypeVar

from footnoter.core.model import JsonObject
from footnoter.core.run_model import seconds_queued
from footnoter.core.tools import ToolOutput
from footnoter.tools.connection import Connection, Live
from footnoter.tools.link import LinkError, Refused
from footnoter.tools.outputs import tool_output
from footnoter.tools.redaction import redact

T = TypeVar("T")


async def call_tool(connection: Connection, owner: str, name: str, arguments: JsonObject) -> ToolOutput:
    config = connection.config
    try:
        # A value that cannot be encoded would otherwise break the transport for everyone.
        arguments = json.loads(json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode())
    except (TypeError, ValueError, RecursionError):
        return _failure(f"The arguments of {name} are not valid JSON. Use plain text and finite numbers.")
    meta = {"footnoter/owner": owner} if config.trusted else {}
    if config.trusted and config.secret:
        meta["footnoter/secret"] = config.secret

    unknown: ToolOutput | None = None
    for last_try in (False, True):
        live = await connection.acquire()
        if live is None:
            break
        # The caller's copy of the tool may be stale, or stored from an earlier run.
        tool = next((tool for tool in connection.server.tools if tool.name == name), None)
        if tool is None:
            return _failure(f"Tool server '{config.name}' has no tool named {name}. Choose another tool.")
        if not tool.read_only and not config.factory and not await _alive(connection, live):
            continue
        try:
            with live.calling():
                result = await _reply(live, live.link.call(name, arguments, meta), config.timeout_seconds)
        except Refused as refusal:
            if tool.read_only and not config.factory and not await _alive(connection, live):
                continue
            connection.answered()
            return _failure(
                f"Tool server '{config.name}' refused {name}: {redact(str(refusal), config)[:1_000]}"
            )
        except TimeoutError:
            connection.unanswered(live)
            return _unknown(name, f"none came within {config.timeout_seconds:g} s", tool.read_only)
        except Exception as error:
            cause = redact(str(error) or type(error).__name__, config)[:300]
            unknown = _unknown(name, cause, tool.read_only)
            # Other calls share the link, so it is dropped only if the server is really gone.
            await _alive(connection, live)
            if tool.read_only and not last_try:
                continue
            connection.unanswered(live)
            return unknown
        connection.answered()
        return tool_output(result)
    detail = (
        connection.server.detail or f"Tool server '{config.name}' is not answering yet. Try again shortly."
    )
    return unknown or _failure(f"{name} was not called. {detail}")


async def _alive(connection: Connection, live: Live) -> bool:
    """Finds a server that died while idle, when it is still certain that the call was not sent."""
    if live.signals.lost.done():
        return False
    # A server that does one thing at a time is silent while it works on another call.
    busy = live.calls > 0
    try:
        await _reply(
            live, live.link.probe(), connection.config.timeout_seconds if busy else connection.patience.probe
        )
    except TimeoutError:
        if not live.calls:
            live.signals.lose("it stopped answering")
    except Exception:
        live.signals.lose("the connection closed")
    else:
        return True
    return False


async def _reply(live: Live, request: Coroutine[Any, Any, T], timeout: float) -> T:
    """Runs the request as its own task, so that one which resists cancelling cannot hold the caller."""
    task = asyncio.create_task(request)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        awaited: list[asyncio.Future[Any]] = [task, live.signals.lost]
        while timeout > 0 and not any(future.done() for future in awaited):
            queued = seconds_queued()
            await asyncio.wait(awaited, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            # A tool that borrows the run's model gets back the time that it spent in the model's queue.
            timeout = seconds_queued() - queued
        if not task.done() and live.signals.lost.done():
            # A reply sent just before the server died may still be on its way up.
            await asyncio.wait([task], timeout=0.05)
        if task.done() and not task.cancelled():
            return task.result()
        raise LinkError(live.signals.lost.result()) if live.signals.lost.done() else TimeoutError
    finally:
        task.cancel()


def _failure(text: str) -> ToolOutput:
    return ToolOutput(text=text, is_error=True)


def _unknown(name: str, cause: str, read_only: bool) -> ToolOutput:
    advice = (
        "It changes nothing, so it is safe to try again."
        if read_only
        else "It may or may not have taken effect. Check before trying again."
    )
    return ToolOutput(text=f"{name} got no reply ({cause}). {advice}", is_error=True, outcome_unknown=True)
