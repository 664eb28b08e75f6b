"""What a span says, by OpenTelemetry's GenAI conventions and Langfuse's.

Whatever a person, a document, a model or a tool wrote goes in `content` or `message`, and nowhere else.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from footnoter.core import events as ev
from footnoter.core.documents import Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.model import Message
from footnoter.core.watching import Detail, ModelExchange, Search
from footnoter.telemetry.destinations import Langfuse
from footnoter.telemetry.narration import tool_name
from footnoter.telemetry.spans import Span

Value = str | float | bool | tuple[str, ...]

_TRACE_NAME = "footnoter"
_LONGEST_TEXT = 32_000
_DEEPEST = 20
_MESSAGES = ("gen_ai.input.messages", "gen_ai.output.messages")
# By operation: Langfuse's type, and the attributes for the input and the output.
_OPERATIONS = {
    "invoke_workflow": ("chain", *_MESSAGES),
    "invoke_agent": ("agent", *_MESSAGES),
    "chat": ("generation", *_MESSAGES),
    "retrieval": ("retriever", "gen_ai.retrieval.query.text", "gen_ai.retrieval.documents"),
    "execute_tool": ("tool", "gen_ai.tool.call.arguments", "gen_ai.tool.call.result"),
}


@dataclass(frozen=True)
class Description:
    name: str
    attributes: dict[str, Value]
    is_client: bool
    failure: str | None


@dataclass
class _Facts:
    operation: str
    target: str
    attributes: dict[str, Value | None] = field(default_factory=dict)
    # The input, and the output.
    content: tuple[Any, Any] = (None, None)
    error: str | None = None
    message: str = ""


@dataclass(frozen=True)
class Describer:
    owner: str
    started: ev.RunStarted
    with_content: bool
    # The operator's filter reads events. It never sees a prompt, a model's own reply or a search.
    is_filtered: bool
    langfuse: Langfuse | None
    redact: Callable[[str], str]

    def describe(self, span: Span) -> Description:
        facts = _facts_of(span)
        kind, *names = _OPERATIONS[facts.operation]
        found = facts.attributes | {
            "gen_ai.operation.name": facts.operation,
            "gen_ai.conversation.id": self.started.conversation_id or None,
            "session.id": self.started.conversation_id or None,
            "user.id": self.owner,
            "footnoter.run.id": self.started.run_id,
            "error.type": facts.error,
        }
        with_content = self.with_content and not (self.is_filtered and isinstance(span.subject, Detail))
        failure = facts.error and self._cleaned((with_content and facts.message) or facts.error)
        content = [self._cleaned(each) if with_content else None for each in facts.content]
        for name, role, value in zip(names, ("user", "assistant"), content, strict=True):
            is_plain = name in _MESSAGES and isinstance(value, str)
            found[name] = _text([_message(Message(role, value))] if is_plain else value)  # type: ignore[arg-type]
        if self.langfuse:
            found |= {
                "langfuse.trace.name": _TRACE_NAME,
                "langfuse.environment": self.langfuse.environment,
                "langfuse.observation.type": kind,
                "langfuse.observation.input": _text(content[0]),
                "langfuse.observation.output": _text(content[1]),
                "langfuse.observation.level": "ERROR" if failure else None,
                "langfuse.observation.status_message": failure,
            }
        return Description(
            name=f"{facts.operation} {facts.target}",
            attributes={name: value for name, value in found.items() if value is not None},
            is_client=facts.operation == "chat",
            failure=failure,
        )

    def _cleaned(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            # Protobuf refuses half of a surrogate pair, and with it the whole batch.
            text = self.redact(value[: _LONGEST_TEXT + 2000]).encode(errors="replace").decode()
            return text if len(value) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
        if depth > _DEEPEST:
            return "…"
        if isinstance(value, dict):
            return {key: self._cleaned(item, depth + 1) for key, item in value.items()}
        return [self._cleaned(item, depth + 1) for item in value] if isinstance(value, list) else value


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _message(message: Message) -> dict[str, Any]:
    parts: list[dict[str, Any]] = []
    if message.in_reply_to:
        parts.append(
            {"type": "tool_call_response", "id": message.in_reply_to.id, "response": message.content}
        )
    elif message.content:
        parts.append({"type": "text", "content": message.content})
    parts += [{"type": "tool_call", **vars(request)} for request in message.tool_requests]
    return {"role": message.role, "parts": parts}


def _facts_of(span: Span) -> _Facts:
    subject, closing = span.subject, span.closing
    if isinstance(subject, ModelExchange | Search):
        facts = _model_call(subject) if isinstance(subject, ModelExchange) else _search(subject)
        if isinstance(error := subject.error, Exception):
            facts.error = error.code if isinstance(error, FootnoterError) else type(error).__name__
            facts.message = str(error)
        elif error:
            facts.attributes["footnoter.status"] = "cancelled"
        return facts
    if isinstance(subject, ev.StepStarted):
        return _step(subject, closing if isinstance(closing, ev.StepFinished) else None)
    if isinstance(subject, ev.ToolCalled):
        return _tool_call(subject, closing if isinstance(closing, ev.ToolReturned) else None)
    assert isinstance(subject, ev.RunStarted) and isinstance(closing, ev.RunFinished)
    return _run(subject, closing)


def _failed(facts: _Facts, problem: Problem | None) -> _Facts:
    if problem:
        facts.error, facts.message = problem.code, problem.detail
    return facts


def _run(started: ev.RunStarted, finished: ev.RunFinished) -> _Facts:
    result = finished.result
    # Not `gen_ai.usage`, which a backend would add to that of the model calls.
    attributes: dict[str, Value | None] = {
        "gen_ai.workflow.name": _TRACE_NAME,
        "footnoter.status": result.status,
        "footnoter.provider": result.provider,
        "footnoter.model": result.model,
        "footnoter.input_tokens": result.usage.input_tokens,
        "footnoter.output_tokens": result.usage.output_tokens,
        "footnoter.citations": len(result.citations),
        "footnoter.unsupported_claims": sum(claim.source == "unsupported" for claim in result.claims),
    }
    return _failed(
        _Facts("invoke_workflow", _TRACE_NAME, attributes, (started.query, result.answer)), result.error
    )


def _step(started: ev.StepStarted, finished: ev.StepFinished | None) -> _Facts:
    step = finished.step if finished else None
    attributes: dict[str, Value | None] = {
        "gen_ai.agent.name": started.agent,
        "footnoter.status": step.status if step else "cancelled",
    }
    facts = _Facts("invoke_agent", started.agent, attributes, (started.task, step and step.answer))
    return _failed(facts, step.error if step else None)


def _tool_call(call: ev.ToolCalled, returned: ev.ToolReturned | None) -> _Facts:
    attributes: dict[str, Value | None] = {
        "gen_ai.tool.name": tool_name(call),
        "gen_ai.tool.call.id": call.id,
        "gen_ai.tool.type": "function",
        "footnoter.tool.server": call.server or None,
        "footnoter.tool.wiring": returned.wiring if returned else None,
        "footnoter.status": None if returned else "cancelled",
    }
    facts = _Facts(
        "execute_tool", tool_name(call), attributes, (call.arguments, returned and returned.result)
    )
    if returned and returned.is_error:
        facts.error = (
            "outcome_unknown" if returned.outcome_unknown else "tool_error" if returned.wiring else "refused"
        )
        facts.message = returned.result
    return facts


def _model_call(call: ModelExchange) -> _Facts:
    attributes: dict[str, Value | None] = {
        "gen_ai.provider.name": call.provider,
        "gen_ai.request.model": call.model,
        "gen_ai.request.max_tokens": call.prompt.max_tokens,
        "gen_ai.request.temperature": None
        if call.prompt.temperature is None
        else float(call.prompt.temperature),
        "gen_ai.output.type": "json" if call.prompt.schema else "text",
        "footnoter.purpose": call.purpose,
    }
    output = None
    if completion := call.completion:
        attributes |= {
            "gen_ai.usage.input_tokens": completion.input_tokens,
            "gen_ai.usage.output_tokens": completion.output_tokens,
            "gen_ai.response.finish_reasons": (completion.finish,),
        }
        reply = Message("assistant", completion.text, completion.tool_requests)
        output = [_message(reply) | {"finish_reason": completion.finish}]
    return _Facts("chat", call.model, attributes, ([_message(each) for each in call.prompt.messages], output))


def _search(search: Search) -> _Facts:
    attributes: dict[str, Value | None] = {
        "gen_ai.data_source.id": "documents",
        "gen_ai.request.top_k": float(search.limit),
        "footnoter.passages": len(search.found),
    }
    found = [
        {"id": each.document_id, "score": float(each.score), "document": each.document, "page": each.page}
        for each in search.found
    ]
    return _Facts("retrieval", "documents", attributes, (search.query, found))
