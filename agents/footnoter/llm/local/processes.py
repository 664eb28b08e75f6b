"""Starts and stops child processes, so that a native crash or a long download never holds the server."""

import json
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from footnoter.core.model import JsonObject
from footnoter.llm.hub import unavailable
from footnoter.llm.local.card import ModelCard

# OpenMP threads that spin for long starve each other as soon as anything else wants a core.
_ENVIRONMENT = {"GOMP_SPINCOUNT": "300"}
_MAX_LOG_BYTES = 1_000_000


class Worker:
    """Runs one child at a time; starting another ends the last."""

    def __init__(self, log: Path) -> None:
        self.log = log
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.RLock()

    @property
    def alive(self) -> bool:
        process = self._process
        return process is not None and process.poll() is None

    def run(self, job: JsonObject, on_report: Callable[..., None] = lambda **_: None) -> Any:
        """Block until the child gives its result. A serving child lives on after that."""
        process = self._spawn()
        assert process.stdin and process.stdout
        with process.stdout, suppress(OSError, ValueError):
            process.stdin.write(json.dumps(job).encode() + b"\n")
            process.stdin.flush()
            for line in process.stdout:
                message = json.loads(line)
                if "result" in message:
                    return message["result"]
                if "error" in message:
                    raise unavailable(message["error"])
                on_report(**message)
        raise unavailable(
            f"The model's process ended with status {process.wait()}. Check free memory, and see {self.log}."
        )

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process and process.stdin:
                process.kill()
                process.wait()
                with suppress(OSError):
                    process.stdin.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.stop()

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise unavailable("The embedded model has been shut down. Start Footnoter again.")
            self.stop()
            overgrown = self.log.exists() and self.log.stat().st_size > _MAX_LOG_BYTES
            with self.log.open("wb" if overgrown else "ab") as log:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "footnoter.llm.local.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env={**_ENVIRONMENT, **os.environ},
                    # Ctrl-C is the parent's to handle.
                    start_new_session=True,
                )
            return self._process


class LlamaServer:
    """llama.cpp's server for one model, on a loopback port with a random key."""

    def __init__(self, worker: Worker, card: ModelCard) -> None:
        self.worker = worker
        self._card = card
        self._key = secrets.token_urlsafe(32)
        self._address = ""
        self._starting = threading.Lock()

    @property
    def running(self) -> bool:
        return bool(self._address) and self.worker.alive

    def start(self) -> None:
        """Block until it is serving. Also brings it back after a crash."""
        with self._starting:
            if not self.running:
                self._address = ""
                card = self._card
                job = {"gguf": str(card.gguf), "context_tokens": card.context_tokens, "key": self._key}
                self._address = self.worker.run({"job": "serve", **job})

    def client(self, timeout: float) -> httpx.AsyncClient:
        # Plain HTTP on loopback: no proxy, and no time spent loading certificates.
        return httpx.AsyncClient(
            base_url=self._address,
            headers={"Authorization": f"Bearer {self._key}"},
            timeout=timeout,
            trust_env=False,
            verify=False,
        )
