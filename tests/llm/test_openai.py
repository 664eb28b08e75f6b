import json

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Message, Prompt, ToolRequest, ToolSpec
from tests.support.providers import Reply, complete, responses_stream, sse

ASK = [Message("user", "Add 1 and 2")]


@pytest.mark.parametrize(("name", "temperature"), [("gpt-6-luna", None), ("gpt-4.1", 0.3)])
async def test_stores_nothing_and_sends_temperature_only_where_it_is_taken(scripted, name, temperature):
    model, server = await scripted("openai", responses_stream("3"), name=name)
    await complete(model, Prompt(ASK, temperature=0.3))
    assert server.requests[0].path == "/v1/responses"
    assert (server.calls[0]["store"], server.calls[0].get("temperature")) == (False, temperature)


async def test_replays_reasoning_with_a_tool_result(scripted):
    items = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "add", "arguments": '{"a":1}'},
    ]
    model, server = await scripted("openai", responses_stream("", items), responses_stream("3"))
    _, first = await complete(model, Prompt(ASK, tools=[ToolSpec("add", "Adds.", {})]))
    assert first.tool_requests == (ToolRequest("c1", "add", '{"a":1}'),)
    turn = Message("assistant", "", first.tool_requests, replay=json.loads(json.dumps(first.replay)))
    await complete(model, Prompt([*ASK, turn, Message("tool", "3", in_reply_to=first.tool_requests[0])]))
    result = {"type": "function_call_output", "call_id": "c1", "output": "3"}
    assert server.calls[1]["input"][1:] == [*items, result]


async def test_a_reply_comes_back_in_the_callers_shape(scripted):
    model, _ = await scripted("openai", responses_stream('{"value": [{"a": null}]}'))
    schema = {"type": "array", "items": {"type": "object", "properties": {"a": {"type": "string"}}}}
    pieces, completion = await complete(model, Prompt(ASK, schema=schema))
    assert pieces == [completion.text] == ["[{}]"]


async def test_an_incomplete_reply_says_so(scripted):
    model, _ = await scripted("openai", responses_stream("a", incomplete={"reason": "max_output_tokens"}))
    assert (await complete(model, Prompt(ASK)))[1].finish == "length"


async def test_an_error_inside_the_stream_keeps_its_meaning(scripted):
    failed = sse({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}})
    model, _ = await scripted("openai", [failed], max_retries=0)
    with pytest.raises(FootnoterError, match="limiting"):
        await complete(model, Prompt(ASK))


async def test_an_echoed_key_is_hidden(scripted):
    model, _ = await scripted("openai", Reply({"error": {"message": "odd header sk-secret"}}, 400))
    with pytest.raises(FootnoterError, match=r"odd header \[key\]"):
        await complete(model, Prompt(ASK))
