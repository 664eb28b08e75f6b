"""Traces, logs, metrics and probes. docs/observing.md describes them."""
