"""200 streams stay open on a slow mock model while a long PDF is uploaded, and /health is timed.

A client whose answer ends asks a new question. Each fifth of the trial uploads the PDF anew, leaves it to the
background jobs, and deletes it. Memory is flat if, both for the server alone and with its workers, the median of the
last fifth is at most 5% above that of the second. The first fifth fills pools and caches.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil

from benchmarks.server import Server, running_server
from benchmarks.traffic import Client, MockModel, RequestFailed, centile, questions_about
from benchmarks.upload import add_filing_options, chosen_filing, cpu_seconds, lengthen, upload

TARGET_HEALTH_MS = 100
MOST_GROWTH = 0.05
PARTS = 5
PROBE_SECONDS = 0.1
# Longer than the server's 15 seconds between signs of life.
LONGEST_SILENCE_SECONDS = 60


@dataclass
class Part:
    health_seconds: list[float] = field(default_factory=list)
    server_megabytes: list[float] = field(default_factory=list)
    all_megabytes: list[float] = field(default_factory=list)
    open_streams: list[int] = field(default_factory=list)
    upload_seconds: float = float("nan")


class Trial:
    def __init__(self, server: Server, seconds: float) -> None:
        self.parts = [Part() for _ in range(PARTS)]
        self.errors: Counter[str] = Counter()
        self.runs = self.events = self.cited = 0
        self._server = server
        self._seconds = seconds
        self._began = time.perf_counter()
        self._open = 0

    @property
    def _elapsed(self) -> float:
        return time.perf_counter() - self._began

    def _part_at(self, elapsed: float) -> Part:
        return self.parts[min(int(PARTS * elapsed / self._seconds), PARTS - 1)]

    async def keep_asking(self, questions: Iterator[str], document_id: str) -> None:
        with closing(Client(self._server.url)) as client:
            while self._elapsed < self._seconds:
                try:
                    await self._follow(
                        client, {"query": next(questions), "selected_documents": [document_id]}
                    )
                except (RequestFailed, TimeoutError) as error:
                    self.errors[f"stream: {str(error) or 'went silent'}"] += 1
                    client.close()
                    await asyncio.sleep(1)

    async def _follow(self, client: Client, request: object) -> None:
        pieces: list[bytes] = []
        try:
            async with asyncio.timeout(LONGEST_SILENCE_SECONDS) as silence:
                async for piece in client.stream("/orchestrate/stream", request):
                    self._open += not pieces
                    pieces.append(piece)
                    silence.reschedule(asyncio.get_running_loop().time() + LONGEST_SILENCE_SECONDS)
        finally:
            self._open -= bool(pieces)
        lines = b"".join(pieces).splitlines()
        events = [json.loads(line.removeprefix(b"data:")) for line in lines if line.startswith(b"data:")]
        if [event["seq"] for event in events] != list(range(1, len(events) + 1)):
            raise RequestFailed("events were missing or out of order")
        if not events or events[-1]["type"] != "run_finished":
            raise RequestFailed("ended without run_finished")
        result = events[-1]["result"]
        if result["status"] not in ("answered", "not_found") or result["plan"]["source"] != "llm":
            raise RequestFailed(f"{result['status']}: {result['error'] or result['warnings']}")
        self.runs += 1
        self.events += len(events)
        self.cited += bool(result["citations"])

    async def keep_probing(self) -> None:
        """Each probe leaves when it is due, and is timed from then, so a stall counts against all that it meets."""
        idle: list[Client] = []

        async def probe(due: float) -> None:
            client = idle.pop() if idle else Client(self._server.url)
            try:
                if (status := (await client.fetch("/health"))["status"]) != "ok":
                    raise RequestFailed(status)
            except RequestFailed as error:
                self.errors[f"/health: {error}"] += 1
            self._part_at(due).health_seconds.append(self._elapsed - due)
            # One is kept, since the server closes a connection that idles.
            client.close() if idle else idle.append(client)

        async with asyncio.TaskGroup() as probes:
            for n in range(int(self._seconds / PROBE_SECONDS)):
                await asyncio.sleep(n * PROBE_SECONDS - self._elapsed)
                probes.create_task(probe(n * PROBE_SECONDS))
        for client in idle:
            client.close()

    async def keep_weighing(self) -> None:
        process = psutil.Process(self._server.pid)
        while self._elapsed < self._seconds:
            part = self._part_at(self._elapsed)
            part.open_streams.append(self._open)
            part.server_megabytes.append(process.memory_info().rss / 2**20)
            part.all_megabytes.append(await asyncio.to_thread(self._server.megabytes))
            await asyncio.sleep(1)

    async def keep_uploading(self, path: Path) -> None:
        for n, part in enumerate(self.parts, 1):
            began = self._elapsed
            if began > self._seconds:
                return
            try:
                document = await asyncio.to_thread(upload, self._server, path, "searchable")
                part.upload_seconds = self._elapsed - began
                await asyncio.sleep(n * self._seconds / PARTS - self._elapsed)
                deleted = await asyncio.to_thread(
                    self._server.client.delete, f"/api/documents/{document['id']}"
                )
                deleted.raise_for_status()
            except httpx.HTTPError as error:
                self.errors[f"upload: {error!r}"] += 1


def report(trial: Trial) -> bool:
    """Prints the figures, and says whether they meet the targets."""
    print("fifth  open streams  upload s  /health p99 ms  server MB  with workers MB")
    memory = []
    for n, part in enumerate(trial.parts, 1):
        streams, own, every = (
            centile(samples, 0.5)
            for samples in (part.open_streams, part.server_megabytes, part.all_megabytes)
        )
        health = 1000 * centile(part.health_seconds, 0.99)
        print(f"{n:5}{streams:14}{part.upload_seconds:10.1f}{health:16.0f}{own:11.0f}{every:17.0f}")
        memory.append((own, every))
    growth = [last / second - 1 for second, last in zip(memory[1], memory[-1], strict=True)]
    probes = [1000 * seconds for part in trial.parts for seconds in part.health_seconds]
    p99 = centile(probes, 0.99)
    print(f"{trial.runs} runs ended, {trial.cited} of them with citations, in {trial.events} events")
    print(f"errors         {trial.errors.total()} (target 0)")
    print(
        f"/health in ms  p50 {statistics.median(probes):.0f}, p99 {p99:.0f} (target under {TARGET_HEALTH_MS}), "
        f"most {max(probes):.0f}, of {len(probes)} probes"
    )
    print(
        f"memory growth  server {growth[0]:+.1%}, with workers {growth[1]:+.1%} (at most {MOST_GROWTH:.0%})"
    )
    for error, count in trial.errors.most_common(5):
        print(f"  {count} x {error}")
    is_flat = all(share <= MOST_GROWTH for share in growth)
    return trial.cited > 0 and not trial.errors and p99 < TARGET_HEALTH_MS and is_flat


async def run_trial(filing: Path, arguments: argparse.Namespace) -> bool:
    questions = questions_about(filing)
    async with MockModel().serving() as model:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            lengthen(filing, arguments.pages, long_file := folder / "long.pdf")
            env = model.settings | {"FOOTNOTER_DATA_DIR": str(arguments.keep or folder / "data")}
            server = await asyncio.to_thread(stack.enter_context, running_server(env))
            document = await asyncio.to_thread(upload, server, filing, "ready")
            with closing(Client(server.url)) as client:
                # A process's first question loads what routing needs.
                first = {"query": next(questions), "selected_documents": [document["id"]]}
                await client.fetch("/orchestrate", first)
            model.first_word_seconds = arguments.first_word
            model.word_seconds = 1 / arguments.words_per_second

            used, began, trial = cpu_seconds(server), time.perf_counter(), Trial(server, arguments.seconds)
            await asyncio.gather(
                trial.keep_probing(),
                trial.keep_weighing(),
                trial.keep_uploading(long_file),
                *(trial.keep_asking(questions, document["id"]) for _ in range(arguments.streams)),
            )
            used, elapsed = cpu_seconds(server) - used, time.perf_counter() - began
    print(f"{arguments.streams} streams about {filing.name}, opened at once, for {arguments.seconds:g} s")
    print(
        f"the model waits {arguments.first_word:g} s, then writes {arguments.words_per_second:g} words a second"
    )
    print(f"uploads of {arguments.pages} pages; the server and its workers used {used / elapsed:.2f} cores")
    return report(trial)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_filing_options(parser)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--streams", type=int, default=200)
    parser.add_argument("--pages", type=int, default=1000, help="of the PDF that is uploaded")
    parser.add_argument("--first-word", type=float, default=5, help="the model's seconds before each reply")
    parser.add_argument("--words-per-second", type=float, default=4)
    parser.add_argument(
        "--keep", type=Path, help="a data folder to use again, which saves reading the filing"
    )
    arguments = parser.parse_args()
    sys.exit(not asyncio.run(run_trial(chosen_filing(parser, arguments), arguments)))


if __name__ == "__main__":
    main()
