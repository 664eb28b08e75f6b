import json

import jsonschema
import pytest

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Message, Prompt, ToolSpec
from footnoter.llm.config import LLMConfig
from footnoter.llm.ollama import OllamaProvider, base_url
from tests.support.ollama import MODEL_NAME, running_ollama
from tests.support.providers import complete, ollama_stream

ASK = [Message("user", "What is the capital of France?")]


@pytest.mark.parametrize(
    ("host", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        ("0.0.0.0:8", "http://127.0.0.1:8"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box.example/ollama/", "https://box.example/ollama"),
    ],
)
def test_reads_the_host_as_ollama_does(host, url):
    assert base_url(host) == url


async def test_forbids_truncation_and_keeps_tool_schemas_whole(scripted):
    call = {"function": {"name": "add", "arguments": {"a": 1}}}
    model, server = await scripted("ollama", ollama_stream("", [call]), ollama_stream("a\x85b"), name="chat")
    parameters = {"type": "object", "properties": {"a": {"anyOf": [{"type": "integer"}]}}}
    _, first = await complete(model, Prompt(ASK, tools=[ToolSpec("add", "Adds.", parameters)]))
    turns = [Message("assistant", "", first.tool_requests), Message("tool", "1", (), first.tool_requests[0])]
    assert (await complete(model, Prompt([*ASK, *turns])))[1].text == "a\x85b"
    asked, answered = server.calls
    assert (asked["truncate"], asked["think"], asked["options"]["num_ctx"]) == (False, False, 4096)
    assert asked["tools"][0]["function"]["parameters"] == parameters
    assert answered["messages"][1]["tool_calls"][0]["function"] == call["function"]
    assert answered["messages"][2]["tool_name"] == "add"


async def test_a_cached_prompt_does_not_inflate_the_reading_speed(scripted):
    replies = [ollama_stream("a", prompt_eval_count=1000, prompt_eval_duration=ns) for ns in (1e10, 1e7)]
    model, _ = await scripted("ollama", *replies)
    for question in ("Why?", "How?"):
        await complete(model, Prompt([Message("user", "word " * 1000 + question)]))
        assert model.profile.reading_speed == 100


@pytest.fixture(scope="module")
def real_host():
    with running_ollama() as host:
        yield host


@pytest.fixture
async def real_model(real_host, tmp_path):
    provider = OllamaProvider(LLMConfig(cache_dir=tmp_path, ollama_host=real_host, ollama_context_tokens=512))
    yield await provider.model(None)
    await provider.aclose()


async def test_real_ollama_answers(real_model):
    pieces, completion = await complete(real_model, Prompt(ASK, max_tokens=9, temperature=0))
    assert "Paris" in completion.text
    assert "".join(pieces) == completion.text
    assert (real_model.name, real_model.profile.small) == (MODEL_NAME, True)
    assert real_model.profile.writing_speed is not None


async def test_real_ollama_follows_a_schema_in_order(real_model):
    properties = {
        "z": {"anyOf": [{"const": "x"}, {"enum": ["y"]}]},
        "a": {"type": "array", "items": {"type": "string", "maxLength": 4}, "minItems": 1, "maxItems": 1},
    }
    schema = {"type": "object", "properties": properties, "required": ["z", "a"]}
    _, completion = await complete(real_model, Prompt(ASK, max_tokens=60, schema=schema, temperature=0))
    jsonschema.validate(json.loads(completion.text), schema)
    assert list(json.loads(completion.text)) == ["z", "a"]


async def test_real_ollama_refuses_an_overflow_that_the_estimate_missed(real_model):
    text = "q z " * 400
    assert real_model.count_tokens(text) < 500
    with pytest.raises(FootnoterError) as caught:
        await complete(real_model, Prompt([Message("user", text)], max_tokens=2))
    assert caught.value.code == "context_overflow"
