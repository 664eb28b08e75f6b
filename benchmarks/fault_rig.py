"""Footnoter processes that a trial can kill and restart, with a scripted model and a tool server that counts."""

import json
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psycopg

from footnoter.cli.main import main as footnoter
from tests.support.model import plan_reply
from tests.support.post_office import PostOffice, post_office
from tests.support.postgres import free_port
from tests.support.providers import chat_server
from tests.support.tooling import native_call

FACT = "The warranty of the kettle lasts 24 months from the day on which it was bought."
START_SECONDS = 120
LEASE_SECONDS = 5
_THINK_SECONDS = 0.1
_WORD_SECONDS = 0.02

# Imports are most of a start, so each process is forked from one that has made them and nothing else.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        "footnoter.cli.serve",
        "dbos",
        "openai.resources.chat",
        "mcp",
        "footnoter.wiring",
        "footnoter.server.mcp_tools",
        "jsonschema",
        "footnoter.mcp_servers.travel.itinerary",
    ]
)


def _reply(body):
    time.sleep(_THINK_SECONDS)
    said = json.dumps(body["messages"])
    if "The letter was posted." in said:
        return "The letter was posted."
    if body.get("tools"):
        return native_call("send_letter", to="Bob", text=re.findall(r"letter-\d+", said)[-1])
    return plan_reply("internal_agent") if "response_format" in body else _slowly(f"{FACT} [1]")


def _slowly(text: str) -> Iterator[str]:
    for word in re.findall(r"\s*\S+", text):
        time.sleep(_WORD_SECONDS)
        yield word


def _run(arguments: list[str], settings: dict[str, str], log: Path) -> None:
    for name in [name for name in os.environ if name.startswith("FOOTNOTER_")]:
        del os.environ[name]
    os.environ.update(settings)
    os.chdir(log.parent)
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = ["footnoter", *arguments]
    footnoter()


class Node:
    """`footnoter serve`, on the same port each time it starts, or `footnoter worker`."""

    def __init__(self, command: str, settings: dict[str, str], log: Path) -> None:
        port = free_port()
        self.url = f"http://127.0.0.1:{port}" if command == "serve" else None
        self._arguments = [command, "--port", str(port)] if self.url else [command]
        self._settings, self._log = settings, log
        url = settings.get("FOOTNOTER_DATABASE_URL")
        self._db = psycopg.connect(url, autocommit=True) if url else None

    def start(self) -> None:
        """Start one at a time, since the process's id in the database is the one that is new."""
        earlier = self._ask("SELECT id FROM processes")
        self._process = _FORKS.Process(target=_run, args=(self._arguments, self._settings, self._log))
        self._process.start()
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready(earlier):
            if not self.is_alive or time.monotonic() > deadline:
                raise RuntimeError(f"The process did not start:\n{self._log.read_text()[-3000:]}")
            time.sleep(0.2)

    def holdings(self) -> list[str]:
        """The kinds of work that Postgres says are this process's."""
        runs = self._ask("SELECT id FROM runs WHERE status = 'running' AND holder = %s", self._id)
        jobs = "SELECT queue_name FROM dbos.workflow_status WHERE status = 'PENDING' AND executor_id = %s"
        return ["run"] * len(runs) + [f"job ({queue})" for queue in self._ask(jobs, self._id)]

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()

    def freeze(self) -> None:
        os.kill(self._process.pid, signal.SIGSTOP)

    def thaw(self) -> None:
        os.kill(self._process.pid, signal.SIGCONT)

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(40)
        self.kill()
        if self._db:
            self._db.close()

    def _is_ready(self, earlier: list[str]) -> bool:
        if self.url:
            try:
                httpx.get(f"{self.url}/health/ready", trust_env=False, verify=False).raise_for_status()
            except httpx.HTTPError:
                return False
        self._id = next((id for id in self._ask("SELECT id FROM processes") if id not in earlier), None)
        return bool(self.url) or self._id in self._ask("SELECT process FROM job_takers")

    def _ask(self, query: str, *values: object) -> list[str]:
        """Empty on SQLite, and before the first start has made the tables."""
        if self._db:
            with suppress(psycopg.errors.UndefinedTable):
                return [row[0] for row in self._db.execute(query, values)]
        return []


@dataclass
class Rig:
    office: PostOffice
    nodes: list[Node] = field(default_factory=list)

    @property
    def urls(self) -> list[str]:
        return [node.url for node in self.nodes if node.url]


@contextmanager
def rig(
    database_url: str | None, logs: Path | None, data_dir: Path | None = None, filter: str = ""
) -> Iterator[Rig]:
    """One server on SQLite. On Postgres, two servers and a worker."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        logs = (logs or folder).resolve()
        logs.mkdir(parents=True, exist_ok=True)
        made = Rig(stack.enter_context(post_office(folder / "mcp.json")))
        settings = {
            "FOOTNOTER_DATA_DIR": str(data_dir or folder / "data"),
            "FOOTNOTER_CACHE_DIR": str(folder / "cache"),
            "FOOTNOTER_PROVIDER": "compatible",
            "FOOTNOTER_MODEL": "test-model",
            "FOOTNOTER_COMPATIBLE_BASE_URL": stack.enter_context(chat_server(_reply)).base_url,
            "FOOTNOTER_EMBEDDING_MODEL": "none",
            "FOOTNOTER_RERANKER_MODEL": "none",
            "FOOTNOTER_MCP_CONFIG": str(folder / "mcp.json"),
            "FOOTNOTER_SANDBOX": "off",
            "FOOTNOTER_FILTER": filter,
            "FOOTNOTER_LEASE_SECONDS": str(LEASE_SECONDS),
            "PYTHONDONTWRITEBYTECODE": "",
            "no_proxy": "127.0.0.1",
        } | ({"FOOTNOTER_DATABASE_URL": database_url} if database_url else {})
        for number, command in enumerate(["serve", "serve", "worker"] if database_url else ["serve"]):
            # The first server leaves the jobs to the others, so that the worker gets a fair share.
            own = {"FOOTNOTER_RUN_JOBS": "false"} if database_url and number == 0 else {}
            node = Node(
                command, settings | own, logs / f"{'postgres' if database_url else 'sqlite'}-{number}.log"
            )
            node.start()
            stack.callback(node.stop)
            made.nodes.append(node)
        yield made
