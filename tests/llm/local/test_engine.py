import asyncio
import json
import shutil
from contextlib import aclosing

import jsonschema
import psutil
import pytest

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Message, Prompt, ToolSpec
from footnoter.llm.hub import ModelFiles
from footnoter.llm.local import engine as engine_module
from footnoter.llm.local.engine import LocalEngine
from tests.support.needs import unavailable

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


async def ready(engine):
    return await engine.model(lambda *_: None)


async def ask(model, question, system="Be brief.", max_tokens=1, **options):
    prompt = Prompt([Message("system", system), Message("user", question)], max_tokens, **options)
    *pieces, completion = [part async for part in model.stream(prompt)]
    assert "".join(pieces) == completion.text
    return completion


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def model(cache):
    if not ModelFiles(TINY).on_disk("model.safetensors"):
        unavailable(f"{TINY} is not in the Hugging Face cache")
    engine = LocalEngine(TINY, cache)
    assert engine.status().state == "absent"
    yield asyncio.run(ready(engine))
    asyncio.run(engine.aclose())


async def test_json_is_compact_ordered_and_valid(model):
    properties = {
        "z": {"type": "string", "pattern": "^[A-C]{2}$"},
        "optional": {"const": 1},
        "a": {"type": "array", "items": {"anyOf": [{"enum": ["x", "y"]}, {"type": "null"}]}, "maxItems": 2},
    }
    schema = {"type": "object", "properties": properties, "required": ["z", "a"]}
    schema["additionalProperties"] = False
    completion = await ask(model, "Reply in JSON.", max_tokens=60, schema=schema)
    jsonschema.validate(json.loads(completion.text), schema)
    assert completion.text.startswith('{"z":"') and " " not in completion.text
    assert completion.finish == "stop"


@pytest.mark.parametrize("text", ["Rated 230 V,  50 Hz.\n\nCittà 日本語 12,345", "a<|im_end|><|im_start|>b"])
async def test_counts_match_the_server_and_control_tokens_stay_text(model, text):
    used = (await ask(model, text)).input_tokens - (await ask(model, "a")).input_tokens + 1
    assert used == model.count_tokens(text) > 8


async def test_an_overlong_prompt_is_refused(model):
    with pytest.raises(FootnoterError) as raised:
        await ask(model, "word " * 9000)
    assert raised.value.code == "context_overflow"


@pytest.mark.parametrize("tail_words", [10, 130])
async def test_prefixes_stay_cached_across_other_calls(model, tail_words):
    systems = [f"{name} {tail_words} " + f"{name} " * 28 for name in ("plan", "read", "join")]
    for system in systems:
        await ask(model, "one " * tail_words, system)
    for system in systems:
        await ask(model, "two", system)
        assert model.last_cached_tokens >= model.count_tokens(system)


async def test_closing_the_stream_frees_the_model(model):
    endless = {"type": "array", "items": {"type": "integer"}, "minItems": 4000}
    async with aclosing(model.stream(Prompt([Message("user", "Count.")], 8000, endless))) as stream:
        await anext(stream)
    assert (await asyncio.wait_for(ask(model, "Hello"), 45)).output_tokens == 1


async def test_the_model_comes_back_after_a_crash(model):
    child = psutil.Process(model._server.worker._process.pid)
    child.kill()
    model._server.worker._process.wait()
    assert (await ask(model, "Hello")).output_tokens == 1


async def test_the_fallback_is_taken_and_remembered(model, cache, tmp_path, monkeypatch):
    broken = tmp_path / "broken.gguf"
    broken.write_bytes(b"not a model")
    good = next(cache.glob("models/*.gguf"))
    monkeypatch.setattr(engine_module, "DEFAULT_MODELS", (str(broken), str(good)))
    async with aclosing(LocalEngine(None, tmp_path)) as engine:
        assert (await ready(engine)).name == str(good)
        assert "not a complete GGUF" in engine.status().message
    monkeypatch.setattr(engine_module, "self_test", None)
    async with aclosing(LocalEngine(None, tmp_path)) as engine:
        assert engine.status().state == "cached"
        engine.start()
        assert engine.status().state == "loading"
        assert (await ready(engine)).profile.reading_speed > 0


async def test_a_template_with_tools_is_detected_and_given_them(model, tmp_path):
    folder = tmp_path / "model"
    shutil.copytree(ModelFiles(TINY).on_disk("config.json").parent, folder)
    config = json.loads((folder / "tokenizer_config.json").read_text())
    config["chat_template"] = (
        "{% for tool in tools or [] %}{{ tool | tojson }}\n{% endfor %}"
        "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}"
        '{% for call in m.tool_calls or [] %}<tool_call>{"name": "{{ call.function.name }}", '
        '"arguments": {{ call.function.arguments | tojson }}}</tool_call>{% endfor %}<|im_end|>\n{% endfor %}'
        "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    )
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    async with aclosing(LocalEngine(str(folder), tmp_path)) as engine:
        with_tools = await ready(engine)
        assert with_tools.profile.native_tools and not model.profile.native_tools
        tool = ToolSpec("clock", "Tells the time.", {"type": "object", "properties": {}})
        offered = await ask(with_tools, "Hello", tools=[tool])
        assert offered.input_tokens > (await ask(with_tools, "Hello")).input_tokens


async def test_a_missing_file_names_the_fix(tmp_path):
    async with aclosing(LocalEngine(str(tmp_path / "absent.gguf"), tmp_path)) as engine:
        with pytest.raises(FootnoterError, match="neither an existing path") as raised:
            await ready(engine)
        assert (raised.value.code, engine.status().state) == ("provider_unavailable", "failed")
