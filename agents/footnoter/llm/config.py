"""Everything the LLM service needs to be told. It reads no settings itself."""

from dataclasses import dataclass, field
from pathlib import Path

_EACH_USER = 100
_QUEUE_SECONDS = 600


@dataclass(frozen=True, kw_only=True)
class LLMConfig:
    cache_dir: Path
    provider: str = "auto"
    model: str | None = None
    ollama_host: str | None = None
    ollama_context_tokens: int = 8192
    openai_api_key: str | None = field(default=None, repr=False)
    openai_base_url: str | None = None
    anthropic_api_key: str | None = field(default=None, repr=False)
    anthropic_base_url: str | None = None
    compatible_base_url: str | None = None
    compatible_api_key: str | None = field(default=None, repr=False)
    # None takes what the server reports.
    compatible_context_tokens: int | None = None
    # The longest silence from a model. A CPU can read for minutes before its first token.
    timeout_seconds: float = 300.0
    max_retries: int = 2
    local_model: str | None = None
    # Calls at once. Ollama works on one by default, and the silence of those that it queues would time out.
    ollama_concurrency: int = 2
    openai_concurrency: int = 256
    anthropic_concurrency: int = 256
    compatible_concurrency: int = 256
    # Runs that may wait for one provider: in all, of one owner's, and for how long. 0 means no limit.
    queue_size: int = 1000
    queue_size_per_user: int | None = None
    queue_seconds: float | None = None
    auth: str = "none"

    @property
    def queue_limits(self) -> tuple[int, int, float]:
        """A lone user waits only behind their own questions, so two limits are off unless they are set."""
        shared = self.auth != "none"
        each = _EACH_USER * shared if self.queue_size_per_user is None else self.queue_size_per_user
        seconds = _QUEUE_SECONDS * shared if self.queue_seconds is None else self.queue_seconds
        return self.queue_size, each, seconds
