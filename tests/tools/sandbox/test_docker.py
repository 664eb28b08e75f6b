"""Against a stand-in `docker` program. No engine is contacted, and the stand-in runs none of the code."""

import asyncio
import json
import sys

import pytest

from footnoter.core.errors import FootnoterError, TryLater
from footnoter.settings import Settings
from footnoter.tool_servers import build_sandbox
from footnoter.tools.sandbox import service

STAND_IN = """#!{python} -S
import json, os, sys, time
with open({log!r}, "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
if "absent" in sys.argv:
    sys.exit("No such image: absent")
if sys.argv[1] == "run":
    os.write(1, b"\\x06")
    code = json.loads(sys.stdin.readline())["code"]
    time.sleep(20 * (code == "hang"))
    print(True)
    sys.exit(137 * (code == "hoard"))
"""


@pytest.fixture
def commands(tmp_path, monkeypatch):
    log = tmp_path / "log"
    log.touch()
    (tmp_path / "docker").write_text(STAND_IN.format(python=sys.executable, log=str(log)))
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def sandbox_with(**settings):
    return build_sandbox(Settings(_env_file=None, **{"sandbox": "auto"} | settings))


async def test_without_bubblewrap_a_container_gets_the_same_limits(commands):
    sandbox = sandbox_with()
    assert "Docker" in (await sandbox.status()).detail
    assert "memory limit of 256 MB" in (await sandbox.run_python("hoard")).exceeded
    options = commands()[-1][: commands()[-1].index("footnoter-sandbox")]
    expected = (
        "--rm --network=none --read-only --user=65534:65534 --cap-drop=ALL --security-opt=no-new-privileges"
    )
    expected += " --memory=256m --memory-swap=256m --cpus=0.5 --pids-limit=64 --pull=never"
    assert set(expected.split()) <= set(options)
    assert not [option for option in options if option.startswith(("-v", "--volume", "--mount"))]


async def test_calls_wait_their_turn_and_a_cancelled_one_has_its_container_removed(commands, monkeypatch):
    monkeypatch.setattr(service, "MOST_WAITING", 1)
    sandbox = sandbox_with(sandbox_workers=1)
    await sandbox.status()
    running, waiting = (asyncio.create_task(sandbox.run_python("hang")) for _ in range(2))
    async with asyncio.timeout(20):
        while len(commands()) < 2:
            await asyncio.sleep(0.02)
    with pytest.raises(TryLater):
        await sandbox.run_python("one too many")
    for task in (waiting, running):
        task.cancel()
        await asyncio.wait([task])
    _, started, removed = commands()
    assert removed == ["rm", "--force", started[started.index("--name") + 1]]


async def test_with_neither_it_refuses_and_says_what_to_install(commands, tmp_path):
    with pytest.raises(FootnoterError, match=r"apt install bubblewrap.*No such image.*Dockerfile\.sandbox"):
        await sandbox_with(sandbox_image="absent").run_python(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()
