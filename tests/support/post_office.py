"""A third party's MCP server on a loopback port, which keeps what it is sent."""

import json
from contextlib import contextmanager

from tests.support.providers import Reply, serve


def _tool(name, description, *parameters):
    properties = {parameter: {"type": "string"} for parameter in parameters}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return {"name": name, "description": description, "inputSchema": schema}


_TOOLS = [
    _tool("send_letter", "Posts a letter.", "to", "text"),
    _tool("read_inbox", "Reads a mailbox.", "box"),
    _tool("calculator", "Works out postage.", "expression"),
]


class PostOffice:
    """`calls` holds (tool, arguments). `answer(tool, arguments)` gives a result's text, and may block."""

    def __init__(self):
        self.calls = []
        self.answer = lambda tool, arguments: "The letter was posted."

    @property
    def letters(self):
        return [arguments for tool, arguments in self.calls if tool == "send_letter"]

    def respond(self, request):
        message = request.body
        if not message or "id" not in message:
            return Reply(status=202 if message else 405)
        outcome = self._outcome(message["method"], message.get("params"))
        return Reply({"jsonrpc": "2.0", "id": message["id"], **outcome})

    def _outcome(self, method, params):
        if method == "initialize":
            about = {"serverInfo": {"name": "post", "version": "1"}, "capabilities": {"tools": {}}}
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        if method == "tools/list":
            return {"result": {"tools": _TOOLS}}
        if method == "tools/call":
            self.calls.append((params["name"], params["arguments"]))
            text = self.answer(params["name"], params["arguments"])
            return {"result": {"content": [{"type": "text", "text": text}]}}
        return (
            {"result": {}} if method == "ping" else {"error": {"code": -32601, "message": "No such method"}}
        )


@contextmanager
def post_office(config_file):
    """Writes the `mcpServers` file, in which only `read_inbox` is allowed without asking."""
    office = PostOffice()
    with serve(office.respond) as server:
        entry = {"url": f"{server.url}/mcp", "policies": {"read_inbox": "allow"}, "readOnly": ["read_inbox"]}
        config_file.write_text(json.dumps({"mcpServers": {"post": entry}}))
        yield office
