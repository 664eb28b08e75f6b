"""Where spans go, if anywhere. Deciding this imports nothing of OpenTelemetry."""

import base64
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field

from footnoter.settings import Settings

_LANGFUSE_CLOUD = "https://cloud.langfuse.com"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Langfuse:
    endpoint: str
    headers: dict[str, str] = field(repr=False)
    environment: str | None


@dataclass(frozen=True)
class Destinations:
    # The `OTEL_*` variables, which the SDK reads for itself.
    otel: Mapping[str, str] = field(repr=False)
    collector: bool
    langfuse: Langfuse | None


def find_destinations(settings: Settings, variables: Mapping[str, str]) -> Destinations | None:
    """Other programs share these variables, so one that makes no sense here is a warning, not a reason to stop."""
    otel = {name: value for name, value in variables.items() if name.startswith("OTEL_")}
    if otel.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return None
    found = Destinations(otel, _wants_collector(otel), _langfuse(settings))
    return found if found.collector or found.langfuse else None


def captures_content(settings: Settings, variables: Mapping[str, str]) -> bool:
    usual = variables.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    return settings.trace_content and usual.lower() not in ("false", "no_content")


def _wants_collector(otel: Mapping[str, str]) -> bool:
    def option(name: str) -> str:
        return otel.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or otel.get(f"OTEL_EXPORTER_OTLP_{name}", "")

    named = otel.get("OTEL_TRACES_EXPORTER", "otlp" if option("ENDPOINT") else "none").lower()
    if named == "none":
        return False
    if "otlp" not in named.replace(",", " ").split() or option("PROTOCOL").lower() == "grpc":
        logger.warning(
            "No traces go to a collector: Footnoter speaks only OTLP over HTTP, usually on port 4318. "
            "Check OTEL_TRACES_EXPORTER and OTEL_EXPORTER_OTLP_PROTOCOL."
        )
        return False
    return True


def _langfuse(settings: Settings) -> Langfuse | None:
    public, secret = settings.langfuse_public_key, settings.langfuse_secret_key
    if not (settings.langfuse_tracing_enabled and (public or secret)):
        return None
    if not (public and secret):
        logger.warning("No traces go to Langfuse: it needs both LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.")
        return None
    address = settings.langfuse_base_url or settings.langfuse_host or _LANGFUSE_CLOUD
    if not address.startswith(("http://", "https://")):
        logger.warning("No traces go to Langfuse: its address must start with http:// or https://.")
        return None
    login = base64.b64encode(f"{public}:{secret}".encode()).decode()
    return Langfuse(
        endpoint=f"{address.rstrip('/')}/api/public/otel/v1/traces",
        headers={"Authorization": f"Basic {login}", "x-langfuse-ingestion-version": "4"},
        environment=settings.langfuse_tracing_environment,
    )
