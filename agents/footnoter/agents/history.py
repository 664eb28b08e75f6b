"""Earlier turns, as messages for a prompt."""

import re
from collections.abc import Sequence

from footnoter.agents.budget import reading_budget
from footnoter.agents.caller import ModelCaller
from footnoter.core.model import Message
from footnoter.core.results import Turn

_LABELS = re.compile(r" ?\[\d+\]|^\*[†‡].*$|^\*General knowledge.*$| ?[†‡]", re.MULTILINE)


def without_labels(answer: str) -> str:
    """An earlier answer's footnotes mean nothing in a new run, and a model would copy them."""
    return _LABELS.sub("", answer).strip()


def history_messages(turns: Sequence[Turn], model: ModelCaller) -> list[Message]:
    """The latest turns that fit in a third of the reading budget."""
    budget = reading_budget(model.profile) // 3
    messages: list[Message] = []
    for turn in reversed(turns):
        if budget < 60:
            break
        query = model.clip(turn.query, budget // 2)
        answer = model.clip(without_labels(turn.result.answer), budget - model.count_tokens(query))
        if answer:
            messages[:0] = [Message("user", query), Message("assistant", answer)]
            budget -= model.count_tokens(query + answer) + 10
    return messages
