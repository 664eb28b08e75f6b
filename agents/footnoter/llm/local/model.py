"""The embedded model behind the `Model` protocol."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing

import httpx

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Completion, JsonObject, ModelProfile, Prompt
from footnoter.llm.hub import unavailable
from footnoter.llm.local.card import ModelCard
from footnoter.llm.local.prefixes import PrefixKeeper
from footnoter.llm.local.processes import LlamaServer
from footnoter.llm.local.tokens import Vocabulary
from footnoter.llm.local.wire import Reply, is_looping, refusal, request_body

# Counted from the call's turn, and afresh after each token written or batch read.
STALL_SECONDS = 180.0
# Fewer tokens than these mostly measure overhead.
_MEASURABLE_READ = 48
_MEASURABLE_WRITE = 8
_NEWEST_WEIGHT = 0.25


class LocalModel:
    provider = "local"

    def __init__(self, server: LlamaServer, card: ModelCard) -> None:
        self.name = card.name
        self.profile = ModelProfile(
            context_tokens=card.context_tokens,
            billions_of_parameters=card.billions_of_parameters,
            reading_speed=card.reading_speed,
            writing_speed=card.writing_speed,
        )
        # Prompt tokens that the last finished call found in the cache.
        self.last_cached_tokens = 0
        self._server = server
        self._vocabulary = Vocabulary(card.tokenizer, card.control_tokens)
        self._prefixes = PrefixKeeper(self.count_tokens)
        # The server has one slot. Who gets it next is the gate's choice.
        self._slot = asyncio.Lock()

    def count_tokens(self, text: str) -> int:
        return self._vocabulary.count(text)

    async def detect_tools(self) -> None:
        async with self._server.client(STALL_SECONDS) as client:
            template = (await client.get("/props")).json().get("chat_template_caps", {})
        self.profile.native_tools = bool(
            template.get("supports_tools") and template.get("supports_tool_calls")
        )

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion, None]:
        body = request_body(prompt, self._vocabulary.as_plain_text)
        reply = Reply(self._vocabulary.restore)
        async with self._slot, aclosing(self._chunks(body)) as chunks:
            async for chunk in chunks:
                if piece := reply.add(chunk):
                    yield piece
                    # JSON may repeat itself with good reason, and is useless when cut.
                    if prompt.schema is None and is_looping(reply.text):
                        reply.finish = "length"
                        break
            if reply.finish is None:
                raise self._stopped()
            self._prefixes.after(body, reply.input_tokens + reply.output_tokens)
            self._measure(reply.timings)
        yield reply.completion()

    async def _chunks(self, body: JsonObject) -> AsyncGenerator[JsonObject, None]:
        if not self._server.running:
            await asyncio.to_thread(self._server.start)
        try:
            # llama.cpp stops working on a request when its connection closes.
            async with self._server.client(STALL_SECONDS) as client:
                await self._prefixes.before(body, client)
                async with client.stream("POST", "/v1/chat/completions", json=body) as response:
                    if response.is_error:
                        raise refusal(json.loads(await response.aread())["error"])
                    # Split as bytes: text may hold characters that Python takes for line ends.
                    pending = b""
                    async for data in response.aiter_bytes():
                        *lines, pending = (pending + data).split(b"\n")
                        for line in lines:
                            if line.startswith(b"data: {"):
                                yield json.loads(line.removeprefix(b"data: ").decode(errors="replace"))
        except httpx.TimeoutException as error:
            await asyncio.to_thread(self._server.worker.stop)
            raise FootnoterError(
                "provider_timeout",
                f"The embedded model made no progress for {STALL_SECONDS:.0f} seconds. "
                "Close other heavy programs or choose a smaller model, and ask again.",
            ) from error
        except (httpx.HTTPError, ValueError) as error:
            await asyncio.to_thread(self._server.worker.stop)
            raise self._stopped() from error

    def _stopped(self) -> FootnoterError:
        return unavailable(
            "The embedded model stopped unexpectedly, perhaps for lack of memory. "
            f"Ask again to restart it, or see {self._server.worker.log}."
        )

    def _measure(self, timings: JsonObject) -> None:
        profile = self.profile
        self.last_cached_tokens = timings.get("cache_n", 0)
        if timings.get("prompt_n", 0) >= _MEASURABLE_READ:
            profile.reading_speed = _blend(profile.reading_speed, timings["prompt_per_second"])
        if timings.get("predicted_n", 0) >= _MEASURABLE_WRITE:
            profile.writing_speed = _blend(profile.writing_speed, timings["predicted_per_second"])


def _blend(average: float | None, newest: float) -> float:
    return newest if average is None else average + _NEWEST_WEIGHT * (newest - average)
