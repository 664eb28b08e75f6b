"""Several keys for one server: which to use now, and which to leave alone."""

import logging
import re
import time
from collections.abc import Iterator

from footnoter.llm.failures import ProviderFailure, keys_in

_LONGEST_REST_SECONDS = 86_400.0
# A timer may fire a moment early, and find the key still resting.
_TIMER_SLACK_SECONDS = 0.01
# Some servers answer 400 for these, or send them inside a stream that began with a 200.
_ABOUT_THE_KEY = re.compile(
    r"quota|billing|(insufficient|out of) (credit|balance|funds)|credit balance|api.key", re.I
)

logger = logging.getLogger(__name__)


class KeyRing:
    """A key that fails goes to the back, so the one that works stays in front. None is dropped for good."""

    def __init__(self, setting: str | None) -> None:
        # Without a key of its own, the SDK would send OPENAI_API_KEY to this other server.
        self._numbers = {key: number for number, key in enumerate(keys_in(setting) or ["none"], 1)}
        self._order = list(self._numbers)
        self._resting_until: dict[str, float] = {}

    def usable(self) -> Iterator[str]:
        return (key for key in list(self._order) if self._resting_until.get(key, 0) <= time.monotonic())

    def set_aside(self, key: str, failure: ProviderFailure) -> bool:
        """False when another key would not help."""
        is_about_key = failure.status in (401, 402, 403, 429) or (
            failure.status in (400, 500) and not failure.overflow and _ABOUT_THE_KEY.search(failure.message)
        )
        if len(self._order) == 1 or not is_about_key:
            return False
        self._order.remove(key)
        self._order.append(key)
        if failure.status == 429 and failure.retry_after and failure.retry_after > 0:
            self._resting_until[key] = time.monotonic() + min(failure.retry_after, _LONGEST_REST_SECONDS)
        logger.warning(
            "Key %d of %d failed with HTTP %d", self._numbers[key], len(self._order), failure.status
        )
        return True

    def shortest_rest(self) -> float | None:
        now = time.monotonic()
        rests = [until - now for until in self._resting_until.values() if until > now]
        return min(rests) + _TIMER_SLACK_SECONDS if rests else None


class Attempt:
    """One request's way through the keys. Each is tried once at most, and running out raises."""

    def __init__(self, ring: KeyRing) -> None:
        self._ring = ring
        self._failures: list[ProviderFailure] = []

    def __iter__(self) -> Iterator[str]:
        yield from self._ring.usable()
        # What passes soonest is reported, so that the caller's retries wait no longer than they must.
        passing = [f for f in self._failures if f.status == 429 and f.transient and not f.retry_after]
        if passing:
            raise passing[0]
        if (rest := self._ring.shortest_rest()) is not None or not self._failures:
            raise ProviderFailure(f"no key is usable for {rest or 0:.0f} s", 429, rest or 0)
        raise self._failures[-1]

    def moves_on(self, key: str, error: Exception) -> bool:
        self._failures.append(ProviderFailure.from_exception(error))
        return self._ring.set_aside(key, self._failures[-1])
