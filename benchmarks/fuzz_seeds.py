"""Real things for the fuzzer to name, so that its requests get past 404 and 401."""

import json
import os
import random
from contextlib import closing
from dataclasses import dataclass, field
from unittest.mock import patch

from footnoter.custom_tools.listing import tool_id_of
from footnoter.settings import load_settings
from footnoter.store import custom_tools
from footnoter.store.database import LOCAL_OWNER
from footnoter.wiring import open_database
from tests.support.accounts import PASSWORD, add_user, signed_in
from tests.support.app import Script, ok, running_app
from tests.support.providers import chat_server
from tests.support.tooling import FLIGHT, native_call

USERNAME = "ann"
_SPARES = 2
# The rest are sent as they were generated.
_SHARE_MADE_REAL = 0.7
_TEXTS = {
    "kettle.txt": "The kettle's rated voltage is 230 V. The warranty lasts 24 months.",
    "rules.txt": "The rated voltage must be 230 V. The warranty must last at least 12 months.",
}
_KINDS = {"api": "document", "conversations": "conversation", "memory": "memory", "keys": "key"}


@dataclass
class Seeds:
    # By kind. The first of each is for reading, and the others may be deleted or used up.
    ids: dict[str, list[str]]
    # By the last part of a route: the run that has such a thing.
    runs: dict[str, str]
    paused: list[dict]
    key: str | None
    chance: random.Random = field(default_factory=random.Random)

    def plant(self, case) -> None:
        """Puts real values in most requests, and never lets one destroy what the others read."""
        if self.chance.random() < _SHARE_MADE_REAL:
            if case.path_parameters:
                real = self._path_values(case.operation.path, case.method.upper())
                case.path_parameters.update({name: real[name] for name in case.path_parameters.keys() & real})
            if case.query:
                case.query.update(dict.fromkeys(case.query.keys() & {"cursor", "domain"}, ""))
            if isinstance(case.body, dict):
                real = self._fields(case.operation.path)
                case.body = case.body | {name: real[name] for name in case.body.keys() & real}
        if case.method.upper() == "DELETE" or case.operation.path == "/clear":
            kept = [*_TEXTS, *(ids[0] for ids in self.ids.values())]
            for values in (case.path_parameters, case.body):
                if isinstance(values, dict):
                    values.update({name: "absent" for name, value in values.items() if value in kept})

    def _path_values(self, path: str, method: str) -> dict[str, object]:
        first, last = path.split("/")[1], path.split("/")[-1]
        if first == "v1":
            return {"id": "footnoter"}
        if first == "tools":
            return {"name": self._one("script", method)}
        if first != "runs":
            return {"id": self._one(_KINDS[first], method)} | ({"n": 1} if self.chance.random() < 0.5 else {})
        if method == "POST":
            paused = self.chance.choice(self.paused[:1] if last == "cancel" else self.paused[1:])
            return {"id": paused["run_id"], "approval_id": paused["approvals"][0]["id"]}
        return {"id": self.runs.get(last, self.runs["{id}"]), "filename": "itinerary.ics"}

    def _one(self, kind: str, method: str) -> str:
        return self.chance.choice(self.ids[kind][1:]) if method == "DELETE" else self.ids[kind][0]

    def _fields(self, path: str) -> dict[str, object]:
        return {
            "provider": "extractive",
            "model": "footnoter",
            "domain": self.chance.choice([None, None, None, "travel"]),
            "tools": ["workspace"],
            "documents": self.ids["document"][:1],
            "selected_documents": self.ids["document"][:1],
            "conversation_id": self._one("conversation", "DELETE" if path == "/clear" else "GET"),
        }


def seed(accounts: bool) -> Seeds:
    """Fills the data folder, and stops. A tool's call takes a model, which the fuzzed server is not given."""
    llm, owner = Script(), add_user(USERNAME, admin=True) if accounts else LOCAL_OWNER
    with (
        chat_server(llm) as model,
        patch.dict(os.environ, FOOTNOTER_COMPATIBLE_BASE_URL=model.base_url),
        patch.dict(os.environ, FOOTNOTER_TOOL_POLICIES='{"write_file": "ask"}'),
        running_app() as api,
    ):
        api = signed_in(api, USERNAME, PASSWORD) if accounts else api
        spares = {f"spare-{n}.txt": f"Spare number {n} is blue." for n in range(_SPARES)}
        documents = [
            ok(api.post("/api/upload", files={"file": file}))["id"] for file in (_TEXTS | spares).items()
        ]
        asked = [api.ask(f"How long is the warranty, in {unit}?") for unit in ("months", "years", "days")]
        compared = api.ask("Does kettle.txt meet the requirements of rules.txt?")["run_id"]
        for fact in ("My name is Ann.", "I live in Oslo."):
            api.ask(fact)
        trip, paused = _use_tools(api, llm)
        names = [f"script-{n}" for n in range(_SPARES)]
        keys = [ok(api.post("/keys", json={"name": name})) if accounts else {"id": name} for name in names]
        ids = {
            "document": [documents[0], *documents[len(_TEXTS) :]],
            "conversation": [result["conversation_id"] for result in asked],
            "memory": [memory["id"] for memory in ok(api.get("/memory"))["memories"]],
            "key": [key["id"] for key in keys],
            "script": names,
        }
    with closing(open_database(load_settings())) as database, database.writing() as db:
        for name in names:
            listing = json.dumps({"about": name, "tools": []})
            custom_tools.save(db, owner, tool_id_of(name), name, "# Never run.", listing)
    runs = {"{id}": asked[0]["run_id"], "{filename}": trip}
    runs |= dict.fromkeys(["comparison.csv", "comparison.md"], compared)
    return Seeds(ids, runs, paused, keys[0].get("key"))


def _use_tools(api, llm) -> tuple[str, list[dict]]:
    """A run with an attachment, and some that wait for approval."""

    def book(body):
        flight = body["messages"][-1]["content"].split("- ")[1].split(",")[0]
        return native_call("book_flight", flight_id=flight)

    options = {"provider": "compatible", "strategy": "react"}
    search, itinerary = native_call("search_flights", **FLIGHT), native_call("generate_travel_itinerary")
    llm.will_say(search, book, itinerary, "Done.")
    trip = api.ask("Book a flight and make my itinerary", domain="travel", **options)
    llm.otherwise = native_call("write_file", path="notes.txt", content="hello")
    paused = [api.ask("Write hello to notes.txt", domain="workspace", **options) for _ in range(2 * _SPARES)]
    return trip["run_id"], paused
