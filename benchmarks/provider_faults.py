"""A provider that hangs, returns 429 or 500, cuts its stream, or goes away: through a real server, on each adapter.

Each must recover or give a clear error. Half an answer must not pass for a whole one, the run must be stored with
its end, and the next questions must find every place at the gate free. The providers are loopback stand-ins.
"""

import argparse
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import httpx

from benchmarks import faulty_provider as faults
from benchmarks.faulty_provider import LAST_WORD, Fault, FaultyProvider, Format, status
from benchmarks.server import running_server
from tests.support.app import Api, ok, streamed_answer
from tests.support.providers import Reply

ADAPTERS = ("compatible", "openai", "anthropic", "ollama")
QUESTION = "How long does the warranty last, and what does it leave out?"
RECOVERS = "recovers"
UNAVAILABLE, LIMITED = "provider_unavailable", "rate_limited"
_STATUSES = {UNAVAILABLE: 503, LIMITED: 429}


@dataclass(frozen=True)
class Case:
    name: str
    expected: str
    # None when the provider is away.
    fault: Fault | None
    always: bool = False
    query: str = QUESTION
    least_wait: float = 0


CASES = (
    Case("hangs before the first token", UNAVAILABLE, faults.hangs_at_once, always=True),
    Case("hangs after it", UNAVAILABLE, faults.hangs_halfway),
    Case("429 once", RECOVERS, status(429)),
    Case("429 once, Retry-After 1", RECOVERS, status(429, 1), least_wait=1),
    Case("429 always", LIMITED, status(429), always=True),
    Case("429 once, Retry-After 35", LIMITED, status(429, 35)),
    Case("500 once", RECOVERS, status(500)),
    Case("500 always", UNAVAILABLE, status(500), always=True),
    Case("drops before the first token", RECOVERS, faults.drops_at_once),
    Case("drops halfway", UNAVAILABLE, faults.drops_halfway),
    Case("drops halfway in small talk", UNAVAILABLE, faults.drops_halfway, query="hello"),
    Case("ends its stream halfway", UNAVAILABLE, faults.ends_halfway),
    Case("sends an error halfway", UNAVAILABLE, faults.errs_halfway),
    Case("says halfway that it is done", UNAVAILABLE, faults.aborts_halfway),
    Case("goes away and comes back", UNAVAILABLE, None),
)


class Miss(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Miss(otherwise)


@contextmanager
def failing(provider: FaultyProvider, case: Case) -> Iterator[None]:
    if case.fault is None:
        provider.go_away()
    else:
        provider.fail(repeat(case.fault) if case.always else [case.fault], plans_too=case.always)
    try:
        yield
    finally:
        provider.mend()
        if case.fault is None:
            provider.come_back()


def is_whole(result: dict[str, Any]) -> bool:
    answer = result["answer"]
    return result["status"] == "answered" and LAST_WORD in answer and answer.count("24 months") == 1


def check_reply(api: Api, response: httpx.Response, adapter: str, case: Case) -> None:
    body = response.json()
    if case.expected == RECOVERS:
        require(response.is_success and is_whole(body), f"no whole answer: {body}")
    else:
        require(response.is_error, f"passed off as whole: {body.get('answer')!r}")
        got = (response.status_code, body["code"])
        require(got == (_STATUSES[case.expected], case.expected), f"the wrong error: {body}")
        require(adapter in body["detail"], f"the error does not name the provider: {body['detail']}")
    # A provider that is known to be away is refused before there is a run.
    if run_id := body.get("run_id"):
        stored, events = ok(api.get(f"/runs/{run_id}")), api.events(run_id)
        require(stored["status"] == ("answered" if response.is_success else "failed"), "stored unfinished")
        require(events[-1].get("result") == stored, "the log does not end with the result")
        require(streamed_answer(events) == stored["answer"], "half an answer was left on the screen")


def check_places_are_free(api: Api, provider: FaultyProvider, request: dict[str, Any]) -> None:
    """The gate has room for one call and one waiting run, so both of these get in only if it is empty."""
    both_in = threading.Event()

    def slow(_: FaultyProvider, format: Format) -> Reply:
        both_in.wait(30)
        return Reply(chunks=format.stream(faults.ANSWER))

    provider.fail([slow])
    try:
        with api.asking(QUESTION, **request) as first, api.asking(QUESTION, **request) as second:
            both_in.set()
            results = [list(events)[-1]["result"] for events in (first, second)]
    except AssertionError as refusal:
        raise Miss(f"the next question was refused: {refusal}") from None
    finally:
        both_in.set()
    for result in results:
        require(is_whole(result) and not result["warnings"], f"the next question failed: {result['error']}")


def run_case(api: Api, provider: FaultyProvider, adapter: str, case: Case, document: str) -> None:
    request = {"provider": adapter, "selected_documents": [document]}
    with failing(provider, case):
        asked = request if case.query == QUESTION else {"provider": adapter}
        response = api.post("/orchestrate", json={"query": case.query, **asked})
    check_reply(api, response, adapter, case)
    if case.least_wait:
        require(provider.asked_at[1] - provider.asked_at[0] >= case.least_wait, "Retry-After was not obeyed")
    check_places_are_free(api, provider, request)


def trial(adapters: list[str], cases: list[Case], timeout: float) -> bool:
    misses = []
    with FaultyProvider() as provider:
        env = provider.settings | {f"FOOTNOTER_{name.upper()}_CONCURRENCY": "1" for name in ADAPTERS}
        env |= {"FOOTNOTER_QUEUE_SIZE": "1", "FOOTNOTER_QUEUE_SECONDS": "30"}
        env |= {"FOOTNOTER_EMBEDDING_MODEL": "none", "FOOTNOTER_RERANKER_MODEL": "none"}
        env |= {"FOOTNOTER_TIMEOUT_SECONDS": str(timeout)}
        with running_server(env) as server, Api(server.url) as api:
            document = api.upload("terms.pdf", faults.ANSWER)["id"]
            # Loads the SDKs, which the short timeout would take for silence.
            ok(api.get("/providers"))
            print(f"{'the provider':30}" + "".join(f"{adapter:22}" for adapter in adapters))
            for case in cases:
                cells = []
                for adapter in adapters:
                    try:
                        run_case(api, provider, adapter, case, document)
                    except Miss as miss:
                        misses.append(f"{case.name}, {adapter}: {miss}")
                        cells.append("MISS")
                    else:
                        cells.append(case.expected)
                print(f"{case.name:30}" + "".join(f"{cell:22}" for cell in cells), flush=True)
        provider.shutdown()
    print(f"{len(misses)} misses in {len(cases) * len(adapters)} (target 0)", *misses, sep="\n")
    return not misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adapter", action="append", choices=ADAPTERS, help="only this one; may be repeated")
    parser.add_argument("--only", default="", help="only the faults whose names hold this")
    parser.add_argument("--timeout", type=float, default=3, help="the server's FOOTNOTER_TIMEOUT_SECONDS")
    arguments = parser.parse_args()
    if not (cases := [case for case in CASES if arguments.only in case.name]):
        parser.error(f"no fault's name holds {arguments.only!r}")
    sys.exit(not trial(arguments.adapter or list(ADAPTERS), cases, arguments.timeout))


if __name__ == "__main__":
    main()
