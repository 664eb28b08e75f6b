"""Anthropic's Messages API. It takes no temperature, and thinking is left at each model's default."""

from typing import TYPE_CHECKING, Literal

from footnoter.core.model import Completion, JsonObject, Message, Model, ModelProfile, Prompt, ToolRequest
from footnoter.llm import schemas
from footnoter.llm.config import LLMConfig
from footnoter.llm.failures import Endpoint, ProviderFailure
from footnoter.llm.gathering import Pieces
from footnoter.llm.provider import Listing, RemoteProvider, sdk_options
from footnoter.llm.quirks import quirks_of
from footnoter.llm.remote import RemoteModel
from footnoter.llm.tool_calls import arguments_of, replay_of, to_replay

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

BASE_URL = "https://api.anthropic.com"
DEFAULT_MODEL = "claude-sonnet-5-6"
_FINISHES: dict[str, Literal["length", "refusal"]] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}
_INPUT_USAGE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class AnthropicProvider(RemoteProvider["AsyncAnthropic"]):
    default_model = DEFAULT_MODEL

    def __init__(self, config: LLMConfig) -> None:
        hint = "Try again, or check the network and ANTHROPIC_BASE_URL."
        super().__init__(Endpoint("anthropic", hint, "ANTHROPIC_API_KEY", config.anthropic_api_key), config)
        if not config.anthropic_api_key:
            self.missing = "Set ANTHROPIC_API_KEY to use Anthropic."

    def _connect(self) -> "AsyncAnthropic":
        import anthropic

        options = sdk_options(anthropic, self.endpoint.key or "", self._config.anthropic_base_url or BASE_URL)
        client = anthropic.AsyncAnthropic(**options)
        # The SDK imports each resource on first use, which should not be on the event loop.
        _ = client.messages, client.models
        return client

    async def _list(self, client: "AsyncAnthropic") -> Listing:
        return {model.id: {} for model in (await client.models.list(limit=1000)).data}

    async def model(self, name: str | None) -> Model:
        chosen = name or DEFAULT_MODEL
        return self._kept(chosen, lambda: AnthropicModel(self, chosen, self._config))


class AnthropicModel(RemoteModel):
    optional_features = {"output_config": r"output_config|output format|structured output"}
    rewrites_schemas = True

    def __init__(self, provider: AnthropicProvider, name: str, config: LLMConfig) -> None:
        profile = ModelProfile(quirks_of("anthropic", name).context_tokens, native_tools=True)
        super().__init__(provider.endpoint, name, profile, config)
        self._client = provider.client

    def _request(self, prompt: Prompt, refused: frozenset[str]) -> JsonObject:
        messages = schemas.in_words(prompt) if "output_config" in refused else list(prompt.messages)
        body: JsonObject = {
            "model": self.name,
            "max_tokens": prompt.max_tokens,
            "messages": self._turns([message for message in messages if message.role != "system"]),
        }
        if system := "\n\n".join(message.content for message in messages if message.role == "system"):
            body["system"] = system
        if prompt.schema is not None and "output_config" not in refused:
            shape = schemas.for_anthropic(prompt.schema)
            body["output_config"] = {"format": {"type": "json_schema", "schema": shape}}
        if prompt.tools:
            body["tools"] = [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": schemas.tool_parameters(tool.parameters),
                }
                for tool in prompt.tools
            ]
        return body

    def _turns(self, messages: list[Message]) -> list[JsonObject]:
        """All results of a turn's tool calls must open the very next user message."""
        turns: list[JsonObject] = []
        for message in messages:
            role = "assistant" if message.role == "assistant" else "user"
            if not (blocks := self._blocks(message)):
                continue
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += blocks
            turns[-1]["content"].sort(key=lambda block: block["type"] != "tool_result")
        return turns

    def _blocks(self, message: Message) -> list[JsonObject]:
        if message.in_reply_to:
            return [
                {"type": "tool_result", "tool_use_id": message.in_reply_to.id, "content": message.content}
            ]
        if replay := replay_of(message, self.provider, self.name):
            return replay
        said: list[JsonObject] = (
            [{"type": "text", "text": message.content}] if message.content.strip() else []
        )
        return said + [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_of(call)}
            for call in message.tool_requests
        ]

    async def _exchange(self, prompt: Prompt, refused: frozenset[str]) -> Pieces:
        client = await self._client()
        blocks: dict[int, JsonObject] = {}
        usage: JsonObject = {}
        reason, ended = "", False
        async with await client.messages.create(**self._request(prompt, refused), stream=True) as stream:
            async for typed in stream:
                event: JsonObject = typed.to_dict(mode="json", exclude_none=True, warnings=False)
                delta = event.get("delta", {})
                usage |= event.get("message", event).get("usage", {})
                reason = delta.get("stop_reason", reason)
                ended |= event["type"] == "message_stop"
                if event["type"] == "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                elif event["type"] == "content_block_delta":
                    block = blocks[event["index"]]
                    for key in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
                        block[key] = block.get(key, "") + delta[key]
                yield delta.get("text", "")
        if reason == "schema_enforcement_failed":
            raise ProviderFailure("the model could not produce a reply that follows the schema")
        if ended and reason:
            yield self._completion(list(blocks.values()), usage, reason)

    def _completion(self, blocks: list[JsonObject], usage: JsonObject, reason: str) -> Completion:
        requests = []
        for block in blocks:
            if block["type"] == "tool_use":
                requests.append(
                    ToolRequest(block["id"], block["name"], block.pop("partial_json", "") or "{}")
                )
                block["input"] = arguments_of(requests[-1])
        thought = any(block["type"] in ("thinking", "redacted_thinking") for block in blocks)
        # The API sends empty text blocks but refuses to take them back.
        replay = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        return Completion(
            "",
            sum(usage.get(key, 0) for key in _INPUT_USAGE),
            usage.get("output_tokens", 0),
            finish=_FINISHES.get(reason, "stop"),
            tool_requests=tuple(requests),
            thinking="".join(block.get("thinking", "") for block in blocks),
            replay=to_replay(replay, self.provider, self.name) if thought else None,
        )
