"""A real Postgres with pgvector, in a temporary folder and on a loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.needs import unavailable

# Postgres refuses to run as root.
_NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
_OPTIONS = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class PostgresServer:
    def __init__(self, folder, durable):
        self.folder, self.port = folder, free_port()
        self._options = f"{_OPTIONS} -p {self.port}" + ("" if durable else " -c fsync=off")

    def url(self, database="postgres"):
        return f"postgresql://footnoter@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def database(self, options=""):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} {options}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def start(self):
        self.run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", self._options)

    def stop(self):
        """As in a crash."""
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def run(self, program, *arguments):
        command = [shutil.which(program), "-D", self.folder / "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **_NOBODY)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running_postgres(durable=False):
    if not (shutil.which("initdb") and shutil.which("pg_ctl")):
        unavailable("needs Postgres with pgvector: its initdb and pg_ctl are not on PATH")
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        if _NOBODY:
            os.chown(folder, _NOBODY["user"], _NOBODY["group"])
        server = PostgresServer(Path(folder), durable)
        server.run(
            "initdb", "--no-sync", "--auth=trust", "--username=footnoter", "--encoding=UTF8", "--locale=C"
        )
        server.start()
        try:
            if not server.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
                unavailable("needs the pgvector extension, which this Postgres lacks")
            yield server
        finally:
            server.stop()
