"""Everything the LLM service needs to be told. It reads no settings itself."""

from dataclasses import dataclass, field
from pathlib import Path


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
