"""One run's way to its model."""

import time
from collections.abc import Callable
from contextlib import aclosing
from copy import copy
from dataclasses import replace

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Emit, ModelCalled
from footnoter.core.model import Completion, Model, ModelProfile, Prompt
from footnoter.core.watching import ModelExchange, reporting


class ModelCaller:
    """Applies the request's temperature and records every call in the run's log."""

    def __init__(self, model: Model, emit: Emit, temperature: float | None = None) -> None:
        self._model = model
        self._emit = emit
        self._temperature = temperature

    @property
    def profile(self) -> ModelProfile:
        return self._model.profile

    @property
    def seconds_queued(self) -> float:
        return float(getattr(self._model, "seconds_queued", 0))

    def reporting_to(self, emit: Emit) -> "ModelCaller":
        caller = copy(self)
        caller._emit = emit
        return caller

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def clip(self, text: str, tokens: int) -> str:
        """The start of `text`, within `tokens`, ending in an ellipsis if anything was cut."""
        size = self.count_tokens(text)
        return text if size <= tokens else text[: max(0, len(text) * tokens // size - 1)] + "…"

    async def ask(
        self, purpose: str, prompt: Prompt, on_text: Callable[[str], None] | None = None
    ) -> Completion:
        if self._temperature is not None:
            prompt = replace(prompt, temperature=self._temperature)
        elif prompt.temperature is None and self.profile.small:
            # At a server's usual temperature, a small model strays from what it was asked to copy.
            prompt = replace(prompt, temperature=0)
        with reporting(ModelExchange(purpose, self._model.provider, self._model.name, prompt)) as exchange:
            completion = exchange.completion = await self._complete(purpose, prompt, on_text)
            if completion.finish == "refusal":
                raise FootnoterError(
                    "model_refused", "The model declined. Reword the request or try another model."
                )
        return completion

    async def _complete(
        self, purpose: str, prompt: Prompt, on_text: Callable[[str], None] | None
    ) -> Completion:
        started = time.perf_counter()
        completion = Completion("")
        try:
            async with aclosing(self._model.stream(prompt)) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Completion):
                        completion = replace(piece, text=_encodable(piece.text))
                    elif on_text:
                        on_text(_encodable(piece))
        finally:
            self._emit(
                ModelCalled(
                    purpose=purpose,
                    provider=self._model.provider,
                    model=self._model.name,
                    input_tokens=completion.input_tokens,
                    output_tokens=completion.output_tokens,
                    seconds=round(time.perf_counter() - started, 3),
                )
            )
        return completion


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which nothing could store."""
    return text.encode(errors="replace").decode()
