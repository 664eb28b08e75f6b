"""Kills Footnoter with SIGKILL in the middle of uploads, runs and approvals, and audits what is left.

    python -m benchmarks.kills [--database sqlite|postgres] [--kills 50] [--seed 0] [--freeze] [--filter]

Each round starts one errand of each kind, waits until one of them reaches a phase chosen at random, and kills a
random moment later. Postgres has two servers and a worker, and the victim is the one that holds the errand.
With --freeze the victim gets SIGSTOP instead, and wakes after its lease has run out.
"""

import argparse
import random
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.errands import PHASES, Errand, Errands
from benchmarks.fault_rig import LEASE_SECONDS, START_SECONDS, Node, Rig, rig
from tests.support.postgres import running_postgres

_MEAN_DELAY_SECONDS = 0.03
_FILTER = "examples.house_rules:HouseRules"
_JOB_SECONDS = 3
# Rounds overlap, so kills also land on recoveries. A run that meets a fourth is meant to fail.
_MOST_KILLS_PER_ERRAND = 3


def strike(
    setup: Rig, errands: Errands, aim: str, chance: random.Random, freeze: bool
) -> tuple[list[str], list[threading.Thread]]:
    """Returns what the victim was in the middle of, and the errands' clients, once it is back."""
    phase, delay = chance.choice(PHASES[aim]), chance.expovariate(1 / _MEAN_DELAY_SECONDS)
    server = chance.randrange(len(setup.urls))
    started = {kind: errands.new(kind, server) for kind in PHASES}
    reached, order = threading.Event(), [*PHASES[aim], "finished"]

    def watch(errand: Errand) -> None:
        if errand.phase in order[order.index(phase) :]:
            reached.set()

    started[aim].on_phase = watch
    threads = [errands.in_background(errand) for errand in started.values()]
    reached.wait(START_SECONDS)
    victim = asked = setup.nodes[server]
    if phase == PHASES["upload"][-1] and len(setup.nodes) > 1:
        victim = _reader(setup) or asked
    time.sleep(delay)
    phases = [f"{kind}: {errand.phase}" for kind, errand in started.items() if errand.phase != "finished"]
    (victim.freeze if freeze else victim.kill)()
    held = [f"a {'server' if victim.url else 'worker'} that held a {work}" for work in set(victim.holdings())]
    if freeze:
        time.sleep(2 * LEASE_SECONDS)
    (victim.thaw if freeze else victim.start)()
    return held + phases * (victim is asked), threads


def _reader(setup: Rig) -> Node | None:
    """The first process that is seen to hold a job."""
    deadline = time.monotonic() + _JOB_SECONDS
    while time.monotonic() < deadline:
        for node in reversed(setup.nodes):
            if any(work.startswith("job") for work in node.holdings()):
                return node
        time.sleep(0.02)
    return None


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        thread.join()


def trial(database: str, given: argparse.Namespace) -> bool:
    began = time.monotonic()
    with ExitStack() as stack:
        url = None
        if database == "postgres":
            url = stack.enter_context(stack.enter_context(running_postgres()).database())
        setup = stack.enter_context(rig(url, given.logs, filter=_FILTER if given.filter else ""))
        errands, chance, hits = Errands(setup), random.Random(given.seed), []
        clients = []
        for number in range(given.kills):
            hit, threads = strike(setup, errands, list(PHASES)[number % 3], chance, given.freeze)
            hits.append(hit)
            clients.append(threads)
            if len(clients) == _MOST_KILLS_PER_ERRAND:
                _join(clients.pop(0))
            print(f"{time.monotonic() - began:4.0f} s, {number + 1}:", "; ".join(hits[-1]), file=sys.stderr)
        for threads in clients:
            _join(threads)
        errands.audit()
    print(
        f"{database}: {given.kills} {'freezes' if given.freeze else 'kills'} in "
        f"{time.monotonic() - began:.0f} s, of which {sum(map(bool, hits))} landed on work in progress:"
    )
    for place, count in sorted(Counter(place for hit in hits for place in hit).items()):
        print(f"    {count:5} {place}")
    errands.report()
    return not errands.faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--database", choices=["sqlite", "postgres"], help="without it, each in turn")
    parser.add_argument("--kills", type=int, default=50, help="on each database")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--freeze", action="store_true", help="SIGSTOP and SIGCONT in place of SIGKILL")
    parser.add_argument("--filter", action="store_true", help="with the example filter on")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep the processes' logs")
    given = parser.parse_args()
    databases = [given.database] if given.database else ["sqlite", "postgres"]
    passed = [trial(database, given) for database in databases]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
