"""The skill strategy: code holds the order, and the model fills one tool's arguments at a time."""

import re

from footnoter.agents.tooling.filling import fill, question_for, slots_of
from footnoter.agents.tooling.listed import further_arguments
from footnoter.agents.tooling.literals import kind_needed
from footnoter.agents.tooling.react import react
from footnoter.agents.tooling.results import lookups
from footnoter.agents.tooling.stated import stated_slots
from footnoter.agents.tooling.steps import asked_steps, closest_skill, in_order, with_return_leg
from footnoter.agents.tooling.task import Ending, ToolTask
from footnoter.core.arguments import required_of
from footnoter.core.model import Message, Prompt
from footnoter.core.replies import object_schema, read_object
from footnoter.core.results import ToolCall

_INSTRUCTIONS = """List the tools that the task asks for, in order, as JSON. List nothing that it does not ask for,
and none if it needs no tool. Tools:
{tools}
Usual sequences:
{skills}"""
_OFFERS_A_WAY_OUT = re.compile(r"\b(?:if|otherwise|failing that|or else)\b", re.IGNORECASE)


async def follow_skill(task: ToolTask) -> Ending:
    session = task.session
    if "steps" not in session.notes:
        await _choose_steps(task)
    steps: list[str] = session.notes["steps"]
    skill = closest_skill(task.skills, steps)
    done_before = [session.name_of(call) for call in task.done_before]
    for position, name in enumerate(steps):
        key = f"s{position + 1}"
        if name in done_before:
            done_before.remove(name)
            continue
        if (call := session.finished(key)) is None:
            if not task.has_steps_left:
                return Ending(out_of_steps=True)
            if name not in session.tools:
                await session.call(name, {}, key)
                break
            tool = session.tools[name]
            material = task.material(name, skill.rules if skill else ())
            slots = stated_slots(tool, material) if task.small and not task.is_in_a_sequence(name) else None
            arguments, missing = await fill(tool, session.tools, material, task.model, slots)
            if missing and await _can_skip(task, name, steps[position + 1 :]):
                continue
            if missing:
                return Ending(question=question_for(tool, missing))
            call = await session.call(name, arguments, key)
        if task.small and not task.is_in_a_sequence(name):
            if call.is_error:
                return await react(task) if _may_be_mended(task, name, call) else Ending()
            await _repeat_for_the_list(task, name, call, key)
        if call.is_error and call.wiring and name in session.tools:
            call = await _try_other_values(task, name, call, f"{key}b")
        if call.is_error:
            # An unknown identifier can be looked up. Any other refusal is about the person's own values.
            recoverable = (
                name in session.tools and lookups(session.tools[name], session.tools) and not session.halted
            )
            return await react(task) if recoverable and call.wiring else Ending()
    return Ending()


async def _repeat_for_the_list(task: ToolTask, name: str, first: ToolCall, key: str) -> None:
    session = task.session
    if name in session.tools and session.tools[name].read_only:
        for number, arguments in enumerate(further_arguments(task.request, first.arguments)):
            if not session.finished(own := f"{key}.{number}") and task.has_steps_left and not session.halted:
                await session.call(name, arguments, own)


def _may_be_mended(task: ToolTask, name: str, failed: ToolCall) -> bool:
    """Code may have misread the request. A service that is down or refuses would only be asked again."""
    tool = task.session.tools.get(name)
    if tool is None or task.session.halted or tool.policy != "allow":
        return False
    return (
        not (failed.wiring and tool.keywords) or "path" in failed.arguments or kind_needed(tool) == "formula"
    )


async def _try_other_values(task: ToolTask, name: str, failed: ToolCall, key: str) -> ToolCall:
    """Once, when the request offers an alternative: "for $30, or else up to $120", or "else any"."""
    session = task.session
    if retried := session.finished(key):
        return retried
    tool = session.tools[name]
    settled = slots_of(tool, session.tools, task.material(name), task.small).settled
    arguments = failed.arguments | settled
    if arguments == failed.arguments and tool.read_only and _OFFERS_A_WAY_OUT.search(task.request):
        arguments = {name: value for name, value in arguments.items() if name in required_of(tool)}
    if arguments == failed.arguments or session.halted or not task.has_steps_left:
        return failed
    return await session.call(name, arguments, key)


async def _choose_steps(task: ToolTask) -> None:
    steps = with_return_leg(task, asked_steps(task))
    if not task.small:
        proposed = await _ask_for_steps(task)
        steps = (
            steps
            if proposed is None
            else in_order(task, [name for name in proposed if name not in task.wording.refused])
        )
    skill = closest_skill(task.skills, steps)
    following = f" (skill: {skill.name})" if skill else ""
    task.session.think(f"Steps{following}: {', '.join(steps) or 'none'}", steps=steps)


async def _ask_for_steps(task: ToolTask) -> list[str] | None:
    skills = "\n".join(f"{skill.name}: {', '.join(skill.sequence)}" for skill in task.skills)
    messages = [
        Message("system", _INSTRUCTIONS.format(tools=task.tool_list(), skills=skills)),
        Message("user", task.briefing(with_notes=False)),
    ]
    names = {"type": "array", "items": {"type": "string", "enum": task.offered_tools}, "maxItems": 20}
    reply = await task.model.ask("steps", Prompt(messages, 300, object_schema({"tools": names})))
    listed = read_object(reply.text).get("tools")
    return [name for name in listed if name in task.offered_tools] if isinstance(listed, list) else None


async def _can_skip(task: ToolTask, search: str, later: list[str]) -> bool:
    """A search that code added is not worth a question if the person named the thing it would find."""
    tools = task.session.tools
    for name in later:
        if (
            search not in task.wording.asks
            and name in tools
            and search in lookups(tools[name], tools).values()
        ):
            _, missing = await fill(tools[name], tools, task.material(name), task.model)
            return not set(missing) & set(lookups(tools[name], tools))
    return False
