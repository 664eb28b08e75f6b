"""The OpenTelemetry SDK, imported only when spans have somewhere to go.

The provider is never made the global one, so FastAPI, mcp and anthropic, which would use that, record nothing.
"""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision

from footnoter.telemetry.attributes import Description
from footnoter.telemetry.destinations import Destinations
from footnoter.telemetry.spans import Span, Trace

_FLUSH_SECONDS = 2.0
_DEFAULTS = {
    # What has not been sent is lost in a crash.
    "OTEL_BSP_SCHEDULE_DELAY": "1000",
    # Spans hold prompts, and receivers limit a request's size.
    "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "64",
}


class _ChosenIds(RandomIdGenerator):
    """A span's children are sent before it, perhaps by another process, so its id can't be left to chance."""

    trace_id = span_id = 0

    def generate_trace_id(self) -> int:
        return self.trace_id

    def generate_span_id(self) -> int:
        return self.span_id or super().generate_span_id()


class Exporter:
    def __init__(self, destinations: Destinations) -> None:
        self._ids = _ChosenIds()
        self._processors = []
        otel = _DEFAULTS | dict(destinations.otel)
        if destinations.collector:
            with _only(otel):
                self._processors.append(BatchSpanProcessor(OTLPSpanExporter()))
        # The collector's keys and certificates are not for Langfuse.
        with _only({name: value for name, value in otel.items() if "_EXPORTER_" not in name}):
            if langfuse := destinations.langfuse:
                exporter = OTLPSpanExporter(langfuse.endpoint, headers=langfuse.headers)
                self._processors.append(BatchSpanProcessor(exporter))
            self._provider = TracerProvider(
                resource=_resource(), id_generator=self._ids, shutdown_on_exit=False
            )
            self._tracer = self._provider.get_tracer("footnoter", version("footnoter"))
        for processor in self._processors:
            self._provider.add_span_processor(processor)

    def is_sampled(self, of: Trace) -> bool:
        """The decision for the run's own span, which ends last. Every process comes to the same one."""
        caller = _under(of.id, of.caller_span, of.caller_samples)
        return (
            self._provider.sampler.should_sample(caller, of.id, "run").decision is Decision.RECORD_AND_SAMPLE
        )

    def export(self, of: Trace, span: Span, described: Description) -> None:
        """Only queues it. When the queue is full, the oldest span is dropped."""
        self._ids.trace_id, self._ids.span_id = of.id, span.id
        is_root = span.parent == of.caller_span
        made = self._tracer.start_span(
            described.name,
            _under(of.id, span.parent, of.caller_samples or not is_root, is_remote=is_root),
            trace.SpanKind.CLIENT if described.is_client else trace.SpanKind.INTERNAL,
            described.attributes,
            start_time=int(span.began * 1e9),
        )
        if described.failure is not None:
            made.set_status(trace.StatusCode.ERROR, described.failure)
        made.end(int(max(span.began, span.ended) * 1e9))

    def close(self) -> None:
        """Sends what is left. The SDK would wait half a minute for a dead receiver, and for each in turn."""
        closing = [threading.Thread(target=each.shutdown, daemon=True) for each in self._processors]
        deadline = time.monotonic() + _FLUSH_SECONDS
        for thread in closing:
            thread.start()
        for thread in closing:
            thread.join(max(0, deadline - time.monotonic()))


def _resource() -> Resource:
    found = Resource.create({"service.version": version("footnoter")})
    is_named = not str(found.attributes["service.name"]).startswith("unknown_service")
    return found if is_named else found.merge(Resource({"service.name": "footnoter"}))


def _under(trace_id: int, span_id: int | None, sampled: bool, is_remote: bool = True) -> Context:
    if span_id is None:
        return Context()
    parent = trace.SpanContext(trace_id, span_id, is_remote, trace.TraceFlags(int(sampled)))
    return trace.set_span_in_context(trace.NonRecordingSpan(parent), Context())


@contextmanager
def _only(otel: Mapping[str, str]) -> Iterator[None]:
    """The SDK reads its settings from the environment as it is built, and knows nothing of `.env`."""
    before = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OTEL_")}
    os.environ.update(otel)
    try:
        yield
    finally:
        for name in otel:
            del os.environ[name]
        os.environ.update(before)
