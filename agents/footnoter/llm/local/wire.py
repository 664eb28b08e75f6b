"""Requests to llama.cpp's server, and its streamed replies."""

import json
from collections.abc import Callable
from typing import Any

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Completion, JsonObject, Message, Prompt
from footnoter.llm.chat_wire import ChatReply, chat_message

_COMPACT_JSON = {"whitespace_flexible": False, "item_separator": ",", "key_separator": ":"}

# A loop is the same text this many times running, and at least this long in all.
_LOOP_REPEATS = 4
_LOOP_CHARACTERS = 240
_LONGEST_LOOP = 600


def request_body(prompt: Prompt, plain: Callable[[str], str]) -> JsonObject:
    body: JsonObject = {
        "messages": _each_string([_message(message) for message in prompt.messages], plain),
        "max_tokens": prompt.max_tokens,
        "temperature": prompt.temperature or 0,
        "stream": True,
        "stream_options": {"include_usage": True},
        # Progress keeps the connection audibly alive while a long prompt is read.
        "return_progress": True,
        "chat_template_kwargs": {"enable_thinking": False},
    }
    if not prompt.temperature:
        body["top_k"] = 1
    if prompt.schema is not None:
        schema = json.dumps({**prompt.schema, "x-guidance": _COMPACT_JSON})
        body["grammar"] = f"%llguidance {{}}\nstart: %json {schema}"
    elif prompt.tools:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in prompt.tools
        ]
        body["tools"] = [{"type": "function", "function": item} for item in _each_string(functions, plain)]
    return body


def _message(message: Message) -> JsonObject:
    named = {"name": message.in_reply_to.name} if message.in_reply_to else {}
    return chat_message(message, _valid) | named


def _valid(arguments: str) -> str:
    """llama.cpp parses earlier calls' arguments, and refuses the whole request over a malformed one."""
    try:
        return json.dumps(json.loads(arguments), ensure_ascii=False)
    except ValueError:
        return "{}"


def _each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {_each_string(key, change): _each_string(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_string(item, change) for item in value]
    return value


def refusal(error: JsonObject) -> FootnoterError:
    if error.get("type") == "exceed_context_size_error":
        return FootnoterError(
            "context_overflow",
            f"The prompt has {error.get('n_prompt_tokens')} tokens, but the embedded model takes "
            f"{error.get('n_ctx')}. Shorten the question, or choose a model with a larger context.",
        )
    return FootnoterError("provider_error", f"The embedded model refused the request: {error.get('message')}")


def is_looping(text: str) -> bool:
    """Whether the text ends in endless repetition.

    Repetition penalties would do, but they also punish copying a figure from the prompt.
    """
    if len(text) < _LOOP_CHARACTERS:
        return False
    for period in range(1, min(_LONGEST_LOOP, len(text) // _LOOP_REPEATS) + 1):
        if text[-1] == text[-1 - period]:
            tail = text[-max(_LOOP_CHARACTERS, period * _LOOP_REPEATS) :]
            if tail[period:] == tail[:-period]:
                return True
    return False


class Reply(ChatReply):
    """Also counts tokens as they come, since a reply that is cut short gets no count from the server."""

    input_tokens = 0
    output_tokens = 0

    def add(self, chunk: JsonObject) -> str:
        if "error" in chunk:
            raise refusal(chunk["error"])
        if progress := chunk.get("prompt_progress"):
            self.input_tokens = progress["total"]
        if usage := chunk.get("usage"):
            self.input_tokens, self.output_tokens = usage["prompt_tokens"], usage["completion_tokens"]
        piece = super().add(chunk)
        self.output_tokens += bool(piece)
        return piece

    def _name(self, so_far: str, piece: str) -> str:
        return so_far + piece

    def completion(self) -> Completion:
        return Completion(
            text=self.text,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            finish="length" if self.finish == "length" else "stop",
            tool_requests=self.tool_requests,
            thinking=self.thinking,
        )
