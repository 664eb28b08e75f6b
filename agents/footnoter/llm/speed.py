"""Keeps a profile's speeds up to date from the calls that are made anyway."""

from collections import deque

from rapidfuzz.distance import Prefix

from footnoter.core.model import ModelProfile

# Below these, a call's fixed costs drown the measurement.
MIN_TOKENS_READ = 128
MIN_TOKENS_WRITTEN = 8
REMEMBERED_PROMPTS = 16
DECAY = 0.7


class _Rate:
    """A moving average in which long samples weigh more."""

    def __init__(self) -> None:
        self._tokens = 0.0
        self._seconds = 0.0

    def add(self, tokens: float, seconds: float) -> float:
        self._tokens = self._tokens * DECAY + tokens
        self._seconds = self._seconds * DECAY + seconds
        return self._tokens / self._seconds


class SpeedMeter:
    def __init__(self, profile: ModelProfile) -> None:
        self._profile = profile
        self._reading = _Rate()
        self._writing = _Rate()
        self._recent: deque[str] = deque(maxlen=REMEMBERED_PROMPTS)

    def read(self, text: str, tokens: int, seconds: float, cached_tokens: int | None = None) -> None:
        """Where the server doesn't say what it had cached, assume any start shared with a recent prompt."""
        if cached_tokens is None:
            shared = max((Prefix.similarity(text, earlier) for earlier in self._recent), default=0)
            cached_tokens = round(tokens * shared / max(len(text), 1))
        self._recent.append(text)
        if tokens - cached_tokens >= MIN_TOKENS_READ and seconds > 0:
            self._profile.reading_speed = self._reading.add(tokens - cached_tokens, seconds)

    def wrote(self, tokens: int, seconds: float) -> None:
        if tokens >= MIN_TOKENS_WRITTEN and seconds > 0:
            self._profile.writing_speed = self._writing.add(tokens, seconds)
