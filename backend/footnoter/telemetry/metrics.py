"""What `/metrics` shows. Every label comes from a fixed list, or from the operator's configuration."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics import disable_created_metrics

from footnoter.core import events as ev
from footnoter.core.watching import Detail, ModelExchange
from footnoter.llm.gate import GateCounts

_QUICK = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120)
# A small model on a laptop takes minutes.
_SLOW = (0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})

Family = CounterMetricFamily | GaugeMetricFamily
Figures = Callable[[], Mapping[str, float]]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """A figure that is read at each scrape, in a thread. `read` gives its value for each value of `label`."""

    name: str
    meaning: str
    label: str
    read: Figures

    def describe(self) -> list[Family]:
        kind = CounterMetricFamily if self.name.endswith("_total") else GaugeMetricFamily
        return [kind(f"footnoter_{self.name}", self.meaning, labels=[self.label])]

    def collect(self) -> Iterator[Family]:
        [family] = self.describe()
        try:
            for key, value in self.read().items():
                family.add_metric([key], value)
        except Exception as error:
            # The other figures matter most just when the database is down.
            logger.warning("Could not read %s: %s", family.name, error)
        yield family


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        # Any other server is a user's script, and its name is their text.
        self.tool_servers: Collection[str] = ()
        self.requests_open = Gauge(
            "footnoter_http_requests_open", "Requests and streams.", registry=self._registry
        )
        self.runs_under_way = Gauge(
            "footnoter_runs_under_way", "Runs in this process.", registry=self._registry
        )
        self._requests = self._counter("http_requests", "Requests answered.", "method", "route", "status")
        self._request_time = self._timer("http_request", "To a response's end.", _QUICK, "method", "route")
        self._runs = self._counter("runs", "Runs that ended or paused.", "status")
        self._run_time = self._timer("run", "Runs that ended, without their pauses.", _SLOW, "status")
        self._model_calls = self._counter("model_calls", "Calls that runs made.", "provider", "outcome")
        self._model_time = self._timer("model_call", "With queueing and retries.", _SLOW, "provider")
        self._tokens = self._counter("model_tokens", "As the provider counts them.", "provider", "direction")
        self._tool_calls = self._counter("tool_calls", "Calls that runs made.", "server", "outcome")
        self._tool_time = self._timer("tool_call", "Calls that were sent.", _QUICK, "server")
        self._search_time = self._timer("search", "Searches that runs made.", _QUICK)
        ProcessCollector(registry=self._registry)
        self.add(Reading("memory_bytes", "Resident memory.", "process", _memory))

    def add(self, reading: Reading) -> None:
        self._registry.register(reading)

    def add_provider_queues(self, counts: Callable[[], Mapping[str, GateCounts]]) -> None:
        def add(name: str, meaning: str, figure: Callable[[GateCounts], float]) -> None:
            def read() -> dict[str, float]:
                return {provider: figure(gate) for provider, gate in counts().items()}

            self.add(Reading(f"provider_{name}", meaning, "provider", read))

        add("calls_limit", "Calls allowed at once.", lambda gate: gate.at_once)
        add("calls_running", "Calls at the model.", lambda gate: gate.running)
        add("calls_waiting", "Calls in the queue.", lambda gate: gate.waiting)
        add("wait_seconds_total", "Time spent in the queue.", lambda gate: gate.seconds_waited)
        add("refusals_total", "Runs turned away.", lambda gate: sum(gate.refused.values()))

    def add_jobs(self, waiting: Figures, running: Figures, ended: Figures) -> None:
        self.add(Reading("jobs_waiting", "In the queues that all processes share.", "queue", waiting))
        self.add(Reading("jobs_running", "In this process.", "queue", running))
        self.add(Reading("jobs_total", "Attempts that ended in this process.", "outcome", ended))

    async def exposition(self) -> bytes:
        return await asyncio.to_thread(generate_latest, self._registry)

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        method = method if method in _METHODS else "other"
        self._requests.labels(method, route, status).inc()
        self._request_time.labels(method, route).observe(seconds)

    def count_event(self, event: ev.Event) -> None:
        if event.type == "run_finished":
            self._runs.labels(status := event.result.status).inc()
            if status != "needs_approval":
                self._run_time.labels(status).observe(event.at)
        elif event.type == "tool_result":
            server = (
                event.server if event.server in self.tool_servers else "custom" if event.server else "none"
            )
            outcome = "refused" if not event.wiring else "error" if event.is_error else "ok"
            self._tool_calls.labels(server, "unknown" if event.outcome_unknown else outcome).inc()
            if event.wiring:
                self._tool_time.labels(server).observe(event.milliseconds / 1000)

    def count_detail(self, detail: Detail) -> None:
        seconds = max(0.0, time.time() - detail.began)
        if not isinstance(detail, ModelExchange):
            self._search_time.observe(seconds)
            return
        outcome = (
            "ok" if detail.error is None else "error" if isinstance(detail.error, Exception) else "cancelled"
        )
        self._model_calls.labels(detail.provider, outcome).inc()
        self._model_time.labels(detail.provider).observe(seconds)
        if completion := detail.completion:
            self._tokens.labels(detail.provider, "input").inc(completion.input_tokens)
            self._tokens.labels(detail.provider, "output").inc(completion.output_tokens)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"footnoter_{name}", meaning, labels, registry=self._registry)

    def _timer(self, name: str, meaning: str, buckets: Sequence[float], *labels: str) -> Histogram:
        name = f"footnoter_{name}_duration_seconds"
        return Histogram(name, meaning, labels, registry=self._registry, buckets=buckets)


def _memory() -> dict[str, float]:
    """The embedded model, the parsers and stdio tool servers are children."""
    process, children = psutil.Process(), 0
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            children += child.memory_info().rss
    return {"main": process.memory_info().rss, "children": children}
