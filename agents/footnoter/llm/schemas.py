"""Rewrites a JSON schema into what each provider accepts. Property order is always kept."""

import json
from collections.abc import Callable
from typing import Any

from footnoter.core.model import JsonObject, Message, Prompt

# A grammar spells out every repetition, and llama.cpp refuses one that grows too large.
MAX_GRAMMAR_REPETITIONS = 1000
WRAPPER = "value"

_STRUCTURE = {"type", "description", "enum", "anyOf", "items", "properties", "required", "$ref", "$defs"}
_OPENAI_BOUNDS = {"minItems", "maxItems", "minimum", "maximum"}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def for_grammar(schema: JsonObject) -> JsonObject:
    """For Ollama and compatible servers, which compile the schema to a grammar."""

    def rewrite(node: JsonObject) -> JsonObject:
        bounds = ("maxLength", "maxItems")
        return {k: v for k, v in node.items() if k not in bounds or v <= MAX_GRAMMAR_REPETITIONS}

    return _walk(schema, rewrite)


def for_openai(schema: JsonObject) -> JsonObject:
    """Strict mode requires every property, so the optional ones become nullable. `restore` undoes that."""

    def rewrite(node: JsonObject) -> JsonObject:
        node = _reduce(node, _STRUCTURE | _OPENAI_BOUNDS)
        if "properties" in node:
            required = node.get("required", ())
            node["properties"] = {
                name: child if name in required else {"anyOf": [child, {"type": "null"}]}
                for name, child in node["properties"].items()
            }
            node["required"] = list(node["properties"])
        return node

    return _walk(_with_object_root(schema), rewrite)


def for_anthropic(schema: JsonObject) -> JsonObject:
    return _walk(_with_object_root(schema), lambda node: _reduce(node, _STRUCTURE))


def needs_wrapping(schema: JsonObject) -> bool:
    """Hosted providers want a plain object at the root."""
    return schema.get("type") != "object" or "anyOf" in schema or "oneOf" in schema


def restore(text: str, schema: JsonObject) -> str:
    """A hosted model's reply in the shape of the original schema. Malformed JSON is left for the caller."""
    try:
        reply = json.loads(text)
        value = reply[WRAPPER] if needs_wrapping(schema) else reply
        restored = _without_placeholders(value, schema, schema)
    except (ValueError, LookupError, TypeError, RecursionError):
        return text
    return text if restored == reply else json.dumps(restored, ensure_ascii=False)


def in_words(prompt: Prompt) -> list[Message]:
    """The prompt's messages with its schema as an instruction, for a server that can't enforce one."""
    messages = list(prompt.messages)
    if prompt.schema is None:
        return messages
    instruction = f"Reply with only JSON that follows this schema: {json.dumps(prompt.schema)}"
    if messages and messages[0].role == "system":
        instruction = f"{messages.pop(0).content}\n\n{instruction}"
    return [Message("system", instruction), *messages]


def tool_parameters(schema: JsonObject) -> JsonObject:
    return {"type": "object", "properties": {}, **schema}


def _with_object_root(schema: JsonObject) -> JsonObject:
    if not needs_wrapping(schema):
        return schema
    inner = {key: value for key, value in schema.items() if key != "$defs"}
    definitions = {"$defs": schema["$defs"]} if "$defs" in schema else {}
    return {"type": "object", "properties": {WRAPPER: inner}, "required": [WRAPPER], **definitions}


def _walk(schema: JsonObject, rewrite: Callable[[JsonObject], JsonObject]) -> JsonObject:
    # A subschema may also be just `true` or `false`.
    if not isinstance(schema, dict):
        return schema
    node = dict(schema)
    for key in node.keys() & {"properties", "$defs"}:
        node[key] = {name: _walk(child, rewrite) for name, child in node[key].items()}
    for key in node.keys() & {"anyOf", "oneOf"}:
        node[key] = [_walk(child, rewrite) for child in node[key]]
    if "items" in node:
        node["items"] = _walk(node["items"], rewrite)
    return rewrite(node)


def _reduce(node: JsonObject, allowed: set[str]) -> JsonObject:
    """Keep the allowed keywords, and tell the model about the rest in words."""
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    if "enum" in node and "type" not in node:
        types = list(dict.fromkeys(_JSON_TYPES.get(type(value), "object") for value in node["enum"]))
        node["type"] = types[0] if len(types) == 1 else types
    kept = {key: value for key, value in node.items() if key in allowed}
    silent = allowed | {"title", "additionalProperties", "$schema"}
    if notes := [f"{key}: {json.dumps(value)}" for key, value in node.items() if key not in silent]:
        kept["description"] = f"{kept.get('description', '')} ({', '.join(notes)})".strip()
    if kept.get("type") == "object" or "properties" in kept:
        kept = {"type": "object", "properties": {}, **kept, "additionalProperties": False}
    return kept


def _without_placeholders(value: Any, schema: JsonObject, root: JsonObject) -> Any:
    """Drop the nulls that stand for optional properties."""
    shapes = _alternatives(schema, root)
    if isinstance(value, list):
        items = {"anyOf": [shape["items"] for shape in shapes if "items" in shape]}
        return [_without_placeholders(item, items, root) for item in value]
    if not isinstance(value, dict):
        return value
    shape = next((shape for shape in shapes if _describes(shape, value)), None)
    if shape is None:
        return value
    return {
        name: _without_placeholders(child, shape["properties"][name], root)
        for name, child in value.items()
        if child is not None or name in shape.get("required", ())
    }


def _alternatives(schema: Any, root: JsonObject) -> list[JsonObject]:
    if not isinstance(schema, dict):
        return []
    if "$ref" in schema:
        return _alternatives(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    branches = schema.get("anyOf") or schema.get("oneOf") or []
    return [schema, *(shape for branch in branches for shape in _alternatives(branch, root))]


def _describes(shape: JsonObject, value: JsonObject) -> bool:
    properties = shape.get("properties", {})
    return value.keys() <= properties.keys() and all(
        child is None or properties[name].get("const", child) == child for name, child in value.items()
    )
