"""Loopback stand-ins for model servers. They speak the wire formats; no model is behind them."""

import json
import re
import threading
from collections.abc import Iterable
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@dataclass
class Received:
    path: str
    headers: dict
    body: dict | bytes | None
    query: dict = field(default_factory=dict)
    method: str = "POST"


@dataclass
class Reply:
    """A `body` of JSON or of bytes, or a stream of `chunks`. `cut` drops the connection after the last chunk."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    chunks: Iterable[str] | None = None
    cut: bool = False


def _each(chunks):
    yield from chunks


def _decoded(data, content_type):
    if "urlencoded" in content_type:
        return dict(parse_qsl(data.decode()))
    return data if "protobuf" in content_type else json.loads(data) if data else None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        path, _, query = self.path.partition("?")
        body = _decoded(data, headers.get("content-type", ""))
        request = Received(path, headers, body, dict(parse_qsl(query)), self.command)
        self.server.requests.append(request)
        reply = self.server.respond(request)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if reply.chunks is None:
            self._send_json(reply)
        else:
            self._send_stream(reply)

    do_GET = do_POST

    def _send_json(self, reply):
        data = reply.body
        if not isinstance(data, bytes):
            data = json.dumps(data).encode()
            self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _send_stream(self, reply):
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        # Closing tells a generator that the client has hung up.
        with closing(_each(reply.chunks)) as chunks:
            for data in map(str.encode, chunks):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if reply.cut:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.base_url = f"{self.url}/v1"

    @property
    def calls(self):
        """The bodies of the requests that asked a model for something."""
        return [request.body for request in self.requests if request.body and request.path != "/api/show"]


@contextmanager
def serve(respond):
    """Serve `respond(Received) -> Reply` on a free port."""
    with LoopbackServer(respond) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def sse(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def chat_chunk(finish=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return sse({"id": "chat-1", "object": "chat.completion.chunk", "choices": [choice]})


def chat_stream(text, body):
    """`text` is a string, sent a word at a time, or an iterable of pieces, sent as they come."""
    pieces = re.findall(r"\s*\S+|\s+", text) if isinstance(text, str) else text
    written = 0
    for piece in pieces:
        written += 1
        yield chat_chunk(content=piece)
    yield chat_chunk(finish="stop")
    if body.get("stream_options"):
        read = sum(len(message["content"]) for message in body["messages"]) // 4
        yield sse({"choices": [], "usage": {"prompt_tokens": read, "completion_tokens": written}})
    yield "data: [DONE]\n\n"


def chat_server(answer, models=("test-model",)):
    """A Chat Completions server for the `compatible` provider; its address is `.base_url`.

    `answer(request_body)` returns the reply's text, an iterable of its pieces, or a whole Reply.
    """

    def respond(request):
        if request.path == "/v1/models":
            return Reply({"object": "list", "data": [{"id": name, "object": "model"} for name in models]})
        reply = answer(request.body)
        return reply if isinstance(reply, Reply) else Reply(chunks=chat_stream(reply, request.body))

    return serve(respond)


def responses_stream(text, items=(), incomplete=None):
    for piece in re.findall(r"\s*\S+", text):
        yield sse({"type": "response.output_text.delta", "delta": piece})
    for item in items:
        yield sse({"type": "response.output_item.done", "item": item})
    response = {"usage": {"input_tokens": 11, "output_tokens": 7}, "incomplete_details": incomplete}
    yield sse({"type": "response.incomplete" if incomplete else "response.completed", "response": response})


def messages_stream(text, blocks=(), stop="end_turn"):
    """Anthropic's events. `blocks` come before the text, each as (its start, its deltas)."""
    usage = {"input_tokens": 5, "cache_read_input_tokens": 6, "output_tokens": 1}
    yield sse({"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}})
    words = [{"type": "text_delta", "text": piece} for piece in re.findall(r"\s*\S+", text)]
    for index, (block, deltas) in enumerate([*blocks, ({"type": "text", "text": ""}, words)]):
        yield sse({"type": "content_block_start", "index": index, "content_block": block})
        for delta in deltas:
            yield sse({"type": "content_block_delta", "index": index, "delta": delta})
        yield sse({"type": "content_block_stop", "index": index})
    yield sse({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 7}})
    yield sse({"type": "message_stop"})


def ollama_stream(text, tool_calls=(), **last):
    messages = [{"content": piece} for piece in re.findall(r" *[^ ]+", text)]
    for message in messages + [{"content": "", "tool_calls": [call]} for call in tool_calls]:
        yield json.dumps({"message": message, "done": False}, ensure_ascii=False) + "\n"
    yield json.dumps({"done": True, "prompt_eval_count": 11, "eval_count": 7, **last}) + "\n"


def ollama_catalogue(request, models):
    """Ollama's reply about `models` (name to capabilities, or to None for a cloud model), if it was asked."""
    if request.path == "/api/tags":
        cloud = {"remote_host": "https://cloud.invalid"}
        tags = [{"name": name, "digest": "1", **({} if able else cloud)} for name, able in models.items()]
        return Reply({"models": tags})
    if request.path == "/api/show":
        info = {
            "general.architecture": "x",
            "x.context_length": 4096,
            "general.parameter_count": 1_700_000_000,
        }
        return Reply({"capabilities": models[request.body["model"]], "model_info": info})
    return None


async def complete(model, prompt):
    """Run a prompt to its end, and return the streamed pieces and the Completion."""
    *pieces, completion = [piece async for piece in model.stream(prompt)]
    return pieces, completion
