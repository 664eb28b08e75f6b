"""Checks and describes a tool's arguments."""

import json
from typing import Any

from footnoter.core.model import JsonObject
from footnoter.core.tools import Tool


def argument_faults(parameters: JsonObject, arguments: JsonObject) -> str:
    """Empty when they fit the schema."""
    # Imported here: it is slow to load, and most runs call no tool.
    from jsonschema import Draft202012Validator
    from referencing import Registry

    try:
        # An empty registry, so that a `$ref` in a third party's schema fetches nothing.
        errors = list(Draft202012Validator(parameters, registry=Registry()).iter_errors(arguments))
    except Exception:
        # The schema itself is broken. The tool is the better judge of its arguments then.
        return ""
    faults = [f"{'.'.join(map(str, error.path))} {error.message[:200]}".strip() for error in errors[:4]]
    known = parameters.get("properties")
    if known and "additionalProperties" not in parameters:
        faults += [f"{name!r} is not a parameter" for name in arguments if name not in known][:4]
    return "; ".join(faults)


def plain_schema(schema: Any) -> JsonObject:
    """A parameter's schema without its "or null" branch, titles and default."""
    if not isinstance(schema, dict):
        return {}
    branches = [b for b in schema.get("anyOf", ()) if isinstance(b, dict) and b.get("type") != "null"]
    if len(branches) == 1:
        schema = {key: value for key, value in schema.items() if key != "anyOf"} | branches[0]
    if isinstance(kinds := schema.get("type"), list) and len(others := set(kinds) - {"null"}) == 1:
        schema = schema | {"type": others.pop()}
    return {key: value for key, value in schema.items() if key not in ("title", "default")}


def parameters_of(tool: Tool) -> dict[str, JsonObject]:
    return {name: plain_schema(schema) for name, schema in tool.parameters.get("properties", {}).items()}


def required_of(tool: Tool) -> list[str]:
    return list(tool.parameters.get("required", ()))


def signature(tool: Tool, name: str | None = None) -> str:
    """Such as `book_hotel(hotel_name, nights: integer, note?)`. A bare parameter is a string."""
    parts = []
    for parameter, schema in parameters_of(tool).items():
        kind = "|".join(map(str, schema["enum"][:8])) if "enum" in schema else schema.get("type", "string")
        optional = "" if parameter in required_of(tool) else "?"
        parts.append(f"{parameter}{optional}" + ("" if kind == "string" else f": {kind}"))
    return f"{name or tool.name}({', '.join(parts)})"


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
