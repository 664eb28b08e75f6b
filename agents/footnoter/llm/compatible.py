"""Any server that speaks OpenAI's Chat Completions: llama.cpp, vLLM, LM Studio, Groq and the like."""

import re
import time
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Completion, JsonObject, Model, ModelProfile, Prompt
from footnoter.llm import schemas
from footnoter.llm.chat_wire import ChatReply, chat_message
from footnoter.llm.config import LLMConfig
from footnoter.llm.failures import Endpoint, ProviderFailure
from footnoter.llm.gathering import Pieces
from footnoter.llm.keys import Attempt, KeyRing
from footnoter.llm.provider import Listing, RemoteProvider, sdk_options
from footnoter.llm.remote import RemoteModel
from footnoter.llm.tokens import estimate_prompt_tokens, estimate_tokens, prompt_text
from footnoter.llm.tool_calls import function_of

if TYPE_CHECKING:
    from openai import AsyncOpenAI

DEFAULT_CONTEXT_TOKENS = 8192
_CONTEXT_FIELDS = ("max_model_len", "context_window", "context_length", "n_ctx")
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|\btts\b", re.I)
_FINISHES: dict[str, Literal["length", "refusal"]] = {
    "length": "length",
    "model_length": "length",
    "content_filter": "refusal",
}
# How a server that gave up halfway ends a stream that is otherwise in order.
_UNFINISHED = (None, "abort", "error", "insufficient_system_resource")


class CompatibleProvider(RemoteProvider["AsyncOpenAI"]):
    def __init__(self, config: LLMConfig) -> None:
        hint = "Check that the server is running, and FOOTNOTER_COMPATIBLE_BASE_URL (it usually ends in /v1)."
        endpoint = Endpoint("compatible", hint, "FOOTNOTER_COMPATIBLE_API_KEY", config.compatible_api_key)
        super().__init__(endpoint, config)
        self._keys = KeyRing(config.compatible_api_key)
        if not config.compatible_base_url:
            self.missing = "Set FOOTNOTER_COMPATIBLE_BASE_URL to the server's address, with its /v1."

    def _connect(self) -> "AsyncOpenAI":
        import openai

        return openai.AsyncOpenAI(**sdk_options(openai, "none", self._config.compatible_base_url or ""))

    async def _list(self, client: "AsyncOpenAI") -> Listing:
        for key in (attempt := Attempt(self._keys)):
            try:
                reply: Any = await _with_key(client, key).get("/models", cast_to=object)
                break
            except Exception as error:
                if not attempt.moves_on(key, error):
                    raise
        entries = reply["data"] if isinstance(reply, dict) else reply
        return {entry["id"]: entry for entry in entries if not _NOT_FOR_CHAT.search(entry["id"])}

    async def model(self, name: str | None) -> Model:
        try:
            listing = await self.listing()
        except FootnoterError:
            # Not every server lists its models, and many answer to names that they don't list.
            listing = {} if name else await self.listing(usable_seconds=0)
        chosen = name or next(iter(listing), None)
        if chosen is None:
            raise FootnoterError(
                "provider_unavailable", "The compatible server lists no chat model. Set FOOTNOTER_MODEL."
            )
        client = await self.client()
        profile = ModelProfile(DEFAULT_CONTEXT_TOKENS, native_tools=True)
        model = self._kept(
            chosen, lambda: CompatibleModel(self.endpoint, chosen, profile, self._config, client, self._keys)
        )
        self._update(model, listing.get(chosen, {}))
        return model

    def _update(self, model: Model, entry: JsonObject) -> None:
        facts = entry | (entry.get("meta") or {})
        reported = next((facts[key] for key in _CONTEXT_FIELDS if isinstance(facts.get(key), int)), None)
        profile = model.profile
        profile.context_tokens = self._config.compatible_context_tokens or reported or profile.context_tokens
        if isinstance(facts.get("n_params"), int):
            profile.billions_of_parameters = facts["n_params"] / 1e9
        elif size := re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b\b", model.name, re.I):
            profile.billions_of_parameters = profile.billions_of_parameters or float(size[1])


class CompatibleModel(RemoteModel):
    optional_features = {
        "stream_options": r"stream_options|include_usage",
        "json_schema": r"response.format|json.schema|grammar|structured output",
        "json_object": r"response.format|json.object|json mode",
        "max_tokens": r"max_completion_tokens",
        "temperature": r"temperature",
    }

    def __init__(
        self,
        endpoint: Endpoint,
        name: str,
        profile: ModelProfile,
        config: LLMConfig,
        client: "AsyncOpenAI",
        keys: KeyRing | None = None,
    ) -> None:
        super().__init__(endpoint, name, profile, config)
        self._keyed = cache(partial(_with_key, client))
        self._keys = keys or KeyRing(client.api_key)

    def _feature_refused(self, failure: ProviderFailure, refused: frozenset[str]) -> str | None:
        if failure.status in (400, 422, 500) and re.search(_NO_TOOLS, failure.message, re.I):
            self.profile.native_tools = False
        return super()._feature_refused(failure, refused)

    def _request(self, prompt: Prompt, refused: frozenset[str]) -> JsonObject:
        messages = schemas.in_words(prompt) if "json_schema" in refused else prompt.messages
        body: JsonObject = {
            "model": self.name,
            "messages": [chat_message(message) for message in messages],
            "stream": True,
            # The older name first: a server that doesn't know the newer one ignores it and never stops.
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": prompt.max_tokens,
        }
        if "stream_options" not in refused:
            body["stream_options"] = {"include_usage": True}
        if prompt.temperature is not None and "temperature" not in refused:
            body["temperature"] = prompt.temperature
        if prompt.tools:
            body["tools"] = [{"type": "function", "function": function_of(tool)} for tool in prompt.tools]
        if prompt.schema is not None and "json_schema" not in refused:
            shape = {"name": "reply", "schema": schemas.for_grammar(prompt.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif prompt.schema is not None and "json_object" not in refused:
            body["response_format"] = {"type": "json_object"}
        return body

    async def _exchange(self, prompt: Prompt, refused: frozenset[str]) -> Pieces:
        from openai import AsyncStream

        body = self._request(prompt, refused)
        for key in (attempt := Attempt(self._keys)):
            reply, started, first_token_at = ChatReply(), time.monotonic(), None
            try:
                # Untyped chunks: these servers stray from the SDK's types, and building those is slow.
                stream: Any = await self._keyed(key).post(
                    "/chat/completions",
                    body=body,
                    cast_to=object,
                    stream=True,
                    stream_cls=AsyncStream[object],
                )
                async with stream:
                    async for chunk in stream:
                        piece = reply.add(chunk)
                        if first_token_at is None and reply.has_begun:
                            first_token_at = time.monotonic()
                        yield piece
                break
            except Exception as error:
                if not attempt.moves_on(key, error) or reply.has_begun:
                    raise
        if reply.finish in _UNFINISHED:
            return
        completion = _completion(reply, prompt)
        self._measure(prompt, reply, completion, started, first_token_at)
        yield completion

    def _measure(
        self,
        prompt: Prompt,
        reply: ChatReply,
        completion: Completion,
        started: float,
        first_token_at: float | None,
    ) -> None:
        text, timings = prompt_text(prompt), reply.timings
        if {"prompt_n", "prompt_ms", "predicted_n", "predicted_ms"} <= timings.keys():
            self._meter.read(text, timings["prompt_n"], timings["prompt_ms"] / 1000, cached_tokens=0)
            self._meter.wrote(timings["predicted_n"], timings["predicted_ms"] / 1000)
        elif first_token_at is not None:
            cached = (reply.usage.get("prompt_tokens_details") or {}).get("cached_tokens") or None
            self._meter.read(text, completion.input_tokens, first_token_at - started, cached)
            self._meter.wrote(completion.output_tokens - 1, time.monotonic() - first_token_at)


_NO_TOOLS = r"--jinja|enable-auto-tool-choice|not support tools|tools? .*not supported"


def _with_key(client: "AsyncOpenAI", key: str) -> "AsyncOpenAI":
    """The copy shares the client's connections."""
    keyed = client.with_options(api_key=key)
    # The SDK reads these from the environment, where they are meant for OpenAI.
    keyed.organization = keyed.project = None
    return keyed


def _completion(reply: ChatReply, prompt: Prompt) -> Completion:
    requests = reply.tool_requests
    written = reply.thinking + reply.text + "".join(request.arguments for request in requests)
    return Completion(
        "",
        reply.usage.get("prompt_tokens") or estimate_prompt_tokens(prompt),
        reply.usage.get("completion_tokens") or estimate_tokens(written),
        finish="refusal" if reply.declined else _FINISHES.get(reply.finish or "", "stop"),
        tool_requests=requests,
        thinking=reply.thinking,
    )
