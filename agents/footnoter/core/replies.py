"""Asks a model for JSON, and reads what comes back."""

import json
from typing import Any

import json_repair

from footnoter.core.model import JsonObject

LONGEST_REPLY = 200_000


def object_schema(properties: JsonObject, required: list[str] | None = None) -> JsonObject:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties) if required is None else required,
        "additionalProperties": False,
    }


def read_json(reply: str) -> Any:
    """Repairs what it can. None when nothing is left."""
    try:
        parsed = json_repair.loads(reply[:LONGEST_REPLY])
        # JSON can spell half of a surrogate pair, which no later encoder would accept.
        return json.loads(json.dumps(parsed, ensure_ascii=False, allow_nan=False).encode(errors="ignore"))
    except (ValueError, RecursionError):
        return None


def read_object(reply: str) -> JsonObject:
    parsed = read_json(reply)
    return parsed if isinstance(parsed, dict) else {}
