"""The Chat Completions format, which compatible servers and the embedded model share. It needs no SDK."""

from collections.abc import Callable

from footnoter.core.model import JsonObject, Message, ToolRequest
from footnoter.llm.tool_calls import new_call_id


def chat_message(message: Message, arguments: Callable[[str], str] = str) -> JsonObject:
    body: JsonObject = {"role": message.role, "content": message.content}
    if message.tool_requests:
        body["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": arguments(call.arguments)},
            }
            for call in message.tool_requests
        ]
    if message.in_reply_to:
        body["tool_call_id"] = message.in_reply_to.id
    return body


class ChatReply:
    """Gathers a stream's chunks. `restore` undoes whatever was done to the prompt's text."""

    def __init__(self, restore: Callable[[str], str] = str) -> None:
        self.text = ""
        self.thinking = ""
        self.finish: str | None = None
        self.declined = False
        self.usage: JsonObject = {}
        # llama.cpp's own measurements.
        self.timings: JsonObject = {}
        self._restore = restore
        self._calls: dict[object, dict[str, str]] = {}

    @property
    def has_begun(self) -> bool:
        return bool(self.text or self.thinking or self._calls)

    @property
    def tool_requests(self) -> tuple[ToolRequest, ...]:
        return tuple(
            ToolRequest(call["id"] or new_call_id(), call["name"], call["arguments"] or "{}")
            for call in self._calls.values()
        )

    def add(self, chunk: JsonObject) -> str:
        """Takes in a chunk and returns its new text."""
        self.usage = chunk.get("usage") or self.usage
        self.timings = chunk.get("timings") or self.timings
        choice = (chunk.get("choices") or [{}])[0]
        self.finish = choice.get("finish_reason") or self.finish
        delta = choice.get("delta") or {}
        self.declined |= bool(delta.get("refusal"))
        self.thinking += delta.get("reasoning_content") or delta.get("reasoning") or ""
        for part in delta.get("tool_calls") or ():
            key = part.get("index", part.get("id") or next(reversed(self._calls), None))
            call = self._calls.setdefault(key, {"id": "", "name": "", "arguments": ""})
            function = part.get("function") or {}
            call["id"] = call["id"] or part.get("id") or ""
            call["name"] = self._name(call["name"], self._restore(function.get("name") or ""))
            call["arguments"] += self._restore(function.get("arguments") or "")
        piece = self._restore(delta.get("content") or delta.get("refusal") or "")
        self.text += piece
        return piece

    def _name(self, so_far: str, piece: str) -> str:
        """Some servers repeat a tool's name in every chunk."""
        return so_far or piece
