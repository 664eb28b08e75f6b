"""Splits a message into its requests, and finds the specialist agent for each, if there is one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from footnoter.agents.base import Agent
from footnoter.agents.intents import (
    BACKGROUND,
    DOCUMENTS,
    GENERAL,
    QUESTION_MARGIN,
    REMARK,
    SMALL_TALK,
    Intents,
    Scores,
    Unlearned,
)
from footnoter.agents.tooling.literals import EMAIL
from footnoter.agents.tooling.wording import ADDS, ARITHMETIC, FILE_NAME, INTO_A_FILE, VERBS, working_files
from footnoter.core.clauses import asks_for_advice, asks_to_know, clauses, orders_nothing, sets_the_scene
from footnoter.core.computing import compute
from footnoter.core.payloads import without_payload
from footnoter.core.words import stem, terms, words
from footnoter.orchestrator.planning import cues

INTERNAL = "internal_agent"
EXTERNAL = "external_agent"

_LEAST_SCORE = 0.25
SURE = 0.55
_LIKELY = 0.42
_CLAIM_BONUS = 0.45
# A clause is read in the light of the whole message, since "for 45 people" could belong to anything.
_WEIGHT_OF_THE_WHOLE = 0.4
_CLOSE_CALL = 0.04
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Part:
    text: str
    # None when it is for the documents or general knowledge.
    specialist: str | None = None
    # Whether the specialist claimed it by its words, not just by its meaning.
    claimed: bool = False
    # When it is a close call: the other reading, with EXTERNAL standing for both general agents.
    rival: str | None = None
    # How much more it sounds like a question for someone's documents than one of general knowledge.
    leaning: float = 0.0
    # The winner's. Around SURE for a clear likeness, and twice that when the words name it too.
    score: float = 0.0


@dataclass(frozen=True)
class Routing:
    # Empty for small talk.
    parts: list[Part]
    # Every specialist, nearest first.
    ranked: list[str]


async def route(message: str, agents: Sequence[Agent], intents: Intents) -> Routing:
    return await compute(lambda: _Reading(message, agents, intents).routing())


class _Reading:
    def __init__(self, message: str, agents: Sequence[Agent], intents: Intents) -> None:
        self._message = message
        self._intents = intents
        self._specialists = [agent for agent in agents if agent.name not in (INTERNAL, EXTERNAL)]
        self._claims = {agent.name: set(agent.claims(message)) for agent in self._specialists}
        self._examples = {
            f"{agent.name}/{position}": group
            for agent in self._specialists
            for position, group in enumerate(agent.example_groups())
        }
        # Those that the classifier has not learned, and so gives to whichever class is nearest.
        self._unlearned = {
            label.rpartition("/")[0]
            for label, group in self._examples.items()
            if isinstance(group, Unlearned)
        }
        self._clauses = clauses(message)
        self._ruled_out = {
            clause: {f"{a.name}/{n}" for a in self._specialists for n in a.groups_ruled_out(clause)}
            for clause in self._clauses
        }
        self._never_meant = set.intersection(*self._ruled_out.values()) if self._clauses else set()
        self._scored: dict[str, Scores] = {}
        self._whole = self._meaning(message)

    def routing(self) -> Routing:
        parts: list[Part] = []
        remarks: list[str] = []
        for clause in self._clauses:
            part = self._read(clause)
            if part and not (parts and part.specialist and part.specialist == parts[-1].specialist):
                parts.append(replace(part, text=", ".join([*remarks, clause])))
                remarks = []
            elif parts:
                surer = max(parts[-1], part or parts[-1], key=lambda p: (p.claimed, p.score))
                parts[-1] = replace(surer, text=f"{parts[-1].text}, {clause}")
            else:
                remarks.append(clause)
        parts = [each for part in self._without_strays(parts) for each in self._with_its_partners(part)]
        if not any(part.specialist for part in parts):
            whole = self._decide(self._message, self._whole, claimants=set())
            if whole.specialist or len(parts) < 2:
                parts = [] if not whole.specialist and self._is_small_talk() else [whole]
        return Routing(parts, sorted(self._claims, key=lambda name: -self._whole[name]))

    def _without_strays(self, parts: list[Part]) -> list[Part]:
        """A second specialist needs more than a passing likeness, as it would act unasked."""
        chosen = {part.specialist for part in parts if part.specialist}
        if len(chosen) < 2:
            return parts
        main = max(
            chosen,
            key=lambda name: (any(p.claimed for p in parts if p.specialist == name), self._whole[name]),
        )
        return [
            part
            if part.specialist is None
            or part.claimed
            or (part.score >= SURE and part.specialist not in self._unlearned)
            else replace(part, specialist=main)
            for part in parts
        ]

    def _read(self, clause: str) -> Part | None:
        """None for a clause that only adds to its neighbours."""
        if cues.only_names_a_source(clause):
            return None
        claimants = {name for name, claimed in self._claims.items() if clause in claimed}
        own = self._meaning(clause)
        is_complete = asks_to_know(clause) or bool(set(map(stem, words(clause)[:3])) & VERBS)
        weight = _WEIGHT_OF_THE_WHOLE / (3 if is_complete and len(clause.split()) > 4 else 1)
        scores = {name: own[name] + weight * (self._whole[name] - own[name]) for name in own}
        part = self._decide(clause, scores, claimants)
        if part.specialist:
            is_sure = own[part.specialist] >= SURE
            says_enough = len(clause.split()) >= _FEWEST_WORDS - is_sure and not sets_the_scene(clause)
            part = replace(part, score=max(part.score, own[part.specialist]))
            return part if part.claimed or says_enough else None
        # After "split 90 euros three ways", the question "how much is that?" is no request of its own.
        acting = any(self._whole[name] > max(self._whole[GENERAL], _LIKELY) for name in self._claims)
        has_a_subject = (
            max(own[GENERAL], own[DOCUMENTS]) == max(own.values()) > _LEAST_SCORE and len(terms(clause)) > 2
        )
        is_vague = max(own[GENERAL], own[DOCUMENTS]) < _LIKELY and not (
            has_a_subject and asks_for_advice(clause)
        )
        if acting and (is_vague or cues.asks_about_that(clause)):
            return None
        asks = asks_to_know(clause) or cues.asks_to_be_told(clause)
        stands_alone = (
            own[GENERAL] > max(own[REMARK], own[SMALL_TALK], _LEAST_SCORE) and len(clause.split()) > 4
        )
        return replace(part, leaning=own[DOCUMENTS] - own[GENERAL]) if asks or stands_alone else None

    def _with_its_partners(self, part: Part) -> list[Part]:
        """ "Email the weather in Oslo to ann@example.org" is one clause for two agents, the look-up first."""
        asking = without_payload(part.text)
        address = EMAIL.search(asking)
        if not part.claimed or not (address or (INTO_A_FILE.search(asking) and not ADDS.search(asking))):
            return self._with_working_file(part)
        claimants = [a for a in self._specialists if any(c in part.text for c in self._claims[a.name])]
        senders = [a.name for a in claimants if address and a.claims(f"send this to {address[0]}")]
        sources = [a.name for a in claimants if a.takes_question(part.text) and a.name not in senders]
        if not sources or (address and part.specialist not in (*sources, *senders)):
            return self._with_working_file(part)
        source = replace(part, specialist=max(sources, key=self._whole.__getitem__), rival=None)
        return [*self._with_working_file(source), *(replace(source, specialist=name) for name in senders[:1])]

    def _with_working_file(self, part: Part) -> list[Part]:
        """ "Remind the people in guests.txt" also needs the agent that reads the file, and needs it first."""
        files = " ".join(working_files(part.text))
        if not part.specialist or not files:
            return [part]
        keepers = [agent.name for agent in self._specialists if agent.claims(files)]
        if not keepers or part.specialist in keepers:
            return [part]
        filing = replace(part, specialist=keepers[0], claimed=True, rival=None)
        return [part, filing] if INTO_A_FILE.search(part.text) else [filing, part]

    def _decide(self, text: str, meaning: Scores, claimants: set[str]) -> Part:
        scores = {EXTERNAL: max(_LEAST_SCORE, *(meaning[label] for label in BACKGROUND))}
        is_advice = asks_for_advice(text)
        for agent in self._specialists:
            named = _is_named(agent, text)
            scores[agent.name] = meaning[agent.name] + _CLAIM_BONUS * (agent.name in claimants) + named
            if is_advice and agent.acts and agent.name not in claimants:
                is_usual = agent.takes_question(text) and agent.name not in self._unlearned
                scores[agent.name] -= QUESTION_MARGIN * (not is_usual)
        # A keyword may be shared, as "night" is by hotels and parties. A clear likeness to another outweighs it.
        is_literal = FILE_NAME.search(text) or ARITHMETIC.search(text)
        for name in claimants:
            is_for_documents = meaning[DOCUMENTS] > max(_LIKELY, 1.5 * meaning[name]) and not is_literal
            if name in self._unlearned:
                scores[name] += _CLAIM_BONUS
            elif is_for_documents or any(
                meaning[other] > max(SURE, 2 * meaning[name]) for other in self._claims
            ):
                scores[name] -= _CLAIM_BONUS
        first, *others = sorted(scores, key=lambda name: -scores[name])
        rival = others[0] if others and scores[first] - scores[others[0]] < _CLOSE_CALL else None
        specialist = None if first == EXTERNAL else first
        return Part(
            text, specialist, first in claimants, rival, meaning[DOCUMENTS] - meaning[GENERAL], scores[first]
        )

    def _meaning(self, text: str) -> Scores:
        if text not in self._scored:
            self._scored[text] = self._score(text)
        return self._scored[text]

    def _score(self, text: str) -> Scores:
        """A score for each specialist and background class."""
        scores = self._intents.scores(text, self._examples)
        unmeant = self._ruled_out.get(text, self._never_meant)
        scores |= dict.fromkeys(unmeant & scores.keys(), 0.0)
        meaning = {label: scores.get(label, 0.0) for label in BACKGROUND}
        by_agent: dict[str, list[float]] = defaultdict(list)
        for label, score in scores.items():
            by_agent[label.rpartition("/")[0]].append(score)
        for agent in self._specialists:
            own = sorted(by_agent[agent.name])
            # Two of an agent's tools may share the credit, as searching and booking do.
            shared = max([0, *own[-2:-1]]) / 2 * (agent.name not in self._unlearned)
            meaning[agent.name] = own[-1] + shared if own else _shared_words(text, agent)
        return meaning

    def _is_small_talk(self) -> bool:
        others = max(score for label, score in self._whole.items() if label not in (SMALL_TALK, REMARK))
        if "?" in self._message or any(asks_to_know(c) and not cues.exclaims(c) for c in self._clauses):
            return self._whole[SMALL_TALK] > max(SURE, 3 * others)
        meanings = map(self._meaning, self._clauses)
        if len(self._clauses) > 1 and all(m[SMALL_TALK] == max(m.values()) > _LEAST_SCORE for m in meanings):
            return True
        if self._whole[SMALL_TALK] > others and all(map(sets_the_scene, self._clauses)):
            return True
        # A few bare words are more likely a search than a remark.
        is_chat = len(self._message.split()) > 3 or any(map(orders_nothing, self._clauses))
        chat = self._whole[SMALL_TALK] + self._whole[REMARK] / 2 * is_chat
        return (
            chat > max(_LIKELY, (1.5 if is_chat else 2) * others) and self._whole[SMALL_TALK] > _LEAST_SCORE
        )


def _is_named(agent: Agent, text: str) -> bool:
    """As in "ask the weather agent" or "use the travel tools"."""
    said = terms(text)
    name = terms(agent.name) - {"agent", "custom"}
    return bool(name) and name <= said and (not agent.acts or bool(said & {"agent", "tool", "server"}))


def _shared_words(text: str, agent: Agent) -> float:
    """Stands in for meaning when there are no embeddings. One shared word is chance."""
    asked = terms(text)
    shared = max(len(asked & terms(example)) for example in (agent.description, *agent.examples))
    return max(0, shared - 1) / (len(asked) + 1)
