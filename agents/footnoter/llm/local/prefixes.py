"""Keeps short fixed prefixes in llama.cpp's prompt cache.

llama.cpp takes a prompt back from its cache only if a quarter of it would be reused, so instructions
followed by a long document would be read afresh for every new document. Before moving on from such a
prompt, we have it cache the instructions as an entry of their own, at the price of reading one token.
"""

from collections.abc import Callable

import httpx

from footnoter.core.model import JsonObject

_WORTH_KEEPING_TOKENS = 24
# The prefix's share of a prompt, with a margin over llama.cpp's quarter.
_FOUND_UNAIDED = 0.35
# Private-use character: marks where the last message starts.
_MARK = "\ue000"


class PrefixKeeper:
    """A request's prefix is everything before its last message."""

    def __init__(self, count_tokens: Callable[[str], int]) -> None:
        self._count_tokens = count_tokens
        self._at_risk: JsonObject | None = None

    def after(self, body: JsonObject, total_tokens: int) -> None:
        prefix = sum(self._count_tokens(message["content"]) for message in body["messages"][:-1])
        from_user = body["messages"][-1]["role"] == "user"
        if from_user and _WORTH_KEEPING_TOKENS <= prefix < total_tokens * _FOUND_UNAIDED:
            self._at_risk = body

    async def before(self, body: JsonObject, client: httpx.AsyncClient) -> None:
        last, self._at_risk = self._at_risk, None
        if last is None or last["messages"][0] == body["messages"][0]:
            return
        messages = [*last["messages"][:-1], {"role": "user", "content": _MARK}]
        rendered = await client.post("/apply-template", json={**last, "messages": messages})
        if rendered.is_success:
            # The odd ending matters: an entry that is wholly contained in another is not stored.
            prefix = rendered.json()["prompt"].rpartition(_MARK)[0] + "~"
            await client.post("/completion", json={"prompt": prefix, "n_predict": 1})
