"""Ollama, through its own /api/chat: its /v1 cannot set the context size."""

import asyncio
import importlib
import json
import logging
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Completion, JsonObject, Message, Model, ModelProfile, Prompt, ToolRequest
from footnoter.llm import schemas
from footnoter.llm.config import LLMConfig
from footnoter.llm.failures import Endpoint, ProviderFailure
from footnoter.llm.gathering import Pieces
from footnoter.llm.provider import CONNECT_SECONDS, Listing, RemoteProvider
from footnoter.llm.remote import RemoteModel
from footnoter.llm.tokens import prompt_text
from footnoter.llm.tool_calls import arguments_of, function_of, new_call_id

if TYPE_CHECKING:
    import httpx

DEFAULT_PORT = 11434
NANOSECONDS = 1e9
PULL_HINT = "Fetch one with `ollama pull NAME`."

logger = logging.getLogger(__name__)


def base_url(host: str | None) -> str:
    """OLLAMA_HOST may leave out the scheme or the port, and is often the address that Ollama binds."""
    host = (host or "").strip()
    url = urlsplit(host if "://" in host else f"http://{host}")
    name = url.hostname if url.hostname not in (None, "0.0.0.0", "::") else "127.0.0.1"
    name = f"[{name}]" if ":" in str(name) else name
    port = url.port or (None if "://" in host else DEFAULT_PORT)
    login = "".join(url.netloc.rpartition("@")[:2])
    return f"{url.scheme}://{login}{name}{f':{port}' if port else ''}{url.path.rstrip('/')}"


class OllamaClient:
    """Plain HTTP where the SDK falls short: its chat has no `truncate`, and its list hides cloud models."""

    def __init__(self, url: str) -> None:
        import httpx

        self._url = url
        self._sdk: Any = None
        timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
        # The gate bounds the calls. httpx's own 100 would be a second queue, and an unfair one.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
        self.http = httpx.AsyncClient(base_url=url, timeout=timeout, limits=limits, trust_env=False)

    async def show(self, name: str) -> JsonObject:
        if self._sdk is None:
            self._sdk = await asyncio.to_thread(
                lambda: importlib.import_module("ollama").AsyncClient(self._url, trust_env=False)
            )
        shown = await self._sdk.show(name)
        return {"capabilities": shown.capabilities or ["completion"], "info": dict(shown.modelinfo or {})}

    async def close(self) -> None:
        await self.http.aclose()
        if self._sdk is not None:
            await self._sdk.close()


class OllamaProvider(RemoteProvider[OllamaClient]):
    def __init__(self, config: LLMConfig) -> None:
        hint = "Check that Ollama is running (`ollama serve`), and OLLAMA_HOST."
        super().__init__(Endpoint("ollama", hint, "OLLAMA_HOST", model_hint=PULL_HINT), config)
        self._shown: dict[str, JsonObject] = {}

    def _connect(self) -> OllamaClient:
        return OllamaClient(base_url(self._config.ollama_host))

    async def _list(self, client: OllamaClient) -> Listing:
        response = await client.http.get("/api/tags")
        await _raise_for_status(response)
        tags = response.json()["models"] or []
        described = await asyncio.gather(*(self._describe(client, tag) for tag in tags))
        chat = [entry for entry in described if "completion" in entry["capabilities"]]
        # Ollama lists the newest first, and the sort is stable.
        chat.sort(key=lambda entry: (entry["cloud"], "tools" not in entry["capabilities"]))
        return {entry["name"]: entry for entry in chat}

    async def _describe(self, client: OllamaClient, tag: JsonObject) -> JsonObject:
        name = tag["name"]
        cloud = bool(tag.get("remote_host")) or name.endswith((":cloud", "-cloud"))
        key = f"{name}@{tag.get('digest')}"
        # Showing a cloud model would call Ollama's hosted service unasked.
        shown: JsonObject = {"capabilities": ["completion"] if cloud else [], "info": {}}
        if not cloud:
            try:
                shown = self._shown[key] = self._shown.get(key) or await client.show(name)
            except Exception as error:
                # One damaged model must not hide the others.
                logger.warning("Ollama cannot describe %s: %s", name, error)
        return {"name": name, "key": key, "cloud": cloud, **shown}

    async def local_model(self, preferred: str | None) -> Model | None:
        """The preferred model if it runs on Ollama's own machine, else the best that does."""
        try:
            listing = await self.listing()
        except FootnoterError:
            return None
        entries = [_find(listing, preferred), *listing.values()]
        entry = next((entry for entry in entries if entry and not entry["cloud"]), None)
        return await self._model_of(entry) if entry else None

    async def model(self, name: str | None) -> Model:
        try:
            entry = _find(await self.listing(), name)
        except FootnoterError:
            entry = None
        # It may have been started, or the model pulled, a moment ago.
        entry = entry or _find(await self.listing(usable_seconds=0), name)
        if entry:
            return await self._model_of(entry)
        if name:
            raise self.endpoint.unknown_model(name)
        raise FootnoterError("provider_unavailable", f"Ollama has no local chat model. {PULL_HINT}")

    async def _model_of(self, entry: JsonObject) -> Model:
        client = await self.client()
        return self._kept(entry["key"], lambda: OllamaModel(self.endpoint, entry, client, self._config))


class OllamaModel(RemoteModel):
    optional_features = {"think": r"think"}

    def __init__(
        self, endpoint: Endpoint, entry: JsonObject, client: OllamaClient, config: LLMConfig
    ) -> None:
        info = entry["info"]
        trained = info.get(f"{info.get('general.architecture')}.context_length")
        parameters = info.get("general.parameter_count")
        profile = ModelProfile(
            context_tokens=min(config.ollama_context_tokens, trained or config.ollama_context_tokens),
            native_tools="tools" in entry["capabilities"],
            billions_of_parameters=parameters / 1e9 if parameters else None,
        )
        super().__init__(endpoint, entry["name"], profile, config)
        self._http = client.http
        self._thinks = "thinking" in entry["capabilities"]
        self._cloud = entry["cloud"]

    def _request(self, prompt: Prompt, refused: frozenset[str]) -> JsonObject:
        # num_ctx never varies, because a change makes Ollama load the model again.
        options: JsonObject = {"num_ctx": self.profile.context_tokens, "num_predict": prompt.max_tokens}
        if prompt.temperature is not None:
            options["temperature"] = prompt.temperature
        if self.profile.small:
            # Ollama's usual penalty steers a model away from the figures that it should copy.
            options["repeat_penalty"] = 1
        # Ollama's cloud does not enforce `format`.
        messages = schemas.in_words(prompt) if self._cloud else prompt.messages
        body: JsonObject = {
            "model": self.name,
            "messages": [_message(message) for message in messages],
            "options": options,
            "truncate": False,
            "shift": False,
        }
        if prompt.schema is not None and not self._cloud:
            body["format"] = schemas.for_grammar(prompt.schema)
        if prompt.tools:
            body["tools"] = [{"type": "function", "function": function_of(tool)} for tool in prompt.tools]
        if self._thinks and "think" not in refused:
            body["think"] = self._quirks.effort or False
        return body

    async def _exchange(self, prompt: Prompt, refused: frozenset[str]) -> Pieces:
        thinking, requests, last = "", [], None
        async with self._http.stream("POST", "/api/chat", json=self._request(prompt, refused)) as response:
            await _raise_for_status(response)
            async for line in _lines(response):
                chunk = json.loads(line)
                if chunk.get("error"):
                    raise ProviderFailure.from_stream(chunk)
                message = chunk.get("message") or {}
                thinking += message.get("thinking") or ""
                requests += [_tool_request(call) for call in message.get("tool_calls") or ()]
                if chunk.get("done"):
                    last = chunk
                yield message.get("content") or ""
        if last is None or last.get("done_reason") in ("load", "unload"):
            return
        read, written = last.get("prompt_eval_count", 0), last.get("eval_count", 0)
        self._meter.read(prompt_text(prompt), read, last.get("prompt_eval_duration", 0) / NANOSECONDS)
        self._meter.wrote(written, last.get("eval_duration", 0) / NANOSECONDS)
        yield Completion(
            "",
            read,
            written,
            finish="length" if last.get("done_reason") == "length" else "stop",
            tool_requests=tuple(requests),
            thinking=thinking,
        )


def _find(listing: Listing, name: str | None) -> JsonObject | None:
    if name is None:
        return next((entry for entry in listing.values() if not entry["cloud"]), None)
    spellings = (name.lower(), f"{name.lower()}:latest")
    return next((entry for listed, entry in listing.items() if listed.lower() in spellings), None)


async def _raise_for_status(response: "httpx.Response") -> None:
    if response.is_success:
        return
    await response.aread()
    try:
        body = response.json()
    except ValueError:
        body = response.text
    raise ProviderFailure.from_reply(body, response.status_code, response.headers)


async def _lines(response: "httpx.Response") -> AsyncIterator[bytes]:
    """Split on newlines alone. httpx also splits on U+0085 and the like, which JSON strings may hold."""
    pending = b""
    async for data in response.aiter_bytes():
        *lines, pending = (pending + data).split(b"\n")
        for line in filter(bytes.strip, lines):
            yield line
    if pending.strip():
        yield pending


def _message(message: Message) -> JsonObject:
    body: JsonObject = {"role": message.role, "content": message.content}
    if message.tool_requests:
        body["tool_calls"] = [
            {"id": request.id, "function": {"name": request.name, "arguments": arguments_of(request)}}
            for request in message.tool_requests
        ]
    if message.in_reply_to:
        body |= {"tool_name": message.in_reply_to.name, "tool_call_id": message.in_reply_to.id}
    return body


def _tool_request(call: JsonObject) -> ToolRequest:
    function = call["function"]
    arguments = json.dumps(function.get("arguments") or {}, ensure_ascii=False)
    return ToolRequest(call.get("id") or new_call_id(), function["name"], arguments)
