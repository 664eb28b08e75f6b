"""Token estimates for models whose tokenizer we don't have."""

import json
import math
import string

from footnoter.core.model import Prompt

TOKENS_PER_MESSAGE = 5
_DENSE = (string.digits + string.punctuation + "\n").encode()


def estimate_tokens(text: str) -> int:
    """A slight overestimate. Many tokenizers spend a token on each digit, which matters in tables."""
    encoded = text.encode(errors="replace")
    dense = len(encoded) - len(encoded.translate(None, _DENSE))
    beyond_ascii = len(encoded) - len(text)
    return math.ceil((len(text) - dense) / 4 + dense + beyond_ascii / 2)


def prompt_text(prompt: Prompt) -> str:
    """All that the model reads, in about the order that it reads it."""
    parts = [f"{tool.name} {tool.description} {json.dumps(tool.parameters)}" for tool in prompt.tools]
    for message in prompt.messages:
        parts.append(message.content)
        parts.extend(f"{request.name} {request.arguments}" for request in message.tool_requests)
    return " ".join(parts)


def estimate_prompt_tokens(prompt: Prompt) -> int:
    return estimate_tokens(prompt_text(prompt)) + TOKENS_PER_MESSAGE * len(prompt.messages)
