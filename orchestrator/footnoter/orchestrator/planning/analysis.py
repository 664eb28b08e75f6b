"""The LLM analysis pass: its prompt, its schema, and the reading of its reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from footnoter.agents.base import Agent
from footnoter.agents.budget import writing_budget
from footnoter.agents.caller import ModelCaller
from footnoter.agents.history import without_labels
from footnoter.core.arguments import compact
from footnoter.core.documents import Document
from footnoter.core.model import JsonObject, Message, Prompt
from footnoter.core.replies import object_schema, read_json
from footnoter.core.results import PlannedStep, Turn
from footnoter.orchestrator.planning.routing import EXTERNAL, INTERNAL

MOST_STEPS = 4
_LONGEST_REPLY = 20_000

_INSTRUCTIONS = """Plan which agents handle the message, in order. Reply in JSON.
Use as few as will do, and none for small talk. With one agent, leave its task empty. With several, give each
a focused task that stands alone.
"question": the message rewritten to stand alone, when it follows an earlier one.
"documents": the other files that the message needs.
Agents:
{agents}"""

_EXAMPLES: list[tuple[str, JsonObject]] = [
    ("Message: why do leaves turn red?", {"steps": [{"agent": EXTERNAL, "task": ""}]}),
    (
        "Files: lease.pdf (Flat lease)\nEarlier: What is the rent in my lease?\nMessage: and the deposit?",
        {"question": "What is the deposit in my lease?", "steps": [{"agent": INTERNAL, "task": ""}]},
    ),
    (
        "Files: k9.pdf (Zip 9 child car seat)\nMessage: per the k9 file, what must we alter to sell it in Brazil",
        {
            "steps": [
                {"agent": INTERNAL, "task": "What are the car seat's ratings, standards and markings?"},
                {"agent": EXTERNAL, "task": "What does Brazil require of a child car seat?"},
            ]
        },
    ),
]


@dataclass(frozen=True)
class Briefing:
    """What the model is told. It sees names and titles, never the documents' text."""

    message: str
    history: Sequence[Turn]
    # Described at the prompt's start, which stays cached while they are the same. Only the shortlist may be picked.
    agents: Sequence[Agent]
    shortlist: Sequence[str]
    likely: Sequence[str]
    chosen: Sequence[Document]
    candidates: Sequence[Document]
    # Whether the message sets the documents against outside knowledge.
    compares: bool = False
    # Further agents to choose between, described with the message so as to leave the prompt's start alone.
    contenders: Sequence[Agent] = ()


@dataclass(frozen=True)
class Analysis:
    question: str
    documents: list[str]
    steps: list[PlannedStep]
    # Whether the agents were only picked out of text that was not a plan.
    salvaged: bool = False


async def analyse(briefing: Briefing, model: ModelCaller) -> Analysis | None:
    """None when nothing can be made of the reply."""
    agents = "\n".join(f"{agent.name}: {agent.description}" for agent in briefing.agents)
    messages = [Message("system", _INSTRUCTIONS.format(agents=agents))]
    for asked, reply in _EXAMPLES:
        messages += [Message("user", asked), Message("assistant", compact(reply))]
    messages.append(Message("user", _describe(briefing, model)))
    small = model.profile.small
    prompt = Prompt(
        messages, max_tokens=min(800, writing_budget(model.profile)), schema=_schema(briefing, small)
    )
    known = dict.fromkeys([*(agent.name for agent in briefing.agents), *briefing.shortlist])
    return read_analysis((await model.ask("plan", prompt)).text, list(known))


def _describe(briefing: Briefing, model: ModelCaller) -> str:
    def listed(documents: Sequence[Document]) -> str:
        names = [f"{d.filename[:80]} ({d.title[:80]})" if d.title else d.filename[:80] for d in documents[:8]]
        return " ".join("; ".join(names).split())

    small = model.profile.small
    lines = [f"{agent.name}: {model.clip(agent.description, 40)}" for agent in briefing.contenders]
    if briefing.chosen:
        lines.append(f"Files: {listed(briefing.chosen)}")
    if briefing.candidates:
        lines.append(f"Other files: {listed(briefing.candidates)}")
    for turn in briefing.history:
        asked = turn.result.plan.question if turn.result.plan else turn.query
        lines.append(f"Earlier: {model.clip(asked, 80)}")
        if not small:
            lines.append(f"Answered: {model.clip(' '.join(without_labels(turn.result.answer).split()), 120)}")
    if briefing.likely and not small:
        lines.append(f"Keyword matching suggests: {', '.join(briefing.likely)}")
    lines.append(
        f"Message: {model.clip(briefing.message, 300 if small else min(1500, model.profile.context_tokens // 8))}"
    )
    return "\n".join(lines)


def _schema(briefing: Briefing, small: bool) -> JsonObject:
    """Asks only for what is undecided, since a slow model pays for every token it writes."""
    properties: JsonObject = {}
    if briefing.history:
        properties["question"] = {"type": "string", "maxLength": 300 if small else 1000}
    if briefing.candidates:
        names = list(dict.fromkeys(document.filename for document in briefing.candidates))
        properties["documents"] = {
            "type": "array",
            "items": {"type": "string", "enum": names},
            "maxItems": len(names),
        }
    step = _step({"type": "string", "enum": list(briefing.shortlist)}, {"maxLength": 0 if small else 1000})
    properties["steps"] = {"type": "array", "items": step, "maxItems": MOST_STEPS}
    if small and briefing.compares:
        pair = [_step({"const": name}, {"maxLength": 200}) for name in (INTERNAL, EXTERNAL)]
        properties["steps"] = {"type": "array", "prefixItems": pair, "minItems": 2, "maxItems": 2}
    elif small and briefing.likely:
        # It would lose values in retelling a task, so code splits the message instead.
        count = min(len(briefing.likely), MOST_STEPS)
        properties["steps"] |= {"minItems": count, "maxItems": count}
    return object_schema(properties)


def _step(agent: JsonObject, task: JsonObject) -> JsonObject:
    return object_schema({"agent": agent, "task": {"type": "string"} | task})


def read_analysis(reply: str, agents: Sequence[str]) -> Analysis | None:
    """Reads JSON, repairs it if need be, and failing that salvages the agents' names from the text."""
    reply = reply[:_LONGEST_REPLY]
    parsed = read_json(reply)
    if isinstance(parsed, list):
        parsed = next((p for p in parsed if isinstance(p, dict) and "steps" in p), {"steps": parsed or None})
    fields = parsed if isinstance(parsed, dict) else {}
    listed = fields.get("steps", fields.get("agents"))
    steps = [step for item in _as_list(listed) if (step := _read_step(item, agents))]
    # An empty list means "no agent" only if the model wrote it, rather than the repair closing a cut reply.
    salvaged = not steps and not (listed == [] and re.search(r"(?:steps|agents)\W+\[\s*\]", reply))
    if salvaged:
        positions = {name: reply.find(name) for name in agents if name in reply}
        steps = [PlannedStep(agent=name, task="") for name in sorted(positions, key=positions.__getitem__)]
        if not steps:
            return None
    documents = [
        item.get("filename") if isinstance(item, dict) else item for item in _as_list(fields.get("documents"))
    ]
    return Analysis(
        _text(fields.get("question")), [name for name in map(_text, documents) if name], steps, salvaged
    )


def _read_step(item: Any, agents: Sequence[str]) -> PlannedStep | None:
    fields = item if isinstance(item, dict) else {"agent": item}
    written = re.sub(r"[\W_]|agent$", "", _text(fields.get("agent", fields.get("name"))).lower())
    name = next((name for name in agents if re.sub(r"_|agent$", "", name.lower()) == written), None)
    return PlannedStep(agent=name, task=_text(fields.get("task"))) if name else None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""
