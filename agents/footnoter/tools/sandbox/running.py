"""Runs one program in one sandbox: feeds it, collects its output, and ends it at a limit."""

import json
import math
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from footnoter.core.sandbox import Execution
from footnoter.tools.sandbox.limits import MEGABYTE, Limit, Limits

# These two are agreed with inside/launch.py, which only a Unix can import.
_READY = b"\x06"
_LIMIT_BY_EXIT_CODE: dict[int, Limit] = {201: "memory", 202: "processes", 203: "scratch"}
_START_SECONDS = 30
_CHECK_SECONDS = 0.02


class Unusable(Exception):
    """The sandbox itself did not start, so none of the code has run."""


@dataclass(frozen=True)
class Job:
    code: str
    filename: str = "script.py"
    input: str = ""


@dataclass(frozen=True)
class Started:
    process: subprocess.Popen[bytes]
    # The limit that the sandbox's processes have passed together.
    exceeded: Callable[[], Limit | None] = lambda: None
    # What it means if the program is killed.
    killed_for: Limit | None = None


class Engine(Protocol):
    name: str
    fix: str

    def start(self, limits: Limits) -> AbstractContextManager[Started]:
        """Once the block is left, none of the sandbox's processes is alive."""
        ...


@cache
def program_text(name: str) -> str:
    return (Path(__file__).with_name("inside") / f"{name}.py").read_text(encoding="utf-8")


def launch_arguments(limits: Limits, **terms: object) -> list[str]:
    """What follows `python`."""
    terms |= {
        "memory": limits.memory_mb * MEGABYTE,
        "cpu": limits.cpu_seconds,
        "alarm": math.ceil(limits.seconds) + _START_SECONDS,
    }
    return ["-B", "-P", "-u", "-X", "utf8", "-c", program_text("launch"), json.dumps(terms)]


def execute(engine: Engine, limits: Limits, job: Job, stop: threading.Event) -> Execution:
    with engine.start(limits) as started:
        pipes = _Pipes(started.process)
        with pipes.selector:
            _await_ready(pipes, stop)
            # A sandbox that can't be watched fails here, before it is given any code.
            started.exceeded()
            pipes.send(json.dumps({"code": job.code, "filename": job.filename}) + "\n" + job.input)
            limit = _watch(started, pipes, limits, stop)
    code = started.process.returncode
    killed: dict[int, Limit | None] = {128 + signal.SIGXCPU: "cpu", 128 + signal.SIGKILL: started.killed_for}
    limit = limit or _LIMIT_BY_EXIT_CODE.get(code) or killed.get(code)
    output = pipes.output[: limits.output_bytes]
    errors = pipes.errors[: limits.output_bytes - len(output)]
    return Execution(_text(output), _text(errors), code, limits.describe(limit) if limit else None)


class _Pipes:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.output, self.errors = bytearray(), bytearray()
        self.selector = selectors.DefaultSelector()
        self.selector.register(process.stdout, selectors.EVENT_READ, self.output)
        self.selector.register(process.stderr, selectors.EVENT_READ, self.errors)
        self._input = process.stdin
        self._unsent = b""

    @property
    def open(self) -> bool:
        return bool(self.selector.get_map())

    def send(self, text: str) -> None:
        self._unsent = text.encode(errors="replace")
        os.set_blocking(self._input.fileno(), False)
        self.selector.register(self._input, selectors.EVENT_WRITE)

    def pump(self) -> None:
        for key, _ in self.selector.select(_CHECK_SECONDS):
            if key.data is None:
                self._write()
            elif chunk := os.read(key.fd, 65_536):
                key.data.extend(chunk)
            else:
                self.selector.unregister(key.fileobj)

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input.fileno(), self._unsent) :]
        except BrokenPipeError:
            self._unsent = b""
        if not self._unsent:
            self.selector.unregister(self._input)
            self._input.close()


def _await_ready(pipes: _Pipes, stop: threading.Event) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not pipes.output and pipes.open and time.monotonic() < deadline and not stop.is_set():
        pipes.pump()
    if pipes.output != _READY:
        said = " ".join(_text(pipes.errors).split())[-300:]
        raise Unusable(said or "it did not start")
    pipes.output.clear()


def _watch(started: Started, pipes: _Pipes, limits: Limits, stop: threading.Event) -> Limit | None:
    checked = began = time.monotonic()
    while (pipes.open or started.process.poll() is None) and not stop.is_set():
        pipes.pump()
        now = time.monotonic()
        if len(pipes.output) + len(pipes.errors) > limits.output_bytes:
            return "output"
        if now - began > limits.seconds:
            return "time"
        if now - checked >= _CHECK_SECONDS:
            checked = now
            if limit := started.exceeded():
                return limit
    return None


def _text(data: bytearray) -> str:
    return data.decode(errors="replace").replace("\0", "\ufffd")
