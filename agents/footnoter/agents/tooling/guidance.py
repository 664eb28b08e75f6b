"""Narrows a small model's choices in a ReAct loop to those that move the task on."""

import re

from footnoter.agents.tooling.filling import Slots, question_for, slots_of, verified
from footnoter.agents.tooling.results import lookups, offered
from footnoter.agents.tooling.stated import stated_slots
from footnoter.agents.tooling.steps import asked_steps
from footnoter.agents.tooling.task import ToolTask
from footnoter.agents.tooling.wording import ADDS, FILE_NAME, QUOTED, Pattern, file_to_write
from footnoter.core.arguments import parameters_of, required_of
from footnoter.core.model import JsonObject
from footnoter.core.replies import object_schema

_MOST_FAILURES = 3
_SUM = r"^([0-9.+*/^%() -]|sqrt|log|sin|cos|tan|round|factorial){1,80}$"
_WRITTEN_SUM = re.compile(r"(?:^|is |ate |pute )([\d(][\d.,() ]*(?:[-+*/^×÷x][\d.,() ]+)+)(?:$|[?=]|and|,)")


class Guide:
    """A capable model is left free: every tool, and the right to finish at any time."""

    def __init__(self, task: ToolTask) -> None:
        self._task = task
        self._session = task.session
        self._asked = [name for name in asked_steps(task) if self._session.tools[name].policy != "deny"]

    def choices(self) -> JsonObject:
        """Argument schemas by tool. Empty when there is nothing left to do."""
        return {name: _without(self.schema(name), self.stated(name)) for name in self._names()}

    def stated(self, name: str) -> JsonObject:
        """The values that code reads from the request. After a failure, the model has its turn at them."""
        task, tool = self._task, self._session.tools[name]
        if not task.small or task.is_in_a_sequence(name) or name not in self._asked:
            return {}
        if any(call.is_error and self._session.name_of(call) == name for call in self._session.calls):
            return {}
        pattern = Pattern(name, tool)
        if pattern.is_calculator or ("path" in pattern.parameters and not self._follows_a_look_up(name)):
            return {}
        return stated_slots(tool, task.material(name)).settled

    def _follows_a_look_up(self, name: str) -> bool:
        """Then what a file is to hold is that result, whole."""
        calls = [call for call in self._session.calls[-1:] if not call.is_error]
        writes = not self._session.tools[name].read_only
        return writes and any(not {"path", "expression"} & set(call.arguments) for call in calls)

    def may_finish(self) -> bool:
        return not (self._task.small and self._asked)

    def checked(self, name: str, arguments: JsonObject) -> tuple[JsonObject, str]:
        """The arguments without invented values, and a question if that leaves one missing."""
        if name not in self._session.tools:
            return arguments, ""
        if not self._is_grounded(name):
            arguments = arguments | self.stated(name)
            return arguments, self.question_if_invented(name, arguments)
        tool = self._session.tools[name]
        kept = verified(tool, self._slots(name), arguments, self._task.material(name))
        missing = [parameter for parameter in required_of(tool) if parameter not in kept]
        return kept, question_for(tool, missing) if missing else ""

    def question_if_invented(self, name: str, arguments: JsonObject) -> str:
        """Only for a call that keeps or sends its text. A search may be worded freely."""
        tool, material = self._session.tools.get(name), self._task.material(name)
        invented = [
            parameter for parameter, value in arguments.items() if material.is_invented(parameter, value)
        ]
        return question_for(tool, invented) if invented and tool and not tool.read_only else ""

    def _names(self) -> list[str]:
        task, calls, tools = self._task, self._session.calls, self._session.tools
        if not task.small:
            return task.offered_tools
        failures = [(call.name, call.arguments) for call in calls if call.is_error]
        if len(failures) >= _MOST_FAILURES or any(failures.count(failure) > 1 for failure in failures):
            return []
        succeeded = {self._session.name_of(call) for call in [*task.done_before, *calls] if not call.is_error}
        if not self._asked:
            return [] if succeeded else task.related_tools
        left = [name for name in self._asked if name not in succeeded]
        if left and calls and calls[-1].is_error and (failed := tools.get(self._session.name_of(calls[-1]))):
            searches = [search for name, search in lookups(failed, tools).items() if not offered(name, calls)]
            return [search for search in searches if search not in succeeded] or left[:1]
        return left[:1]

    def _is_grounded(self, name: str) -> bool:
        """Tools that a skill covers take the person's values. Others take what the model works out."""
        return self._task.small and self._task.is_in_a_sequence(name)

    def _slots(self, name: str) -> Slots:
        return slots_of(self._session.tools[name], self._session.tools, self._task.material(name), small=True)

    def schema(self, name: str) -> JsonObject:
        tool = self._session.tools[name]
        if self._is_grounded(name):
            slots = self._slots(name)
            fixed = {parameter: {"const": value} for parameter, value in slots.settled.items()} | slots.open
            return object_schema({p: fixed[p] for p in parameters_of(tool) if p in fixed})
        parameters = parameters_of(tool)
        if not self._task.small:
            return object_schema(parameters, required_of(tool))
        parameters = {p: schema | self._narrowing(name, p) for p, schema in parameters.items()}
        # Whether a file's text is kept is not left to a small model.
        if "path" in parameters and parameters.get("append", {}).get("type") == "boolean":
            del parameters["append"]
            if ADDS.search(QUOTED.sub(" ", self._task.material(name).focus)):
                return object_schema(parameters | {"append": {"const": True}}, [*required_of(tool), "append"])
        return object_schema(parameters, required_of(tool))

    def _narrowing(self, name: str, parameter: str) -> JsonObject:
        """File names come from the request or from an error's suggestions, and a sum is only a sum."""
        focus = self._task.material(name).focus
        calls = [
            call for call in self._session.calls if self._session.name_of(call) == name and call.is_error
        ]
        if parameter == "path":
            failed = {call.arguments.get(parameter) for call in calls}
            # Only a file that the person named for writing is written, never one that they asked to read.
            if not self._session.tools[name].read_only:
                target = file_to_write(focus)
                return {"enum": [target]} if target and target not in failed else {}
            # In "copy a.txt to b.txt", only the first is to be read.
            writers = [n for n in self._asked if not self._session.tools[n].read_only]
            if any(self._task.material(n).focus == focus for n in writers):
                failed.add(file_to_write(focus))
            texts = [calls[-1].result if calls else "", focus, self._task.request]
            named = ([found for found in FILE_NAME.findall(text) if found not in failed] for text in texts)
            names = next((names for names in named if names), [])
            return {"enum": list(dict.fromkeys(names))} if names else {}
        if parameter == "content" and not re.search(rf"{QUOTED.pattern}|\bsay(?:s|ing)\b", focus):
            # What is to be saved straight after a sum is its result.
            results = offered("result", self._session.calls[-1:])
            return {"enum": [str(results[0].value)]} if results else {}
        if parameter == "expression" and Pattern(name, self._session.tools[name]).is_calculator:
            written = [] if calls else [text.strip() for text in _WRITTEN_SUM.findall(focus)]
            return {"enum": written} if len(written) == 1 and not self._session.calls else {"pattern": _SUM}
        return {}


def _without(schema: JsonObject, settled: JsonObject) -> JsonObject:
    """The model would have to write out a constant, token by token."""
    properties = {name: own for name, own in schema["properties"].items() if name not in settled}
    return object_schema(properties, [name for name in schema.get("required", ()) if name in properties])
