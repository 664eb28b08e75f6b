"""Takes keys and passwords out of text that is about to leave the process."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import quote, unquote

from pydantic_settings import DotEnvSettingsSource

from footnoter.core.errors import FootnoterError
from footnoter.settings import Settings
from footnoter.tools.config import read_mcp_config
from footnoter.tools.redaction import secrets_of

HIDDEN = "***"

# Hiding every "1" or "on" would garble the text and protect nothing.
_SHORTEST = 4
# For a value that only may be a secret, such as another program's variable.
_SHORTEST_SUSPECT = 8
_SECRET_NAME = re.compile(r"(key|secret|password|token)s?$", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:(\S+)@|[?&]password=([^&\s]+)")
_KEY_STARTS = ("sk-", "fn_", "hf_", "tvly-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "AKIA")
# A shape keeps its first group. It is tried only on text that holds one of its hints, which is far quicker.
_SHAPES = [
    (re.compile(shape), [hint.lower() for hint in hints])
    for shape, hints in (
        (r"(://)[^/\s\"']+(?=@)", ["://"]),
        (
            r"(?i)((?:passw(?:or)?d|secret|token|(?:api|access|secret)[-_]?key|authorization|cookie|signature)"
            r"(?:\\?[\"'])?(?: ?[:=] ?|', ))"
            r"(?:(?<!', )(?:bearer |basic )?[^\s\"'\\&,;]+|b?\\?\"[^\"\n]{0,2000}\"|b?'[^'\n]{0,2000}')",
            ["passw", "secret", "token", "key", "authorization", "cookie", "signature"],
        ),
        (r"(?i)(\bbearer )[\w.~+/=-]{12,}", ["bearer "]),
        (rf"(?<![\w-])()(?:{'|'.join(_KEY_STARTS)})[\w-]{{16,}}", _KEY_STARTS),
        (r"(?<![\w.-])()eyJ[\w-]{8,}\.[\w-]+\.[\w-]*", ["eyJ"]),
        # SQLAlchemy quotes a failed statement's values: password hashes, and users' text.
        (r"(\[parameters: ).*", ["[parameters: "]),
    )
]


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        spellings = {
            spelling
            for secret in secrets
            for spelling in (
                secret,
                unquote(secret),
                quote(secret, safe="", errors="replace"),
                repr(secret)[1:-1],
            )
            if len(spelling.strip()) >= _SHORTEST
        }
        self._secrets = sorted(spellings, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        lowered = text.lower()
        for shape, hints in _SHAPES:
            if any(map(lowered.__contains__, hints)):
                text = shape.sub(rf"\1{HIDDEN}", text)
        return text


def variables() -> dict[str, str]:
    """The environment over `.env`, for the names that are no field of Settings."""
    in_file = DotEnvSettingsSource(Settings, case_sensitive=True).env_vars
    return {name: value for source in (in_file, os.environ) for name, value in source.items() if value}


def configured_secrets(settings: Settings) -> Iterator[str]:
    yield from _secrets_among({name: value for name, value in settings if isinstance(value, str)})
    suspects = list(_secrets_among(variables()))
    if settings.mcp_config:
        with suppress(FootnoterError):
            for server in read_mcp_config(settings.mcp_config, os.environ)[0]:
                suspects += secrets_of(server)
    yield from (value for value in suspects if len(value) >= _SHORTEST_SUSPECT)


def _secrets_among(values: Mapping[str, str]) -> Iterator[str]:
    for name, value in values.items():
        if _SECRET_NAME.search(name):
            # A provider may have several keys, with commas between them.
            yield from (value, *map(str.strip, value.split(",")))
        elif name.startswith("OTEL_") and name.endswith("_HEADERS"):
            for header in value.split(","):
                yield unquote(header.partition("=")[2]).strip().rpartition(" ")[2]
        for found in _PASSWORD_IN_URL.finditer(value):
            yield found[1] or found[2]
