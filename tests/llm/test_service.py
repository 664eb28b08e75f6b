from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.llm import service
from footnoter.llm.service import PROVIDERS, LLMConfig, LLMService
from tests.support.providers import Reply, ollama_catalogue, serve

NOT_LOCAL_CHAT = {"big:cloud": None, "renamed:latest": None, "embed:latest": ["embedding"]}


class FakeEngine:
    def __init__(self, state):
        self.state = state
        self.started = False

    def start(self):
        self.started = True

    def status(self):
        return SimpleNamespace(state=self.state, model_name="tiny", message=self.state, fraction=0.5)

    async def model(self, on_progress):
        if self.state == "failed":
            raise FootnoterError("provider_unavailable", "No disk space.")
        return SimpleNamespace(provider="local", name="tiny", profile=None)

    async def aclose(self):
        pass


@pytest.fixture
async def make(tmp_path, monkeypatch):
    async with AsyncExitStack() as stack:

        def build(ollama=None, state="absent", **settings):
            def respond(request):
                if ollama is None or request.path.startswith("/v1"):
                    return Reply({"error": "key sk-secret is wrong"}, 401)
                return ollama_catalogue(request, ollama)

            server, engine = stack.enter_context(serve(respond)), FakeEngine(state)
            monkeypatch.setattr(service, "LocalEngine", lambda *_: engine)
            addresses = {"ollama_host": server.url, "openai_base_url": server.base_url}
            llm = LLMService(
                LLMConfig(cache_dir=tmp_path, openai_api_key="sk-secret", **addresses, **settings)
            )
            stack.push_async_callback(llm.aclose)
            return llm, engine, server

        yield build


async def test_auto_takes_a_local_chat_model_of_ollamas_and_asks_only_once(make):
    llm, engine, server = make(NOT_LOCAL_CHAT | {"chat:latest": ["completion"]})
    first = await llm.choose(None, None)
    asked = len(server.requests)
    second = await llm.choose(None, None)
    assert (first.provider, first.model_name, engine.started) == ("ollama", "chat:latest", False)
    assert (await first.load(print)).profile is (await second.load(print)).profile
    assert len(server.requests) == asked
    assert (await llm.health()).present


@pytest.mark.parametrize("ollama", [None, NOT_LOCAL_CHAT])
@pytest.mark.parametrize(
    ("state", "provider"),
    [("absent", "extractive"), ("converting", "extractive"), ("failed", "extractive"), ("cached", "local")],
)
async def test_auto_otherwise_follows_the_embedded_model(make, ollama, state, provider):
    llm, _, _ = make(ollama, state)
    choice = await llm.choose(None, None)
    assert choice.provider == provider
    assert bool(choice.warnings) == (await choice.load(print) is None) == (provider == "extractive")
    assert (await llm.health()).present == (provider == "local")


async def test_auto_still_answers_when_loading_fails_but_local_does_not(make):
    llm, engine, _ = make(state="cached")
    automatic, named = await llm.choose(None, None), await llm.choose("local", None)
    engine.state = "failed"
    assert await automatic.load(print) is None
    assert (automatic.provider, "No disk space." in automatic.warnings[0]) == ("extractive", True)
    with pytest.raises(FootnoterError, match="No disk space"):
        await named.load(print)


async def test_overrides_inherit_nothing_and_leave_nothing(make):
    llm, _, _ = make({"chat:latest": ["completion"]}, provider="openai", model="gpt-6-luna")
    assert (await llm.choose("ollama", None)).model_name == "chat:latest"
    assert (await llm.choose(None, "gpt-4.1")).model_name == "gpt-4.1"
    assert (await llm.choose(None, None)).model_name == "gpt-6-luna"


@pytest.mark.parametrize(
    ("provider", "model", "code"),
    [
        ("nope", None, "unknown_provider"),
        ("anthropic", None, "provider_not_configured"),
        ("compatible", None, "provider_not_configured"),
        ("ollama", None, "provider_unavailable"),
        ("ollama", "embed", "unknown_model"),
        ("auto", "big:cloud", "unknown_model"),
        ("local", "some/other-model", "unknown_model"),
    ],
)
async def test_refuses_at_admission(make, provider, model, code):
    llm, _, _ = make(NOT_LOCAL_CHAT)
    with pytest.raises(FootnoterError) as caught:
        await llm.choose(provider, model)
    assert caught.value.code == code


async def test_lists_every_provider_and_no_key(make):
    llm, _, _ = make(state="downloading")
    infos = {info.name: info for info in await llm.providers()}
    assert tuple(infos) == PROVIDERS
    assert (infos["openai"].configured, infos["openai"].available) == (True, False)
    assert "ANTHROPIC_API_KEY" in infos["anthropic"].detail
    assert infos["auto"].download.fraction == 0.5
    assert "sk-secret" not in str(infos)


async def test_a_malformed_address_names_its_setting(make):
    llm, _, _ = make(compatible_base_url="http://127.0.0.1:port/v1")
    with pytest.raises(FootnoterError, match="FOOTNOTER_COMPATIBLE_BASE_URL"):
        await llm.choose("compatible", "any")
