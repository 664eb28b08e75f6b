"""Keeps a server's credentials out of what we say about it."""

import re
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from footnoter.tools.config import ServerConfig

# Hiding every "1" or "on" would garble a message and protect nothing.
_SHORTEST_SECRET = 4
_SHORTEST_PATH_SECRET = 8
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s]+@")
_SECRET_OPTION = re.compile(r"key|token|secret|pass|auth|header", re.IGNORECASE)


def redact(text: str, config: ServerConfig) -> str:
    for secret in sorted(secrets_of(config), key=len, reverse=True):
        text = text.replace(secret, "***")
    return _LOGIN_IN_URL.sub("***@", text)


def location(config: ServerConfig) -> str:
    """Where the server is, without the parts of a URL or command line that can hold a key."""
    if config.url:
        parts = urlsplit(config.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    return Path(config.command).name if config.command else "in-process"


def secrets_of(config: ServerConfig) -> set[str]:
    found = [config.secret or "", *config.expanded]
    for value in config.env.values():
        found += [value, *value.splitlines()]
    for value in config.headers.values():
        found += [value, value.rpartition(" ")[2]]
    for previous, argument in zip(("", *config.args), config.args, strict=False):
        option, _, value = argument.partition("=")
        if _SECRET_OPTION.search(option):
            found.append(value)
        if previous.startswith("-") and "=" not in previous and _SECRET_OPTION.search(previous):
            found += [argument, argument.rpartition(" ")[2]]
    if config.url:
        parts = urlsplit(config.url)
        found += [parts.username or "", parts.password or "", parts.fragment]
        found += [pair.split("=", 1)[-1] for pair in parts.query.split("&")]
        found += [segment for segment in parts.path.split("/") if len(segment) >= _SHORTEST_PATH_SECRET]
    return {
        spelling
        for value in found
        for spelling in (value, unquote(value), unquote_plus(value), quote(value, safe="", errors="replace"))
        if len(spelling.strip()) >= _SHORTEST_SECRET
    }
