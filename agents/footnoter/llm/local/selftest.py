"""A first-load check that a model writes sense and obeys a schema. It also seeds the speeds."""

import json

from footnoter.core.model import Completion, JsonObject, Message, Model, Prompt
from footnoter.llm.hub import unavailable

_NOTE = (
    "The harbour office opens early on weekdays and closes at noon on Saturdays. Visitors should report "
    "to the front desk, where a clerk will hand them a badge and a map of the quays. Bicycles may be "
    "left in the shed behind the building. The harbour master's boat is called Marigold."
)
_SCHEMA = {
    "type": "object",
    "properties": {"boat": {"type": "string", "maxLength": 40}},
    "required": ["boat"],
    "additionalProperties": False,
}


async def self_test(model: Model) -> None:
    question = [Message("user", f"{_NOTE}\n\nWhat is the harbour master's boat called?")]
    free = await _answer(model, question, None)
    constrained = await _answer(model, question, _SCHEMA)
    try:
        obeyed = "boat" in json.loads(constrained)
    except (ValueError, TypeError):
        obeyed = False
    if not obeyed or "marigold" not in (free + constrained).lower():
        raise unavailable(
            f"{model.name} failed its self-test (it answered {free[:60]!r}, then {constrained[:60]!r}). "
            "Choose an instruction-tuned chat model."
        )


async def _answer(model: Model, messages: list[Message], schema: JsonObject | None) -> str:
    parts = [part async for part in model.stream(Prompt(messages, max_tokens=48, schema=schema))]
    return next(part.text for part in parts if isinstance(part, Completion))
