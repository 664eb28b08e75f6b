"""How plainly a clause's words name each tool, from its name and keywords alone."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from footnoter.agents.tooling import literals
from footnoter.agents.tooling.dates import without_dates
from footnoter.core.arguments import parameters_of
from footnoter.core.clauses import asks_for_advice, asks_for_an_explanation, asks_to_know, orders_nothing
from footnoter.core.payloads import without_payload
from footnoter.core.tools import Tool
from footnoter.core.words import STOP_WORDS, stem, terms, words

LOOKING = frozenset(
    map(stem, words("search find look show list check browse see view available options any"))
)
ACTING = frozenset(
    map(
        stem,
        words("book reserve buy purchase order rent hire arrange take grab secure send make create generate"),
    )
)
# The last ones go with looking as well as with acting.
VERBS = (
    LOOKING
    | ACTING
    | frozenset(map(stem, words("get need want give sort organise organize plan set add like")))
)

# How plain a mention is: a bare noun, a noun with a fitting verb or a whole phrase, and a sum or a file name.
NOUN, PLAIN, CERTAIN = 1, 3, 4

_SCENE_SETTING = frozenset(
    {"at", "near", "about", "to", "from", "with", "of", "for", "in", "on", "after", "before"}
)
_DETERMINERS = frozenset({"the", "my", "our", "that", "this"})
QUOTED = re.compile(r""""[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)""")
_COMPOUND = re.compile(r"(?<![\w-])[A-Za-z]+(?:-[A-Za-z]+)+")
_ORDER = re.compile(r"(?:^|\b(?:please|pls|you|to|now|then|use|call|run)(?: the)? )(?=(\w+))")
ARITHMETIC = re.compile(
    r"[\d)] ?(?:[*×÷^+]|x(?= ?\d)|\*\*| [-/] ) ?[\d(]|\d ?% of |^(?!\d{4}-\d\d-)[\d .,()]+(?:[/-][\d .,()]+)+[=?]*$"
)
FILE_NAME = re.compile(
    r"(?<![\w@./-])[\w/-]+\.(?:txt|md|csv|tsv|json|log|ics|ya?ml|toml|ini|py|js|html|xml)\b", re.I
)
INTO_A_FILE = re.compile(rf"(?:\binto|(?<!according )\bto|->|>) ?({FILE_NAME.pattern})", re.I)
_AS_A_FILE = re.compile(rf"\b(?:as|called|named|in) ({FILE_NAME.pattern})", re.I)
# What is to be kept is an earlier step's outcome, so the file can only be where it goes.
_KEEPS_AN_OUTCOME = re.compile(
    r"(?i)(?:(?:please|and|then|now) )*(?:write|save|store|put|note|jot|record|stick|dump|keep)\b"
    r"[\w ,'’-]*?\b(?:you \w+(?: out)?|results?|findings|links|hits|answers?|summary|notes|report|overview|them|it)"
    rf"(?: down| up)? (?:in|into|to|as) (?:(?:a|the) (?:new )?file (?:called |named )?)?{FILE_NAME.pattern}[\s.!]*$"
)
_FIGURE = re.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|dozen|hundred|thousand"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|million|pi|halve|triple)\b"
)
ADDS = re.compile(r"(?i)\b(?:append|add(?! (?:\w+ )?up)|jot|note|log|end of|bottom of)\b(?!\.\w)")
_RUN_IT = re.compile(r"(?i)(?:(?:and|then|now|please) )*run (?:it|that|this)(?: again| for me| please)?\W*")
_LOOKS_UP = LOOKING | {"get", "fetch"}
_PASSES_ON = re.compile(
    r"(?i)\b(?:e-?mail|mail|send|save|write|put|store) (?:\S+ )?(?:the|today['’]s|tomorrow['’]s) "
)
_RESULT_INTO_A_FILE = re.compile(r"(?i)\b(?:it|them|that|results?|findings) (?:in)?to \S+\.\w")
_SEARCHES = re.compile(
    r"(?i)(?:(?:please|can you|could you|now) )*(?:search|research|look up|find out about)\b"
    r"(?! (?:in |through )?(?:my|our)\b)"
)
_WRITES_TO_SOMEONE = terms("email mail message write send forward")
# A tool takes questions when this share of its examples are worded as requests for advice.
_SHARE_OF_QUESTIONS = 0.12
_WORDS_KEPT = 512


def working_files(clause: str) -> list[str]:
    """The files that it names, unless they are a repository's or stand in text that it hands over."""
    asking = without_payload(clause)
    found = FILE_NAME.findall(asking)
    return INTO_A_FILE.findall(asking) if found and literals.repositories_in(asking) else found


def ordered_in(clause: str) -> set[str]:
    """The stems of the words that stand where an order's verb would."""
    return set(map(stem, _ORDER.findall(clause.lower())))


def file_to_write(clause: str) -> str | None:
    """Of the files that a clause names, the one that receives: b.txt in "put into b.txt what a.txt says"."""
    clause = QUOTED.sub(lambda m: m[0] if FILE_NAME.fullmatch(m[0][1:-1]) else " ", clause).replace('"', "")
    named = INTO_A_FILE.findall(clause)[-1:] or _AS_A_FILE.findall(clause) or FILE_NAME.findall(clause)[-1:]
    return named[0] if named else None


def name_words(name: str) -> list[str]:
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def shared_terms(request: str, tool: Tool) -> int:
    return len(terms(request) & terms(" ".join([*name_words(tool.name), tool.description])) - VERBS)


class Pattern:
    """The ways in which people name one tool."""

    def __init__(self, name: str, tool: Tool) -> None:
        self.name = name
        self.tool = tool
        parts = [stem(word) for word in name_words(tool.name)] or [name]
        self.verb = parts[0] if parts[0] in VERBS and len(parts) > 1 else None
        self.head = parts[-1] if self.verb else parts[0]
        self.whole = set(parts)
        self.phrases = [self.whole, *(set(map(stem, words(k))) for k in tool.keywords if words(k))]
        self.parameters = {stem(word) for parameter in parameters_of(tool) for word in name_words(parameter)}
        # A third party's tool that doesn't say it is read-only may still only answer questions.
        self.acts = not tool.read_only and (self.verb in ACTING or bool(tool.examples))
        self._looked_up = set(parts[1:]) if parts[0] in _LOOKS_UP and not tool.examples else set()
        self.needs = literals.kind_needed(tool)
        self.is_calculator = stem("expression") in self.parameters and self.needs != "formula"
        # The "read" of `read_emails` and the "quality" of `get_air_quality` name no tool by themselves.
        self._head_names_it = (
            {self.head} in self.phrases or not tool.keywords or (self.verb and len(parts) == 2)
        )
        # "Will it rain in Oslo?" is how one asks for the weather, where "when should I fly?" asks for no flight.
        self.takes_questions = (
            tool.read_only
            and not (self.is_calculator or "path" in self.parameters or self.verb in LOOKING)
            and sum(map(asks_for_advice, tool.examples)) > _SHARE_OF_QUESTIONS * len(tool.examples)
        )

    def answers(self, said: set[str]) -> bool:
        """As `get_weather` does a question about the weather. A tool with examples is told by those instead."""
        return bool(self._looked_up) and self._looked_up <= said

    def searches_anything(self, clause: str) -> bool:
        """A search that names no place to look, nor any other tool's subject, is one of the web."""
        return {"web", "search"} <= self.whole and bool(_SEARCHES.match(clause))

    def lacks_its_subject(self, clause: str) -> bool:
        """Unless it is named, a file tool needs a file to be spoken of, and a calculator a figure."""
        if self.needs and asks_to_know(clause) and not literals.gives_value(self.needs, clause):
            return self.needs != "formula" or not _FIGURE.search(clause)
        return "path" in self.parameters or (
            self.is_calculator and not _FIGURE.search(without_dates(without_payload(clause)))
        )

    def strength(self, clause: str, said: set[str], verbs: set[str]) -> float:
        by_words = self._by_words(without_payload(clause), said, verbs)
        if not self.needs:
            return max(by_words, PLAIN) if by_words and self._writes_on_its_subject(clause) else by_words
        if self.needs == "code" and _RUN_IT.fullmatch(clause):
            return PLAIN
        if not literals.gives_value(self.needs, clause):
            return (
                0
                if asks_to_know(clause) or (self.needs == "formula" and ARITHMETIC.search(clause))
                else by_words
            )
        if self.needs == "formula":
            return CERTAIN + 0.5
        if asks_for_an_explanation(clause) and self.needs != "repository":
            return 0
        if self.needs == "address":
            writes = said & _WRITES_TO_SOMEONE or '""' in without_payload(clause)
            return (
                PLAIN
                if writes and not said & terms("remind nudge invite invitation from")
                else min(by_words, NOUN)
            )
        hands_over = self.needs == "code" or (
            self.needs == "language" and QUOTED.search(without_payload(clause))
        )
        return CERTAIN + by_words / 10 if by_words or hands_over else NOUN

    def _writes_on_its_subject(self, clause: str) -> bool:
        """ "Remind bo@example.com" could be any email. That it is about the party makes it the party server's."""
        return (
            bool(self.parameters & _WRITES_TO_SOMEONE)
            and bool(literals.EMAIL.search(clause))
            and not orders_nothing(clause)
            and stem(self.tool.server) in terms(literals.EMAIL.sub(" ", clause))
        )

    def _by_words(self, clause: str, said: set[str], verbs: set[str]) -> float:
        if self.is_calculator:
            said = said - self._only_in_compounds(clause)
        longest = max((len(phrase) for phrase in self.phrases if phrase <= said | verbs), default=0)
        has_head = bool(self._head_names_it) and self.head in said
        mentioned = has_head or longest > 0
        if self.is_calculator and ARITHMETIC.search(clause):
            return 0 if literals.has_algebra(clause) or literals.CODE.search(clause) else CERTAIN
        if self.answers(said) and asks_to_know(clause):
            return CERTAIN
        if "path" in self.parameters:
            if _KEEPS_AN_OUTCOME.match(clause):
                return 0 if self.tool.read_only else CERTAIN + 0.5
            if files := working_files(clause):
                if self.tool.read_only and len(files) == 1 and _RESULT_INTO_A_FILE.search(clause):
                    return 0
                # A file is written only when the words say so, since a wrong guess would destroy it.
                mentioned = mentioned or (not self.tool.read_only and bool(INTO_A_FILE.search(clause)))
                return CERTAIN + 0.5 * mentioned if mentioned or self.tool.read_only else 0
            mentioned = mentioned and "file" in said and not literals.repositories_in(clause)
        looks, acts = bool(verbs & LOOKING), bool(verbs & ACTING)
        wrong_verb = (self.verb in LOOKING and acts and not looks) or (
            self.verb in ACTING and looks and not acts and not self.tool.read_only
        )
        if not mentioned or wrong_verb:
            return 0
        # "Invite Bob" gives an order, where "that invitation" only names a thing.
        as_an_order = not self.verb and has_head and self.head in ordered_in(clause)
        # "Email the weather to Bo" asks for it too, and "email Bo about the weather" does not.
        if self.verb == "get" and (passing := _PASSES_ON.search(clause)):
            as_an_order = bool(self.whole & terms(" ".join(clause[passing.end() :].split()[:2])))
        # "Check my invitation" does not ask for one to be sent.
        only_looks = self.acts and looks and not acts
        plain = longest > 1 or (verbs and not only_looks and (self.verb or has_head)) or as_an_order
        return (PLAIN if plain else NOUN) + 0.1 * longest + 0.15 * (self.verb in LOOKING and not acts)

    def _only_in_compounds(self, clause: str) -> set[str]:
        """The "half" of "half-life" and the "double" of "double-blind" ask for no sum. "Square-root" does."""
        others = [found for found in _COMPOUND.findall(clause) if terms(found) not in self.phrases]
        return terms(" ".join(others)) - terms(_COMPOUND.sub(" ", clause))

    def is_rival_of(self, other: "Pattern") -> bool:
        """Searching and booking the same thing, or reading and writing a file: a clause means one of them."""
        return other is not self and (self.head == other.head or "path" in self.parameters & other.parameters)

    def is_only_a_value_of(self, other: "Pattern", said: set[str]) -> bool:
        """As "budget" is in "a hotel, budget 200"."""
        named_fully = any(len(phrase) > 1 and phrase <= said for phrase in self.phrases)
        is_parameter = self.head in other.parameters and self.head not in other.whole
        return is_parameter and not named_fully and not (self.verb and said & ACTING)


@lru_cache(maxsize=64)
def _asking_words(clause: str) -> tuple[str, ...]:
    return tuple(words(FILE_NAME.sub(" file ", QUOTED.sub(" ", without_payload(clause)))))


class Speller:
    """Mends slips in the words that name tools."""

    def __init__(self, tools: Mapping[str, Tool], extra_phrases: Sequence[str]) -> None:
        phrases = [text for tool in tools.values() for text in (*name_words(tool.name), *tool.keywords)]
        self._vocabulary = sorted(
            {word for text in [*phrases, *extra_phrases] for word in words(text) if len(word) > 3}
        )
        self._stems = set(map(stem, self._vocabulary)) | VERBS
        self._mended = lru_cache(maxsize=_WORDS_KEPT)(self._mend)

    def spoken(self, clause: str) -> list[str]:
        """The clause's words, without what it quotes or calls a file."""
        return list(map(self._mended, _asking_words(clause)))

    def _mend(self, word: str) -> str:
        if len(word) < 3 or word in STOP_WORDS or stem(word) in self._stems or not word.isalpha():
            return word
        for known, edits, _ in process.extract(
            word, self._vocabulary, scorer=OSA.distance, score_cutoff=1 + len(word) // 8
        ):
            if edits > 1 and known[-1] != word[-1]:
                # "Passport" is no misspelt "password".
                continue
            # A changed letter in a short word is usually another word: "care" is no misspelt "cake".
            if known[0] == word[0] and (
                len(word) > 5 or set(word) == set(known) or len(known) > len(word) > 3
            ):
                return known
        return word


def topics(spoken: Sequence[str]) -> set[str]:
    """The stems, less nouns that only set the scene, as "hotel" does in "a car near the hotel"."""

    def sets_the_scene(i: int) -> bool:
        return (
            i >= 3
            and spoken[i - 1] in _DETERMINERS
            and spoken[i - 2] in _SCENE_SETTING
            and stem(spoken[i - 3]) not in VERBS
        )

    return {stem(word) for i, word in enumerate(spoken) if not sets_the_scene(i)}


def verbs_in(spoken: Sequence[str]) -> set[str]:
    """The "show" of "a flamenco show" is none."""
    is_noun = {
        stem(w) for i, w in enumerate(spoken) if w == "show" and i > 2 and spoken[i + 1 : i + 2] != ["me"]
    }
    return (topics(spoken) & VERBS) - is_noun
