from footnoter.core.model import Message, Prompt, ToolRequest
from tests.support.providers import Reply, chat_chunk, chat_stream, complete, sse

ASK = [Message("user", "Hello")]


async def test_takes_the_first_chat_model_and_what_the_server_says_of_it(scripted):
    model, _ = await scripted("compatible")
    profile = model.profile
    assert (model.name, profile.context_tokens, profile.billions_of_parameters) == ("qwen-7b", 4096, 7)


async def test_goes_without_what_the_server_refuses_and_remembers(scripted):
    complaints = ["unknown field stream_options", "response_format json_schema is unavailable"]
    refusals = [Reply({"error": {"message": complaint}}, 400) for complaint in complaints]
    model, server = await scripted("compatible", *refusals, chat_stream("{}", {}), chat_stream("{}", {}))
    for _ in range(2):
        _, completion = await complete(model, Prompt(ASK, schema={"type": "object"}))
        assert (completion.text, completion.input_tokens > 0) == ("{}", True)
    last = server.calls[3]
    assert (last["response_format"], last.get("stream_options")) == ({"type": "json_object"}, None)
    assert '{"type": "object"}' in last["messages"][0]["content"]


async def test_gathers_tool_calls_reasoning_and_timings(scripted):
    timings = {"prompt_n": 200, "prompt_ms": 2000, "predicted_n": 20, "predicted_ms": 4000}
    chunks = [
        chat_chunk(reasoning_content="hm"),
        chat_chunk(tool_calls=[{"index": 0, "id": "c1", "function": {"name": "add", "arguments": '{"a"'}}]),
        chat_chunk("tool_calls", tool_calls=[{"index": 0, "function": {"arguments": ":1}"}}]),
        sse({"choices": [], "timings": timings, "usage": {"prompt_tokens": 900, "completion_tokens": 20}}),
    ]
    model, _ = await scripted("compatible", chunks)
    _, completion = await complete(model, Prompt(ASK))
    assert completion.tool_requests == (ToolRequest("c1", "add", '{"a":1}'),)
    assert (completion.thinking, completion.input_tokens) == ("hm", 900)
    assert (model.profile.reading_speed, model.profile.writing_speed) == (100, 5)


async def test_the_openai_key_never_goes_to_another_server(scripted, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    model, server = await scripted("compatible", chat_stream("Hi", {}), compatible_api_key=None)
    await complete(model, Prompt(ASK))
    assert "sk-for-openai" not in str(server.requests)
