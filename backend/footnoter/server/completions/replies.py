"""Writes a run as a chat completion, whole or in chunks.

A chunk can't be taken back, and until a run ends its answer can: the check may drop a guess, a combination may fail,
a restart begins again. So the draft streams as `reasoning_content`, and `content` is sent once it is final.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from fastapi.sse import format_sse_event

from footnoter.core import events as ev
from footnoter.core.errors import FootnoterError
from footnoter.core.results import Result
from footnoter.core.schema import Schema
from footnoter.runs.plain_text import as_text, failure_of, news_of
from footnoter.server.completions.errors import openai_error
from footnoter.server.problems import problem_for

# aiohttp, and so Open WebUI, gives up on a stream that has a line of over 128 KiB.
_MOST_RESULT_BYTES = 120_000


class AssistantMessage(Schema):
    role: Literal["assistant"] = "assistant"
    content: str


class CompletionChoice(Schema):
    index: int = 0
    message: AssistantMessage
    finish_reason: Literal["stop"] = "stop"
    logprobs: None = None


class CompletionUsage(Schema):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class ChatCompletion(Schema):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[CompletionChoice]
    usage: CompletionUsage
    footnoter: Result


@dataclass
class Reply:
    run_id: str
    model: str
    address: str
    notes: Sequence[str]
    include_usage: bool
    _created: int = field(default_factory=lambda: int(time.time()))
    _draft: str = ""
    _was_reset: bool = False
    _news: str = ""

    def whole(self, result: Result) -> ChatCompletion:
        read, written = result.usage.input_tokens, result.usage.output_tokens
        message = AssistantMessage(content=as_text(result, self.address, self.notes))
        return ChatCompletion(
            **self._head,
            choices=[CompletionChoice(message=message)],
            usage=CompletionUsage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written),
            footnoter=result,
        )

    def opening(self) -> bytes:
        return self._chunk({"role": "assistant", "content": ""})

    def meanwhile(self, event: ev.Event) -> bytes:
        """Empty if the event gives nothing to show."""
        text = ""
        if isinstance(event, ev.AnswerReset):
            self._was_reset = True
        elif isinstance(event, ev.AnswerDelta) and self._was_reset:
            # From the line that changed.
            lines = zip(self._draft.split("\n")[:-1], event.text.split("\n")[:-1], strict=False)
            kept = sum(len(old) + 1 for old, _ in takewhile(lambda pair: pair[0] == pair[1], lines))
            text, self._draft, self._was_reset = f"\n\n{event.text[kept:]}", event.text, False
        elif isinstance(event, ev.AnswerDelta):
            text = event.text if self._draft else f"Draft: {event.text}"
            self._draft += event.text
        elif (news := news_of(event)) and news != self._news:
            text, self._news = "\n\n" * bool(self._draft) + f"{news}\n\n", news
        return self._chunk({"reasoning_content": text}) if text else b""

    def ending(self, result: Result) -> bytes:
        if failure := failure_of(result):
            return self.failing(failure)
        whole = self.whole(result)
        lines = whole.choices[0].message.content.splitlines(keepends=True)
        chunks = [self._chunk({"content": line}) for line in lines]
        chunks.append(self._chunk({}, "stop", footnoter=_within_a_line(result)))
        if self.include_usage:
            chunks.append(self._chunk({}, choices=[], usage=whole.usage.model_dump()))
        return b"".join([*chunks, format_sse_event(data_str="[DONE]")])

    def failing(self, error: FootnoterError) -> bytes:
        _, body = openai_error(problem_for(error).status_code, error.code, error.detail, run_id=self.run_id)
        return format_sse_event(data_str=json.dumps(body))

    @property
    def _head(self) -> dict[str, Any]:
        return {"id": f"chatcmpl-{self.run_id}", "created": self._created, "model": self.model}

    def _chunk(self, delta: dict[str, str], finish_reason: str | None = None, **fields: object) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason, "logprobs": None}
        chunk = self._head | {"object": "chat.completion.chunk", "choices": [choice]}
        if self.include_usage:
            chunk["usage"] = None
        return format_sse_event(data_str=json.dumps(chunk | fields))


def _within_a_line(result: Result) -> dict[str, Any]:
    whole = result.model_dump(mode="json")
    if len(json.dumps(whole)) <= _MOST_RESULT_BYTES:
        return whole
    return {name: whole[name] for name in ("run_id", "conversation_id", "status")}
