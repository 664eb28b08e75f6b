"""Clients that see an upload, a question or an approval through any fault, and then audit what they were told."""

import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from benchmarks.fault_rig import FACT, Rig
from tests.support.app import events_in, ok, streamed_answer
from tests.support.pdfs import make_pdf

# What each kind of errand goes through, as its client and the tool server see it.
PHASES = {
    "upload": ["sent", "acknowledged and being read"],
    "question": ["sent", "planning", "searching", "answering"],
    "approval": ["choosing the call", "paused", "decision sent", "decided", "call at the tool", "call done"],
}
_PAGES = 20
_PATIENCE_SECONDS = 300
_TOOL_SECONDS = 0.15
_PHASE_AFTER = {
    "question": {"run_started": "planning", "plan": "searching", "answer_delta": "answering"},
    "approval": {"run_started": "choosing the call", "approval_needed": "paused", "tool_result": "call done"},
}


@dataclass
class Errand:
    kind: str
    number: int
    # The server that it talks to. It tries the next when that one fails.
    server: int
    phase: str = "sent"
    on_phase: Callable[["Errand"], None] = lambda _: None
    deadline: float = field(default_factory=lambda: time.monotonic() + _PATIENCE_SECONDS)
    id: str | None = None
    content: bytes = b""
    events: list[dict] = field(default_factory=list)
    decision: str | None = None

    def enter(self, phase: str) -> None:
        self.phase = phase
        self.on_phase(self)


class Errands:
    def __init__(self, rig: Rig) -> None:
        self.all: list[Errand] = []
        self.refusals: Counter[str] = Counter()
        self.outcomes: Counter[str] = Counter()
        self.faults: list[str] = []
        self._rig = rig
        self._numbers = itertools.count(1)
        self._http = httpx.Client(timeout=60, trust_env=False, limits=httpx.Limits(max_connections=None))
        rig.office.answer = self._post_letter
        ok(self._http.post(f"{rig.urls[0]}/api/upload", files={"file": ("kettle.pdf", make_pdf(FACT))}))

    def new(self, kind: str, server: int = 0) -> Errand:
        errand = Errand(kind, next(self._numbers), server)
        if kind == "upload":
            pages = [f"Page {page} of a report.\n" * 30 for page in range(1, _PAGES)]
            errand.content = make_pdf(*pages, f"It ends with marker{errand.number}x.")
        self.all.append(errand)
        return errand

    def in_background(self, errand: Errand) -> threading.Thread:
        thread = threading.Thread(target=self.run, args=(errand,), daemon=True)
        thread.start()
        return thread

    def run(self, errand: Errand) -> None:
        try:
            errand.enter("sent")
            (self._upload if errand.kind == "upload" else self._ask)(errand)
            errand.enter("finished")
        except Exception as error:
            self._fault(errand, f"{type(error).__name__} while '{errand.phase}': {error}")

    def audit(self) -> None:
        """Adds to `faults` whatever was acknowledged and is now lost, changed, stuck or repeated."""
        for errand in self.all:
            if errand.id:
                try:
                    (self._audit_document if errand.kind == "upload" else self._audit_run)(errand)
                except AssertionError as error:
                    self._fault(errand, str(error))
        # A retried request must not have made a second of anything.
        uploads = sum(errand.kind == "upload" for errand in self.all)
        for name, expected in (("api/documents", uploads + 1), ("conversations", len(self.all) - uploads)):
            page = ok(self._get(f"/{name}?limit=1000"))[name.removeprefix("api/")]
            if len(page) != min(expected, 1000):
                self.faults.append(f"/{name} lists {len(page)}, and should list {expected}")
        sent = Counter(letter["text"] for letter in self._rig.office.letters)
        self.faults += [f"{text} was sent {times} times" for text, times in sent.items() if times > 1]

    def report(self) -> None:
        uploads = sum(errand.kind == "upload" for errand in self.all if errand.id)
        runs = sum(errand.kind != "upload" for errand in self.all if errand.id)
        decisions = sum(errand.decision is not None for errand in self.all)
        print(f"  acknowledged: {uploads} uploads, {runs} runs and {decisions} decisions")
        letters = [letter["text"] for letter in self._rig.office.letters]
        print(f"  side effects: {len(letters)}, of which {len(letters) - len(set(letters))} are repeats")
        for title, counts in (("ended as", self.outcomes), ("refused and tried again", self.refusals)):
            print(f"  {title}:", *(f"\n    {count:5} {name}" for name, count in sorted(counts.items())))
        print(f"  lost, stuck, repeated or unexplained: {len(self.faults)} (target 0)")
        for fault in list(dict.fromkeys(self.faults))[:20]:
            print(f"    {fault[:2000]}")

    def _upload(self, errand: Errand) -> None:
        files = {"file": (f"report-{errand.number}.pdf", errand.content)}
        document = ok(self._send(errand, "POST", "/api/upload?wait=none", files=files))
        errand.id = document["id"]
        errand.enter("acknowledged and being read")
        pauses = itertools.count(1)
        while document["status"] not in ("ready", "failed"):
            time.sleep(min(0.03 * next(pauses), 0.5))
            document = ok(self._send(errand, "GET", f"/api/documents/{errand.id}"))

    def _ask(self, errand: Errand) -> None:
        if errand.kind == "question":
            body = {"query": "How long does the warranty last?", "selected_documents": ["kettle.pdf"]}
        else:
            body = {"query": f"Send a letter to Bob saying letter-{errand.number}", "domain": "post"}
        while not errand.id:
            key = {"Idempotency-Key": f"errand-{errand.number}"}
            self._read(errand, "POST", "/orchestrate/stream", json=body, headers=key)
        while (result := self._follow(errand))["status"] == "needs_approval":
            # Deciding again would hide that the first decision was lost.
            assert not errand.decision, "it asks again after its decision was acknowledged"
            # The decision takes the pause's place in the log.
            errand.events.pop()
            decision = {"decision": "deny" if errand.number % 7 == 0 else "approve"}
            path = f"/runs/{errand.id}/approvals/{result['approvals'][0]['id']}?wait=false"
            time.sleep(0.05)
            errand.enter("decision sent")
            # It is 409 if an attempt that got no reply was stored.
            if (response := self._send(errand, "POST", path, json=decision)).status_code != 409:
                ok(response)
            errand.decision = decision["decision"]
            if errand.phase == "decision sent":
                errand.enter("decided")

    def _follow(self, errand: Errand) -> dict:
        while errand.events[-1]["type"] != "run_finished":
            after = {"Last-Event-ID": str(errand.events[-1]["seq"])}
            self._read(errand, "GET", f"/runs/{errand.id}/events", headers=after)
        return errand.events[-1]["result"]

    def _read(self, errand: Errand, method: str, path: str, **options) -> None:
        response = self._send(errand, method, path, stream=True, **options)
        with suppress(httpx.TransportError):
            for event in events_in(response):
                assert time.monotonic() < errand.deadline, "it is stuck"
                errand.id = event["run_id"]
                errand.events.append(event)
                if phase := _PHASE_AFTER[errand.kind].get(event["type"]):
                    errand.enter(phase)
        response.close()

    def _send(self, errand: Errand, method: str, path: str, stream=False, **options) -> httpx.Response:
        while True:
            assert time.monotonic() < errand.deadline, "it is stuck"
            url = self._rig.urls[errand.server % len(self._rig.urls)] + path
            with suppress(httpx.NetworkError, httpx.RemoteProtocolError):
                response = self._http.send(self._http.build_request(method, url, **options), stream=stream)
                if response.status_code < 500:
                    return response
                response.read()
                refusal = f"{response.status_code} {response.json()['code']}"
                self.refusals[refusal] += 1
                if response.status_code not in (503, 507) or "Retry-After" not in response.headers:
                    self._fault(errand, f"{method} {path} got {refusal}, or no Retry-After: {response.text}")
            errand.server += 1
            time.sleep(0.3)

    def _post_letter(self, _: str, arguments: dict) -> str:
        number = int(arguments["text"].removeprefix("letter-"))
        next(errand for errand in self.all if errand.number == number).enter("call at the tool")
        time.sleep(_TOOL_SECONDS)
        return "The letter was posted."

    def _audit_document(self, errand: Errand) -> None:
        document = ok(self._get(f"/api/documents/{errand.id}"))
        self.outcomes[f"upload {document['status']}"] += 1
        assert (document["status"], document["pages"]) == ("ready", _PAGES), f"it is {document}"
        assert self._get(f"/api/documents/{errand.id}/file").content == errand.content, "its file changed"
        found = self._http.post(f"{self._rig.urls[-1]}/api/search", json={"query": f"marker{errand.number}x"})
        places = [(hit["document_id"], hit["page"]) for hit in ok(found)["results"]]
        assert places.count((errand.id, _PAGES)) == 1, f"its last page is found as {places}"

    def _audit_run(self, errand: Errand) -> None:
        result = ok(self._get(f"/runs/{errand.id}"))
        assert result["status"] != "running", "it is still running"
        stored = list(events_in(self._get(f"/runs/{errand.id}/events")))
        for kept, seen in itertools.zip_longest(stored, errand.events, fillvalue={}):
            changes = {key: (seen.get(key), kept.get(key)) for key in kept | seen}
            changes = {key: pair for key, pair in changes.items() if pair[0] != pair[1]}
            assert not changes, f"the {seen.get('type')} that its client saw is stored otherwise: {changes}"
        assert [event["seq"] for event in stored] == list(range(1, len(stored) + 1)), "its log has a gap"
        decided = [event["decision"] for event in stored if event["type"] == "approval_decided"]
        assert decided == [errand.decision] * bool(errand.decision), f"its decisions are {decided}"
        sent = [letter["text"] for letter in self._rig.office.letters].count(f"letter-{errand.number}")
        assert errand.decision == "approve" or not sent, "it was sent without approval"
        if result["error"]:
            outcome = f"failed as {result['error']['code']}"
        elif any(call["outcome_unknown"] for call in result["tool_calls"]):
            outcome = f"says that the call's outcome is unknown ({'it was' if sent else 'never'} sent)"
        else:
            outcome = "denied" if errand.decision == "deny" else result["status"]
            assert result["status"] == "answered" or outcome == "denied", f"it ended as {outcome}"
            assert sent == (errand.decision == "approve"), f"its call was sent {sent} times"
        self.outcomes[f"{errand.kind} {outcome}"] += 1
        assert not result["error"], f"it failed: {result['error']}"
        assert streamed_answer(stored) == result["answer"], "its stream doesn't spell its answer"
        assert errand.kind != "question" or result["citations"], f"it cites nothing: {result['answer']}"

    def _get(self, path: str) -> httpx.Response:
        return self._http.get(self._rig.urls[-1] + path)

    def _fault(self, errand: Errand, what: str) -> None:
        self.faults.append(f"{errand.kind} {errand.number} ({errand.id}): {what}")
