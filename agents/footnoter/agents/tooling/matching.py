"""Finds the tools that a request asks for, clause by clause, by its words and by its meaning."""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from footnoter.agents.intents import (
    DOCUMENTS,
    GENERAL,
    QUESTION_MARGIN,
    REMARK,
    SMALL_TALK,
    Intents,
    Unlearned,
)
from footnoter.agents.tooling import wording as wd
from footnoter.agents.tooling.described import Described, pattern_for
from footnoter.agents.tooling.free_text import points_back
from footnoter.agents.tooling.refusals import sift
from footnoter.agents.tooling.results import returned_names
from footnoter.core.arguments import required_of
from footnoter.core.clauses import (
    asks_for_advice,
    asks_for_an_explanation,
    asks_to_know,
    clauses,
    orders_nothing,
    sets_the_scene,
)
from footnoter.core.tools import Skill, Tool
from footnoter.core.words import stem, words

_ONLY_WONDERS = re.compile(r"(?i)(?:how much|did|have (?:i|we)|what (?:would|does|will)|should|is|was)\b")
_STATEMENT = re.compile(r"(?i)(?:i['’]?m|i am|we['’]?re|we are|my|our)\b")
_ON_A_RESULT = re.compile(
    r"\b(?:book|reserve|buy|order|take|grab|get) (?:me )?"
    r"(?:it|that|this|them|the(?: \w+){1,2} one|the (?:cheapest|first|second|third|last))\b"
)

# What a mention adds to the score that a tool gets for the clause's meaning.
_NOUN_BONUS, _PLAIN_BONUS, _CERTAIN_BONUS = 0.15, 0.5, 1.0
_VERB_BONUS = 0.1
# For the tool of the clause before, when this one names none.
_CONTINUATION_BONUS = 0.15
_STATEMENT_MARGIN = 0.12
_NEAR_TIE = 0.08
_LEAST_SCORE = 0.25
_SURE = 0.5
_LEAST_FOR_THE_WHOLE = 0.15


@dataclass
class Wording:
    # The parts of the request that speak of each tool, by the tool's name.
    asks: dict[str, list[str]] = field(default_factory=dict)
    skills: list[Skill] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)
    # The clauses that ask to cancel or change something, when no tool can.
    impossible: list[str] = field(default_factory=list)
    # When none is asked for: the tools that no clause can mean.
    ruled_out: set[str] = field(default_factory=set)
    # A clause such as "book that one", which acts on whatever was last found.
    acts_on_result: str | None = None
    # The clauses that name a tool outright.
    plain_clauses: list[str] = field(default_factory=list)
    # Those that use a word of a look-up's, which must do when there are no embeddings.
    hinting_clauses: list[str] = field(default_factory=list)


def examples_of(tool: Tool) -> Sequence[str]:
    phrases = [*tool.examples, f"{' '.join(wd.name_words(tool.name))}: {tool.description[:200]}"]
    return phrases if tool.examples and tool.wiring != "sandbox" else Unlearned(phrases)


class Matcher:
    def __init__(self, tools: Mapping[str, Tool], skills: Sequence[Skill], intents: Intents) -> None:
        self._patterns = [pattern_for(name, tool) for name, tool in tools.items()]
        self._skills = skills
        self._in_sequences = {name for skill in skills if len(skill.sequence) > 1 for name in skill.sequence}
        for pattern in self._patterns:
            # A question about a party's budget is no step in arranging one.
            pattern.takes_questions &= pattern.name not in self._in_sequences
        self._speller = wd.Speller(tools, [keyword for skill in skills for keyword in skill.keywords])
        self._intents = intents
        # Prefixed, so that no tool's name can clash with a background class.
        self._examples = {f"/{name}": examples_of(tool) for name, tool in tools.items()}

    def using(self, intents: Intents) -> "Matcher":
        matcher = copy.copy(self)
        matcher._intents = intents
        return matcher

    def takes_question(self, clause: str) -> bool:
        return any(_takes_question(pattern, clause) for pattern in self._patterns)

    def read(self, request: str) -> Wording:
        """Blocks while it embeds the clauses."""
        wording = self._read_clauses(request, guessing=False)
        if not (wording.asks or wording.skills or wording.acts_on_result):
            wording = self._read_clauses(request, guessing=True)
        if not wording.asks and (pieces := clauses(request)):
            acting = {p.name for p in self._patterns if p.acts}
            wording.ruled_out = acting.intersection(*map(self.ruled_out, pieces))
            if all(map(asks_for_an_explanation, pieces)):
                # Shown a look-up, a small model would invent something to look up.
                known = [p for p in self._patterns if p.tool.keywords or p.tool.wiring == "sandbox"]
                wording.ruled_out |= {p.name for p in known if self._stands_alone(p)}
        return wording

    def claims(self, request: str, by_words_alone: bool) -> list[str]:
        if not (self._skills or any(map(self._named_in, clauses(request)))):
            return []
        wording = self._read_clauses(request, guessing=False)
        return wording.plain_clauses + wording.hinting_clauses * by_words_alone

    def _read_clauses(self, request: str, guessing: bool) -> Wording:
        """A guess goes by a faint likeness. It is made only when nothing is asked for more plainly."""
        sifted = sift(clauses(request), self._patterns, self._named_in)
        wording, wanted = Wording(refused=sifted.refused, impossible=sifted.impossible), sifted.wanted
        wording.plain_clauses += sifted.impossible
        verbs: set[str] = set()
        latest: list[wd.Pattern] = []
        advising = False
        for clause, kept in wanted:
            spoken = self._speller.spoken(kept)
            said = wd.topics(spoken)
            # "Book a flight and a hotel": the second clause borrows the first one's verb.
            verbs = wd.verbs_in(spoken) or (set() if asks_to_know(kept) else verbs)
            mentions = self._mentions(kept, said, verbs, latest)
            skills = [s for s in self._skills if any(set(map(stem, words(k))) <= said for k in s.keywords)]
            commands = any(s >= wd.CERTAIN or (s >= wd.PLAIN and not p.verb) for p, s in mentions.items())
            if advising and not (verbs or asks_to_know(kept)) and len(spoken) < 5 and not commands:
                # The tail of "what's the difference between a direct flight and a nonstop flight?"
                continue
            follows_on = [p for p in mentions if self._is_fed(p, wording) and asks_to_know(kept)]
            if advising := asks_for_advice(kept) and not follows_on:
                # "When should I book flights?" names a tool but wants none.
                skills = []
                mentions = {p: s for p, s in mentions.items() if s >= wd.CERTAIN or _takes_question(p, kept)}
            wording.skills += skills
            if skills or follows_on or any(strength >= wd.PLAIN for strength in mentions.values()):
                wording.plain_clauses.append(clause)
            elif any(p.tool.keywords and p.takes_questions for p in mentions) and not sets_the_scene(kept):
                wording.hinting_clauses.append(clause)
            if _ON_A_RESULT.search(" ".join(spoken)) and not mentions and not skills:
                wording.acts_on_result, latest = clause, []
            elif self._only_adds(kept, said, mentions, latest):
                latest = latest[-1:]
            elif chosen := follows_on[:1] or self._choose(
                kept,
                mentions,
                said & wd.ACTING,
                2 * _LEAST_SCORE if skills else _LEAST_SCORE,
                latest,
                guessing,
            ):
                latest = [*self._source_of(kept, chosen), *chosen]
            elif not skills and (searches := [p for p in self._patterns if p.searches_anything(kept)]):
                latest = searches[:1]
            elif asks_to_know(kept):
                latest = []
            for pattern in latest:
                wording.asks.setdefault(pattern.name, []).append(clause)
        if guessing and wanted and not (wording.asks or wording.skills or wording.acts_on_result):
            whole = ", ".join(kept for _, kept in wanted) + "?" * asks_to_know(wanted[-1][1])
            wording.asks = {p.name: [request] for p in self._choose(whole, {}, set(), _LEAST_FOR_THE_WHOLE)}
        for pattern in (p for p in self._patterns if p.name in wording.refused and p.name in wording.asks):
            # Someone who describes a flight but won't book it yet still wants the search.
            spoken_of = wording.asks.pop(pattern.name)
            for rival in self._patterns:
                if rival.is_rival_of(pattern) and rival.tool.read_only and rival.name not in wording.refused:
                    wording.asks.setdefault(rival.name, spoken_of)
        return wording

    def ruled_out(self, clause: str) -> set[str]:
        """The tools that the clause can't be asking for, however like their examples it sounds."""
        if all(_may_serve(pattern, clause, {}) for pattern in self._patterns):
            return set()
        spoken = self._speller.spoken(clause)
        mentions = self._mentions(clause, wd.topics(spoken), wd.verbs_in(spoken), [])
        return {p.name for p in self._patterns if not _may_serve(p, clause, mentions)}

    def _named_in(self, text: str) -> dict[wd.Pattern, float]:
        said = wd.topics(self._speller.spoken(text))
        return self._mentions(text, said, said & wd.VERBS, [])

    def _is_fed(self, pattern: wd.Pattern, wording: Wording) -> bool:
        """After "invite Ann and Bo", "what should I budget?" is no request for advice: the count is at hand."""
        known = {name for p in self._patterns if p.name in wording.asks for name in returned_names(p.tool)}
        needed = set(required_of(pattern.tool))
        return pattern.tool.read_only and bool(needed) and needed <= known and "path" not in needed

    def _source_of(self, clause: str, chosen: Sequence[wd.Pattern]) -> list[wd.Pattern]:
        """ "Copy a.txt to b.txt" must read before it writes."""
        files = set(wd.working_files(wd.QUOTED.sub(" ", clause)))
        if len(files) < 2:
            return []
        writers = [p for p in chosen if "path" in p.parameters and not p.tool.read_only]
        return [p for p in self._patterns if p.tool.read_only and any(map(p.is_rival_of, writers))][:1]

    def _mentions(
        self, clause: str, said: set[str], verbs: set[str], before: Sequence[wd.Pattern]
    ) -> dict[wd.Pattern, float]:
        found = {
            p: strength for p in self._patterns if said and (strength := p.strength(clause, said, verbs))
        }
        return {
            p: s
            for p, s in found.items()
            if not any(p.is_only_a_value_of(other, said) for other in [*found, *before])
        }

    def _choose(
        self,
        clause: str,
        mentions: Mapping[wd.Pattern, float],
        orders: set[str],
        least: float,
        before: Sequence[wd.Pattern] = (),
        guessing: bool = True,
    ) -> list[wd.Pattern]:
        """Every tool that is named outright, or else the one nearest in meaning. `orders` are its verbs."""
        meaning = self._intents.scores(clause, self._examples)
        scores = {}
        for pattern in self._patterns:
            score = meaning.get(f"/{pattern.name}", 0) + _bonus(mentions.get(pattern, 0))
            score += _VERB_BONUS * (pattern.verb in orders)
            score += _CONTINUATION_BONUS * (pattern in before and not mentions and not orders)
            scores[pattern] = score
        scores = {p: score for p, score in scores.items() if p in mentions or not p.lacks_its_subject(clause)}
        if not guessing:
            scores = {p: s for p, s in scores.items() if not self._is_a_guess(p, mentions.get(p, 0), s)}
        is_whole_question = least < _LEAST_SCORE and "?" in clause
        if is_whole_question or (orders_nothing(clause) and not orders) or _only_wonders(clause):
            scores = {p: scores[p] for p in scores if p.tool.read_only or (p in mentions and not p.acts)}
            mentions = {
                p: s for p in scores for named, s in mentions.items() if named is p or named.is_rival_of(p)
            }
        if not meaning:
            scores = {p: scores[p] + least for p in mentions if p in scores}
        # The request has come to a tool agent, so sounding like a question about documents says little.
        rivals = (
            [GENERAL]
            + [SMALL_TALK] * (not is_whole_question or asks_for_advice(clause))
            + [REMARK] * (not orders and least >= _LEAST_SCORE)
        )
        bar = max([least, *(meaning.get(label, 0) for label in rivals)])
        margin = QUESTION_MARGIN * asks_for_advice(clause)
        # Acting on likeness alone takes more: it must not sound more like a remark about the person's affairs.
        unasked = max(bar + margin, meaning.get(DOCUMENTS, 0)) + _STATEMENT_MARGIN * bool(
            _STATEMENT.match(clause)
        )
        bars = {
            p: bar + margin * (not _takes_question(p, clause))
            if p.tool.read_only or p in mentions or orders
            else unasked
            for p in scores
        }
        passing = sorted((p for p in scores if scores[p] > bars[p]), key=lambda p: -scores[p])
        chosen: list[wd.Pattern] = []
        for pattern in passing:
            is_named = mentions.get(pattern, 0) >= wd.PLAIN and self._goes_with(pattern, chosen)
            if (not chosen or is_named) and not any(map(pattern.is_rival_of, chosen)):
                # Between searching and booking, or reading and writing, a near tie goes to the harmless one.
                close = [
                    p for p in passing if p.is_rival_of(pattern) and scores[pattern] - scores[p] < _NEAR_TIE
                ]
                may_yield = not (orders or pattern.tool.read_only)
                chosen.append(next((p for p in close if p.tool.read_only and may_yield), pattern))
        # "Count the words in essay.txt" reads before it counts.
        return sorted(chosen, key=_turn_of)

    def _stands_alone(self, pattern: wd.Pattern) -> bool:
        return not (
            pattern.name in self._in_sequences or pattern.is_calculator or "path" in pattern.parameters
        )

    def _is_a_guess(self, pattern: wd.Pattern, strength: float, score: float) -> bool:
        if not self._stands_alone(pattern):
            return False
        return strength < wd.PLAIN if isinstance(pattern, Described) else not strength and score < _SURE

    def _only_adds(
        self, clause: str, said: set[str], mentions: Mapping[wd.Pattern, float], before: Sequence[wd.Pattern]
    ) -> bool:
        """As "loans in Ireland" does, after "search the web for grants and"."""
        is_a_request = said & wd.VERBS or asks_to_know(clause) or points_back(clause)
        is_named = any(s >= wd.PLAIN and (s >= wd.CERTAIN or not p.verb) for p, s in mentions.items())
        return bool(before) and self._stands_alone(before[-1]) and not (is_a_request or is_named)

    def _goes_with(self, pattern: wd.Pattern, chosen: Sequence[wd.Pattern]) -> bool:
        """A clause may name a flight and a hotel, but "review this pull request" is one call, not two."""
        if any(p.needs == "address" for p in [pattern, *chosen]):
            # What another server looks up may be what is to be sent.
            return all(
                p.tool.server != pattern.tool.server and (p.tool.read_only or pattern.tool.read_only)
                for p in chosen
            )
        others = [p for p in [pattern, *chosen] if "path" not in p.parameters]
        return len(others) < 2 or all(p.name in self._in_sequences for p in others)


def _turn_of(pattern: wd.Pattern) -> int:
    if "path" in pattern.parameters or pattern.needs == "address":
        return -1 if pattern.tool.read_only else 1
    return 0


def _takes_question(pattern: wd.Pattern, clause: str) -> bool:
    return pattern.takes_questions and not asks_for_an_explanation(clause)


def _only_wonders(clause: str) -> bool:
    """ "Did I book it?" holds an order's verb but gives none. "Is it possible to book it?" does."""
    return bool(_ONLY_WONDERS.match(clause)) and (orders_nothing(clause) or not asks_to_know(clause))


def _may_serve(pattern: wd.Pattern, clause: str, mentions: Mapping[wd.Pattern, float]) -> bool:
    if pattern.acts and orders_nothing(clause):
        return mentions.get(pattern, 0) >= wd.PLAIN and not asks_to_know(clause)
    return pattern in mentions or not pattern.lacks_its_subject(clause)


def _bonus(strength: float) -> float:
    if strength >= wd.CERTAIN:
        return _CERTAIN_BONUS + (strength - wd.CERTAIN) / 2
    return _PLAIN_BONUS if strength >= wd.PLAIN else _NOUN_BONUS * bool(strength)
