"""A stdio server with no SDK, so it starts at once and can misbehave in the ways named by its arguments."""

import json
import os
import signal
import subprocess
import sys
import time

quirks = set(sys.argv[1:])
PAGES = {
    None: (
        [{"name": "pids"}, {"name": "fail", "inputSchema": "nonsense"}, {"name": 7}, None, {"name": "mute"}],
        "2",
    ),
    "2": ([{"name": "pids", "description": "twin"}, {"name": "wordy", "description": "w" * 99_999}], "3"),
    "3": ([{"name": "grow", "inputSchema": {"type": "array"}, "annotations": 3}], "2"),
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def answer(method, params):
    if method == "initialize":
        capabilities = {"tools": {"listChanged": True}, "resources": {}}
        info = {"name": "odd", "version": "1"}
        return {"result": {"protocolVersion": "2024-11-05", "capabilities": capabilities, "serverInfo": info}}
    if method == "tools/list" and "endless" in quirks:
        page = int(params.get("cursor", 0))
        return {"result": {"tools": [{"name": f"t{page}"}], "nextCursor": str(page + 1)}}
    if method == "tools/list":
        tools, cursor = PAGES[params.get("cursor")]
        return {"result": {"tools": tools, "nextCursor": cursor}}
    if method == "resources/read":
        return {"result": {"contents": [{"uri": "skills://list", "text": "{not json"}]}}
    if method == "tools/call":
        return call(params["name"])
    if "old" in quirks:
        sys.exit("unknown method")
    return {"error": {"code": -32601, "message": "Method not found"}}


def call(name):
    if name == "mute":
        return None
    if name == "fail":
        return {"error": {"code": -32000, "message": f"bad key {os.environ.get('API_KEY')}"}}
    if name == "grow":
        PAGES["3"][0].append({"name": "grown"})
        send(method="notifications/tools/list_changed")
    return {"result": {"content": [{"type": "text", "text": json.dumps(pids)}]}}


pids = [os.getpid()]
if "crash" in quirks:
    sys.exit("noise\n" * 50_000 + f"login failed for {os.environ['API_KEY']}")
if "stubborn" in quirks:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "parent" in quirks:
    pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
print("A banner that is not JSON", flush=True)
for request in map(json.loads, sys.stdin):
    reply = (
        "id" in request and "silent" not in quirks and answer(request["method"], request.get("params") or {})
    )
    if reply:
        send(id=request["id"], **reply)
if "stubborn" in quirks:
    time.sleep(60)
