"""Runs the MCP project's conformance scenarios for servers against /mcp, on a server of its own.

    python -m benchmarks.conformance

It needs Node 22 or later on PATH, and npx fetches the suite. The whole suite runs, so that a scenario which is
not accounted for below fails the command.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.sealed import sealed_environment
from benchmarks.server import running_server

SUITE = "@modelcontextprotocol/conformance@0.1.16"
APPLY = {
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
}
# Two of the tools-call scenarios pass on the error for an unknown tool, which proves nothing.
DO_NOT_APPLY = {
    "call tools of the suite's own, such as test_simple_text": [
        "tools-call-*",
        "elicitation-*",
        "json-schema-*",
    ],
    "need resources or prompts of the suite's own": ["resources-*", "prompts-get-*"],
    "need a capability that Footnoter does not declare": ["logging-set-level", "completion-complete"],
    "need a session, and /mcp keeps none": ["server-sse-*"],
}


def run_suite() -> dict[str, list[dict]]:
    """Each scenario's checks."""
    # npx needs your own settings, which the server must not have.
    yours = dict(os.environ)
    with sealed_environment(), running_server(os.environ) as server, tempfile.TemporaryDirectory() as results:
        command = ["npx", "--yes", SUITE, "server", "--url", f"{server.url}/mcp", "--suite", "all"]
        done = subprocess.run([*command, "-o", results], env=yours, capture_output=True, text=True)
        checks = {
            re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", file.parent.name): json.loads(file.read_text())
            for file in Path(results).glob("*/checks.json")
        }
    if not checks:
        sys.exit(f"The suite did not run. It needs Node 22 or later.\n{done.stdout}{done.stderr}")
    return checks


def main() -> None:
    checks, passed = run_suite(), 0
    for name in sorted(APPLY):
        its = checks.pop(name, [])
        faults = [check.get("errorMessage", check["status"]) for check in its if check["status"] != "SUCCESS"]
        passed += bool(its and not faults)
        print(f"{name}: {len(its) - len(faults)} of {len(its)} checks passed", *faults, sep="\n  ")
    print(f"{passed} of the {len(APPLY)} scenarios that apply passed.")
    for why, patterns in DO_NOT_APPLY.items():
        names = sorted(name for name in checks if any(fnmatch(name, pattern) for pattern in patterns))
        print(f"{len(names)} {why}: {', '.join(names)}")
        checks = {name: its for name, its in checks.items() if name not in names}
    if checks:
        print(f"Not accounted for: {', '.join(checks)}")
    sys.exit(bool(checks) or passed < len(APPLY))


if __name__ == "__main__":
    main()
