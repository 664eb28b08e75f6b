"""OpenAI, through the Responses API: its newer models refuse tools on Chat Completions."""

import re
from typing import TYPE_CHECKING, Literal

from footnoter.core.model import Completion, JsonObject, Message, Model, ModelProfile, Prompt, ToolRequest
from footnoter.llm import schemas
from footnoter.llm.config import LLMConfig
from footnoter.llm.failures import Endpoint, ProviderFailure
from footnoter.llm.gathering import Pieces
from footnoter.llm.provider import Listing, RemoteProvider, sdk_options
from footnoter.llm.quirks import quirks_of
from footnoter.llm.remote import RemoteModel
from footnoter.llm.tool_calls import function_of, replay_of, to_replay

if TYPE_CHECKING:
    from openai import AsyncOpenAI

BASE_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-5.4-mini"
MIN_OUTPUT_TOKENS = 16
_NOT_FOR_CHAT = re.compile(r"embed|whisper|tts|audio|realtime|transcribe|image|dall-e|sora|moderation|-002$")


class OpenAIProvider(RemoteProvider["AsyncOpenAI"]):
    default_model = DEFAULT_MODEL

    def __init__(self, config: LLMConfig) -> None:
        hint = "Try again, or check the network and OPENAI_BASE_URL."
        super().__init__(Endpoint("openai", hint, "OPENAI_API_KEY", config.openai_api_key), config)
        if not config.openai_api_key:
            self.missing = "Set OPENAI_API_KEY to use OpenAI."

    def _connect(self) -> "AsyncOpenAI":
        import openai

        options = sdk_options(openai, self.endpoint.key or "", self._config.openai_base_url or BASE_URL)
        client = openai.AsyncOpenAI(**options)
        # The SDK imports each resource on first use, which should not be on the event loop.
        _ = client.responses, client.models
        return client

    async def _list(self, client: "AsyncOpenAI") -> Listing:
        names = sorted(model.id for model in (await client.models.list()).data)
        return {name: {} for name in names if not _NOT_FOR_CHAT.search(name)}

    async def model(self, name: str | None) -> Model:
        chosen = name or DEFAULT_MODEL
        return self._kept(chosen, lambda: OpenAIModel(self, chosen, self._config))


class OpenAIModel(RemoteModel):
    optional_features = {"temperature": r"temperature", "reasoning": r"reasoning\.effort|encrypted.content"}
    rewrites_schemas = True

    def __init__(self, provider: OpenAIProvider, name: str, config: LLMConfig) -> None:
        profile = ModelProfile(quirks_of("openai", name).context_tokens, native_tools=True)
        super().__init__(provider.endpoint, name, profile, config)
        self._client = provider.client

    def _request(self, prompt: Prompt, refused: frozenset[str]) -> JsonObject:
        body: JsonObject = {
            "model": self.name,
            "input": [item for message in prompt.messages for item in self._items(message)],
            "max_output_tokens": max(prompt.max_tokens, MIN_OUTPUT_TOKENS),
            "store": False,
        }
        if self._quirks.reasons and "reasoning" not in refused:
            # Nothing is stored, so reasoning must travel with the conversation.
            body["include"] = ["reasoning.encrypted_content"]
            if self._quirks.effort:
                body["reasoning"] = {"effort": self._quirks.effort}
        elif prompt.temperature is not None and "temperature" not in refused:
            body["temperature"] = prompt.temperature
        if prompt.schema is not None:
            shape = schemas.for_openai(prompt.schema)
            body["text"] = {
                "format": {"type": "json_schema", "name": "reply", "strict": True, "schema": shape}
            }
        if prompt.tools:
            # Not strict, since one third-party schema outside the strict subset would fail every call.
            body["tools"] = [
                {"type": "function", "strict": False, **function_of(tool)} for tool in prompt.tools
            ]
        return body

    def _items(self, message: Message) -> list[JsonObject]:
        if message.in_reply_to:
            call_id = message.in_reply_to.id
            return [{"type": "function_call_output", "call_id": call_id, "output": message.content}]
        if replay := replay_of(message, self.provider, self.name):
            return replay
        said: list[JsonObject] = (
            [{"role": message.role, "content": message.content}] if message.content else []
        )
        return said + [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in message.tool_requests
        ]

    async def _exchange(self, prompt: Prompt, refused: frozenset[str]) -> Pieces:
        client = await self._client()
        items: list[JsonObject] = []
        response, declined = None, False
        async with await client.responses.create(**self._request(prompt, refused), stream=True) as stream:
            async for event in stream:
                if event.type in ("response.output_text.delta", "response.refusal.delta"):
                    declined |= event.type == "response.refusal.delta"
                    yield event.delta
                    continue
                if event.type == "response.output_item.done":
                    items.append(event.item.to_dict(mode="json", warnings=False))
                elif event.type in ("response.completed", "response.incomplete"):
                    response = event.response.to_dict(warnings=False)
                elif event.type == "response.failed":
                    raise ProviderFailure.from_stream(event.response.to_dict(warnings=False).get("error"))
                elif event.type == "error":
                    raise ProviderFailure.from_stream(event.to_dict(warnings=False))
                yield ""
        if response is not None:
            yield self._completion(response, items, declined)

    def _completion(self, response: JsonObject, items: list[JsonObject], declined: bool) -> Completion:
        reason = (response.get("incomplete_details") or {}).get("reason")
        finish: Literal["stop", "length", "refusal"] = "length" if reason else "stop"
        usage = response.get("usage") or {}
        reasoning = [item for item in items if item["type"] == "reasoning"]
        return Completion(
            "",
            usage.get("input_tokens", 0),
            usage.get("output_tokens", 0),
            finish="refusal" if declined or reason == "content_filter" else finish,
            tool_requests=tuple(
                ToolRequest(item["call_id"], item["name"], item["arguments"])
                for item in items
                if item["type"] == "function_call"
            ),
            thinking="\n".join(part["text"] for item in reasoning for part in item.get("summary") or ()),
            replay=to_replay(items, self.provider, self.name) if reasoning else None,
        )
