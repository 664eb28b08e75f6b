"""Search, planning and answers among 1,000 and 10,000 small documents, on both databases, also during uploads.

    python -m benchmarks.many_documents --keep FOLDER [--sizes 1000] [--database sqlite] [--questions 100]

Times are of whole HTTP requests, one at a time, and no question is asked twice. The model is a mock that answers
instantly and picks no document, so the documents of a plan are those that code found. The baseline is SQLite's
own BM25 over the same texts, in memory and without HTTP or vectors.
"""

import argparse
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count, cycle, islice
from pathlib import Path

import httpx

from benchmarks.kept_libraries import copy_of
from benchmarks.server import Server, running_server
from benchmarks.small_documents import MOST, small
from benchmarks.traffic import centile, reply_to
from footnoter.core.words import STOP_WORDS, words
from footnoter.settings import load_settings
from tests.support.providers import chat_server

TARGET_P95_MS = 300
# A search is right when its document is among this many.
SHOWN = 5
# Below this share of right searches, the times are not those of a search that works.
LEAST_FOUND = 0.9
# Search reads no file names.
BY_CONTENT = ("words", "words", "code")
BY_ANYTHING = ("words", "code", "words", "name")
# After the searches, four more lines each ask a quarter as many questions.
_SHARE = 4


@dataclass
class Line:
    milliseconds: list[float] = field(default_factory=list)
    asked: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    first: int = 0

    @property
    def meets_target(self) -> bool:
        works = self.right.total() >= LEAST_FOUND * self.asked.total()
        return works and centile(self.milliseconds, 0.95) < TARGET_P95_MS

    def show(self, label: str) -> None:
        median, p95 = statistics.median(self.milliseconds), centile(self.milliseconds, 0.95)
        right = ", ".join(f"{kind} {self.right[kind]}/{asked}" for kind, asked in self.asked.items())
        found = right and f"right by {right}; first {self.first}/{self.asked.total()}"
        print(f"  {label:28} median {median:5.1f} ms, p95 {p95:5.1f} ms  {found}", flush=True)


def measure(
    find: Callable[[str], list[str]],
    numbers: Sequence[int],
    kinds: Sequence[str],
    before_each: Callable[[], object] = lambda: None,
) -> Line:
    """`find` gives the names of the documents found for a question."""
    line = Line()
    for number, kind in zip(numbers, cycle(kinds)):
        before_each()
        made, began = small(number), time.perf_counter()
        names = find(made.questions[kind])
        line.milliseconds.append(1000 * (time.perf_counter() - began))
        line.asked[kind] += 1
        line.right[kind] += made.filename in names
        line.first += names[:1] == [made.filename]
    return line


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def baseline(size: int, numbers: Sequence[int]) -> Line:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, name UNINDEXED, tokenize='porter unicode61')")
        db.executemany(
            "INSERT INTO texts VALUES (?, ?)", ((m.text, m.filename) for m in map(small, range(size)))
        )

        def find(question: str) -> list[str]:
            match = " OR ".join(f'"{word}"' for word in words(question) if word not in STOP_WORDS)
            best = db.execute(
                "SELECT name FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?", (match, SHOWN)
            )
            return [name for (name,) in best]

        return measure(find, numbers, BY_CONTENT)


class User:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self._new = count(MOST)
        self.uploaded: list[tuple[int, str]] = []
        self.uploads = Line()
        self.plan_sizes: list[int] = []

    def search(self, question: str) -> list[str]:
        return [result["document"] for result in self._post("/api/search", question)["results"][:SHOWN]]

    def plan(self, question: str) -> list[str]:
        planned = [document["filename"] for document in self._post("/plan", question)["documents"]]
        self.plan_sizes.append(len(planned))
        return planned

    def answer(self, question: str) -> list[str]:
        """The documents that were given to the model. What a mock cites of them says nothing."""
        return [
            document["filename"] for document in self._post("/orchestrate", question)["plan"]["documents"]
        ]

    def upload(self, wait: str = "searchable") -> None:
        made, began = small(number := next(self._new)), time.perf_counter()
        file = {"file": (made.filename, made.text.encode())}
        document = (
            self._client.post("/api/upload", files=file, params={"wait": wait}).raise_for_status().json()
        )
        self.uploads.milliseconds.append(1000 * (time.perf_counter() - began))
        self.uploaded.append((number, document["id"]))
        if wait == "ready" and document["warnings"]:
            raise SystemExit(f"The trial needs vectors. {document['warnings']}")

    def delete(self) -> None:
        self._client.delete(f"/api/documents/{self.uploaded.pop()[1]}").raise_for_status()

    def pages_of_the_list(self) -> Iterator[float]:
        page: dict[str, str] = {}
        while True:
            began = time.perf_counter()
            listed = self._client.get("/api/documents", params=page).raise_for_status().json()
            yield 1000 * (time.perf_counter() - began)
            if not listed["next_cursor"]:
                return
            page = {"cursor": listed["next_cursor"]}

    def _post(self, path: str, question: str) -> dict:
        return self._client.post(path, json={"query": question}).raise_for_status().json()


def trial(server: Server, size: int, questions: int) -> bool:
    user, numbers = User(server.client), iter(random.Random(size).sample(range(size), size))

    def some(share: int = _SHARE) -> list[int]:
        return list(islice(numbers, questions // share))

    # It is ready once the embedding model has loaded.
    user.upload(wait="ready")
    user.uploads = Line()
    first_search = timed(lambda: user.search("Who mislaid the key?"))
    first_plan = timed(lambda: user.plan("Who checked the boiler?"))
    print(
        f"  start {server.start_seconds:.1f} s, first search {first_search:.0f} ms, first plan {first_plan:.0f} ms"
    )
    baseline(size, asked := some(1)).show("baseline: plain BM25")
    (searches := measure(user.search, asked, BY_CONTENT)).show("/api/search")
    measure(user.plan, some(), BY_ANYTHING).show("/plan")
    measure(user.answer, some(), BY_ANYTHING).show("/orchestrate")
    Line(list(user.pages_of_the_list())).show("/api/documents, each page")
    # Each of these questions meets changed indexes, and the jobs of the upload before it.
    (disturbed := measure(user.search, some(), BY_CONTENT, user.upload)).show("/api/search after an upload")
    measure(user.plan, some(), BY_ANYTHING, user.upload).show("/plan after an upload")
    user.uploads.show("upload, until searchable")
    (new := measure(user.search, [n for n, _ in user.uploaded[-5:]], ["code"])).show(
        "/api/search for new ones"
    )
    Line([timed(user.delete) for _ in range(min(5, len(user.uploaded)))]).show("delete")
    print(
        f"  {statistics.mean(user.plan_sizes):.1f} documents a plan; server and workers {server.megabytes():.0f} MB"
    )
    return searches.meets_target and disturbed.meets_target and new.right == new.asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, help="a folder for the libraries, which take minutes to build")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, MOST])
    parser.add_argument("--database", choices=["sqlite", "postgres"], help="without it, each in turn")
    parser.add_argument(
        "--questions", type=int, default=100, help="for search; the other lines ask a quarter"
    )
    given = parser.parse_args()
    if not 2 * _SHARE <= 2 * given.questions <= min(given.sizes) <= max(given.sizes) <= MOST:
        parser.error(f"Ask at least {_SHARE} questions. A size runs from twice their number to {MOST}.")
    embedding_model, met = load_settings().embedding_model, True
    with tempfile.TemporaryDirectory() as scratch, chat_server(reply_to) as model:
        mock = {"FOOTNOTER_PROVIDER": "compatible", "FOOTNOTER_COMPATIBLE_BASE_URL": model.base_url}
        for size in sorted(given.sizes):
            for database in [given.database] if given.database else ["sqlite", "postgres"]:
                with (
                    copy_of(
                        size, database, (given.keep or Path(scratch)).absolute(), embedding_model
                    ) as settings,
                    running_server(settings | mock) as server,
                ):
                    print(f"{size:,} documents on {database}")
                    met &= trial(server, size, given.questions)
    print(f"Search p95 under {TARGET_P95_MS} ms, with {LEAST_FOUND:.0%} right: {'met' if met else 'missed'}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
