"""What differs between models, as data. The first pattern that matches a name wins."""

import re
from dataclasses import dataclass

# Hidden reasoning is paid for out of the output limit, so a reasoning model gets this much more.
REASONING_TOKENS = 4096


@dataclass(frozen=True)
class Quirks:
    context_tokens: int = 128_000
    reasons: bool = False
    # How hard to reason. Prompts here are narrow, so as little as the model allows.
    effort: str | None = None


_QUIRKS: dict[str, list[tuple[str, Quirks]]] = {
    "openai": [
        (r"gpt-3\.5", Quirks(context_tokens=16_000)),
        (r"gpt-4(-\d{4})?$", Quirks(context_tokens=8_000)),
        (r"gpt-4|-chat", Quirks()),
        (r"-pro\b", Quirks(reasons=True)),
        (r"", Quirks(reasons=True, effort="low")),
    ],
    "anthropic": [(r"", Quirks(context_tokens=200_000, reasons=True))],
    # gpt-oss ignores a request not to think.
    "ollama": [(r"gpt-oss", Quirks(reasons=True, effort="low"))],
    "compatible": [(r"gpt-oss|gpt-[5-9]|qwq|\br1\b|think|reason|qwen3(?!.*instruct)", Quirks(reasons=True))],
}


def quirks_of(provider: str, model: str) -> Quirks:
    matches = (quirks for pattern, quirks in _QUIRKS[provider] if re.search(pattern, model, re.I))
    return next(matches, Quirks())
