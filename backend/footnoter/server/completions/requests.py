"""Reads a Chat Completions request. Parameters that are not named here are ignored."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from footnoter.core.errors import FootnoterError
from footnoter.core.results import MAX_QUERY_CHARACTERS, Name, Options, Request
from footnoter.core.schema import Schema
from footnoter.llm.service import PROVIDERS
from footnoter.runs.plain_text import answer_in
from footnoter.runs.screening.screen import Exchange

DEFAULT_MODEL = "footnoter"

# Longer than any body. A limit also makes pydantic refuse text that is not Unicode.
_Words = Annotated[str, Field(max_length=2**22)]


class ContentPart(Schema):
    type: Name
    text: _Words | None = None


class CompletionMessage(Schema):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: _Words | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        pieces = [part.text for part in self.content] if isinstance(self.content, list) else [self.content]
        return "\n".join(filter(None, pieces)).replace("\x00", " ").strip()


class StreamOptions(Schema):
    include_usage: bool | None = None


class CompletionRequest(Options):
    model: Name | None = Field(default=None, description="An id from `GET /v1/models`.")
    messages: list[CompletionMessage] = Field(min_length=1, max_length=1000)
    stream: bool | None = None
    stream_options: StreamOptions | None = None

    @field_validator("tools", mode="before")
    @classmethod
    def _without_the_clients_functions(cls, tools: Any) -> Any:
        """The two APIs share this field's name. Objects are OpenAI's, and names are ours."""
        if isinstance(tools, list):
            return [tool for tool in tools if not isinstance(tool, dict)] or None
        return tools

    @field_validator("provider", mode="before")
    @classmethod
    def _without_a_gateways_preferences(cls, provider: Any) -> Any:
        return None if isinstance(provider, dict) else provider

    @model_validator(mode="after")
    def _ends_in_a_question(self) -> Self:
        spoken = self._spoken
        if not (spoken and spoken[-1].role == "user" and spoken[-1].text):
            raise ValueError("the last of `messages` must be the user's, and hold some text")
        if len(spoken[-1].text) > MAX_QUERY_CHARACTERS:
            raise ValueError(
                f"the last message may have {MAX_QUERY_CHARACTERS:,} characters; upload longer text as a document"
            )
        return self

    @property
    def _spoken(self) -> list[CompletionMessage]:
        return [m for m in self.messages if m.role == "user" or (m.role == "assistant" and m.text)]

    @property
    def notes(self) -> list[str]:
        content = self._spoken[-1].content
        if isinstance(content, list) and any(part.text is None for part in content):
            return [
                "Only the message's text was read. To ask about a picture or a file, upload it to Footnoter."
            ]
        return []

    def exchanges(self) -> list[Exchange]:
        """The earlier questions that got a reply."""
        spoken = self._spoken
        return [
            (asked.text[:MAX_QUERY_CHARACTERS], answer_in(answered.text)[:MAX_QUERY_CHARACTERS])
            for asked, answered in pairwise(spoken)
            if asked.role == "user" and asked.text and answered.role == "assistant"
        ]

    def question(self) -> Request:
        options = self.model_dump(include=set(Options.model_fields))
        options["provider"], options["model"] = read_model_id(self.model or DEFAULT_MODEL, self.provider)
        return Request(query=self._spoken[-1].text, **options)


def read_model_id(id: str, provider: str | None = None) -> tuple[str | None, str | None]:
    """The provider and model in `footnoter[/PROVIDER[/MODEL]]`. Beside a `provider`, a bare name works too."""
    if id == DEFAULT_MODEL:
        return provider, None
    if provider and not id.startswith(f"{DEFAULT_MODEL}/"):
        return provider, id
    named, _, model = id.removeprefix(f"{DEFAULT_MODEL}/").partition("/")
    if named not in PROVIDERS:
        raise unknown_model(id)
    return named, model or None


def unknown_model(id: str) -> FootnoterError:
    return FootnoterError(
        "unknown_model", f"There is no model {id!r}. Use {DEFAULT_MODEL!r}, or an id from GET /v1/models."
    )
