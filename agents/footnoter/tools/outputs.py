"""Turns an MCP result into a bounded tool output."""

import json
from typing import Any

from footnoter.core.model import JsonObject
from footnoter.core.tools import ToolOutput

MAX_TEXT_CHARS = 50_000
MAX_DATA_CHARS = 100_000
# Longest string and longest list or object, tried in turn until the data fits.
_TRIMS = ((MAX_TEXT_CHARS, 1_000), (10_000, 200), (2_000, 50), (500, 20), (200, 5))


def tool_output(result: JsonObject) -> ToolOutput:
    data, is_error = result.get("structuredContent"), bool(result.get("isError"))
    text = "\n".join(map(_block_text, result.get("content", ())))
    if not text.strip() and data is not None:
        text = _json(data)
    if not text.strip():
        text = "The tool failed and gave no reason." if is_error else "The tool returned nothing."
    unknown = is_error and (result.get("_meta") or {}).get("footnoter/outcome") == "unknown"
    return ToolOutput(_cut(text, MAX_TEXT_CHARS), is_error, _capped(data), outcome_unknown=unknown)


def _block_text(block: JsonObject) -> str:
    content = block.get("resource", block)
    if isinstance(text := content.get("text"), str):
        return text
    labels = [str(content[key])[:200] for key in ("name", "uri", "mimeType") if content.get(key)]
    return f"[{block['type'].replace('_', ' ')}: {', '.join(labels)}]"


def _cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n[cut: the first {limit:,} of {len(text):,} characters]"


def _capped(data: Any) -> Any:
    """Keeps the shape of oversized data where it can, since later calls take identifiers from it."""
    size = len(_json(data))
    if size <= MAX_DATA_CHARS:
        return data
    note = {"_truncated": f"Cut down from {size:,} characters."}
    for chars, items in _TRIMS:
        trimmed = _trim(data, chars, items)
        if len(_json(trimmed)) <= MAX_DATA_CHARS:
            return (trimmed if isinstance(trimmed, dict) else {"result": trimmed}) | note
    return note


def _trim(value: Any, chars: int, items: int) -> Any:
    if isinstance(value, str):
        return _cut(value, chars)
    if isinstance(value, list):
        return [_trim(item, chars, items) for item in value[:items]]
    if isinstance(value, dict):
        return {key: _trim(value[key], chars, items) for key in list(value)[: max(items, 50)]}
    return value


def _json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False)
