"""The agent that stands for a tool server."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from footnoter.agents.base import Agent, Answer, Context
from footnoter.agents.history import without_labels
from footnoter.agents.intents import Intents, Unlearned
from footnoter.agents.tooling import follow_ups
from footnoter.agents.tooling.answer import calls_as_they_stand, write_answer
from footnoter.agents.tooling.free_text import points_back
from footnoter.agents.tooling.matching import Matcher, Wording, examples_of
from footnoter.agents.tooling.react import react
from footnoter.agents.tooling.rewoo import rewoo
from footnoter.agents.tooling.session import ToolSession
from footnoter.agents.tooling.skill import follow_skill
from footnoter.agents.tooling.steps import asked_steps
from footnoter.agents.tooling.task import DEFAULT_MAX_STEPS, ToolTask
from footnoter.agents.tooling.wording import Pattern
from footnoter.core.clauses import clauses
from footnoter.core.errors import FootnoterError
from footnoter.core.results import ToolCall
from footnoter.core.tools import Skill, Tool, ToolServer, Toolset

_STRATEGIES = {"skill": follow_skill, "react": react, "rewoo": rewoo}
_MATCHERS_KEPT = 256


@dataclass(frozen=True)
class _Offer:
    """Equal for tools from the very same listing. It keeps them alive, so their ids can't be reused."""

    key: tuple[object, ...]
    tools: Mapping[str, Tool] = field(compare=False)
    skills: Sequence[Skill] = field(compare=False)


@lru_cache(maxsize=_MATCHERS_KEPT)
def _build_matcher(offer: _Offer) -> Matcher:
    return Matcher(offer.tools, offer.skills, Intents())


def _matcher_for(tools: Mapping[str, Tool], servers: Sequence[ToolServer]) -> Matcher:
    """Agents are made for each request, but a server's tools change only when it reconnects."""
    skills = [skill for server in servers for skill in server.skills]
    # A copy of a tool that only has another policy shares its schema.
    listed = [(name, id(tool.parameters), tool.description, tool.read_only) for name, tool in tools.items()]
    key = (*listed, *map(id, skills))
    return _build_matcher(_Offer(key, tools, skills))


class ToolAgent(Agent):
    sees_findings = True
    acts = True

    def __init__(self, name: str, toolset: Toolset, servers: Sequence[ToolServer], intents: Intents) -> None:
        self.name = f"{name}_agent"
        self.description = " ".join(server.description for server in servers)
        self.examples = [example for server in servers for example in server.examples]
        self._toolset = toolset
        self._servers = servers
        self._intents = intents

    @cached_property
    def _matcher(self) -> Matcher:
        tools = {tool.name: tool for server in self._servers for tool in server.tools}
        return _matcher_for(tools, self._servers)

    def example_groups(self) -> list[Sequence[str]]:
        tools = [tool for server in self._servers for tool in server.tools]
        own = [] if any(tool.examples for tool in tools) else super().example_groups()
        # A server that is down and lists no tools is the operator's, and has only these to be known by.
        return [*map(examples_of, tools), *(map(Unlearned, own) if tools else own)]

    def takes_question(self, clause: str) -> bool:
        return self._matcher.takes_question(clause)

    def groups_ruled_out(self, clause: str) -> set[int]:
        names = self._matcher.ruled_out(clause)
        tools = [tool for server in self._servers for tool in server.tools]
        return {position for position, tool in enumerate(tools) if tool.name in names}

    def claims(self, message: str) -> list[str]:
        return self._matcher.claims(message, by_words_alone=not self._intents.ready)

    def spelt_out(self, message: str, earlier: str, calls: Sequence[ToolCall]) -> str | None:
        """A follow-up to `earlier` as a whole request. Only a look-up is repeated on so few words."""
        tools = {(tool.server, tool.name): tool for server in self._servers for tool in server.tools}
        used = {(call.server, call.name) for call in calls}
        tool = tools.get(used.pop()) if len(used) == 1 else None
        if tool is None or not tool.read_only:
            return None
        return follow_ups.spelt_out(message, earlier, tool, calls[-1].arguments)

    async def run(self, task: str, context: Context) -> Answer:
        servers = [await self._toolset.ready(server.name) for server in self._servers]
        working = [server for server in servers if server.state == "ready"]
        down = [server for server in servers if server not in working]
        if not working and not context.resumed:
            why = " ".join(map(_why_unavailable, down)) or "No tool server is set up."
            raise FootnoterError("tool_server_unavailable", why)
        session = ToolSession(self._toolset, [tool for server in working for tool in server.tools], context)
        matcher = _matcher_for(session.tools, working).using(self._intents)
        work = _prepare(
            task, context, session, working, await asyncio.to_thread(matcher.read, context.question)
        )
        session.done_before = work.done_before
        await session.resume()
        if "strategy" not in session.notes:
            chosen = _choose_strategy(work, context.request.strategy)
            session.think(f"Strategy: {chosen}", strategy=chosen)
        try:
            answer = await write_answer(work, await _STRATEGIES[session.notes["strategy"]](work), context)
        except FootnoterError as error:
            if not session.calls:
                raise
            # What was done must be reported, or the person would ask for it again.
            answer = calls_as_they_stand(work, context, f"The task may be unfinished: {error.detail}")
        # One that was never set up is worth naming only when no other tool would do.
        missed = [server for server in down if server.state != "unavailable" or not session.calls]
        return replace(answer, warnings=[*answer.warnings, *map(_why_unavailable, missed)])


def _why_unavailable(server: ToolServer) -> str:
    return f"The {server.name} tool server is unavailable. {server.detail}"


def _prepare(
    task: str, context: Context, session: ToolSession, servers: Sequence[ToolServer], wording: Wording
) -> ToolTask:
    names = {server.name for server in servers}
    turns = list(context.history)
    done_before: list[ToolCall] = []
    replied = False
    while turns and turns[-1].result.is_continued_by(context.question):
        replied = True
        done_before[:0] = [call for call in turns.pop().result.tool_calls if not call.is_error]
    findings = [step.answer for step in context.earlier_steps if step.status == "answered"]
    # The other agents' clauses are not this one's to act on, however like its tools they sound.
    own = {name: kept for name, asked in wording.asks.items() if (kept := [c for c in asked if c in task])}
    if own and not replied and all(clause in context.question for clause in clauses(task)):
        wording = replace(wording, asks=own)
    handed = findings or [turn.result.answer for turn in turns[-1:] if points_back(context.question)]
    return ToolTask(
        read_documents=any(item.document_id for item in context.earlier_evidence),
        handed=without_labels("".join(handed[-1:])),
        request=context.question,
        part="" if task == context.question else task,
        session=session,
        wording=wording,
        last_turn=turns[-1]
        if turns and not (turns[-1].result.plan and turns[-1].result.plan.documents)
        else None,
        model=context.require_model(),
        skills=[skill for server in servers for skill in server.skills],
        max_steps=context.request.max_steps or DEFAULT_MAX_STEPS,
        notes="\n".join([*findings, *(item.text for item in context.earlier_evidence if item.document_id)]),
        earlier_calls=[call for turn in turns for call in turn.result.tool_calls if call.server in names],
        facts=context.memory.facts,
        reply=context.request.query if replied else "",
        done_before=[call for call in done_before if call.server in names],
    )


def _choose_strategy(task: ToolTask, requested: str | None) -> str:
    if requested in _STRATEGIES:
        return requested
    steps = asked_steps(task)
    is_led = all(map(task.has_skill_for, steps)) or (task.small and _code_can_lead(task, steps))
    return "skill" if steps and is_led else "react"


def _code_can_lead(task: ToolTask, steps: Sequence[str]) -> bool:
    """It can't write a sum, nor pick out of a file or a document what is to be saved."""
    patterns = [Pattern(name, task.session.tools[name]) for name in steps]
    if any(pattern.is_calculator or pattern.tool.policy == "deny" for pattern in patterns):
        return False
    only_files = all("path" in pattern.parameters for pattern in patterns)
    saves_a_result = len(steps) == 1 and bool(task.handed) and not task.read_documents
    return not only_files or (saves_a_result and not patterns[0].tool.read_only)
