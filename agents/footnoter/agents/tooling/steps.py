"""Works out which tools a request calls for, and in which order."""

import re
from collections.abc import Sequence
from datetime import date

from footnoter.agents.tooling.filling import typed_identifier
from footnoter.agents.tooling.results import lookups, offered, returned_names
from footnoter.agents.tooling.round_trips import is_round_trip
from footnoter.agents.tooling.task import ToolTask
from footnoter.agents.tooling.wording import VERBS
from footnoter.core.arguments import parameters_of
from footnoter.core.tools import Skill
from footnoter.core.words import STOP_WORDS, stem, words


def asked_steps(task: ToolTask) -> list[str]:
    """From the wording alone."""
    wording, tools = task.wording, task.session.tools
    names = [name for skill in wording.skills[:1] for name in skill.sequence if name in tools]
    names = [name for name in names if name not in wording.refused] + list(wording.asks)
    if wording.acts_on_result:
        names += _acting_on_last_search(task, names)
    return in_order(task, list(dict.fromkeys(names)))


def in_order(task: ToolTask, names: Sequence[str]) -> list[str]:
    """Adds the searches that find identifiers, and sorts by the skills' order and the flow of results."""
    waiting: list[str] = []
    for name in names:
        waiting += [search for search in _searches_needed(task, name) if search not in [*names, *waiting]]
        waiting.append(name)
    ordered = []
    while waiting:
        free = (name for name in waiting if not any(_precedes(task, other, name) for other in waiting))
        ordered.append(next(free, waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def with_return_leg(task: ToolTask, steps: list[str]) -> list[str]:
    """Repeats the search of a round trip, and the booking that follows from it."""
    tools = task.session.tools
    for name in steps:
        if is_round_trip(tools[name], task.request, date.today()):
            leg = [name, *(other for other in steps if name in lookups(tools[other], tools).values())]
            # Last of all but what sums the trip up, so that a hotel is still sought where the first leg lands.
            end = len(steps) - (tools[steps[-1]].read_only and steps[-1] != name)
            return [*steps[:end], *leg, *steps[end:]]
    return steps


def closest_skill(skills: Sequence[Skill], names: Sequence[str]) -> Skill | None:
    def fit(skill: Skill) -> tuple[int, int]:
        return len(set(skill.sequence) & set(names)), -len(skill.sequence)

    return max((skill for skill in skills if fit(skill)[0]), key=fit, default=None)


def _acting_on_last_search(task: ToolTask, asked: Sequence[str]) -> list[str]:
    tools = task.session.tools
    searches = [*(task.session.name_of(call) for call in task.earlier_calls if not call.is_error), *asked]
    for search in reversed(searches):
        if takers := [name for name, tool in tools.items() if search in lookups(tool, tools).values()]:
            return [name for name in takers[:1] if name not in task.wording.refused]
    return []


def _searches_needed(task: ToolTask, name: str) -> list[str]:
    tools = task.session.tools
    focus = task.material(name).focus
    return [
        search
        for parameter, search in lookups(tools[name], tools).items()
        if not typed_identifier(parameter, focus)
        and not _refers_to_earlier_search(task, parameter, search, focus)
    ]


def _refers_to_earlier_search(task: ToolTask, parameter: str, search: str, focus: str) -> bool:
    """True for "book the second hotel"; false for "book a hotel in Rome" after a search for Oslo."""
    if not offered(parameter, task.earlier_calls):
        return False
    latest = [
        call for call in task.earlier_calls if task.session.name_of(call) == search and not call.is_error
    ]
    seen = words(" ".join(f"{call.arguments} {call.result}" for call in latest[-1:]))
    places = re.findall(r"\b(?:in|to|from) ([^\W\d]{3,})", focus)
    return all(word in seen or word in STOP_WORDS or stem(word) in VERBS for word in words(" ".join(places)))


def _precedes(task: ToolTask, first: str, second: str) -> bool:
    if first == second:
        return False
    one, other = task.session.tools[first], task.session.tools[second]
    feeds = bool(returned_names(one) & set(parameters_of(other)))
    is_fed = bool(returned_names(other) & set(parameters_of(one)))
    # Steps that don't depend on each other keep the order in which they were asked for.
    for skill in task.skills if feeds or is_fed else ():
        if first in skill.sequence and second in skill.sequence:
            return skill.sequence.index(first) < skill.sequence.index(second)
    return feeds and not is_fed
