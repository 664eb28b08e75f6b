"""Loads the operator's filter, and calls it so that whatever goes wrong blocks."""

import asyncio
import importlib
import inspect
import logging
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from footnoter.core.errors import FootnoterError
from footnoter.core.filters import About, Blocked, Filter

Method = Callable[[str, About], Any]

_MOST_THREADS = 32

logger = logging.getLogger(__name__)


def filter_failed(why: str) -> FootnoterError:
    return FootnoterError(
        "filter_failed",
        f"This server's filter {why}, so nothing was let through. Try again, or tell the operator.",
    )


class Hook:
    def __init__(self, question: Method | None, answer: Method | None, seconds: float) -> None:
        self.question = question
        self.answer = answer
        self._seconds = seconds
        self._threads = asyncio.Semaphore(_MOST_THREADS)

    async def call(self, method: Method, text: str, about: About) -> str:
        """Raises Blocked, or `filter_failed`."""
        # A task of its own, since a method may swallow its cancellation.
        calling = asyncio.create_task(self._outcome(method, text, about))
        try:
            await asyncio.wait([calling], timeout=self._seconds)
        finally:
            is_late = calling.cancel()
        if is_late or calling.cancelled():
            logger.error("The filter gave no reply within %g s (FOOTNOTER_FILTER_SECONDS).", self._seconds)
            raise filter_failed("did not reply in time")
        if isinstance(outcome := calling.result(), Exception):
            raise outcome
        return outcome

    async def _outcome(self, method: Method, text: str, about: About) -> str | Exception:
        try:
            is_async = inspect.iscoroutinefunction(method)
            given = method(text, about) if is_async else await self._in_a_thread(method, text, about)
            given = await given if inspect.isawaitable(given) else given
            if not isinstance(given, str):
                logger.error("The filter returned %s. It must return the text to use.", type(given).__name__)
                return filter_failed("returned no text")
            return given.encode(errors="replace").decode()
        except Blocked as blocked:
            return Blocked(str(blocked.reason).encode(errors="replace").decode())
        except (Exception, SystemExit) as error:
            # Without its message, which may quote the text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("The filter raised %s:\n%s", type(error).__name__, frames)
            return filter_failed("failed")

    async def _in_a_thread(self, method: Method, text: str, about: About) -> object:
        """Not in the shared pool, where calls that hang would starve the database and hold up the exit."""
        loop, result = asyncio.get_running_loop(), Future[object]()
        result.set_running_or_notify_cancel()

        def work() -> None:
            try:
                result.set_result(method(text, about))
            except BaseException as error:
                result.set_exception(error)
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(self._threads.release)

        await self._threads.acquire()
        threading.Thread(target=work, name="filter", daemon=True).start()
        return await asyncio.wrap_future(result)


def load_hook(name: str | None, seconds: float) -> Hook | None:
    if not name:
        return None
    module, _, attribute = name.partition(":")
    if not (module and attribute):
        raise _invalid(f"{name!r} is not of the form module:object, such as house_rules:HouseRules.")
    # Last, so that a file in the current folder can't stand in for an installed package.
    sys.path.append(folder := str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(module), attribute)
        found = found() if isinstance(found, type) else found
    except Exception as error:
        raise _invalid(
            f"can't load {name} ({type(error).__name__}: {error}). "
            "The module must be installed, on PYTHONPATH, or in the current folder."
        ) from error
    finally:
        sys.path.remove(folder)
    question, answer = _method(found, name, "question"), _method(found, name, "answer")
    if not (question or answer):
        raise _invalid(f"{name} has neither a `question` nor an `answer` method of its own.")
    return Hook(question, answer, seconds)


def _method(found: object, name: str, part: str) -> Method | None:
    method: Method | None = getattr(found, part, None)
    if method is None or getattr(method, "__func__", None) is getattr(Filter, part):
        return None
    try:
        inspect.signature(method).bind("text", "about")
    except (TypeError, ValueError):
        raise _invalid(f"`{part}` of {name} must be a method that takes (text, about).") from None
    return method


def _invalid(why: str) -> FootnoterError:
    return FootnoterError("invalid_setting", f"FOOTNOTER_FILTER: {why}")
