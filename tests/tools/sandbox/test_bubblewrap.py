"""Every script here is bounded, so that a broken sandbox fails a test and harms nothing."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import uuid
from dataclasses import replace
from pathlib import Path, PurePath

import psutil
import pytest

from footnoter.tools.sandbox import bubblewrap
from footnoter.tools.sandbox.runtime import find_runtime
from footnoter.tools.sandbox.service import Sandboxes
from tests.support.sandbox import need_sandbox

ATTEMPT = """
import ctypes, errno, json, mmap, os, socket, sys
def attempt(action):
    try:
        action()
    except OSError as error:
        return errno.errorcode[error.errno]
    except ImportError:
        return "absent"
    return "done"
def call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) == -1:
        raise OSError(ctypes.get_errno(), name)
"""
CHILDREN = """
import os, time
for _ in range({count}):
    if not os.fork():
        {work}
        time.sleep(20)
        os._exit(0)
"""
THREADS = """
import threading, time
for _ in range(70):
    threading.Thread(target=time.sleep, args=[5]).start()
"""


async def value_of(expression, sandbox=None):
    done = await (sandbox or need_sandbox()).run_python(f"{ATTEMPT}\nprint(json.dumps({expression}))")
    assert (done.exit_code, done.errors) == (0, "")
    return json.loads(done.output)


def named(name):
    return [process for process in psutil.process_iter(["name"]) if process.info["name"] == name]


async def test_output_errors_and_exit_code_come_back():
    done = await need_sandbox().run_python("print('héllo')\n1 / 0")
    assert (done.output, done.exit_code, done.exceeded) == ("héllo\n", 1, None)
    assert "line 2" in done.errors and "1 / 0" in done.errors and "<string>" not in done.errors


async def test_none_of_the_apps_files_packages_or_environment_is_visible(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("KEY=1")
    monkeypatch.setenv("A_SECRET", "marmalade")
    paths = [str(tmp_path / ".env"), __file__, bubblewrap.__file__, pytest.__file__]
    assert await value_of(f"[os.path.exists(path) for path in {paths}]") == [False] * 4
    modules = ["footnoter", "sqlalchemy", "pip", "ssl", "sqlite3", "requests"]
    imported = await value_of(f"[attempt(lambda: __import__(name)) for name in {modules}]")
    assert imported == ["absent"] * 3 + ["done"] * 3
    assert "marmalade" not in await value_of("str(os.environ)")
    first = "attempt(lambda: open('/proc/1/environ')) == 'EACCES' or not open('/proc/1/environ').read()"
    assert await value_of(first)
    assert await value_of("[n for n in range(128) if attempt(lambda: os.fstat(n)) == 'done']") == [0, 1, 2]
    assert await value_of("sorted(filter(str.isdigit, os.listdir('/proc')))") == ["1", "2"]


async def test_packages_come_with_their_bytecode():
    code = "import sys; sys.addaudithook(lambda event, a: event == 'compile' and print(a[1]))\n"
    done = await need_sandbox().run_python(code + "import idna, typing_extensions")
    assert done.exit_code == 0 and "/packages" not in done.output


async def test_private_files_are_hidden_even_inside_a_folder_that_it_needs(tmp_path, monkeypatch):
    need_sandbox()
    (tmp_path / "data/inner").mkdir(parents=True)
    for name in ("public", ".env", "data/footnoter.db"):
        (tmp_path / name).write_text("marmalade")
    tmp_path.chmod(0o755)
    runtime = replace(find_runtime(), files=find_runtime().files | {PurePath("/shown"): tmp_path})
    monkeypatch.setattr(bubblewrap, "find_runtime", lambda: runtime)
    private = [tmp_path / name for name in (".env", "data", "data/inner", "absent")]
    reads = "[attempt(lambda: open('/shown/' + name)) for name in ('public', '.env', 'data/footnoter.db')]"
    assert await value_of(reads, Sandboxes([bubblewrap.Bubblewrap(private)])) == ["done", "EACCES", "ENOENT"]


async def test_a_loopback_server_cannot_be_reached():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        assert await value_of(f"attempt(lambda: socket.create_connection({address}, 2))") == "ECONNREFUSED"
        socket.create_connection(address, 2).close()
    interfaces = "[line.split(':')[0].strip() for line in list(open('/proc/net/dev'))[2:]]"
    assert "lo" in (seen := await value_of(interfaces)) and not any(name.startswith("e") for name in seen)


async def test_only_a_fresh_tmp_can_be_written():
    paths = "['/x', '/packages/mcp/x', os.path.dirname(os.__file__) + '/x', '/dev/x', '/tmp/x']"
    written = await value_of(f"[attempt(lambda: open(path, 'w')) for path in {paths}]")
    assert written == ["EROFS"] * 4 + ["done"]
    assert await value_of("os.path.exists('/tmp/x')") is False


async def test_it_has_no_privilege_and_can_get_none():
    status = await value_of("dict(line.split(':', 1) for line in open('/proc/self/status'))")
    assert "0" not in status["Uid"].split() + status["Gid"].split()
    assert (int(status["CapPrm"], 16), int(status["NoNewPrivs"])) == (0, 1)
    assert await value_of("attempt(lambda: call('unshare', 0x10000000))") == "EPERM"


async def test_memory_that_could_not_be_counted_is_refused():
    ways = "lambda: call('memfd_create', b'x', 0), lambda: call('shmget', 0, 4096, 0o600), lambda: mmap.mmap(-1, 4096)"
    assert await value_of(f"list(map(attempt, [{ways}]))") == ["EPERM"] * 3


@pytest.mark.parametrize(
    ("limits", "code", "named_limit"),
    [
        ({}, "bytearray(300 * 2**20)", "memory limit of 256 MB"),
        ({}, CHILDREN.format(count=3, work="held = b'x' * 100 * 2**20") + "os.wait()", "memory limit of 256 MB"),
        ({}, CHILDREN.format(count=70, work="pass"), "64 processes"),
        ({}, THREADS, "64 processes"),
        ({}, "open('/tmp/x', 'wb').write(bytes(20 * 2**20))", "16 MB"),
        ({}, "print('x' * 2_000_000)", "output limit of 1,000,000 bytes"),
        ({"seconds": 0.3}, "import os, time; os.close(1); os.close(2); time.sleep(20)", "time limit of 0.3 s"),
        ({"cpu_seconds": 1}, "import time\nwhile time.process_time() < 4: pass", "CPU time limit of 1 s"),
        (
            {"cpu_seconds": 1},
            CHILDREN.format(count=4, work="while time.process_time() < 0.6: pass") + "os.wait()",
            "CPU time limit of 1 s",
        ),
    ],
    ids=["memory", "shared-out memory", "processes", "threads", "files", "output", "time", "cpu", "shared-out cpu"],
)  # fmt: skip
async def test_a_limit_stops_it_and_is_named(limits, code, named_limit):
    done = await need_sandbox(**limits).run_python(code)
    assert named_limit in (done.exceeded or ""), done
    assert len(done.output) + len(done.errors) <= 1_000_000


async def test_work_within_the_limits_is_left_alone():
    # Children share their parent's memory, which must be counted once.
    code = "held = b'x' * 150 * 2**20" + CHILDREN.format(count=8, work="pass") + "time.sleep(0.2)"
    done = await need_sandbox().run_python(code)
    assert (done.exit_code, done.exceeded) == (0, None)
    assert (await need_sandbox().run_python(CHILDREN.format(count=60, work="pass"))).exit_code == 0


@pytest.mark.parametrize("cancelled", [False, True])
async def test_no_child_outlives_it(cancelled):
    name = uuid.uuid4().hex[:15]
    code = f"import ctypes; ctypes.CDLL(None).prctl(15, b{name!r})"
    code += CHILDREN.format(count=2, work="os.setsid()") + f"time.sleep({20 * cancelled})"
    running = asyncio.create_task(need_sandbox().run_python(code))
    if cancelled:
        async with asyncio.timeout(20):
            while len(named(name)) < 3:
                await asyncio.sleep(0.05)
        running.cancel()
    await asyncio.wait([running])
    assert running.cancelled() if cancelled else running.result().exit_code == 0
    assert named(name) == []


if os.geteuid() == 0:

    def test_all_of_this_holds_for_an_ordinary_user_too(pytestconfig):
        """Root's sandbox is made differently, and CI runs as root."""
        need_sandbox()
        needed = {
            Path(path).resolve() for path in (sys.base_prefix, sys.prefix, pytestconfig.rootpath, *sys.path)
        }
        closed = {
            up for path in needed for up in (path, *path.parents) if up.is_dir() and not up.stat().st_mode & 1
        }
        # A private view in which that user can reach an interpreter that is kept in root's home.
        command = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
        for folder in sorted(closed):
            command += ["--tmpfs", folder]
        for path in sorted(path for path in needed if path.exists() and closed & {path, *path.parents}):
            command += ["--dir", path, "--ro-bind", path, path]
        command += ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=-all"]
        command += [sys.executable, "-B", "-m", "pytest", "-qx", "--noconftest", "-p", "no:cacheprovider"]
        command += ["-p", "no:hypothesispytest", "-k", "not cpu", __file__]
        environment = {"PATH": os.environ["PATH"], "FOOTNOTER_TESTS_MAY_NOT_SKIP": "1"}
        run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert run.returncode == 0, run.stdout + run.stderr
