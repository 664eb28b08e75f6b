"""What every provider behind HTTP shares: a lazy client, a cached model list and lasting models."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

from footnoter.core.errors import FootnoterError
from footnoter.core.model import JsonObject, Model
from footnoter.llm.config import LLMConfig
from footnoter.llm.failures import Endpoint, ProviderFailure

CONNECT_SECONDS = 10.0
PROBE_SECONDS = 3.0
FRESH_SECONDS = 5.0
# An older list is served while a new one is fetched, so that a question does not wait for the probe.
USABLE_SECONDS = 60.0
# Requests choose the names, so the number kept needs a bound.
MAX_KEPT_MODELS = 256

# What the provider says of each chat model, by name, in order of preference.
Listing = dict[str, JsonObject]


class Closable(Protocol):
    async def close(self) -> None: ...


Client = TypeVar("Client", bound=Closable)


class RemoteProvider(ABC, Generic[Client]):
    # How to set the provider up; None once it is.
    missing: str | None = None
    # None for a server whose first model is the default.
    default_model: str | None = None

    def __init__(self, endpoint: Endpoint, config: LLMConfig) -> None:
        self.endpoint = endpoint
        self._config = config
        self._client: Client | None = None
        self._connecting = asyncio.Lock()
        self._models: dict[str, Model] = {}
        self._probe: asyncio.Task[Listing | ProviderFailure] | None = None
        self._listed: Listing | ProviderFailure = {}
        self._listed_at = float("-inf")

    @abstractmethod
    def _connect(self) -> Client:
        """Import the SDK and make its client. Slow, so it runs in a thread."""

    @abstractmethod
    async def _list(self, client: Client) -> Listing: ...

    @abstractmethod
    async def model(self, name: str | None) -> Model: ...

    async def client(self) -> Client:
        async with self._connecting:
            if self._client is None:
                try:
                    self._client = await asyncio.to_thread(self._connect)
                except Exception as error:  # Each library has its own error for a malformed address.
                    raise self.endpoint.explain(ProviderFailure.from_exception(error)) from error
            return self._client

    async def listing(self, usable_seconds: float = USABLE_SECONDS) -> Listing:
        age = time.monotonic() - self._listed_at
        if age >= min(FRESH_SECONDS, usable_seconds):
            if self._probe is None or self._probe.done():
                self._probe = asyncio.create_task(self._refresh())
            if age >= usable_seconds:
                await asyncio.shield(self._probe)
        if isinstance(self._listed, ProviderFailure):
            raise self.endpoint.explain(self._listed)
        return self._listed

    def require_setup(self) -> None:
        if self.missing:
            raise FootnoterError("provider_not_configured", self.missing)

    async def aclose(self) -> None:
        if self._probe is not None:
            self._probe.cancel()
            await asyncio.wait([self._probe])
        if self._client is not None:
            await self._client.close()

    async def _refresh(self) -> Listing | ProviderFailure:
        try:
            client = await self.client()
            async with asyncio.timeout(PROBE_SECONDS):
                self._listed = await self._list(client)
        except TimeoutError:
            self._listed = ProviderFailure(f"no reply in {PROBE_SECONDS:g} seconds")
        except Exception as error:
            self._listed = ProviderFailure.from_exception(error)
        self._listed_at = time.monotonic()
        return self._listed

    def _kept(self, key: str, make: Callable[[], Model]) -> Model:
        """One Model per key, so that what is learnt about it lasts across runs."""
        model = self._models.pop(key, None) or make()
        self._models[key] = model
        if len(self._models) > MAX_KEPT_MODELS:
            del self._models[next(iter(self._models))]
        return model


def sdk_options(sdk: Any, key: str, base_url: str) -> dict[str, Any]:
    """Retries and read timeouts are ours, since the SDKs' don't cover a stream that has begun."""
    timeout = sdk.Timeout(None, connect=CONNECT_SECONDS)
    return {"api_key": key, "base_url": base_url, "max_retries": 0, "timeout": timeout}
