"""Starts a real Footnoter server for a benchmark."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

import httpx
import psutil

START_TIMEOUT_SECONDS = 120
# A module and its arguments.
FOOTNOTER = ("footnoter.cli.main", "serve")


@dataclass(frozen=True)
class Server:
    client: httpx.Client
    url: str
    pid: int
    start_seconds: float
    output: IO[str]

    def log(self) -> str:
        """What the server has written so far. The offset is shared with it, and so is left alone."""
        descriptor = self.output.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def megabytes(self) -> float:
        """Resident memory of the server and its workers. Shared pages count once for each."""
        server = psutil.Process(self.pid)
        total = 0
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 2**20


@contextmanager
def running_server(
    env: Mapping[str, str] | None = None, program: Sequence[str] = FOOTNOTER
) -> Iterator[Server]:
    """Unless `env` says otherwise, it has an empty data folder and no chat model."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with (
        tempfile.TemporaryDirectory() as data_dir,
        tempfile.TemporaryFile("w+") as log,
        httpx.Client(base_url=url, timeout=900, trust_env=False) as client,
    ):
        defaults = {"FOOTNOTER_DATA_DIR": data_dir, "FOOTNOTER_PROVIDER": "extractive"}
        # A warm start reads cached bytecode, which some containers switch off.
        defaults["PYTHONDONTWRITEBYTECODE"] = ""
        command = [sys.executable, "-m", *program, "--port", str(port)]
        began = time.perf_counter()
        process = subprocess.Popen(
            command, env={**os.environ, **defaults, **(env or {})}, stdout=log, stderr=log
        )
        try:
            while not _answers(client):
                if process.poll() is not None or time.perf_counter() - began > START_TIMEOUT_SECONDS:
                    log.seek(0)
                    raise RuntimeError(f"The server did not start:\n{log.read()}")
                time.sleep(0.02)
            yield Server(client, url, process.pid, time.perf_counter() - began, log)
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _answers(client: httpx.Client) -> bool:
    try:
        return client.get("/health", timeout=10).is_success
    except httpx.TransportError:
        return False
