"""A small model that is fetched and loaded in the background, while the service works without it."""

import threading
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from footnoter.core.errors import FootnoterError
from footnoter.llm.hub import ModelFiles, unavailable

Loaded = TypeVar("Loaded")


class BackgroundModel(ABC, Generic[Loaded]):
    """`model` is a hub name or a folder. `kind` names what it is for, as in "embedding model"."""

    def __init__(self, model: str, kind: str, example: str) -> None:
        self._name = model
        self._kind = kind
        self._example = example
        self._model: Loaded | None = None
        self._loader: threading.Thread | None = None
        self._starting = threading.Lock()
        self.problem: str | None = None

    @property
    def name(self) -> str:
        return self._name

    @property
    def ready(self) -> bool:
        return self._model is not None

    def start(self) -> None:
        """Fetch and load in the background. After a failure, calling it again retries."""
        with self._starting:
            if self.ready or (self._loader and self._loader.is_alive()):
                return
            self.problem = None
            self._loader = threading.Thread(target=self._load, name=self._kind, daemon=True)
            self._loader.start()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until loading ends, starting it if nobody has. Says whether the model is ready."""
        if self._loader is None:
            self.start()
        with self._starting:
            loader = self._loader
        if loader:
            loader.join(timeout)
        return self.ready

    @abstractmethod
    def _open(self, files: ModelFiles) -> Loaded: ...

    def _loaded(self) -> Loaded:
        if self._model is None:
            raise unavailable(self.problem or f"The {self._kind} {self._name} is not loaded yet.")
        return self._model

    def _load(self) -> None:
        try:
            self._model = self._open(ModelFiles(self._name))
        except FootnoterError as error:
            self.problem = error.detail
        except Exception as error:  # ONNX Runtime and tokenizers raise plain exceptions.
            self.problem = f"{self._name} could not be loaded ({error}). Choose a model like {self._example}."
