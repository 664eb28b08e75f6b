"""The one way to a model: picks the provider for each run, and reports on them all."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Model
from footnoter.core.schema import Schema
from footnoter.llm.anthropic import AnthropicProvider
from footnoter.llm.compatible import CompatibleProvider
from footnoter.llm.config import LLMConfig
from footnoter.llm.gate import Gate, GateCounts
from footnoter.llm.local.engine import LocalEngine
from footnoter.llm.ollama import OllamaProvider
from footnoter.llm.openai import OpenAIProvider
from footnoter.llm.provider import FRESH_SECONDS, RemoteProvider
from footnoter.llm.ticket import GatedModel, OnProgress, Ticket

__all__ = ["PROVIDERS", "Choice", "Download", "LLMConfig", "LLMService", "ModelHealth", "ProviderInfo"]

PROVIDERS = ("auto", "local", "ollama", "openai", "anthropic", "compatible", "extractive")
HEALTH_SECONDS = 1.0
_ON_DISK = ("cached", "loading", "ready")
_EXTRACTS = "so this answer is made of sentences picked from the documents."


class Download(Schema):
    message: str
    fraction: float | None = None


class ProviderInfo(Schema):
    name: str
    configured: bool = True
    available: bool
    models: list[str] = []
    default_model: str | None = None
    detail: str
    download: Download | None = None


class ModelHealth(Schema):
    provider: str
    model: str | None
    present: bool
    reachable: bool
    detail: str


@dataclass
class Choice:
    """The provider and model of one run. `load` may change all three fields, so read them after it too."""

    provider: str
    model_name: str | None = None
    warnings: list[str] = field(default_factory=list)
    loader: Callable[[OnProgress], Awaitable[Model]] | None = None
    # `auto` promises an answer even if the model turns out not to load.
    may_extract: bool = False
    ticket: Ticket | None = None

    @classmethod
    def of(cls, model: Model) -> "Choice":
        async def loaded(_: OnProgress) -> Model:
            return model

        return cls(model.provider, model.name, loader=loaded)

    async def load(self, on_progress: OnProgress) -> Model | None:
        """The model, once it is ready; None when the run is to be extractive."""
        if self.loader is None:
            return None
        try:
            model = await self.loader(on_progress)
        except FootnoterError as error:
            if not self.may_extract:
                raise
            self.provider, self.model_name, self.loader = "extractive", None, None
            self.warnings.append(f"No model could be had, {_EXTRACTS} {error.detail}")
            return None
        self.model_name = model.name
        return GatedModel(model, self.ticket, on_progress) if self.ticket else model


class LLMService:
    def __init__(self, config: LLMConfig) -> None:
        self._config = config
        self._default = _known(config.provider)
        self._local = LocalEngine(config.local_model or self._configured_model("local"), config.cache_dir)
        self._ollama = OllamaProvider(config)
        self._remote: dict[str, RemoteProvider[Any]] = {
            "ollama": self._ollama,
            "openai": OpenAIProvider(config),
            "anthropic": AnthropicProvider(config),
            "compatible": CompatibleProvider(config),
        }
        at_once = {"local": 1} | {name: getattr(config, f"{name}_concurrency") for name in self._remote}
        self._gates = {name: Gate(name, most, *config.queue_limits) for name, most in at_once.items()}
        self._warming: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Get the default provider ready in the background. Call it on the event loop."""
        if self._warming is None:
            self._warming = asyncio.create_task(self._warm())

    async def aclose(self) -> None:
        if self._warming is not None:
            self._warming.cancel()
            await asyncio.wait([self._warming])
        await asyncio.gather(self._local.aclose(), *(remote.aclose() for remote in self._remote.values()))

    async def choose(self, provider: str | None = None, model: str | None = None) -> Choice:
        choice = await self._choose(provider, model)
        if gate := self._gates.get(choice.provider):
            choice.ticket = Ticket(gate)
        return choice

    async def require_room(self, owner: str, provider: str | None, model: str | None) -> None:
        """Raises what admission would, for a caller that must store something before the run starts."""
        if gate := self._gates.get((await self._choose(provider, model)).provider):
            gate.require_room(owner)

    def gate_counts(self) -> dict[str, GateCounts]:
        """By provider, for this process."""
        return {name: gate.counts() for name, gate in self._gates.items()}

    async def _choose(self, provider: str | None, model: str | None) -> Choice:
        name = _known(provider) if provider else self._default
        model = (model or "").strip() or None
        if name == "extractive":
            return Choice("extractive")
        if name == "auto":
            return await self._choose_automatically(model)
        if name == "local":
            return self._choose_local(model)
        remote = self._remote[name]
        remote.require_setup()
        return Choice.of(await remote.model(model or self._configured_model(name)))

    async def providers(self) -> list[ProviderInfo]:
        return list(await asyncio.gather(*(self._describe(name) for name in PROVIDERS)))

    async def health(self) -> ModelHealth:
        name = self._default
        try:
            async with asyncio.timeout(HEALTH_SECONDS):
                info = await self._describe(await self._automatic_provider() if name == "auto" else name)
        except TimeoutError:
            detail = "The provider has not replied yet."
            return ModelHealth(provider=name, model=None, present=False, reachable=False, detail=detail)
        model = info.default_model
        listed = model is None or model in info.models or f"{model}:latest" in info.models
        fetched = info.name != "local" or self._local.status().state in _ON_DISK
        return ModelHealth(
            provider=info.name,
            model=model,
            present=info.available and listed and fetched,
            reachable=info.available or bool(info.models and info.name in self._remote),
            detail=info.detail if listed or not info.available else f"{info.name} does not list {model!r}.",
        )

    async def _warm(self) -> None:
        # Whatever is wrong is reported to the first run, and by health().
        with suppress(FootnoterError):
            choice = await self.choose()
            if choice.provider == "local":
                self._local.start()
            elif choice.provider in self._remote:
                await self._remote[choice.provider].listing()

    def _configured_model(self, provider: str) -> str | None:
        """The configured model is the default provider's alone. Under `auto` it names one of Ollama's."""
        owner = "ollama" if self._default == "auto" else self._default
        return (self._config.model or None) if provider == owner else None

    def _choose_local(self, model: str | None) -> Choice:
        name = self._local.status().model_name
        if model not in (None, name):
            raise FootnoterError(
                "unknown_model",
                f"The embedded engine runs {name!r}, not {model!r}. FOOTNOTER_LOCAL_MODEL changes it.",
            )
        return Choice("local", name, loader=self._local.model)

    async def _choose_automatically(self, model: str | None) -> Choice:
        if model is None or model != self._local.status().model_name:
            wanted = model or self._configured_model("ollama")
            found = await self._ollama.local_model(wanted)
            if found and (
                wanted is None or found.name.lower() in (wanted.lower(), f"{wanted.lower()}:latest")
            ):
                return Choice.of(found)
            if found and model is None:
                choice = Choice.of(found)
                choice.warnings.append(f"Ollama has no local model {wanted!r}, so {found.name} answered.")
                return choice
            if model is not None:
                raise FootnoterError(
                    "unknown_model",
                    f"No model named {model!r} runs on this machine. Name its provider as well.",
                )
        status = self._local.status()
        if status.state in _ON_DISK:
            return Choice("local", status.model_name, loader=self._local.model, may_extract=True)
        if status.state == "failed":
            return Choice("extractive", warnings=[f"No model could be had, {_EXTRACTS} {status.message}"])
        self._local.start()
        return Choice("extractive", warnings=[f"The model is still on its way, {_EXTRACTS}"])

    async def _automatic_provider(self) -> str:
        return "ollama" if await self._ollama.local_model(None) else "local"

    async def _describe(self, name: str) -> ProviderInfo:
        if name == "extractive":
            return ProviderInfo(name=name, available=True, detail="Quotes the best sentences. Uses no model.")
        if name == "local":
            return self.describe_local()
        if name != "auto":
            return await self._describe_remote(name)
        target = await self._describe(await self._automatic_provider())
        found = await self._ollama.local_model(self._configured_model("ollama"))
        model = found.name if found else target.default_model
        ready = found is not None or self._local.status().state in _ON_DISK
        return ProviderInfo(
            name=name,
            available=True,
            default_model=model,
            detail=f"Uses {model} ({target.name})."
            if ready
            else f"Quotes sentences for now. {target.detail}",
            download=target.download,
        )

    def describe_local(self) -> ProviderInfo:
        status = self._local.status()
        busy = status.state in ("downloading", "converting", "loading")
        return ProviderInfo(
            name="local",
            available=status.state != "failed",
            models=[status.model_name],
            default_model=status.model_name,
            detail=status.message,
            download=Download(message=status.message, fraction=status.fraction) if busy else None,
        )

    async def _describe_remote(self, name: str) -> ProviderInfo:
        remote = self._remote[name]
        default = self._configured_model(name) or remote.default_model
        info = ProviderInfo(name=name, available=False, default_model=default, detail="Ready.")
        if remote.missing:
            info.configured, info.detail = False, remote.missing
            return info
        try:
            # A hosted provider's list hardly changes; a local server comes and goes.
            info.models = list(
                await (remote.listing() if remote.default_model else remote.listing(FRESH_SECONDS))
            )
            info.default_model = (await remote.model(default)).name
            info.available = True
        except FootnoterError as error:
            info.detail = error.detail
        return info


def _known(provider: str) -> str:
    name = provider.strip().lower()
    if name not in PROVIDERS:
        raise FootnoterError(
            "unknown_provider", f"There is no provider {provider!r}. Use one of: {', '.join(PROVIDERS)}."
        )
    return name
