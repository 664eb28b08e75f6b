"""Earlier turns and what is remembered, as text for a prompt."""

import re
from collections.abc import Sequence

from footnoter.agents.budget import reading_budget
from footnoter.agents.caller import ModelCaller
from footnoter.core.memory import Recollection
from footnoter.core.model import Message
from footnoter.core.results import Turn
from footnoter.core.words import terms

_LABELS = re.compile(r" ?\[\d+\]|^\*[†‡].*$|^\*General knowledge.*$| ?[†‡]", re.MULTILINE)
_LOOKS_BACK = re.compile(
    r"\b(?:earlier|before|ask\w*|said|say|told|mention\w*|discuss\w*|talk\w*|first|start|beginning|so far"
    r"|conversation|chat|remind|again|recap|did (?:i|we|you))\b",
    re.IGNORECASE,
)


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


def with_memory(request: str, memory: Recollection, model: ModelCaller) -> str:
    """The request, after what bears on it. That is not in the system message, whose reading is cached."""
    budget = reading_budget(model.profile) // 3
    lines = [str(line) for line in memory.summary]
    asked = terms(request)
    if model.profile.small and not _LOOKS_BACK.search(request):
        # Shown unrelated turns, a small model rewords the request instead of answering it.
        lines = [line for line in lines if asked & terms(line)]
    if model.count_tokens("\n".join(lines)) > budget:
        kept = sorted(lines, key=lambda line: -len(asked & terms(line)))
        while kept and model.count_tokens("\n".join(kept)) > budget:
            kept.pop()
        lines = [line for line in lines if line in kept]
    recalled = [
        f"I asked: {turn.text}" + (f" You answered: {turn.answer}" if turn.answer else "")
        for turn in memory.turns
    ]
    parts = {
        "Earlier in this conversation:\n": "\n".join(lines),
        "From other conversations:\n": model.clip("\n".join(recalled), budget),
        "About me: ": model.clip(" ".join(f"{fact.text.rstrip('.')}." for fact in memory.facts), budget),
    }
    return "\n\n".join([*(label + text for label, text in parts.items() if text), request])
