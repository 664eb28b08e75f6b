"""Runs schemathesis on the OpenAPI schema, against a server of its own that has nothing to contact.

    python -m benchmarks.schema_fuzz [--database sqlite|postgres] [--auth none|accounts] [--examples 100] [--seed 0]

It needs the `trials` extra. A fault is a 500, a run that reports an internal error, a request that gets no reply,
or a traceback in the server's log. A 503 that names what is switched off here, such as the sandbox, is counted apart.
"""

import argparse
import os
import re
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import product

import schemathesis
from schemathesis.engine import events, from_schema

from benchmarks.fuzz_seeds import USERNAME, seed
from benchmarks.sealed import sealed_environment
from benchmarks.server import running_server
from tests.support.accounts import PASSWORD
from tests.support.postgres import running_postgres

PHASES = ("coverage", "fuzzing", "stateful")
_INTERNAL = re.compile(rb'"code": ?"(?:internal_error|agent_failed)"')
_NEED_A_TOKEN = ("POST /logout", "POST /keys")
_UNLIMITED = ("FOOTNOTER_LOGINS_PER_MINUTE", "FOOTNOTER_REGISTRATIONS_PER_HOUR", "FOOTNOTER_RUNS_PER_MINUTE")


@dataclass
class Tally:
    statuses: Counter = field(default_factory=Counter)
    unavailable: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)
    succeeded: set = field(default_factory=set)

    def count(self, case, response) -> None:
        status, request = response.status_code, response.request
        self.statuses[f"{status // 100}xx"] += 1
        if status == 500 or _INTERNAL.search(response.content):
            sent = f"{request.method} {request.path_url[:200]} {request.body!r:.300}"
            self.fault(case.operation.label, f"{status} for {sent}: {response.text[:200]}")
        elif status > 500:
            self.unavailable[response.json().get("error", response.json())["code"]] += 1
        elif status < 300:
            self.succeeded.add(case.operation.label)

    def fault(self, label: str, example: str) -> None:
        if label not in self.faults:
            print(f"  {label}: {example}", flush=True)
        self.faults[label] += 1


class SignIn:
    """Signs with an API key, which outlives the fuzzer's logging out and changing the password."""

    def __init__(self, client, key: str) -> None:
        self._client, self._key, self._password, self._token = client, key, PASSWORD, ""
        self._log_in()

    def sign(self, case, is_real: bool) -> None:
        credential = self._token if case.operation.label in _NEED_A_TOKEN else self._key
        case.headers = {**(case.headers or {}), "Authorization": f"Bearer {credential}"}
        if is_real and isinstance(case.body, dict):
            if case.operation.path == "/login":
                case.body = case.body | {"username": USERNAME, "password": self._password}
            elif case.operation.path == "/me/password":
                case.body = case.body | {"current_password": self._password}

    def follow(self, case, response) -> None:
        if response.status_code == 200 and case.operation.path == "/me/password":
            self._password = case.body["new_password"]
        if response.status_code == 401 and case.operation.label in _NEED_A_TOKEN:
            self._log_in()

    def _log_in(self) -> None:
        reply = self._client.post("/login", json={"username": USERNAME, "password": self._password})
        self._token = reply.raise_for_status().json()["access_token"]


def configuration(arguments) -> schemathesis.Config:
    return schemathesis.Config.from_dict(
        {
            "seed": arguments.seed,
            "suppress-health-check": ["all"],
            # With more, Hypothesis meets a fault in the `ast` module of some Python 3.11 releases.
            "workers": 1,
            "max-redirects": 0,
            "request-timeout": 300,
            # The tally judges. A check that failed would end the fuzzing of its route.
            "checks": {"enabled": False},
            "phases": {name: {"enabled": name in arguments.phases} for name in PHASES},
            "generation": {
                "mode": "all",
                "max-examples": arguments.examples,
                "no-shrink": True,
                "database": "none",
                "with-security-parameters": False,
            },
        }
    )


def fuzz(accounts: bool, arguments) -> bool:
    """Whether there was no fault."""
    seeds, tally = seed(accounts), Tally()
    seeds.chance.seed(arguments.seed)
    with running_server(os.environ) as server:
        sign_in = SignIn(server.client, seeds.key) if accounts else None
        schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json", config=configuration(arguments))

        @schemathesis.hook
        def before_call(context, case, kwargs):
            seeds.plant(case)
            if sign_in:
                sign_in.sign(case, is_real=seeds.chance.random() < 0.3)

        @schemathesis.hook
        def after_call(context, case, response):
            tally.count(case, response)
            if sign_in:
                sign_in.follow(case, response)

        for event in from_schema(schema).execute():
            if isinstance(event, events.NonFatalError):
                tally.fault(event.label, repr(event.value)[:300])
            elif isinstance(event, events.FatalError):
                raise event.exception
            elif isinstance(event, events.ScenarioFinished) and arguments.verbose:
                print(f"  {event.phase.value}, {event.label}: {tally.statuses.total():,} so far", flush=True)
        schemathesis.hooks.unregister_all()
        routes = {operation.ok().label for operation in schema.get_all_operations()}
        log = server.log()
    tracebacks = len(re.findall(r"Traceback \(most recent call last\)", log))
    if tracebacks and arguments.verbose:
        print(log)
    print(f"  {tally.statuses.total():,} requests: {dict(sorted(tally.statuses.items()))}")
    print(f"  switched off here: {dict(tally.unavailable)}")
    print(
        f"  {len(tally.succeeded)} of {len(routes)} routes gave a 2xx; not {sorted(routes - tally.succeeded)}"
    )
    print(
        f"  {tally.faults.total()} faults on {len(tally.faults)} routes; {tracebacks} tracebacks", flush=True
    )
    return not (tally.faults or tracebacks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--database", choices=["sqlite", "postgres"], help="both if unset")
    parser.add_argument("--auth", choices=["none", "accounts"], help="both if unset")
    parser.add_argument("--examples", type=int, default=100, help="for each route, in the fuzzing phase")
    parser.add_argument("--phases", nargs="+", choices=PHASES, default=PHASES[:2])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print progress, and a log with a traceback")
    arguments = parser.parse_args()
    databases = [arguments.database] if arguments.database else ["sqlite", "postgres"]
    passed = True
    for database, auth in product(databases, [arguments.auth] if arguments.auth else ["none", "accounts"]):
        print(f"{database}, FOOTNOTER_AUTH={auth}", flush=True)
        settings = {"FOOTNOTER_AUTH": auth, "FOOTNOTER_SIGNUP": "open", "FOOTNOTER_LOG_LEVEL": "warning"}
        with ExitStack() as stack:
            stack.enter_context(sealed_environment(**settings, **dict.fromkeys(_UNLIMITED, "0")))
            if database == "postgres":
                postgres = stack.enter_context(running_postgres())
                os.environ["FOOTNOTER_DATABASE_URL"] = stack.enter_context(postgres.database())
            passed &= fuzz(auth == "accounts", arguments)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
