"""What the rest of Footnoter needs from a chat model and an embedding model."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

JsonObject = dict[str, Any]
Vectors = NDArray[np.float32]

SMALL_MODEL_BILLIONS = 3.0


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: JsonObject


@dataclass(frozen=True)
class ToolRequest:
    """A native tool call. `arguments` is the model's JSON text, which may be malformed."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_requests: tuple[ToolRequest, ...] = ()
    in_reply_to: ToolRequest | None = None
    # JSON that a provider wants back unchanged with this turn, such as signed thinking blocks.
    replay: Any = None


@dataclass(frozen=True)
class Prompt:
    messages: Sequence[Message]
    max_tokens: int = 512
    schema: JsonObject | None = None
    tools: Sequence[ToolSpec] = ()
    temperature: float | None = None
    # Upkeep work, which waits behind every question.
    background: bool = False


@dataclass(frozen=True)
class Completion:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    finish: Literal["stop", "length", "refusal"] = "stop"
    tool_requests: tuple[ToolRequest, ...] = ()
    thinking: str = ""
    replay: Any = None


@dataclass
class ModelProfile:
    """What a model can take. The service updates the speeds as it measures them."""

    context_tokens: int
    native_tools: bool = False
    billions_of_parameters: float | None = None
    # Uncached prompt tokens read per second; None when reading is too fast to matter or is unmeasured.
    reading_speed: float | None = None
    writing_speed: float | None = None

    @property
    def small(self) -> bool:
        """Whether code should overrule this model's judgement when the two disagree."""
        size = self.billions_of_parameters
        return size is not None and size < SMALL_MODEL_BILLIONS


class Model(Protocol):
    @property
    def provider(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def profile(self) -> ModelProfile: ...

    def count_tokens(self, text: str) -> int:
        """Cheap, and exact or a slight overestimate."""
        ...

    def stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion, None]:
        """Yield pieces of text, then one Completion. Closing the generator stops generation.

        Every failure is a FootnoterError.
        """
        ...


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def ready(self) -> bool:
        """False while the model is on its way, or if it can't be had. Never blocks."""
        ...

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row per text. Blocks, so call it in a thread."""
        ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...


class Reranker(Protocol):
    @property
    def ready(self) -> bool:
        """False while the model is on its way, or if it can't be had. Never blocks."""
        ...

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query; empty in a language that it can't read. Call it in a thread."""
        ...
