import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from footnoter.core.errors import FootnoterError
from footnoter.tools.config import read_mcp_config, server_name
from footnoter.tools.redaction import redact
from tests.tools.harness import json_values


def read(folder, servers, environ=None, encoding="utf-8"):
    path = folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": servers}), encoding=encoding)
    return read_mcp_config(path, environ or {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_usual_entries_paste_in(tmp_path, encoding):
    servers = {
        "My-Files": {
            "command": "npx",
            "args": ["${DIR}", 3],
            "env": {"ON": True},
            "cwd": "x",
            "autoApprove": [],
        },
        "web": {
            "type": "streamable-http",
            "url": "${URL:-http://localhost:1/mcp}",
            "headers": {"Authorization": "Bearer ${KEY}"},
            "policy": "allow",
            "policies": {"drop": "deny"},
            "readOnly": ["find"],
            "timeoutSeconds": 5,
        },
        "off": {"disabled": True, "command": "${UNSET}"},
    }
    (files, web), problems = read(tmp_path, servers, {"DIR": "/private", "KEY": "k-123"}, encoding)
    assert problems == []
    assert (files.name, files.args, files.env) == ("my_files", ("/private", "3"), {"ON": "true"})
    assert files.cwd == tmp_path / "x"
    assert (web.url, web.transport, web.timeout_seconds) == ("http://localhost:1/mcp", "http", 5)
    assert (web.policy, web.policies, web.read_only) == ("allow", {"drop": "deny"}, ("find",))
    assert web.headers == {"Authorization": "Bearer k-123"} and "k-123" not in repr(web)
    assert redact("k-123", web) == redact("/private", files) == "***"


def test_a_file_cannot_make_a_server_trusted(tmp_path):
    [config], _ = read(tmp_path, {"s": {"command": "x", "trusted": True}})
    assert not config.trusted


@pytest.mark.parametrize(
    ("name", "entry", "cause"),
    [
        ("s", "npx", "must be an object"),
        ("s", {}, "either a command or a url"),
        ("s", {"command": "x", "url": "http://localhost"}, "not both"),
        ("s", {"url": "ftp://sk-123@localhost"}, "needs a url"),
        ("s", {"url": "http://localhost", "headers": {"A": "sk-123\nB"}}, "header"),
        ("s", {"command": "x", "args": "sk-123"}, "bad args"),
        ("s", {"command": "x", "policy": "maybe"}, "bad policy"),
        ("s", {"command": "x", "timeoutSeconds": 0}, "timeout"),
        ("s", {"command": "x", "type": "sse"}, "needs a url"),
        ("s", {"command": "x", "type": "ws"}, "unknown type"),
        ("s", {"command": "${UNSET}"}, "${UNSET}"),
        ("!!", {"command": "x"}, "needs a name"),
        ("Good", {"command": "x"}, "rename"),
    ],
)
def test_a_bad_entry_costs_only_itself(tmp_path, name, entry, cause):
    configs, [problem] = read(tmp_path, {"good": {"command": "x"}, name: entry})
    assert [config.name for config in configs] == ["good"]
    assert cause in problem and "sk-123" not in problem


@pytest.mark.parametrize(
    "content",
    [None, b"", b"{", b"[]", b"{}", b"\x80abc", b"[" * 99_999, b" " * 2**20],
    ids=lambda c: repr(c)[:9],
)
def test_an_unreadable_file_is_an_error(tmp_path, content):
    if content is not None:
        (tmp_path / "mcp.json").write_bytes(content)
    with pytest.raises(FootnoterError) as raised:
        read_mcp_config(tmp_path / "mcp.json", {})
    assert raised.value.code == "bad_mcp_config"


def test_names_become_identifiers():
    assert [server_name(name) for name in ("@acme/Café DB", "1password")] == ["acme_cafe_db", "mcp_1password"]


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.text(), json_values(["command", "url", "args", "env", "type", "cwd", "headers", "timeoutSeconds"]))
def test_any_entry_is_a_server_or_a_problem(tmp_path_factory, name, entry):
    configs, problems = read(tmp_path_factory.getbasetemp(), {name: entry})
    assert len(configs) + len(problems) == 1
    assert all(config.name.isidentifier() for config in configs)
