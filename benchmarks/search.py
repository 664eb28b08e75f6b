"""Page hit@5 through /api/search: is a gold page among the first five distinct pages of its document?

Within each set the documents alternate, by sorted name, between a tuning half and a held-out half.
Search is tuned on the first alone.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.datasets import SETS, load_questions
from benchmarks.server import running_server

HALVES = ("tuning", "held-out")
PAGES = 5
_RESULTS = 100


def split_questions(data):
    """The answerable questions, each with its `half`."""
    questions = load_questions(data)
    halves = {}
    for name in SETS:
        paths = sorted({case["path"] for case in questions if case["set"] == name}, key=lambda p: p.name)
        halves |= {path: HALVES[index % 2] for index, path in enumerate(paths)}
    return [case | {"half": halves[case["path"]]} for case in questions if not case["unanswerable"]]


def is_hit(pages, gold):
    return not set(gold).isdisjoint(list(dict.fromkeys(pages))[:PAGES])


def fill(client, paths):
    """Each file's id. One that the library already holds is not read again."""
    ids = {}
    for path in paths:
        with path.open("rb") as file:
            response = client.post("/api/upload?wait=ready", files={"file": (path.name, file)})
        document = response.raise_for_status().json()
        ids[path] = document["id"]
        for warning in document["warnings"]:
            print(f"{path.name}: {warning}")
    return ids


def wait_for_reranker(client):
    while (reranker := client.get("/health").raise_for_status().json()["reranker"])["state"] == "loading":
        time.sleep(0.5)
    if reranker["state"] != "ready":
        print(f"The reranker is {reranker['state']}. {reranker['detail']}")


def search(client, query, document_id, rerank):
    body = {"query": query, "documents": [document_id], "limit": _RESULTS, "rerank": rerank}
    return client.post("/api/search", json=body).raise_for_status().json()["results"]


def share(cases, measure="hit"):
    hits = sum(case[measure] for case in cases)
    return f"{hits}/{len(cases)} ({hits / len(cases):.0%})"


def report(questions, processor_seconds):
    print(f"{'':10}" + "".join(f"{name:>18}" for name in (*SETS, "both", "hit@1")))
    for half in (*HALVES, "all"):
        if cases := [case for case in questions if half in (case["half"], "all")]:
            columns = [[case for case in cases if name in (case["set"], "both")] for name in (*SETS, "both")]
            shares = [*map(share, columns), share(cases, "first")]
            print(f"{half:10}" + "".join(f"{each:>18}" for each in shares))
    times = [case["seconds"] * 1000 for case in questions]
    print(f"median {statistics.median(times):.0f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.0f} ms")
    print(f"mean processor time {processor_seconds * 1000 / len(questions):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds financebench/ and mmlongbench/")
    parser.add_argument("--data-dir", type=Path, help="a library to fill, or to reuse; else a temporary one")
    parser.add_argument("--half", choices=HALVES, help="only this half")
    arguments = parser.parse_args()
    questions = [case for case in split_questions(arguments.data) if arguments.half in (None, case["half"])]
    with (
        tempfile.TemporaryDirectory() as temporary,
        running_server({"FOOTNOTER_DATA_DIR": str(arguments.data_dir or temporary)}) as server,
    ):
        ids = fill(server.client, sorted({case["path"] for case in questions}))
        wait_for_reranker(server.client)
        for rerank in (False, True):
            spent = _processor_seconds(server.pid)
            for case in questions:
                began = time.perf_counter()
                results = search(server.client, case["question"], ids[case["path"]], rerank)
                case["seconds"] = time.perf_counter() - began
                pages = [result["page"] for result in results]
                case["hit"] = is_hit(pages, case["pages"])
                case["first"] = is_hit(pages[:1], case["pages"])
            print("\nWith reranking" if rerank else "Without reranking")
            report(questions, _processor_seconds(server.pid) - spent)


def _processor_seconds(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


if __name__ == "__main__":
    main()
