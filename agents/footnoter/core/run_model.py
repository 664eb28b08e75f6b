"""Lends a run's model to the bundled tools that it calls in this process."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Completion, ModelProfile, Prompt


class RunModel(Protocol):
    @property
    def profile(self) -> ModelProfile: ...

    @property
    def seconds_queued(self) -> float:
        """How long the run's calls have waited for their turns so far."""
        ...

    def count_tokens(self, text: str) -> int: ...

    def clip(self, text: str, tokens: int) -> str: ...

    async def ask(self, purpose: str, prompt: Prompt) -> Completion: ...


_lent: ContextVar[RunModel | None] = ContextVar("run_model", default=None)


@contextmanager
def lending(model: RunModel | None) -> Iterator[None]:
    token = _lent.set(model)
    try:
        yield
    finally:
        _lent.reset(token)


def lent_model() -> RunModel | None:
    return _lent.get()


def seconds_queued() -> float:
    return model.seconds_queued if (model := lent_model()) else 0.0


def required_model(tool: str) -> RunModel:
    if (model := lent_model()) is None:
        raise FootnoterError(
            "model_required", f"{tool} needs a language model. Choose a provider other than `extractive`."
        )
    return model
