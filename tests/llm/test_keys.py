import logging
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Message, Prompt
from footnoter.llm import keys
from footnoter.llm.compatible import CompatibleProvider
from footnoter.llm.config import LLMConfig
from tests.support.providers import Reply, chat_chunk, chat_stream, complete, serve, sse

ASK = Prompt([Message("user", "Hello")])
LIMITED = sse({"error": {"message": "Slow down", "code": "rate_limit_exceeded"}})


def failing(status, message="No", **headers):
    return Reply(
        {"error": {"message": message}}, status, {k.replace("_", "-"): v for k, v in headers.items()}
    )


@pytest.fixture
async def ring(tmp_path):
    """A provider with three keys. `replies` maps a key to its failure, and `used()` drains the keys that were sent."""
    replies = {}

    def key_of(request):
        return request.headers["authorization"].removeprefix("Bearer sk-secret-")

    def respond(request):
        fine = Reply(chunks=chat_stream("Hi", {})) if request.body else Reply({"data": [{"id": "chat"}]})
        return replies.get(key_of(request), fine)

    def used():
        sent, server.requests[:] = "".join(map(key_of, server.requests)), []
        return sent

    async with AsyncExitStack() as stack:
        server = stack.enter_context(serve(respond))
        setting = "sk-secret-a, sk-secret-b,,sk-secret-c,sk-secret-a"
        provider = CompatibleProvider(
            LLMConfig(
                cache_dir=tmp_path,
                compatible_base_url=server.base_url,
                compatible_api_key=setting,
                max_retries=1,
            )
        )
        stack.push_async_callback(provider.aclose)
        model = await provider.model(None)
        used()
        yield SimpleNamespace(provider=provider, model=model, replies=replies, used=used)


@pytest.mark.parametrize(
    "failure",
    [
        *map(failing, (401, 402, 403, 429)),
        failing(400, "Your credit balance is too low"),
        Reply(chunks=[chat_chunk(role="assistant"), LIMITED]),
    ],
)
async def test_moves_on_and_stays_with_the_key_that_works(ring, failure):
    ring.replies["a"] = failure
    assert [(await complete(ring.model, ASK))[1].text for _ in range(2)] == ["Hi", "Hi"]
    assert ring.used() == "abb"


async def test_listing_moves_on_too(ring):
    ring.replies |= {"a": failing(401), "b": failing(429)}
    assert list(await ring.provider.listing(usable_seconds=0)) == ["chat"]
    await complete(ring.model, ASK)
    assert ring.used() == "abcc"


async def test_a_limited_key_rests_for_as_long_as_it_is_told(ring, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 1000.0)
    monkeypatch.setattr(keys, "time", clock)
    ring.replies |= {
        "a": failing(429, retry_after="600"),
        "b": failing(429, retry_after="90"),
        "c": failing(401),
    }
    for tried in ("abc", "c"):
        with pytest.raises(FootnoterError, match="no key is usable for 90 s"):
            await complete(ring.model, ASK)
        assert ring.used() == tried
    ring.replies.clear()
    clock.monotonic = lambda: 1091.0
    await complete(ring.model, ASK)
    assert ring.used() == "b"


async def test_an_answer_that_has_begun_is_not_started_again(ring):
    ring.replies["a"] = Reply(chunks=[chat_chunk(content="Half an answer"), LIMITED])
    with pytest.raises(FootnoterError, match="limiting requests"):
        await complete(ring.model, ASK)
    assert ring.used() == "a"
    await complete(ring.model, ASK)
    assert ring.used() == "b"


async def test_a_fault_of_the_server_costs_no_key(ring):
    ring.replies["a"] = failing(503, retry_after="0")
    with pytest.raises(FootnoterError, match="HTTP 503"):
        await complete(ring.model, ASK)
    assert ring.used() == "aa"


async def test_no_key_is_shown_when_all_fail(ring, caplog):
    caplog.set_level(logging.DEBUG)
    ring.replies |= {name: failing(402, f"sk-secret-{name} has no funds") for name in "abc"}
    with pytest.raises(FootnoterError, match=r"HTTP 402: \[key\] has no funds"):
        await complete(ring.model, ASK)
    assert "Key 3 of 3 failed with HTTP 402" in caplog.text
    assert "sk-secret" not in caplog.text
