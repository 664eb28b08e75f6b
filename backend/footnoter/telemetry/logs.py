"""The process's log: readable lines or JSON on standard error, free of secrets, and never in anyone's way."""

import json
import logging
import os
import queue
import re
import sys
import threading
import time
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from footnoter.core.watching import current_watch
from footnoter.settings import Settings
from footnoter.telemetry.secrets import Redactor, configured_secrets

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_MOST_WAITING_LINES = 2000
_LONGEST_TEXT = 20_000
_FLUSH_SECONDS = 1.0
# Control codes, line breaks other than \n, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"dim": 2, "bold": 1, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}

_announcements = logging.getLogger("footnoter.announcements")
_announcements.setLevel(logging.INFO)
_make_record = logging.getLogRecordFactory()
_redactor = Redactor()


def redact(text: str) -> str:
    return _redactor(text)


def announce(message: str) -> None:
    """Tells the operator something, whatever the level."""
    _announcements.info("%s", message)


def configure_logging(settings: Settings, serving: bool = True) -> None:
    """A command that shows its own progress logs only warnings, unless a level is set."""
    global _redactor
    _redactor = Redactor(configured_secrets(settings))
    as_json, on_terminal = settings.log_format == "json", os.isatty(2)
    default = "info" if serving and (as_json or on_terminal) else "warning"
    level = logging.getLevelNamesMapping()[(settings.log_level or default).upper()]
    coloured = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    root = logging.getLogger()
    handler = next((each for each in root.handlers if isinstance(each, Unblocking)), None) or Unblocking(2)
    handler.setFormatter(JsonLines() if as_json else ConsoleLines(coloured))
    root.addHandler(handler)
    # Libraries' debug lines hold whole requests, with their headers.
    root.setLevel(logging.INFO if level == logging.DEBUG else max(level, logging.WARNING))
    logging.getLogger("footnoter").setLevel(level)
    # The web app's polling would bury the trace of a run.
    quiet_requests = level == logging.INFO and not as_json
    logging.getLogger("footnoter.requests").setLevel(logging.WARNING if quiet_requests else level)
    logging.getLogger("uvicorn.access").setLevel(logging.WARNING)

    logging.setLogRecordFactory(_record_for_our_handler)
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: _log_crash(error)
    threading.excepthook = lambda crash: _log_crash(crash.exc_value)


def _log_crash(error: BaseException | None) -> None:
    if not isinstance(error, SystemExit | KeyboardInterrupt):
        logging.getLogger("footnoter").critical("Unexpected error", exc_info=error)


def _record_for_our_handler(name: str | None, *arguments: Any, **options: Any) -> logging.LogRecord:
    """DBOS and huggingface_hub add handlers of their own once imported, which would neither redact nor give way."""
    logger = logging.getLogger(name)
    while logger.parent:
        if printing := [each for each in logger.handlers if type(each) is logging.StreamHandler]:
            logger.handlers = [each for each in logger.handlers if each not in printing]
            logger.propagate = True
        logger = logger.parent
    return _make_record(name, *arguments, **options)


class Unblocking(logging.Handler):
    """Writes from a thread. While nobody reads, lines beyond a limit are dropped, and counted."""

    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._descriptor = descriptor
        self._lines: queue.Queue[bytes] = queue.Queue(_MOST_WAITING_LINES)
        self._dropped = 0
        threading.Thread(target=self._write, name="log", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._lines.full():
            self._dropped += 1
            return
        if self._dropped:
            gap = f"{self._dropped} lines were dropped, because the log was not being read."
            self._dropped = 0
            self._put(logging.LogRecord(__name__, logging.WARNING, "", 0, gap, None, None))
        self._put(record)

    def flush(self) -> None:
        """Logging calls this at exit."""
        deadline = time.monotonic() + _FLUSH_SECONDS
        while self._lines.unfinished_tasks and time.monotonic() < deadline:
            time.sleep(0.005)

    def _put(self, record: logging.LogRecord) -> None:
        try:
            self._lines.put_nowait(f"{self.format(record)}\n".encode(errors="replace"))
        except queue.Full:
            self._dropped += 1

    def _write(self) -> None:
        while True:
            line = self._lines.get()
            # Not through sys.stderr: a thread that waits inside it holds a lock that Python needs to exit.
            with suppress(OSError):
                while line:
                    line = line[os.write(self._descriptor, line) :]
            self._lines.task_done()


class _Lines(logging.Formatter):
    def message(self, record: logging.LogRecord) -> str:
        try:
            return _safe(record.getMessage())
        except Exception:
            # Logging's own report of this would print the arguments as they are.
            return _safe(f"{record.msg} (its arguments could not be formatted)")

    def traceback(self, record: logging.LogRecord) -> str:
        return _safe(self.formatException(record.exc_info)) if record.exc_info else ""

    def fields(self, record: logging.LogRecord) -> dict[str, Any]:
        watch = current_watch.get()
        known = {"request_id": request_id.get(), "run_id": watch and watch.run_id}
        return {
            name: value
            for name, value in (known | vars(record).get("fields", {})).items()
            if value is not None
        }


class JsonLines(_Lines):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self.message(record),
        }
        for name, value in self.fields(record).items():
            line[name] = _safe(value) if isinstance(value, str) else value
        if traceback := self.traceback(record):
            line["exception"] = traceback
        return json.dumps(line, default=str)


class ConsoleLines(_Lines):
    """Only the first line of a record starts at the margin, so no text can pose as another record."""

    def __init__(self, coloured: bool) -> None:
        super().__init__()
        self._coloured = coloured

    def format(self, record: logging.LogRecord) -> str:
        text = _UNPRINTABLE.sub("", f"{self.message(record)}\n{self.traceback(record)}".rstrip())
        text = text.replace("\n", "\n    | ")
        if record.name == _announcements.name:
            return text
        fields = self.fields(record)
        margin = [time.strftime("%H:%M:%S", time.localtime(record.created))]
        if id := fields.get("run_id", "")[:8] or fields.get("request_id"):
            margin.append(id)
        if not (colour := vars(record).get("colour")):
            colour = (
                "red"
                if record.levelno >= logging.ERROR
                else "yellow"
                if record.levelno > logging.INFO
                else "dim"
            )
            text = f"{record.levelname} {record.name}: {text}"
        return f"{self._paint(' '.join(margin), 'dim')} {self._paint(text, colour)}"

    def _paint(self, text: str, colour: str) -> str:
        return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if self._coloured else text


def _safe(text: str) -> str:
    """Cut after redacting, since half a secret would not be recognised. A traceback ends with its point."""
    text, half = redact(text), _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]} … {text[-half:]}"
