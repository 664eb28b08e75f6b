"""Runs a second: 20 clients ask /orchestrate about a 200-page filing, and a mock model answers instantly.

The settings are the defaults. No question is asked twice, and the answers carry checked citations with boxes.
Then the same clients put the same questions to the peer in `plain_server`.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.server import Server, running_server
from benchmarks.traffic import Client, MockModel, RequestFailed, centile, questions_about
from benchmarks.upload import add_filing_options, chosen_filing, cpu_seconds, upload
from tests.support.postgres import running_postgres

TARGET_RUNS_PER_SECOND = 40
WARM_UP_RUNS = 40
# Below this share of answers with a box on the page, the trial has not tried what it claims to.
LEAST_BOXED = 0.9
_ACCOUNT = {"username": "load", "password": "only for this trial"}


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    citations: int = 0
    boxed: int = 0
    tokens_read: int = 0

    def add(self, result: dict[str, Any], seconds: float) -> None:
        if result["plan"]["source"] != "llm":
            self.errors[f"planned without the model: {result['warnings']}"] += 1
            return
        self.seconds.append(seconds)
        self.citations += len(result["citations"])
        self.boxed += any(citation["boxes"] for citation in result["citations"])
        self.tokens_read += result["usage"]["input_tokens"]


def start_servers(stack: ExitStack, model: MockModel, arguments: argparse.Namespace) -> list[Server]:
    folder = arguments.keep or stack.enter_context(tempfile.TemporaryDirectory())
    env = model.settings | {"FOOTNOTER_DATA_DIR": str(folder)}
    if arguments.accounts:
        # Every run is still counted against the limit, which one account at this pace would soon reach.
        env |= {
            "FOOTNOTER_AUTH": "accounts",
            "FOOTNOTER_SIGNUP": "open",
            "FOOTNOTER_RUNS_PER_MINUTE": "100000",
        }
    if arguments.postgres:
        env["FOOTNOTER_DATABASE_URL"] = stack.enter_context(running_postgres(durable=True)).url()
    return [stack.enter_context(running_server(env)) for _ in range(2 if arguments.postgres else 1)]


def sign_in(server: Server) -> dict[str, str]:
    server.client.post("/register", json=_ACCOUNT)
    token = server.client.post("/login", json=_ACCOUNT).raise_for_status().json()["access_token"]
    server.client.headers["Authorization"] = f"Bearer {token}"
    return {"Authorization": f"Bearer {token}"}


async def ask_all(clients: list[Client], questions: Iterator[str], document_id: str) -> Tally:
    tally = Tally()

    async def keep_asking(client: Client) -> None:
        with closing(client):
            for question in questions:
                began, request = time.perf_counter(), {"query": question, "selected_documents": [document_id]}
                try:
                    tally.add(await client.fetch("/orchestrate", request), time.perf_counter() - began)
                except RequestFailed as error:
                    tally.errors[str(error)] += 1

    await asyncio.gather(*map(keep_asking, clients))
    return tally


async def measure_peer(filing: Path, model: MockModel, arguments: argparse.Namespace) -> None:
    async def keep_asking(server: Server, questions: Iterator[str]) -> None:
        with closing(Client(server.url)) as client:
            for question in questions:
                await client.fetch("/ask", {"query": question})

    async def ask(server: Server, questions: Iterator[str]) -> None:
        await asyncio.gather(*(keep_asking(server, questions) for _ in range(arguments.clients)))

    questions = questions_about(filing)
    with running_server(model.settings, ("benchmarks.plain_server", str(filing))) as server:
        await ask(server, islice(questions, WARM_UP_RUNS))
        asked = list(islice(questions, arguments.runs))
        used, began = cpu_seconds(server), time.perf_counter()
        await ask(server, iter(asked))
        rate, used = len(asked) / (time.perf_counter() - began), cpu_seconds(server) - used
    print(f"peer, runs a second   {rate:6.1f} (plain retrieval: one call, no checks, nothing stored)")
    print(f"peer, CPU a run       {1000 * used / len(asked):6.1f} ms")


async def trial(filing: Path, arguments: argparse.Namespace) -> bool:
    questions = questions_about(filing)
    async with MockModel().serving() as model:
        with ExitStack() as stack:
            servers = await asyncio.to_thread(start_servers, stack, model, arguments)
            headers = await asyncio.to_thread(sign_in, servers[0]) if arguments.accounts else {}
            document = await asyncio.to_thread(upload, servers[0], filing, "ready")
            clients = [Client(servers[n % len(servers)].url, headers) for n in range(arguments.clients)]
            warm_up = await ask_all(clients, islice(questions, WARM_UP_RUNS), document["id"])

            used, own, began = sum(map(cpu_seconds, servers)), time.process_time(), time.perf_counter()
            tally = await ask_all(clients, islice(questions, arguments.runs), document["id"])
            elapsed, own = time.perf_counter() - began, time.process_time() - own
            used = sum(map(cpu_seconds, servers)) - used

    runs, errors = len(tally.seconds), warm_up.errors + tally.errors
    each = 1 / max(runs, 1)
    latencies = ", ".join(f"p{n} {1000 * centile(tally.seconds, n / 100):.0f}" for n in (50, 95, 99))
    print(f"{filing.name}, {document['pages']} pages; warnings: {document['warnings'] or 'none'}")
    print(f"{runs} runs by {len(clients)} clients on {len(servers)} server(s), in {elapsed:.1f} s")
    print(f"each read {tally.tokens_read * each:.0f} tokens and has {tally.citations * each:.1f} citations")
    print(f"answers with boxes    {tally.boxed * each:6.0%}")
    print(f"runs a second         {runs / elapsed:6.1f} (target {TARGET_RUNS_PER_SECOND})")
    print(f"errors                {errors.total():6} (target 0)")
    print(f"latency in ms         {latencies}")
    print(f"CPU a run, server     {1000 * used * each:6.1f} ms, with its workers and without Postgres")
    print(f"CPU a run, this trial {1000 * own * each:6.1f} ms, for the clients and the model")
    for error, count in errors.most_common(5):
        print(f"  {count} x {error}")
    if arguments.peer:
        async with MockModel().serving() as model:
            await measure_peer(filing, model, arguments)
    return runs / elapsed >= TARGET_RUNS_PER_SECOND and not errors and tally.boxed * each >= LEAST_BOXED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_filing_options(parser)
    parser.add_argument("--runs", type=int, default=1200)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--peer", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--accounts", action="store_true", help="turn accounts on, and sign in")
    parser.add_argument("--postgres", action="store_true", help="two servers on a temporary Postgres")
    parser.add_argument(
        "--keep", type=Path, help="a data folder to use again, which saves reading the filing"
    )
    arguments = parser.parse_args()
    sys.exit(not asyncio.run(trial(chosen_filing(parser, arguments), arguments)))


if __name__ == "__main__":
    main()
