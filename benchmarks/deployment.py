"""Runs the compose file's commands, settings and health checks as plain processes, and uses them.

Volumes become folders, and containers' ports free ones on loopback. Postgres and nginx are this machine's programs.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from tests.support.app import events_in, ok
from tests.support.deployment import ROOT, compose_services, running_nginx
from tests.support.postgres import free_port, running_postgres
from tests.support.providers import chat_server
from tests.support.tooling import native_call

PASSWORD = "a password for the trial"
QUESTION = {"query": "How long is the warranty?"}
TOOLS = {
    "travel": ("Rent a car in Oslo", native_call("rent_car", city="Oslo")),
    "party": ("Buy space decorations", native_call("buy_decorations", theme="space")),
}
START_SECONDS = 180
_CONTAINER_PORT = re.compile(r"\b800\d\b")


class Container:
    def __init__(self, name, service, folder, overrides):
        self.name, self.port, self._service = name, free_port(), service
        self._home = Path(tempfile.mkdtemp(dir=folder))
        # The image sets this one. Without a volume, it is the container's own.
        places = {"/data": self._home / "data"}
        places |= {volume["target"]: folder / volume["source"] for volume in service["volumes"]}
        for place in places.values():
            place.mkdir(exist_ok=True)
        settings = {
            key: re.sub(r"/(data|cache|files)\b", lambda path: str(places[path[0]]), value)
            for key, value in ({"FOOTNOTER_DATA_DIR": "/data"} | service["environment"]).items()
        }
        self._environment = {
            **{key: value for key, value in os.environ.items() if not key.startswith("FOOTNOTER_")},
            **settings,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "FOOTNOTER_PROVIDER": "extractive",
            "OLLAMA_HOST": f"127.0.0.1:{free_port()}",
            **overrides,
        }

    def _localised(self, command):
        return [_CONTAINER_PORT.sub(str(self.port), word).replace("0.0.0.0", "127.0.0.1") for word in command]

    def execute(self, *command, given=""):
        return subprocess.run(
            command, env=self._environment, cwd=self._home, input=given, capture_output=True, text=True
        )

    def start(self):
        command = self._localised(self._service["command"])
        if "--port" not in command:
            command += ["--port", str(self.port)]
        with (self._home / "log").open("w") as log:
            self._process = subprocess.Popen(
                command, env=self._environment, cwd=self._home, stdout=log, stderr=log
            )

    def wait_until_healthy(self):
        deadline = time.monotonic() + START_SECONDS
        while self.execute(*self._localised(self._service["healthcheck"]["test"][1:])).returncode:
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.name} is not healthy:\n{(self._home / 'log').read_text()}")
            time.sleep(0.5)
        print(f"{self.name}: its health check passes")

    def stop(self):
        began = time.monotonic()
        self._process.terminate()
        status = self._process.wait(int(self._service["stop_grace_period"].removesuffix("s")))
        print(f"{self.name}: SIGTERM ends it in {time.monotonic() - began:.1f} s, with status {status}")

    def kill(self):
        self._process.kill()
        self._process.wait()


@contextmanager
def running(*containers):
    """All start at once, as under Compose, so that a race to set up the database would show."""
    with ExitStack() as stack:
        for container in containers:
            container.start()
            stack.callback(container.kill)
        for container in containers:
            container.wait_until_healthy()
        yield


def add_admin(container, *options):
    command = ["footnoter", "users", "add", "ann", "--admin", "--password-stdin", *options]
    done = container.execute(*command, given=PASSWORD)
    assert done.returncode == 0, done.stderr


@contextmanager
def signed_in(port):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client:
        assert client.get("/api/documents").status_code == 401
        ok(client.post("/login", json={"username": "ann", "password": PASSWORD}))
        yield client


def upload_and_ask(client):
    with (ROOT / "examples/Italy-111.pdf").open("rb") as file:
        assert ok(client.post("/api/upload?wait=ready", files={"file": file}))["status"] == "ready"
    with client.stream("POST", "/orchestrate/stream", json=QUESTION) as response:
        result = list(events_in(response))[-1]["result"]
    # Twice, so that both servers behind a proxy are asked.
    for _ in range(2):
        assert ok(client.get(f"/runs/{result['run_id']}"))["answer"] == result["answer"]
    for _ in range(2):
        original = client.get(f"/api/documents/{result['citations'][0]['document_id']}/file")
        assert original.content == (ROOT / "examples/Italy-111.pdf").read_bytes()
    print(f"Signed in, uploaded, and streamed a cited answer: {result['answer']!r}")


def scripted_reply(body):
    last = body["messages"][-1]
    if last["role"] == "tool":
        return "Done."
    return next(call for task, call in TOOLS.values() if task in last["content"])


def app_with_tools(folder, model):
    secret = {"FOOTNOTER_TOOL_SECRET": "a secret for the trial"}
    services = compose_services("--profile", "tools", **secret)
    tools = [Container(name, services[name], folder, {}) for name in ("travel", "party")]
    addresses = {f"{tool.name.upper()}_MCP_URL": f"http://127.0.0.1:{tool.port}/mcp" for tool in tools}
    app = Container("footnoter", services["footnoter"], folder, secret | addresses | model)
    with running(*tools, app):
        add_admin(app, "--adopt")
        with signed_in(app.port) as client:
            upload_and_ask(client)
            for domain, (task, _) in TOOLS.items():
                request = {"query": task, "domain": domain, "provider": "compatible", "strategy": "react"}
                [call] = ok(client.post("/orchestrate", json=request))["tool_calls"]
                assert not call["is_error"], call
                print(f"A scripted model called {call['name']} on {call['server']}")
        for container in (app, *tools):
            container.stop()
    with running(app), signed_in(app.port) as client:
        assert ok(client.post("/orchestrate", json=QUESTION))["citations"]
        print("The account and the document outlast a restart")


def scaled(folder):
    services = compose_services("--profile", "scaled", POSTGRES_PASSWORD="trial")
    with ExitStack() as stack:
        database = {"FOOTNOTER_DATABASE_URL": stack.enter_context(running_postgres()).url()}
        names = ["server"] * services["server"]["scale"] + ["worker"]
        *servers, worker = (Container(name, services[name], folder, database) for name in names)
        stack.enter_context(running(*servers, worker))
        port = free_port()
        replacements = {
            "server server:8000;": "".join(f"server 127.0.0.1:{server.port};" for server in servers),
            "listen 8080": f"listen 127.0.0.1:{port}",
        }
        stack.enter_context(running_nginx("scaled.conf", folder, port, replacements))
        add_admin(servers[0])
        client = stack.enter_context(signed_in(port))
        upload_and_ask(client)
        servers[0].stop()
        assert all(ok(client.post("/orchestrate", json=QUESTION))["citations"] for _ in range(10))
        print("With one server gone, the proxy answers 10 of 10")
        for container in (*servers[1:], worker):
            container.stop()


def main():
    print("== The app, with the tools profile")
    with tempfile.TemporaryDirectory() as folder, chat_server(scripted_reply) as model:
        app_with_tools(Path(folder), {"FOOTNOTER_COMPATIBLE_BASE_URL": model.base_url})
    print("== The scaled profile")
    with tempfile.TemporaryDirectory() as folder:
        scaled(Path(folder))


if __name__ == "__main__":
    main()
