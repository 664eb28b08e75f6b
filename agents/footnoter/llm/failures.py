"""Turns whatever went wrong with a provider into a FootnoterError."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from footnoter.core.errors import FootnoterError

MAX_QUOTED_CHARACTERS = 300

_OVERFLOW = re.compile(
    r"context.(length|window|size)|(prompt|input) (is )?too long|maximum (context|model length)", re.I
)
# Errors sent inside a stream that began with a 200 carry a name in place of a status.
_STATUS_BY_NAME = {"rate_limit": 429, "authentication": 401, "invalid_request": 400, "invalid_prompt": 400}


class ProviderFailure(Exception):
    """One failed exchange. `status` is None when no complete reply came."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.retry_after = retry_after

    @classmethod
    def from_reply(cls, body: Any, status: int, headers: Mapping[str, str]) -> "ProviderFailure":
        return cls(_message(body), status, _retry_after(headers))

    @classmethod
    def from_stream(cls, body: Any) -> "ProviderFailure":
        status = next((status for name, status in _STATUS_BY_NAME.items() if name in str(body)), 500)
        return cls(_message(body), status)

    @classmethod
    def from_exception(cls, error: Exception) -> "ProviderFailure":
        """The SDKs' errors share a shape but no base class, and naming them would import them all."""
        if isinstance(error, ProviderFailure):
            return error
        response, body = getattr(error, "response", None), getattr(error, "body", None)
        if response is not None and response.status_code >= 400:
            return cls.from_reply(body or str(error), response.status_code, response.headers)
        if body:
            return cls.from_stream(body)
        # Only the kind: a transport error's text can quote a header, and so a key.
        return cls(type(error.__cause__ or error).__name__)

    @property
    def overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(self.message)))

    @property
    def transient(self) -> bool:
        if self.overflow or "insufficient_quota" in self.message:
            return False
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500


def cut_short() -> ProviderFailure:
    return ProviderFailure("the reply ended before it was complete")


def keys_in(setting: str | None) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, (setting or "").split(",")))))


@dataclass(frozen=True, repr=False)
class Endpoint:
    """A provider, and the words with which to explain its failures."""

    provider: str
    address_hint: str
    key_setting: str
    key: str | None = None
    model_hint: str = "GET /providers lists the models."

    def explain(self, failure: ProviderFailure, model: str | None = None) -> FootnoterError:
        name = self.provider
        said = failure.message
        # The longest first, since one key may begin with another.
        for key in sorted(keys_in(self.key), key=len, reverse=True):
            said = said.replace(key, "[key]")
        said = " ".join(said.split())[:MAX_QUOTED_CHARACTERS].rstrip(".")
        if failure.status in (401, 403):
            # Not quoted, since providers echo part of the key that they refuse.
            return FootnoterError(
                "provider_not_configured",
                f"{name} refused access (HTTP {failure.status}). Check {self.key_setting}.",
            )
        if failure.status == 429:
            return FootnoterError("rate_limited", f"{name} is limiting requests ({said}). Try again later.")
        if failure.overflow:
            return FootnoterError(
                "context_overflow",
                f"The prompt does not fit {model} ({said}). Shorten it or use a larger context.",
            )
        if model and failure.status in (400, 404) and re.search(_NO_SUCH_MODEL, said, re.I):
            return self.unknown_model(model)
        if model and failure.status == 404 and "model" in said.lower():
            return self.unknown_model(model)
        cause = f"HTTP {failure.status}: {said}" if failure.status else said
        return FootnoterError("provider_unavailable", f"{name} failed ({cause}). {self.address_hint}")

    def unknown_model(self, model: str) -> FootnoterError:
        return FootnoterError(
            "unknown_model", f"{self.provider} has no chat model named {model!r}. {self.model_hint}"
        )


_NO_SUCH_MODEL = r"model_not_found|(invalid|unknown) model|model\b.*\b(not found|does not exist)"


def _message(body: Any) -> str:
    if not isinstance(body, dict):
        return str(body)
    if body.get("error"):
        return _message(body["error"])
    message = str(body.get("message") or body)
    labels = [body[key] for key in ("code", "param") if isinstance(body.get(key), str)]
    return f"{message} [{', '.join(labels)}]" if labels else message


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
