"""Kills Footnoter with SIGKILL in the middle of uploads, runs and approvals, and audits what is left.

    python -m benchmarks.kills [--database sqlite|postgres] [--kills 50] [--seed 0]

Each round starts one errand of each kind, waits until one of them reaches a phase chosen at random, and kills a
random moment later. On Postgres a second server survives, and half of the kills aimed at reading take the worker.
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
from benchmarks.fault_rig import START_SECONDS, Rig, rig
from tests.support.postgres import running_postgres

_MEAN_DELAY_SECONDS = 0.03


def kill_once(setup: Rig, errands: Errands, aim: str, chance: random.Random) -> dict[str, str]:
    """Returns the phase that each kind of errand was in. It comes back when all three have ended."""
    phase, delay = chance.choice(PHASES[aim]), chance.expovariate(1 / _MEAN_DELAY_SECONDS)
    takes_worker = chance.random() < 0.5 and phase == PHASES["upload"][-1]
    victim = setup.nodes[-1 if takes_worker else 0]
    started = {kind: errands.new(kind) for kind in PHASES}
    reached, order = threading.Event(), [*PHASES[aim], "finished"]

    def watch(errand: Errand) -> None:
        if errand.phase in order[order.index(phase) :]:
            reached.set()

    started[aim].on_phase = watch
    threads = [errands.in_background(errand) for errand in started.values()]
    reached.wait(START_SECONDS)
    time.sleep(delay)
    # A worker holds no run.
    phases = {kind: errand.phase for kind, errand in started.items() if victim.url or kind == "upload"}
    victim.kill()
    victim.start()
    for thread in threads:
        thread.join()
    return {kind if victim.url else f"{kind} (worker)": phase for kind, phase in phases.items()}


def trial(database: str, kills: int, seed: int, logs: Path | None) -> bool:
    with ExitStack() as stack:
        url = None
        if database == "postgres":
            url = stack.enter_context(stack.enter_context(running_postgres()).database())
        setup = stack.enter_context(rig(url, logs))
        errands, chance = Errands(setup), random.Random(seed)
        rounds = [kill_once(setup, errands, list(PHASES)[n % 3], chance) for n in range(kills)]
        errands.audit()
    hits = [[f"{kind}: {phase}" for kind, phase in found.items() if phase != "finished"] for found in rounds]
    print(f"{database}: {kills} kills, of which {sum(map(bool, hits))} landed on work in progress:")
    for place, count in sorted(Counter(place for hit in hits for place in hit).items()):
        print(f"    {count:5} {place}")
    errands.report()
    return not errands.faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--database", choices=["sqlite", "postgres"], help="without it, each in turn")
    parser.add_argument("--kills", type=int, default=50, help="on each database")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--logs", type=Path, help="a folder in which to keep the processes' logs")
    given = parser.parse_args()
    databases = [given.database] if given.database else ["sqlite", "postgres"]
    passed = [trial(database, given.kills, given.seed, given.logs) for database in databases]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
