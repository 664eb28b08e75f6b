"""Gives each run a watch, which passes what happens to the metrics, the log and the exporter."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from footnoter.core import events as ev
from footnoter.core.errors import FootnoterError
from footnoter.core.watching import Detail, Watch
from footnoter.settings import Settings
from footnoter.telemetry.attributes import Describer
from footnoter.telemetry.destinations import captures_content, find_destinations
from footnoter.telemetry.logs import request_id
from footnoter.telemetry.metrics import Metrics
from footnoter.telemetry.narration import Field
from footnoter.telemetry.run_lines import RunLines
from footnoter.telemetry.secrets import Redactor, configured_secrets, variables
from footnoter.telemetry.spans import Span, SpanFinder

if TYPE_CHECKING:
    from footnoter.telemetry.exporting import Exporter

logger = logging.getLogger(__name__)


class Telemetry:
    def __init__(self, settings: Settings) -> None:
        self.metrics = Metrics()
        found = variables()
        self._with_content = captures_content(settings, found)
        self._is_filtered = bool(settings.filter)
        # JSON lines are shipped and kept, so they never hold content.
        self._content_in_log = self._with_content and settings.log_format == "console"
        self._exporter: Exporter | None = None
        if destinations := find_destinations(settings, found):
            from footnoter.telemetry import exporting

            self._langfuse = destinations.langfuse
            self._redact = Redactor(configured_secrets(settings))
            try:
                self._exporter = exporting.Exporter(destinations)
            except (ValueError, RuntimeError) as error:
                raise FootnoterError("invalid_setting", f"One of the OTEL_* variables: {error}") from None

    def watch(self, owner: str, earlier: Sequence[ev.Event]) -> Watch:
        """`earlier` is the run's log so far, which starts with `run_started`."""
        started, tracing = earlier[0], None
        ids: dict[str, Field] = {"request_id": request_id.get(), "run_id": started.run_id}
        if self._exporter and isinstance(started, ev.RunStarted):
            finder = SpanFinder(started, earlier)
            if self._exporter.is_sampled(finder.trace):
                describer = Describer(
                    owner, started, self._with_content, self._is_filtered, self._langfuse, self._redact
                )
                tracing = _Tracing(finder, describer, self._exporter)
                ids["trace_id"] = f"{finder.trace.id:032x}"
        lines = RunLines(ids, self._content_in_log)
        return _RunWatch(earlier[-1], self.metrics, lines, tracing)

    def close(self) -> None:
        """Blocks for a moment, while the last spans are sent."""
        if self._exporter:
            self._exporter.close()


class _Tracing:
    def __init__(self, finder: SpanFinder, describer: Describer, exporter: "Exporter") -> None:
        self.finder = finder
        self._describer = describer
        self._exporter = exporter

    def send(self, span: Span) -> None:
        self._exporter.export(self.finder.trace, span, self._describer.describe(span))


class _RunWatch:
    def __init__(self, latest: ev.Event, metrics: Metrics, lines: RunLines, tracing: _Tracing | None) -> None:
        self.run_id = latest.run_id
        self._latest = latest
        self._metrics = metrics
        self._lines = lines
        self._tracing = tracing

    def begin(self) -> None:
        self._metrics.runs_under_way.inc()
        with _harmless():
            if isinstance(self._latest, ev.RunStarted | ev.ApprovalDecided):
                self._lines.event(self._latest)
            else:
                self._lines.resumed()

    def stored(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            if event.type != "answer_delta":
                with _harmless():
                    self._metrics.count_event(event)
                    self._lines.event(event)
                    if self._tracing:
                        for span in self._tracing.finder.ended_by(event):
                            self._tracing.send(span)

    def ended(self, detail: Detail) -> None:
        with _harmless():
            self._metrics.count_detail(detail)
            if self._tracing:
                self._tracing.send(self._tracing.finder.of_detail(detail))

    def close(self) -> None:
        self._metrics.runs_under_way.dec()


@contextmanager
def _harmless() -> Iterator[None]:
    try:
        yield
    except Exception:
        logger.exception("Could not record what a run did. The run goes on.")
