"""Gets the embedded model ready in the background, and says how far along it is."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Model
from footnoter.llm.hub import unavailable
from footnoter.llm.local.card import ModelCard, file_stem, load_card
from footnoter.llm.local.model import LocalModel
from footnoter.llm.local.processes import LlamaServer, Worker
from footnoter.llm.local.selftest import self_test

DEFAULT_MODELS = ("unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M", "HuggingFaceTB/SmolLM2-1.7B-Instruct")

LocalState = Literal["absent", "cached", "downloading", "converting", "loading", "ready", "failed"]

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class LocalStatus:
    state: LocalState
    model_name: str
    message: str
    fraction: float | None = None


class LocalEngine:
    """`model` is a hub name, a .gguf file or a safetensors folder; None tries the defaults in order."""

    def __init__(self, model: str | None, cache_dir: Path) -> None:
        self._candidates = (_absolute_if_path(model),) if model else DEFAULT_MODELS
        self._folder = cache_dir.absolute() / "models"
        self._worker = Worker(self._folder / "engine.log")
        self._status: LocalStatus | None = None
        self._loaded: tuple[LocalModel, ModelCard] | None = None
        self._starting = threading.Lock()

    def start(self) -> None:
        """Begin in the background. After a failure, calling it again retries."""
        with self._starting:
            if self._status and self._status.state != "failed":
                return
            card = self._remembered()
            self._status = _loading(card.name) if card else _looking_for(self._candidates[0])
            threading.Thread(target=self._bring_up, args=(card,), name="local-model", daemon=True).start()

    def status(self) -> LocalStatus:
        if self._status:
            return self._status
        if card := self._remembered():
            return LocalStatus("cached", card.name, f"{card.name} is on disk")
        name = self._candidates[0]
        return LocalStatus("absent", name, f"{name} will be prepared when it is first needed")

    async def model(self, on_progress: Callable[[str, float | None], None]) -> Model:
        self.start()
        told = None
        while (status := self.status()).state != "failed":
            if self._loaded:
                return self._loaded[0]
            if status != told:
                on_progress(status.message, status.fraction)
                told = status
            await asyncio.sleep(_POLL_SECONDS)
        raise unavailable(status.message)

    async def aclose(self) -> None:
        await asyncio.to_thread(self._worker.close)
        if self._loaded:
            self._remember(*self._loaded)
        self._loaded = None
        self._status = None

    def _card_path(self, name: str) -> Path:
        return self._folder / f"{file_stem(name)}.json"

    def _remembered(self) -> ModelCard | None:
        """The best candidate that has passed its self-test and is still on disk."""
        return next(filter(None, (load_card(self._card_path(name)) for name in self._candidates)), None)

    def _remember(self, model: LocalModel, card: ModelCard) -> None:
        card.reading_speed, card.writing_speed = model.profile.reading_speed, model.profile.writing_speed
        # A full or read-only cache only costs another self-test.
        with suppress(OSError):
            card.save(self._card_path(card.name))

    def _bring_up(self, remembered: ModelCard | None) -> None:
        problems = []
        names = self._candidates[self._candidates.index(remembered.name) if remembered else 0 :]
        for name in names:
            try:
                self._loaded = self._load(name)
            except FootnoterError as error:
                problems.append(error.detail)
            except Exception as error:  # Whoever waits must hear of any failure in this thread.
                problems.append(f"{name} could not be set up ({error}). Check {self._folder}.")
            else:
                self._status = LocalStatus("ready", name, " ".join([f"{name} is ready.", *problems]))
                return
            self._worker.stop()
        self._status = LocalStatus(
            "failed", names[-1], " ".join(["The embedded model can't start.", *problems])
        )

    def _load(self, name: str) -> tuple[LocalModel, ModelCard]:
        def report(state: LocalState, message: str, fraction: float | None) -> None:
            self._status = LocalStatus(state, name, message, fraction and round(fraction, 2))

        self._folder.mkdir(parents=True, exist_ok=True)
        card = tested = load_card(self._card_path(name))
        if card is None:
            self._status = _looking_for(name)
            job = {"job": "prepare", "name": name, "folder": str(self._folder)}
            card = ModelCard.model_validate(self._worker.run(job, report))
        self._status = _loading(name)
        server = LlamaServer(self._worker, card)
        server.start()
        model = LocalModel(server, card)
        asyncio.run(model.detect_tools())
        if not tested:
            report("loading", f"Testing {name}", None)
            asyncio.run(self_test(model))
            self._remember(model, card)
        return model, card


def _absolute_if_path(model: str) -> str:
    path = Path(os.path.expanduser(model))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    return str(path.absolute()) if os.path.exists(path) else model  # noqa: PTH110 - nor on odd names


def _loading(name: str) -> LocalStatus:
    return LocalStatus("loading", name, f"Loading {name}")


def _looking_for(name: str) -> LocalStatus:
    if Path(name).is_absolute() and name.endswith(".gguf"):
        return _loading(name)
    return LocalStatus("downloading", name, f"Looking for {name}")
