"""How plainly a clause asks for a tool that has no keywords: only a name, a description and a schema."""

import re

from footnoter.agents.tooling import wording as wd
from footnoter.agents.tooling.figures import numbers_in, place_numbers
from footnoter.agents.tooling.literals import DICE_NOTATION
from footnoter.core.arguments import parameters_of, required_of
from footnoter.core.clauses import asks_for_an_explanation, asks_to_know, sets_the_scene
from footnoter.core.payloads import without_payload
from footnoter.core.tools import Tool
from footnoter.core.units import dimension_of, unit_named
from footnoter.core.words import STOP_WORDS, stem, terms, words

# Words of a name or a docstring that would do for any tool.
_EMPTY = wd.VERBS | terms(
    "tool return returns result given specified provided input output value number text string use using "
    "calculate compute calc convert run another new simple arg args param default optional one two"
)
_ASKS_FOR_A_SUM = terms("calculate compute work convert turn write put spell encode pick")
# The stemmer knows only regular plurals.
_SINGULARS = {"die": "dice", "person": "peopl", "child": "children", "foot": "feet", "index": "indic"}


class Described(wd.Pattern):
    """One word in common is chance. It takes two signs: the tool's verb, its subject, or values that fit it."""

    def __init__(self, name: str, tool: Tool) -> None:
        super().__init__(name, tool)
        named = [stem(word) for word in wd.name_words(tool.name) if word not in STOP_WORDS]
        summary = re.split(r"\n\s*\n|\bArgs:", tool.description)[0][:200]
        self._name = set(named) - _EMPTY
        self._actions = {*named[:1], *map(stem, words(summary)[:1])} - wd.VERBS
        if len(named) > 1 and named[0] in terms(summary.partition(" ")[2]):
            # The "loan" of `loan_payment` is no verb, since the description has it as a noun.
            self._actions -= set(named[:1]) - set(map(stem, words(summary)[:1]))
        self._subject = set(named[1:] or named) - _EMPTY or self._name
        self._described = {term for term in terms(summary) - _EMPTY if not term.isdigit()} | self._name
        kinds = {p: schema.get("type") for p, schema in parameters_of(tool).items()}
        self._numbers = [p for p, kind in kinds.items() if kind in ("integer", "number", "array")]
        self._takes_text = any(kinds.get(p) == "string" for p in required_of(tool))
        self._converts_units = sum("unit" in wd.name_words(p) for p in kinds) == 2
        self.takes_questions = not self.acts

    def strength(self, clause: str, said: set[str], verbs: set[str]) -> float:
        clause = without_payload(clause)
        said = said | {_SINGULARS[word] for word in said & _SINGULARS.keys()}
        said |= {"dice"} if DICE_NOTATION.search(clause) else set()
        # A name such as `book_desk` is read as the bundled tools' are, and so is a file tool's.
        by_name = super().strength(clause, said, verbs) if self.verb or "path" in self.parameters else 0
        if by_name >= wd.CERTAIN and asks_for_an_explanation(clause):
            return 0
        if self.verb in wd.LOOKING or self.acts or "path" in self.parameters:
            return max(
                by_name, 0 if self.verb in wd.LOOKING or not self.acts else self._by_synonym(said, verbs)
            )
        return max(by_name, self._by_signs(clause, said, verbs))

    def _by_synonym(self, said: set[str], verbs: set[str]) -> float:
        return wd.NOUN * bool(self._subject & said and not verbs & wd.LOOKING)

    def _by_signs(self, clause: str, said: set[str], verbs: set[str]) -> float:
        shared, has_units = self._described & said, self._converts_units and _names_two_units(clause)
        is_ordered = bool(self._actions & wd.ordered_in(clause))
        if not (shared or has_units or is_ordered) or asks_for_an_explanation(clause):
            return 0
        is_named = bool(self._name) and self._name <= said
        on_subject = is_named or bool(self._subject & said) or len(shared) > 1
        fits = bool(place_numbers(self.tool, clause)[0])
        has_values = fits or self._has_values(clause)
        if has_units or (on_subject and has_values) or (is_ordered and fits):
            return (
                wd.CERTAIN - 0.1 + 0.1 * min(len(shared) + has_units, 3) if shared or has_units else wd.PLAIN
            )
        is_wanted = is_ordered or bool(verbs or said & _ASKS_FOR_A_SUM) or len(clause.split()) <= 4
        if is_ordered and (on_subject or (has_values and self._takes_text and not self._numbers)):
            return wd.PLAIN + 0.1 * len(shared)
        if (
            (is_named or len(shared) > 1)
            and is_wanted
            and not (asks_to_know(clause) or sets_the_scene(clause))
        ):
            return wd.PLAIN + 0.1 * len(shared)
        return wd.NOUN * bool(shared)

    def _has_values(self, clause: str) -> bool:
        if self._takes_text and not self._numbers:
            return bool(wd.QUOTED.search(clause) or wd.FILE_NAME.search(clause) or ": " in clause)
        needed = len(set(self._numbers) & set(required_of(self.tool)))
        return bool(self._numbers) and len(numbers_in(clause)) >= max(1, needed - 1)


def _names_two_units(clause: str) -> bool:
    """As "12 inches in cm" does. A clause that gives its own rate is a sum."""
    numbers = numbers_in(clause)
    if len(numbers) != 1 or not (given := numbers[0].unit):
        return False
    others = {unit_named(word) for word in re.findall(r"[^\W\d]{2,}", clause)} - {given, None}
    return dimension_of(given) in map(dimension_of, others)


def pattern_for(name: str, tool: Tool) -> wd.Pattern:
    return wd.Pattern(name, tool) if tool.keywords else Described(name, tool)
