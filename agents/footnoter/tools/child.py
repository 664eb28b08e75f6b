"""A stdio server's process: its environment, its stderr and its end."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from mcp import StdioServerParameters, stdio_client
from mcp.client._transport import TransportStreams

from footnoter.tools.config import ServerConfig

# What npx and uvx need to reach a registry. The SDK adds PATH, HOME and the like.
_INHERITED = {
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("NPM_CONFIG_REGISTRY", "NPM_CONFIG_CAFILE", "NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY"),
    *("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS"),
}
_TAIL_BYTES = 16_384
_GRACE_SECONDS = 0.5


class Child:
    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self._tail = b""
        self._cut = False

    @property
    def stderr(self) -> str:
        text = self._tail.decode(errors="replace")
        # A line that lost its start may hold the end of a secret, which redaction would not recognise.
        return text.partition("\n")[2] if self._cut else text

    @asynccontextmanager
    async def transport(self) -> AsyncIterator[TransportStreams]:
        config = self._config
        inherited = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
        parameters = StdioServerParameters(
            command=config.command or "",
            args=list(config.args),
            env=inherited | dict(config.env),
            cwd=config.cwd,
        )
        read_end, write_end = os.pipe()
        reader = threading.Thread(target=self._drain, args=(read_end,), daemon=True, name="mcp-stderr")
        reader.start()
        group, timers = None, []
        try:
            with os.fdopen(write_end, "w") as errlog:
                client = stdio_client(parameters, errlog)
                async with client as streams:
                    group = _process_group(client)
                    try:
                        yield streams
                    finally:
                        # The SDK would give a stuck server four seconds, and leave what it had started.
                        later = asyncio.get_running_loop().call_later
                        timers = [
                            later(_GRACE_SECONDS, _signal_group, group, "SIGTERM"),
                            later(2 * _GRACE_SECONDS, _signal_group, group, "SIGKILL"),
                        ]
        finally:
            for timer in timers:
                timer.cancel()
            _signal_group(group, "SIGKILL")
            # Every writer is gone, so this only collects the last words.
            reader.join(0.05)

    def _drain(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as pipe:
            while chunk := pipe.read(65_536):
                self._cut |= len(self._tail) + len(chunk) > _TAIL_BYTES
                self._tail = (self._tail + chunk)[-_TAIL_BYTES:]


def _process_group(client: Any) -> int | None:
    """The SDK starts the child as a group leader but doesn't expose it. Without it, its own shutdown applies."""
    return getattr(client.gen.ag_frame.f_locals.get("process"), "pid", None)


def _signal_group(group: int | None, name: str) -> None:
    # On Windows the SDK's job object ends the whole tree.
    if group is not None and sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.Signals[name])
