"""Small conversions that the adapters' tool calls share."""

import json
import uuid

from footnoter.core.model import JsonObject, Message, ToolRequest, ToolSpec
from footnoter.llm.schemas import tool_parameters


def function_of(tool: ToolSpec) -> JsonObject:
    parameters = tool_parameters(tool.parameters)
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def new_call_id() -> str:
    """For servers that give their tool calls none."""
    return f"call_{uuid.uuid4().hex[:24]}"


def arguments_of(request: ToolRequest) -> JsonObject:
    """For APIs that take only an object. The tool's result tells the model if its JSON was malformed."""
    try:
        arguments = json.loads(request.arguments)
    except ValueError:
        return {}
    return arguments if isinstance(arguments, dict) else {}


def replay_of(message: Message, provider: str, model: str) -> list[JsonObject] | None:
    """Signed reasoning is bound to the model that made it, so no other is sent it."""
    replay = message.replay
    if isinstance(replay, dict) and (replay.get("provider"), replay.get("model")) == (provider, model):
        return list(replay["items"])
    return None


def to_replay(items: list[JsonObject], provider: str, model: str) -> JsonObject:
    return {"provider": provider, "model": model, "items": items}
