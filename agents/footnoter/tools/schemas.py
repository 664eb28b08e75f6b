"""Makes any server's JSON Schema self-contained, bounded and valid."""

import json
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator

from footnoter.core.model import JsonObject

MAX_DEPTH = 12
MAX_NODES = 1_000
MAX_CHARS = 100_000
MAX_DESCRIPTION_CHARS = 1_000

_ONE_SCHEMA = {"items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"}
_SCHEMA_LIST = {"anyOf", "oneOf", "allOf", "prefixItems"}
_SCHEMA_MAP = {"properties", "patternProperties", "dependentSchemas"}
# Every other keyword is dropped, so that no reference survives for a validator to fetch.
_PLAIN = {
    *("type", "enum", "const", "default", "examples", "title", "description", "format", "pattern"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
    *("required", "dependentRequired", "deprecated"),
}


def object_schema(schema: object, *, patterns: bool = True) -> JsonObject | None:
    """`schema` as an object schema with its references inlined, or None if it is too large to use.

    Without `patterns`, it holds no regular expression.
    """
    result = _Inliner(schema, patterns).inline(schema)
    if len(result.get("allOf", ())) == 1:
        result = result.pop("allOf")[0] | result
    result |= {"type": "object", "properties": result.get("properties", {})}
    return result if len(json.dumps(result)) <= MAX_CHARS else None


class _Inliner:
    """What is broken, recursive, remote or beyond the bounds accepts any value; the server still checks."""

    def __init__(self, root: object, patterns: bool) -> None:
        self._root = root
        self._patterns = patterns
        self._nodes = 0
        # How often a part has come out accepting more than was written.
        self._loosened = 0
        self._checker = Draft202012Validator(
            Draft202012Validator.META_SCHEMA, format_checker=Draft202012Validator.FORMAT_CHECKER
        )

    def inline(self, node: object, depth: int = 0, following: tuple[str, ...] = ("#",)) -> JsonObject:
        self._nodes += 1
        if not isinstance(node, dict) or depth > MAX_DEPTH or self._nodes > MAX_NODES:
            self._loosened += 1
            return {}
        result = self._plain_keywords(node)
        for key, value in node.items():
            before = self._loosened
            if key in _ONE_SCHEMA and isinstance(value, dict | bool):
                result[key] = value if isinstance(value, bool) else self.inline(value, depth + 1, following)
            elif key in _SCHEMA_LIST and isinstance(value, list) and value:
                result[key] = [self.inline(item, depth + 1, following) for item in value]
            elif key in _SCHEMA_MAP and isinstance(value, dict):
                result[key] = {
                    name: self.inline(item, depth + 1, following)
                    for name, item in value.items()
                    if key != "patternProperties" or self._valid({"pattern": name})
                }
            # Under these, a part that accepts more would make the whole refuse valid values.
            if self._loosened > before and key == "oneOf":
                result["anyOf"] = result.pop(key)
            elif self._loosened > before and key in ("not", "if"):
                del result[key]
        if "patternProperties" in result and len(result["patternProperties"]) < len(
            node["patternProperties"]
        ):
            self._loosened += 1
            result["additionalProperties"] = True
        if isinstance(reference := node.get("$ref"), str):
            target = None if reference in following else self._resolve(reference)
            return self.inline(target, depth + 1, (*following, reference)) | result
        return result

    def _plain_keywords(self, node: JsonObject) -> JsonObject:
        plain = {key: value for key, value in node.items() if key in _PLAIN}
        if not self._valid(plain):
            self._loosened += 1
            plain = {key: value for key, value in plain.items() if self._valid({key: value})}
        if len(plain.get("description", "")) > MAX_DESCRIPTION_CHARS:
            plain["description"] = plain["description"][: MAX_DESCRIPTION_CHARS - 1] + "…"
        return plain

    def _valid(self, keywords: JsonObject) -> bool:
        if "pattern" in keywords and not self._patterns:
            return False
        try:
            return self._checker.is_valid(keywords)
        except (OverflowError, RecursionError):  # from compiling an absurd pattern
            return False

    def _resolve(self, reference: str) -> object:
        if not reference.startswith("#/"):
            return None
        node: Any = self._root
        for part in unquote(reference[2:]).split("/"):
            key = part.replace("~1", "/").replace("~0", "~")
            try:
                node = node[int(key) if isinstance(node, list) else key]
            except (LookupError, TypeError, ValueError):
                return None
        return node
