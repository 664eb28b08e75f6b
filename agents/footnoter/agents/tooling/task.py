"""One tool agent's work on one step: what every strategy is given, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from footnoter.agents.caller import ModelCaller
from footnoter.agents.history import without_labels
from footnoter.agents.tooling.filling import Material
from footnoter.agents.tooling.matching import Wording
from footnoter.agents.tooling.session import ToolSession
from footnoter.agents.tooling.shortlist import shortlist
from footnoter.agents.tooling.wording import shared_terms
from footnoter.core.arguments import compact, parameters_of, signature
from footnoter.core.memory import Remembered
from footnoter.core.results import ToolCall, Turn
from footnoter.core.tools import Skill
from footnoter.core.words import terms

DEFAULT_MAX_STEPS = 10


@dataclass(frozen=True)
class Ending:
    # The model's own last word, if it gave one.
    answer: str = ""
    # Something that only the person can supply.
    question: str = ""
    out_of_steps: bool = False
    warnings: Sequence[str] = ()


@dataclass
class ToolTask:
    request: str
    session: ToolSession
    model: ModelCaller
    # Only the person's own words choose tools. Documents and results may supply values, never steps.
    wording: Wording
    # The planner's words for this agent's share of the request. They guide the model but are no source of values.
    part: str = ""
    skills: Sequence[Skill] = ()
    max_steps: int = DEFAULT_MAX_STEPS
    # What earlier steps found in the person's documents.
    notes: str = ""
    read_documents: bool = False
    # The answer of the step before, or of the turn that the request points back at: the "it" of "email it".
    handed: str = ""
    earlier_calls: Sequence[ToolCall] = ()
    last_turn: Turn | None = None
    # When the request was cut short by a question: the person's reply, and what was done before it.
    reply: str = ""
    done_before: Sequence[ToolCall] = field(default=())
    facts: Sequence[Remembered] = ()

    @property
    def small(self) -> bool:
        return self.model.profile.small

    @property
    def has_steps_left(self) -> bool:
        return len(self.session.calls) < self.max_steps

    @cached_property
    def offered_tools(self) -> list[str]:
        usable = {name: tool for name, tool in self.session.tools.items() if tool.policy != "deny"}
        asked = [name for name in self.wording.asks if name in usable]
        return shortlist(self.request, usable, asked, 7 if self.small else 32)

    @cached_property
    def related_tools(self) -> list[str]:
        """Those that share any word with the request. A small model would find a use for the others too."""
        unwanted = self.wording.refused | self.wording.ruled_out
        return [
            name
            for name in self.offered_tools
            if name not in unwanted and shared_terms(self.request, self.session.tools[name])
        ]

    def has_skill_for(self, name: str) -> bool:
        return any(name in skill.sequence for skill in self.skills)

    def is_in_a_sequence(self, name: str) -> bool:
        """Then its values may come from the other steps' clauses and results."""
        return any(name in skill.sequence for skill in self.skills if len(skill.sequence) > 1)

    def material(self, name: str, rules: Sequence[str] = ()) -> Material:
        focus = ", ".join(filter(None, [*self.wording.asks.get(name, ()), self.wording.acts_on_result]))
        calls = [*self.done_before, *self.session.calls]
        return Material(
            self.request,
            f"{focus} {self.reply}",
            self.notes,
            calls,
            self.earlier_calls,
            rules,
            facts=self.facts,
            passage=self._passage(name),
            handed=self.handed,
            reply=self.reply,
            copies_documents=self.small and self.read_documents,
        )

    def _passage(self, name: str) -> str:
        """The tool's clauses as they were written, with the "and" or the comma that splitting dropped."""
        passage, position = "", 0
        for clause in self.wording.asks.get(name, ()):
            start = max(position, self.request.find(clause, position))
            gap = self.request[position:start]
            passage += (gap if not terms(gap) else ", ") * bool(passage) + clause
            position = start + len(clause)
        return passage.removesuffix(f"\n{self.reply}") if self.reply else passage

    def tool_list(self) -> str:
        lines = []
        for name in self.offered_tools:
            tool = self.session.tools[name]
            lines.append(
                f"{signature(tool, name)}: {self.model.clip(tool.description, 40 if self.small else 200)}"
            )
            if not self.small:
                described = {
                    p: s["description"] for p, s in parameters_of(tool).items() if "description" in s
                }
                lines += [f"  {parameter}: {text}" for parameter, text in described.items()]
        return "\n".join(lines)

    def observed(self, call: ToolCall) -> str:
        """A result as the model sees it, cut visibly to its share of the context."""
        budget = 250 if self.small else max(250, self.model.profile.context_tokens // (2 * self.max_steps))
        text = self.model.clip(call.result, budget)
        cut = " (cut short)" if text != call.result else ""
        return f"{'Error' if call.is_error else 'Result'}{cut}: {text}"

    def briefing(self, with_notes: bool = True, with_calls: bool = True) -> str:
        """The request, with the conversation's and this step's calls so far."""
        notes = self.model.clip(self.notes, 300 if self.small else 3000) if with_notes else ""
        lines = [f"Notes from the documents: {notes}"] if notes else []
        if self.facts and not self.small:
            said = " ".join(f"“{fact.text}”" for fact in self.facts)
            lines.append(f"The user said before (use it only for what the task leaves out): {said}")
        if self.last_turn and not self.small:
            # The task may be the reply to a question that the model asked in its own words.
            lines.append(f"Earlier request: {self.model.clip(self.last_turn.query, 200)}")
            lines.append(
                f"Earlier answer: {self.model.clip(without_labels(self.last_turn.result.answer), 200)}"
            )
        for label, calls in (
            ("Earlier", self.earlier_calls[-3:]),
            ("Done", [*self.done_before, *(self.session.calls if with_calls else ())]),
        ):
            lines += [
                f"{label}: {self.session.name_of(c)} {compact(c.arguments)}\n{self.observed(c)}"
                for c in calls
            ]
        return "\n".join(
            [*lines, f"Task: {self.request}", *([f"Your part: {self.part}"] if self.part else [])]
        )
