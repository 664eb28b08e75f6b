"""Restarts Postgres, and fills a real disk, under a load of uploads, runs and approvals.

    python -m benchmarks.storage_faults [--trial restart|sqlite-disk|postgres-disk] [--times 3] [--seconds 6]

The disk is a small tmpfs, mounted in a mount namespace of the trial's own, so it needs Linux and `unshare`.
It holds the data folder and, on Postgres, the database's tables and indexes, but not Postgres's write-ahead log.
"""

import argparse
import errno
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from benchmarks.errands import PHASES, Errands
from benchmarks.fault_rig import START_SECONDS, Rig, rig
from tests.support.postgres import PostgresServer, running_postgres

TRIALS = {
    "restart": "503 database_unavailable",
    "sqlite-disk": "507 storage_failed",
    "postgres-disk": "507 storage_failed",
}
_CLIENTS_PER_KIND = 2
_CALM_SECONDS = 4


@contextmanager
def stopped(postgres: PostgresServer) -> Iterator[None]:
    postgres.stop()
    try:
        yield
    finally:
        postgres.start()


@contextmanager
def small_disk() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="disk-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    """Space that is freed meanwhile is taken too."""
    emptied = threading.Event()

    def keep_filling(ballast: int) -> None:
        while not emptied.is_set():
            try:
                os.write(ballast, bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
                emptied.wait(0.02)

    with tempfile.TemporaryFile(dir=disk) as ballast:
        filler = threading.Thread(target=keep_filling, args=(ballast.fileno(),))
        filler.start()
        try:
            yield
        finally:
            emptied.set()
            filler.join()


def move_to(disk: Path, postgres: PostgresServer, url: str) -> None:
    (tables := disk / "tables").mkdir()
    owner = postgres.folder.stat()
    os.chown(tables, owner.st_uid, owner.st_gid)
    postgres.execute(f"CREATE TABLESPACE small LOCATION '{tables}'")
    postgres.execute(f"ALTER DATABASE {url.rpartition('/')[2]} SET TABLESPACE small")


def under_load(
    setup: Rig, fault: Callable[[], AbstractContextManager], refusal: str, times: int, seconds: float
) -> Errands:
    errands, over = Errands(setup), threading.Event()

    def keep_going(kind: str, server: int) -> None:
        while not over.wait(0.2):
            errands.run(errands.new(kind, server))

    clients = [
        threading.Thread(target=keep_going, args=(kind, server), daemon=True)
        for kind in PHASES
        for server in range(_CLIENTS_PER_KIND)
    ]
    for client in clients:
        client.start()

    def wait_for(more: Callable[[], int], what: str) -> None:
        before, deadline = more(), time.monotonic() + START_SECONDS
        while more() == before and time.monotonic() < deadline:
            time.sleep(0.1)
        errands.faults += [f"waited in vain for {what}"] * (more() == before)

    def finished() -> int:
        return sum(errand.phase == "finished" for errand in errands.all)

    for _ in range(times):
        wait_for(finished, "an errand to finish")
        time.sleep(_CALM_SECONDS)
        with fault():
            wait_for(lambda: errands.refusals[refusal], refusal)
            time.sleep(seconds)
    wait_for(finished, "an errand to finish")
    over.set()
    for client in clients:
        client.join()
    errands.audit()
    errands.faults += ["a process died" for node in setup.nodes if not node.is_alive]
    return errands


def trial(name: str, times: int, seconds: float, logs: Path | None) -> bool:
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk()) if name.endswith("disk") else None
        url = None
        if name != "sqlite-disk":
            postgres = stack.enter_context(running_postgres(durable=True))
            url = stack.enter_context(postgres.database())
            if disk:
                move_to(disk, postgres, url)
        setup = stack.enter_context(rig(url, logs and logs / name, disk and disk / "data"))
        errands = under_load(
            setup, lambda: filled(disk) if disk else stopped(postgres), TRIALS[name], times, seconds
        )
    print(f"{name}: {times} times for {seconds:g} s, and Footnoter was never restarted")
    errands.report()
    return not errands.faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trial", choices=TRIALS, help="without it, each in turn")
    parser.add_argument("--times", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=6, help="how long each fault lasts once it is felt")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep the processes' logs")
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.trial != "restart" and not given.unshared:
        # Postgres won't run as root, so another user keeps their own id, with the right to mount.
        as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
        again = [sys.executable, "-m", "benchmarks.storage_faults", *sys.argv[1:], "--unshared"]
        os.execvp("unshare", ["unshare", "--mount", *as_user, *again])
    names = [given.trial] if given.trial else TRIALS
    passed = [trial(name, given.times, given.seconds, given.logs) for name in names]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
