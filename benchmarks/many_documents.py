"""Search and planning among 1,000 and 10,000 small documents, on both databases, also during uploads.

    python -m benchmarks.many_documents --keep FOLDER [--sizes 1000] [--database sqlite] [--questions 60]

Times are of whole HTTP requests. The planner's model is a mock that answers instantly and picks no document,
so the documents of a plan are those that code found.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, cycle
from pathlib import Path

import httpx

from benchmarks.server import running_server
from benchmarks.small_documents import MOST, library_of, small
from benchmarks.traffic import centile, reply_to
from footnoter.settings import load_settings
from tests.support.postgres import running_postgres
from tests.support.providers import chat_server

TARGET_P95_MS = 300
# Below this share of right documents, the times are not those of a search that works.
LEAST_FOUND = 0.9

# Gives the names of the documents found for a question.
Finder = Callable[[httpx.Client, str], list[str]]


def search(client: httpx.Client, question: str) -> list[str]:
    found = client.post("/api/search", json={"query": question}).raise_for_status().json()
    return [result["document"] for result in found["results"][:1]]


def plan(client: httpx.Client, question: str) -> list[str]:
    planned = client.post("/plan", json={"query": question}).raise_for_status().json()
    return [document["filename"] for document in planned["documents"]]


@contextmanager
def copy_of(library: Path, database: str) -> Iterator[dict[str, str]]:
    """The settings of a copy. Postgres is filled as an operator would, by backup and restore."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"FOOTNOTER_DATA_DIR": str(shutil.copytree(library, scratch / "data"))}
        if database == "postgres":
            _footnoter(settings, "backup", str(scratch / "backup"))
            url = stack.enter_context(running_postgres()).url()
            settings = {"FOOTNOTER_DATA_DIR": str(scratch / "moved"), "FOOTNOTER_DATABASE_URL": url}
            _footnoter(settings, "restore", str(scratch / "backup"))
        yield settings


def _footnoter(settings: dict[str, str], *arguments: str) -> None:
    command = [sys.executable, "-m", "footnoter.cli.main", *arguments]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr[-2000:])


def upload(client: httpx.Client, number: int, wait: str = "searchable") -> None:
    made = small(number)
    file = {"file": (made.filename, made.text.encode())}
    client.post("/api/upload", files=file, params={"wait": wait}).raise_for_status()


def measure(
    label: str, client: httpx.Client, find: Finder, numbers: list[int], new: Iterator[int] | None
) -> bool:
    """With `new`, a document is uploaded before each question, which so meets changed indexes and its jobs."""
    times, asked, right, chosen = [], Counter[str](), Counter[str](), 0
    # Search reads no file names.
    kinds = ("words", "code", "words", "name") if find is plan else ("words", "code")
    for number, kind in zip(numbers, cycle(kinds)):
        if new:
            upload(client, added := next(new))
        made, began = small(number), time.perf_counter()
        names = find(client, made.questions[kind])
        times.append(1000 * (time.perf_counter() - began))
        asked[kind] += 1
        right[kind] += made.filename in names
        chosen += len(names)
    if new:
        asked["new"] += 1
        right["new"] += small(added).filename in find(client, small(added).questions["code"])
    p95 = centile(times, 0.95)
    found = ", ".join(f"{kind} {right[kind]}/{asked[kind]}" for kind in asked)
    note = (
        f"{chosen / len(numbers):.1f} documents a plan"
        if find is plan
        else f"target p95 under {TARGET_P95_MS}"
    )
    print(
        f"  {label:20} median {statistics.median(times):5.0f} ms, p95 {p95:5.0f} ms ({note}); right: {found}"
    )
    return right.total() >= LEAST_FOUND * asked.total() and (find is plan or p95 < TARGET_P95_MS)


def trial(library: Path, size: int, database: str, questions: int) -> bool:
    draw, new = random.Random(size), count(MOST)
    with copy_of(library, database) as settings, chat_server(reply_to) as model:
        settings |= {"FOOTNOTER_PROVIDER": "compatible", "FOOTNOTER_COMPATIBLE_BASE_URL": model.base_url}
        with running_server(settings) as server:
            client = server.client
            # It is ready once the embedding model has loaded.
            upload(client, next(new), wait="ready")
            firsts = [_milliseconds(find, client, "Who mislaid the key?") for find in (search, plan)]
            listing = _milliseconds(client.get, "/api/documents")
            print(f"{size:,} documents on {database}")
            print(
                "  first search {:.0f} ms, first plan {:.0f} ms, a page of the list {:.0f} ms".format(
                    *firsts, listing
                )
            )
            met = [
                measure(find.__name__ + suffix, client, find, draw.sample(range(size), questions), uploads)
                for suffix, uploads in (("", None), (", uploading", new))
                for find in (search, plan)
            ]
            print(f"  server's memory {server.megabytes():.0f} MB", flush=True)
    return all(met)


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, help="a folder for the libraries, which take minutes to embed")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, MOST])
    parser.add_argument("--database", choices=["sqlite", "postgres"], help="without it, each in turn")
    parser.add_argument("--questions", type=int, default=100, help="for each line of the report")
    given = parser.parse_args()
    if not 2 <= given.questions <= min(given.sizes) <= max(given.sizes) <= MOST:
        parser.error(f"Ask at least 2 questions. A size runs from their number to {MOST}.")
    with tempfile.TemporaryDirectory() as scratch:
        model = load_settings().embedding_model
        met = [
            trial(library_of(size, given.keep or Path(scratch), model), size, database, given.questions)
            for size in sorted(given.sizes)
            for database in ([given.database] if given.database else ["sqlite", "postgres"])
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
