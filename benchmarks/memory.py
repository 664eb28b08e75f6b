"""How well facts are found in messages, and recalled for later ones. Needs no chat model.

    python benchmarks/memory.py [--misses] [--turns 2000]

The cases are model-labelled. Rules were adjusted on memory.jsonl, and never on memory_held_out.jsonl.
"""

import argparse
import json
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from footnoter.core.memory import Recollection
from footnoter.memory.keeping import keep
from footnoter.memory.recall import Recaller
from footnoter.memory.statements import read_message
from footnoter.settings import Settings
from footnoter.wiring import build_embedder, open_database

CASES = Path(__file__).with_name("cases")
Case = dict[str, Any]


def is_extracted(case: Case) -> bool:
    reading = read_message(case["message"])
    only = bool(reading.facts) and not reading.requests
    return bool([fact.text for fact in reading.facts] == case["facts"] and only == case["only"])


def is_recalled(case: Case, found: Recollection) -> bool:
    texts = [item.text for item in (*found.facts, *found.turns)]
    holds = any(case.get("holds", "") in text for text in texts)
    return {
        "answer": found.purpose == "asking" and holds,
        "unknown": found.purpose in ("asking", "perhaps_asking", "unanswered") and not texts,
        "context": found.purpose == "other" and holds,
        "nothing": found.purpose == "other" and not texts,
    }[case["expect"]]


def report(label: str, results: list[tuple[Case, bool]], misses: bool) -> None:
    print(f"{label}: {sum(right for _, right in results)}/{len(results)}")
    for case, right in results:
        if misses and not right:
            print(f"    {case['message']!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list those of the tuning half")
    parser.add_argument("--turns", type=int, default=0, help="unrelated turns to remember as well")
    options = parser.parse_args()
    if embedder := build_embedder(Settings()):
        embedder.start()
        embedder.wait(120)
    for half in ("memory", "memory_held_out"):
        cases = [json.loads(line) for line in (CASES / f"{half}.jsonl").read_text().splitlines()]
        told, extract, recall = ([c for c in cases if c["task"] == t] for t in ("tell", "extract", "recall"))
        misses = options.misses and half == "memory"
        report(f"{half}, facts found", [(c, is_extracted(c)) for c in extract if c["facts"]], misses)
        report(f"{half}, non-facts left", [(c, is_extracted(c)) for c in extract if not c["facts"]], misses)
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(open_database(Settings(data_dir=Path(folder)))) as database,
        ):
            messages = [f"Explain invoice {n}" for n in range(options.turns)] + [c["message"] for c in told]
            with database.writing() as db:
                for n, message in enumerate(messages):
                    keep(db, "me", "earlier", f"run {n}", message)
            for model in [None, embedder] if embedder and embedder.ready else [None]:
                recaller, results, times = Recaller(database, model), [], []
                while recaller.embed_missing("me"):
                    pass
                for case in recall:
                    started = time.process_time()
                    found = recaller.recall("me", case["message"], "now")
                    times.append(1000 * (time.process_time() - started))
                    results.append((case, is_recalled(case, found)))
                cost = f"median {statistics.median(times):.1f} CPU ms, most {max(times):.0f}"
                report(
                    f"{half}, recall by {'meaning too' if model else 'keywords'} ({cost})", results, misses
                )


if __name__ == "__main__":
    main()
