import pytest

from footnoter.core.model import Message, Prompt, ToolRequest, ToolSpec
from tests.support.providers import complete, messages_stream, sse

ASK = [Message("system", "Be brief."), Message("user", "Add 1 and 2")]


async def test_sends_a_schema_without_bounds_and_no_temperature(scripted):
    model, server = await scripted("anthropic", messages_stream('{"a": "3"}'))
    schema = {"type": "object", "properties": {"a": {"type": "string", "maxLength": 9}}}
    await complete(model, Prompt(ASK, schema=schema, temperature=0.2))
    body = server.calls[0]
    assert (body["system"], body.get("temperature")) == ("Be brief.", None)
    sent = body["output_config"]["format"]["schema"]
    assert sent["properties"]["a"] == {"type": "string", "description": "(maxLength: 9)"}


async def test_replays_signed_thinking_and_puts_results_first(scripted):
    thought = [{"type": "thinking_delta", "thinking": "hm"}, {"type": "signature_delta", "signature": "sig"}]
    arguments = [{"type": "input_json_delta", "partial_json": part} for part in ('{"a"', ": 1}")]
    call = {"type": "tool_use", "id": "t1", "name": "add", "input": {}}
    blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thought), (call, arguments)]
    model, server = await scripted("anthropic", messages_stream("", blocks, "tool_use"), messages_stream("3"))
    _, first = await complete(model, Prompt(ASK, tools=[ToolSpec("add", "Adds.", {})]))
    assert first.tool_requests == (ToolRequest("t1", "add", '{"a": 1}'),)
    turn = Message("assistant", "", first.tool_requests, replay=first.replay)
    result = Message("tool", "3", in_reply_to=first.tool_requests[0])
    await complete(model, Prompt([*ASK, turn, Message("user", "Go on"), result]))
    _, assistant, user = server.calls[1]["messages"]
    signed = {"type": "thinking", "thinking": "hm", "signature": "sig"}
    assert assistant["content"] == [signed, call | {"input": {"a": 1}}]
    assert [block["type"] for block in user["content"]] == ["tool_result", "text"]


@pytest.mark.parametrize(
    ("stop", "finish"), [("refusal", "refusal"), ("model_context_window_exceeded", "length")]
)
async def test_stop_reasons(scripted, stop, finish):
    model, _ = await scripted("anthropic", messages_stream("I", stop=stop))
    assert (await complete(model, Prompt(ASK)))[1].finish == finish


async def test_overload_inside_the_stream_is_retried(scripted):
    overloaded = sse({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
    model, _ = await scripted("anthropic", [overloaded], messages_stream("3"))
    assert (await complete(model, Prompt(ASK)))[1].text == "3"
