"""A loopback OTLP/HTTP receiver, which decodes the protobuf."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.providers import Reply, serve


def _values(pairs):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in pairs}


class Collector:
    def __init__(self, server):
        self.url, self.requests = server.url, server.requests

    @property
    def spans(self):
        return [
            SimpleNamespace(
                name=span.name,
                trace=span.trace_id.hex(),
                id=span.span_id.hex(),
                parent=span.parent_span_id.hex(),
                began=span.start_time_unix_nano,
                ended=span.end_time_unix_nano,
                failure=span.status.message if span.status.code == span.status.STATUS_CODE_ERROR else None,
                attributes=_values(span.attributes),
                service=_values(group.resource.attributes)["service.name"],
                scope=scoped.scope.name,
            )
            for request in list(self.requests)
            for group in ExportTraceServiceRequest.FromString(request.body).resource_spans
            for scoped in group.scope_spans
            for span in scoped.spans
        ]

    def trace_of(self, run_id):
        """The run's spans, its own last, once that has come. They must form one tree, nested in time."""
        deadline = time.monotonic() + 30
        while True:
            spans = [span for span in self.spans if span.attributes["footnoter.run.id"] == run_id]
            if spans and spans[-1].name == "invoke_workflow footnoter":
                break
            assert time.monotonic() < deadline, spans
            time.sleep(0.02)
        by_id = {span.id: span for span in spans}
        assert len(by_id) == len(spans) and len({span.trace for span in spans}) == 1
        for span in spans[:-1]:
            span.under = by_id[span.parent]
            assert span.under.began <= span.began <= span.ended <= span.under.ended, span
        return spans


def outline(spans):
    return {(span.under.name, span.name) for span in spans[:-1]}


@contextmanager
def collecting():
    with serve(lambda _: Reply(b"")) as server:
        yield Collector(server)
