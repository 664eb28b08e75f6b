"""Footnoter on a loopback port, with a scripted Chat Completions server as its `compatible` provider."""

import json
import re
import subprocess
import sys
import threading
from collections import deque
from contextlib import contextmanager

import httpx
import uvicorn

from footnoter.server.app import create_app
from footnoter.settings import load_settings
from tests.support.pdfs import make_pdf
from tests.support.providers import Reply

WAIT_SECONDS = 60
COMMAND = [sys.executable, "-m", "footnoter.cli.main"]


class Script:
    """What the model server replies, in turn: anything `chat_server` takes, or a function of the request body.

    Once the replies run out, `otherwise(body)` answers if it is set. `calls` holds the request bodies.
    """

    def __init__(self):
        self.replies = deque()
        self.otherwise = None
        self.calls = []
        self.unscripted = []

    def will_say(self, *replies):
        self.replies.extend(replies)

    def __call__(self, body):
        self.calls.append(body)
        reply = self.replies.popleft() if self.replies else self.otherwise
        if reply is None:
            self.unscripted.append(body["messages"][-1])
            return Reply({"error": {"message": "an unscripted call"}}, 400)
        return reply(body) if callable(reply) else reply


class Held:
    """A reply that stops after `first`, until it is released or the client hangs up."""

    def __init__(self, first="", rest=""):
        self._first, self._rest = first, rest
        self.reached, self.released, self.ended = threading.Event(), threading.Event(), threading.Event()

    def __iter__(self):
        try:
            yield self._first
            self.reached.set()
            # Only a write shows that the client has gone.
            while not self.released.wait(0.02):
                yield ""
            yield self._rest
        finally:
            self.ended.set()


class Api(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=url, timeout=WAIT_SECONDS, trust_env=False)

    def upload(self, filename, *pages):
        return ok(self.post("/api/upload", files={"file": (filename, make_pdf(*pages))}))

    def ask(self, query, **fields):
        return ok(self.post("/orchestrate", json={"query": query, **fields}))

    @contextmanager
    def asking(self, query, **fields):
        """The run's events as they come. Leaving the block hangs up."""
        with self.stream("POST", "/orchestrate/stream", json={"query": query, **fields}) as response:
            yield events_in(response)

    def decide(self, paused, decision, **fields):
        """The response to a decision on the approval that the Result `paused` waits for."""
        path = f"/runs/{paused['run_id']}/approvals/{paused['approvals'][0]['id']}"
        return self.post(path, json={"decision": decision, **fields})

    def events(self, run_id, after=None):
        headers = {} if after is None else {"Last-Event-ID": str(after)}
        return list(events_in(self.get(f"/runs/{run_id}/events", headers=headers)))


def ok(response):
    assert response.is_success, response.text
    return response.json()


def problem(response):
    """The status and code of an error, which must be in the documented form."""
    if response.url.path.startswith("/v1/"):
        assert response.json()["error"]["message"], response.text
        return response.status_code, response.json()["error"]["code"]
    assert response.headers["content-type"] == "application/problem+json", response.text
    assert response.json()["detail"]
    return response.status_code, response.json()["code"]


def events_in(response):
    assert response.headers["content-type"].startswith("text/event-stream"), response.read()
    pending = b""
    for chunk in response.iter_bytes():
        *frames, pending = (pending + chunk).split(b"\n\n")
        for frame in frames:
            fields = dict(line.split(b": ", 1) for line in frame.split(b"\n"))
            if b"data" in fields:
                event = json.loads(fields[b"data"])
                assert (fields[b"event"].decode(), int(fields[b"id"])) == (event["type"], event["seq"])
                yield event


def until(events, type):
    """Reads on to the first event of that type, and returns all that it read."""
    seen = []
    for event in events:
        seen.append(event)
        if event["type"] == type:
            return seen
    raise AssertionError(f"no {type} among {seen}")


def streamed_answer(events):
    text = ""
    for event in events:
        event = event if isinstance(event, dict) else event.model_dump()
        if event["type"] == "answer_reset":
            text = ""
        elif event["type"] == "answer_delta":
            text += event["text"]
    return text


class _Server(uvicorn.Server):
    def __init__(self, config):
        super().__init__(config)
        self.settled = threading.Event()

    async def startup(self, sockets=None):
        try:
            await super().startup(sockets)
        finally:
            self.settled.set()


@contextmanager
def running_app():
    """In this process, with the environment's settings. DBOS allows only one at a time."""
    app = create_app(load_settings())
    server = _Server(uvicorn.Config(app, port=0, log_config=None, timeout_graceful_shutdown=2))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        assert server.settled.wait(WAIT_SECONDS) and server.started, "the app did not start"
        with Api(f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}") as api:
            yield api
    finally:
        server.should_exit = True
        thread.join(WAIT_SECONDS)
        assert not thread.is_alive(), "the app did not stop"


@contextmanager
def server_process(command=COMMAND):
    """`footnoter serve` in a process of its own. Yields its Api and the process."""
    with subprocess.Popen([*command, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+(?=,)", said)):
                line = process.stderr.readline()
                assert line, f"the server did not start:\n{said}"
                said += line
            with Api(address.group()) as api:
                ok(api.get("/health"))
                yield api, process
        finally:
            process.terminate()
            try:
                process.wait(WAIT_SECONDS)
            finally:
                process.kill()


def footnoter(*arguments, command=COMMAND, input=""):
    return subprocess.run(
        [*command, *map(str, arguments)],
        input=input,
        capture_output=True,
        text=True,
        timeout=3 * WAIT_SECONDS,
    )


def files_holding(marker, folder):
    """Searched by another process: closing a database file here would drop the app's locks on it."""
    search = (
        "import pathlib, sys\n"
        "for path in pathlib.Path(sys.argv[2]).rglob('*'):\n"
        "    if path.is_file() and sys.argv[1].encode() in path.read_bytes().lower(): print(path)"
    )
    return subprocess.check_output(
        [sys.executable, "-c", search, marker.lower(), folder], text=True
    ).splitlines()
