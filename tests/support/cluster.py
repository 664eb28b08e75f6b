"""Real `serve` and `worker` processes that share only a Postgres database and a folder of files."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.app import WAIT_SECONDS, Api

COMMAND = [sys.executable, "-m", "tests.support.cluster_member"]


def eventually(look):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + 2 * WAIT_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


class Member(subprocess.Popen):
    def __init__(self, command, folder, log, environment):
        self._log = log
        with log.open("w") as stderr:
            super().__init__([*command, "--port", "0"], cwd=folder, env=environment, stderr=stderr)

    def said(self):
        return self._log.read_text()

    def api(self):
        """Waits until it has started."""

        def address():
            assert self.poll() is None, self.said()
            return re.search(r" at (http://127\.0\.0\.1:\d+)", self.said())

        return Api(eventually(address)[1])


class Cluster:
    def __init__(self, folder, postgres, command=COMMAND, **variables):
        self.folder, self.postgres, self.members = folder, postgres, []
        self._command = command
        self._variables = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | {
            "PYTHONPATH": Path(__file__).parents[2],
            "FOOTNOTER_DATABASE_URL": postgres.url(),
            "FOOTNOTER_STORAGE_URL": (folder / "files").as_uri(),
            "FOOTNOTER_CACHE_DIR": folder / "cache",
            "FOOTNOTER_PROVIDER": "extractive",
            "FOOTNOTER_RERANKER_MODEL": "none",
            "FOOTNOTER_LOCAL_MODEL": folder / "absent.gguf",
            "FOOTNOTER_SANDBOX": "off",
            **variables,
        }
        (folder / "files").mkdir()

    def start(self, role, **variables):
        name = f"{role}-{len(self.members)}"
        environment = self._environment(name, variables)
        self.members.append(
            Member([*self._command, role], self.folder, self.folder / f"{name}.log", environment)
        )
        return self.members[-1]

    def run(self, *arguments, input="", **variables):
        return subprocess.run(
            [*self._command, *map(str, arguments)],
            cwd=self.folder,
            env=self._environment("command", variables),
            input=input,
            capture_output=True,
            text=True,
            timeout=3 * WAIT_SECONDS,
        )

    @contextmanager
    def holding(self):
        """Embedding waits meanwhile. Gives a function that returns the member which is at it."""
        (hold := self.folder / "hold").mkdir()
        try:
            yield lambda: eventually(lambda: [m for m in self.members if (hold / str(m.pid)).exists()])[0]
        finally:
            shutil.rmtree(hold)

    def close(self):
        for member in self.members:
            member.kill()
            member.wait()

    def _environment(self, name, variables):
        merged = self._variables | {"FOOTNOTER_DATA_DIR": self.folder / name} | variables
        return {name: str(value) for name, value in merged.items()}
