from contextlib import AsyncExitStack

import pytest

from footnoter.llm import remote
from footnoter.llm.anthropic import AnthropicProvider
from footnoter.llm.compatible import CompatibleProvider
from footnoter.llm.config import LLMConfig
from footnoter.llm.ollama import OllamaProvider
from footnoter.llm.openai import OpenAIProvider
from tests.support.providers import Reply, ollama_catalogue, serve

PROVIDERS = {
    "ollama": OllamaProvider,
    "openai": OpenAIProvider,
    "anthropic": AnthropicProvider,
    "compatible": CompatibleProvider,
}


@pytest.fixture
async def scripted(tmp_path, monkeypatch):
    """Make a provider's model, and the server that gives it these replies in turn."""
    monkeypatch.setattr(remote, "FIRST_BACKOFF_SECONDS", 0)
    async with AsyncExitStack() as stack:

        async def make(provider, *replies, name=None, **settings):
            script = iter(replies)

            def respond(request):
                if request.path == "/v1/models":
                    return Reply({"data": [{"id": "an-embedder"}, {"id": "qwen-7b", "max_model_len": 4096}]})
                reply = ollama_catalogue(request, {"chat:latest": ["completion", "tools", "thinking"]})
                reply = reply or next(script)
                return reply if isinstance(reply, Reply) else Reply(chunks=reply)

            server = stack.enter_context(serve(respond))
            addresses = {"openai_base_url": server.base_url, "compatible_base_url": server.base_url}
            addresses |= {"ollama_host": server.url, "anthropic_base_url": server.url}
            keys = {f"{each}_api_key": "sk-secret" for each in ("openai", "anthropic", "compatible")}
            source = PROVIDERS[provider](LLMConfig(cache_dir=tmp_path, **addresses, **keys | settings))
            stack.push_async_callback(source.aclose)
            return await source.model(name), server

        yield make
