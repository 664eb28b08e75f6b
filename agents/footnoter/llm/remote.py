"""What every model behind HTTP shares: budgets, timeouts, retries and error reporting."""

import asyncio
import logging
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import replace

from footnoter.core.errors import FootnoterError
from footnoter.core.model import Completion, ModelProfile, Prompt
from footnoter.llm import schemas
from footnoter.llm.config import LLMConfig
from footnoter.llm.failures import Endpoint, ProviderFailure, cut_short
from footnoter.llm.gathering import Pieces, gathered
from footnoter.llm.quirks import REASONING_TOKENS, quirks_of
from footnoter.llm.speed import SpeedMeter
from footnoter.llm.thinking import ThinkFilter
from footnoter.llm.tokens import estimate_prompt_tokens, estimate_tokens

FIRST_BACKOFF_SECONDS = 0.5
MAX_WAIT_SECONDS = 30.0

logger = logging.getLogger(__name__)


class RemoteModel(ABC):
    # Request features that can be done without, each with the pattern of a server's complaint about it.
    optional_features: Mapping[str, str] = {}
    # Whether replies follow a rewritten schema, and need turning back.
    rewrites_schemas = False

    def __init__(self, endpoint: Endpoint, name: str, profile: ModelProfile, config: LLMConfig) -> None:
        self.provider = endpoint.provider
        self.name = name
        self.profile = profile
        self._endpoint = endpoint
        self._config = config
        self._quirks = quirks_of(self.provider, name)
        self._meter = SpeedMeter(profile)
        self._refused: frozenset[str] = frozenset()

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    @abstractmethod
    def _exchange(self, prompt: Prompt, refused: frozenset[str]) -> Pieces:
        """One request. Yields text ("" for other signs of life), then a Completion with all but the text."""

    async def stream(self, prompt: Prompt) -> Pieces:
        prompt = self._budgeted(prompt)
        refused, retries, spoken = self._refused, 0, False
        while True:
            try:
                async with aclosing(self._attempt(prompt, refused)) as pieces:
                    async for piece in pieces:
                        spoken = True
                        if isinstance(piece, Completion):
                            # Remembered only now that going without them is known to help.
                            self._refused |= refused
                        yield piece
                return
            except TimeoutError:
                raise FootnoterError(
                    "provider_unavailable",
                    f"{self.provider} sent nothing for {self._config.timeout_seconds:g} seconds. "
                    "If the model is just slow, raise FOOTNOTER_TIMEOUT_SECONDS.",
                ) from None
            except Exception as error:
                failure = ProviderFailure.from_exception(error)
            if not spoken and (feature := self._feature_refused(failure, refused)):
                logger.info("%s refuses %s for %s; going without", self.provider, feature, self.name)
                refused |= {feature}
                continue
            wait = _wait_before_retry(failure, retries)
            if spoken or not failure.transient or retries >= self._config.max_retries or wait is None:
                raise self._endpoint.explain(failure, self.name)
            retries += 1
            await asyncio.sleep(wait)

    async def _attempt(self, prompt: Prompt, refused: frozenset[str]) -> Pieces:
        schema = prompt.schema if self.rewrites_schemas else None
        hold_back = schema is not None and schemas.needs_wrapping(schema)
        thoughts, text = ThinkFilter(), ""
        exchange = gathered(self._exchange(prompt, refused), self._config.timeout_seconds)
        async with aclosing(exchange) as pieces:
            while True:
                piece = await anext(pieces, None)
                if not isinstance(piece, str):
                    break
                if answer := thoughts.feed(piece):
                    text += answer
                    if not hold_back:
                        yield answer
        if piece is None:
            raise cut_short()
        unsent = thoughts.flush()
        text = schemas.restore(text + unsent, schema) if schema else text + unsent
        if unsent := text if hold_back else unsent:
            yield unsent
        yield replace(
            piece,
            text=text,
            thinking=piece.thinking or thoughts.thinking,
            input_tokens=piece.input_tokens or estimate_prompt_tokens(prompt),
            output_tokens=piece.output_tokens or estimate_tokens(text),
        )

    def _budgeted(self, prompt: Prompt) -> Prompt:
        needed, context = estimate_prompt_tokens(prompt), self.profile.context_tokens
        if needed >= context:
            raise FootnoterError(
                "context_overflow",
                f"The prompt has about {needed:,} tokens, and {self.name} takes {context:,}. "
                "Shorten it or use a larger context.",
            )
        wanted = prompt.max_tokens + (REASONING_TOKENS if self._quirks.reasons else 0)
        return replace(prompt, max_tokens=min(wanted, context - needed))

    def _feature_refused(self, failure: ProviderFailure, refused: frozenset[str]) -> str | None:
        if failure.status not in (400, 422, 500, 501) or failure.overflow:
            return None
        for feature, complaint in self.optional_features.items():
            if feature not in refused and re.search(complaint, failure.message, re.I):
                return feature
        return None


def _wait_before_retry(failure: ProviderFailure, retries: int) -> float | None:
    """None when the provider asks for a longer wait than a person should sit through."""
    if failure.retry_after is None:
        return min(FIRST_BACKOFF_SECONDS * 2.0**retries * random.uniform(0.75, 1.25), MAX_WAIT_SECONDS)
    return max(failure.retry_after, 0.0) if failure.retry_after <= MAX_WAIT_SECONDS else None
