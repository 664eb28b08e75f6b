"""What must hold for every provider, through its real client."""

import asyncio
import threading

import pytest

from benchmarks.faulty_provider import FORMATS, aborts_halfway
from footnoter.core.errors import FootnoterError
from footnoter.core.model import Message, Prompt
from tests.support.providers import (
    Reply,
    chat_stream,
    complete,
    messages_stream,
    ollama_stream,
    responses_stream,
)

HELLO = Prompt([Message("system", "Be brief."), Message("user", "Hello")])
STREAMS = {
    "ollama": ollama_stream,
    "openai": responses_stream,
    "anthropic": messages_stream,
    "compatible": lambda text: chat_stream(text, {}),
}
pytestmark = pytest.mark.parametrize("provider", STREAMS)


def refusal(status, message, **headers):
    return Reply({"error": {"message": message}}, status, headers)


async def failure_of(model, prompt=HELLO):
    with pytest.raises(FootnoterError) as caught:
        await complete(model, prompt)
    return caught.value


async def test_streams_the_answer_without_its_thinking(scripted, provider):
    model, _ = await scripted(provider, STREAMS[provider]("<think> hm </think> It is 230 V."))
    pieces, completion = await complete(model, HELLO)
    assert "".join(pieces) == "It is 230 V."
    assert (completion.text, completion.thinking, completion.finish) == ("It is 230 V.", "hm", "stop")
    assert provider == "compatible" or (completion.input_tokens, completion.output_tokens) == (11, 7)


async def test_retries_passing_failures(scripted, provider):
    busy = refusal(429, "slow down", **{"retry-after": "0"})
    model, server = await scripted(provider, busy, refusal(529, "overloaded"), STREAMS[provider]("Hi"))
    assert (await complete(model, HELLO))[1].text == "Hi"
    assert len(server.calls) == 3


@pytest.mark.parametrize(
    ("reply", "code", "calls"),
    [
        (refusal(429, "slow down"), "rate_limited", 3),
        (refusal(429, "slow down", **{"retry-after": "3600"}), "rate_limited", 1),
        (refusal(500, "broken"), "provider_unavailable", 3),
        (refusal(401, "bad key sk-sec***"), "provider_not_configured", 1),
        (refusal(404, "model: nope"), "unknown_model", 1),
        (refusal(404, "no such page"), "provider_unavailable", 1),
        (refusal(400, "prompt is too long"), "context_overflow", 1),
    ],
)
async def test_names_each_failure(scripted, provider, reply, code, calls):
    model, server = await scripted(provider, *[reply] * 3)
    error = await failure_of(model)
    assert (error.code, len(server.calls)) == (code, calls)
    assert "sk-sec" not in error.detail


async def test_a_server_that_gives_up_in_good_order_has_not_answered(scripted, provider):
    path = {"ollama": "/api/chat", "openai": "/v1/responses", "anthropic": "/v1/messages"}
    model, _ = await scripted(
        provider, aborts_halfway(None, FORMATS[path.get(provider, "/v1/chat/completions")])
    )
    assert (await failure_of(model)).code == "provider_unavailable"


@pytest.mark.parametrize("cut", [True, False])
async def test_a_stream_cut_short_fails_and_is_not_repeated(scripted, provider, cut):
    start = list(STREAMS[provider]("one two three four five"))[:4]
    model, server = await scripted(provider, Reply(chunks=start, cut=cut))
    assert (await failure_of(model)).code == "provider_unavailable"
    assert len(server.calls) == 1


async def test_a_silent_server_times_out(scripted, provider):
    released = threading.Event()

    def silence():
        released.wait(30)
        yield "\n"

    model, _ = await scripted(provider, silence(), timeout_seconds=0.1)
    error = await failure_of(model)
    released.set()
    assert error.code == "provider_unavailable"
    assert "FOOTNOTER_TIMEOUT_SECONDS" in error.detail


async def test_closing_the_stream_hangs_up(scripted, provider):
    hung_up = threading.Event()

    def endless():
        chunks = list(STREAMS[provider]("one two three four five"))
        try:
            yield from chunks[:3]
            while True:
                yield chunks[3]
        finally:
            hung_up.set()

    model, _ = await scripted(provider, endless())
    stream = model.stream(HELLO)
    assert (await anext(stream)).startswith("one")
    await stream.aclose()
    assert await asyncio.to_thread(hung_up.wait, 20)


async def test_an_oversized_prompt_is_refused_unsent(scripted, provider):
    model, server = await scripted(provider)
    prompt = Prompt([Message("user", "word " * model.profile.context_tokens)])
    assert (await failure_of(model, prompt)).code == "context_overflow"
    assert server.calls == []
