"""Finds a kind of sandbox that works on this machine, and runs a bounded number at once."""

import asyncio
import subprocess
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError

import psutil

from footnoter.core.errors import FootnoterError, TryLater
from footnoter.core.sandbox import Execution
from footnoter.core.schema import Schema
from footnoter.tools.sandbox.limits import Limits
from footnoter.tools.sandbox.running import Engine, Job, Unusable, execute

MOST_WAITING = 32
_PROBE = Job("import importlib.util as u; print(all(map(u.find_spec, ['mcp', 'requests'])))")
# So that installing one takes effect without a restart.
_PROBE_AGAIN_SECONDS = 30
_FAULTS = (Unusable, OSError, subprocess.SubprocessError, psutil.Error, PackageNotFoundError)


class SandboxStatus(Schema):
    available: bool
    # Which kind it is, or why there is none and what to install.
    detail: str


@dataclass(frozen=True)
class _Probed:
    engine: Engine | None
    detail: str
    at: float


class Sandboxes:
    """Costs nothing until it is started or used. It may be used from any event loop."""

    def __init__(self, engines: Sequence[Engine], limits: Limits | None = None, at_once: int = 2) -> None:
        self.limits = limits or Limits()
        self._engines = engines
        self._threads = ThreadPoolExecutor(at_once, "sandbox")
        self._places = threading.Semaphore(at_once + MOST_WAITING)
        self._lock = threading.Lock()
        self._probe: Future[_Probed] | None = None

    def start(self) -> None:
        """Probes in the background."""
        self._probing()

    async def status(self) -> SandboxStatus:
        probed = await self._probed()
        return SandboxStatus(available=probed.engine is not None, detail=probed.detail)

    async def run_python(self, code: str) -> Execution:
        return await self.run(Job(code))

    async def run(self, job: Job) -> Execution:
        probed = await self._probed()
        if probed.engine is None:
            raise FootnoterError("sandbox_unavailable", probed.detail)
        if not self._places.acquire(blocking=False):
            raise TryLater("rate_limited", f"{MOST_WAITING} calls are already waiting for a sandbox.", 5)
        stop = threading.Event()
        work = self._threads.submit(execute, probed.engine, self.limits, job, stop)
        work.add_done_callback(lambda _: self._places.release())
        outcome = asyncio.wrap_future(work)
        try:
            return await asyncio.shield(outcome)
        except asyncio.CancelledError:
            stop.set()
            if not work.cancel():
                await asyncio.gather(outcome, return_exceptions=True)
            raise
        except _FAULTS as error:
            detail = f"The sandbox did not start ({probed.engine.name}: {error}). {probed.engine.fix}"
            raise FootnoterError("sandbox_unavailable", detail) from error

    async def _probed(self) -> _Probed:
        return await asyncio.shield(asyncio.wrap_future(self._probing()))

    def _probing(self) -> Future[_Probed]:
        with self._lock:
            last = self._probe.result() if self._probe and self._probe.done() else None
            stale = last and not last.engine and time.monotonic() - last.at > _PROBE_AGAIN_SECONDS
            if self._probe is None or stale:
                self._probe = self._threads.submit(self._find_engine)
            return self._probe

    def _find_engine(self) -> _Probed:
        reasons = []
        for engine in self._engines:
            try:
                trial = execute(engine, Limits(), _PROBE, threading.Event())
                if trial.output.strip() != "True":
                    raise Unusable(trial.exceeded or trial.errors[-300:] or "it lacks mcp or requests")
            except _FAULTS as error:
                reasons.append(f"{engine.name} can't be used: {str(error).rstrip('.')}. {engine.fix}")
            else:
                return _Probed(engine, f"Code runs under {engine.name}.", time.monotonic())
        why = " ".join(reasons) or "It is switched off. Unset FOOTNOTER_SANDBOX to switch it on."
        return _Probed(None, f"There is no sandbox, and code never runs without one. {why}", time.monotonic())
