"""Finds the lasting facts that a person states about themselves.

A doubtful one is left, since "remember that…" always works.
"""

import re
from dataclasses import dataclass, field

from footnoter.agents.tooling.dates import without_dates
from footnoter.core.memory import MOST_FACT_CHARACTERS
from footnoter.memory.credentials import holds_a_credential
from footnoter.memory.own_words import Clause, clauses_of, plain
from footnoter.memory.subjects import Fact, fact_from
from footnoter.memory.topics import DIETS, OTHERS
from footnoter.orchestrator.planning.cues import is_small_talk

_MOST_CLAUSES = 60

_FILLER = re.compile(
    r"(?:(?:hi|hello|hey|oh|ok|okay|well|so|and|but|also|actually|no|yes|sorry|btw|fyi|by the way|just so you know"
    r"|just to let you know|for (?:context|the record|your information)|(?:please )?note(?: that)?"
    r"|correction|update|since"
    r"|because|given that|as(?= i\b)|these days|nowadays|now|thanks|there|good (?:morning|evening)|about me"
    r"|one more thing"
    r"|you should know(?: that)?|personally|as you know|usually|normally|please)\b[\s,:!.-]*|[-*•] )*",
    re.IGNORECASE,
)
_REMEMBER = re.compile(
    r"(?:(?:can|could|will|would) you |i(?: want| need|'d like) you to )?(?:please )?"
    r"(?:remember|memori[sz]e|(?:keep|bear) in mind|(?:don't|do not) forget|make a note|note down|for future reference"
    r"|from now on)\b(?: (?:this|that|it)(?=[:,]|\W*$| for)| that\b)?(?: for (?:later|next time|the future|me))?"
    r"(?:,? please)?[\s,:.!?]*",
    re.IGNORECASE,
)
_NO_STATEMENT = re.compile(
    r"(?:when|what|how|where|who|which|why|me|the time|to (?!always|never|answer|reply))\b", re.I
)
_TAIL = re.compile(
    r"(?:,? (?:by the way|btw|fyi|please|just so you know|for future reference))?[\s.!?,]*$", re.I
)
_OFTEN = r"(?:usually|always|normally|mostly|generally|typically|often|never|rarely)"
_ADVERBS = (
    rf"(?:(?:{_OFTEN}|now|only|also|still|just|currently|actually|recently|really|not|no longer"
    r"|don'?t|do not) )*"
)
_CONDITIONS = (
    rf"{DIETS}|allergic|\w+[- ](?:intolerant|free|handed)|intolerant|co?eliac|diabetic|asthmatic|dyslexic|autistic"
    r"|colou?r[- ]?blind|deaf|blind|disabled|pregnant|married|single|divorced|engaged|retired|self-employed|teetotal"
    r"|kosher|halal|keto|unemployed|fluent|bilingual"
)
_POSSESSIONS = (
    rf"{OTHERS}|allerg\w+|intolerance|diabetes|asthma|disease|condition|phobia|fear|car|van|bike|boat|house|flat"
    r"|apartment|garden|passport|citizenship|licen[cs]e|degree|phd|membership|employee|office|sibling|blood pressure"
)
_HABITS = (
    "live|reside|work|fly|depart|travel|commute|drive|ride|cycle|own|speak|prefer|like|love|hate|dislike|enjoy|eat"
    "|drink|smoke|use|study|teach|play|run|manage|lead|support|wear|sell|export|manufacture|collect|avoid|keep|follow"
    "|practi[sc]e|code|volunteer|coach|bank|shop|suffer|specialise|specialize|operate|grow|swim|adore|take"
)
# What points into the conversation, or at the moment, is no lasting fact.
_POINTER = (
    r"(?!(?:it|this|that|these|those|them|you|your|both|what|how|option|to (?:book|know|see|order|ask|find)"
    r"|the (?:first|second|third|last|other|cheap\w+|\w+ one|idea|answer|sound|look))\b)"
)
_CAPITALISED = r"(?-i:[A-ZÀ-Ý][a-zà-ÿ])[\w'-]*"
_WHAT_I_AM = (
    rf"(?:\w+ly )?(?:{_CONDITIONS})\b",
    r"an? (?!(?:bit|little|lot|tad|idiot)\b)\w",
    r"(?:the \w+(?: \w+)?|head) (?:of|at) \w",
    r"(?:(?:originally )?from|(?:based|located|living) in|called|into|in charge of|(?:afraid|scared|terrified) of) \w",
    r"(?:learning|studying|training for|working (?:as|at|for)) \w",
    r"on an? .{1,30} diet|\d{1,3}(?: years? old| now)?$|\d.{1,12} tall",
    rf"(?!(?:ok|okay|sorry|fine|done|back)\b){_CAPITALISED}(?: {_CAPITALISED}){{0,2}}(?:$|,| from )",
)
_WAYS_TO_STATE = (
    rf"(?:i'?m|i am|am|we're|we are|i(?:'ve| have) been) {_ADVERBS}(?:{'|'.join(_WHAT_I_AM)})",
    rf"as an? (?:{_CONDITIONS})$",
    rf"(?:i|we) {_ADVERBS}(?:(?:{_HABITS}) {_POINTER}\w|(?:smoke|drink|drive)$)",
    rf"(?:i|we) {_OFTEN} (?!(?:get|got|forget|wonder|thought|said|knew|want|have to|\w+ed)\b)\w+ {_POINTER}\w",
    rf"(?:i|we)(?:'ve| have)? {_ADVERBS}(?:(?:moved|relocated) to|grew up|was born|come from|go by|graduated"
    r"|studied|(?:can't|cannot) (?:eat|drink|stand|swim|drive)|(?:stopped|quit|started) (?:eating|drinking|smoking)"
    rf"|turned \d+|(?:went|became|gone|become) (?:a )?(?:{DIETS}))\b",
    rf"(?:i|we)(?:'ve got| {_ADVERBS}have(?: got)?) (?!to\b|been\b|\w+ed\b)"
    rf"(?:(?!about|question|with|for)[\w-]+ ){{0,3}}(?:{_POSSESSIONS})s?\b",
    r"(?:(?:you can|just|people|everyone|friends) )?call me (?!(?:an?|back|later|at|on|when|tomorrow)\b)"
    r"[\w'.-]+(?: \w+)?$",
    r"(?!(?:what|who|where|when|which|how|this|that|it|here|there|why)\b)(?:[\w'-]+ ){1,3}is my "
    rf"(?:favou?rite|home|name|birthday|{OTHERS})\b",
)
# Any other verb in the present, before a bare noun: "I knit scarves", "I sing in a choir".
_OTHER_HABIT = re.compile(
    r"(?:i|we) (?!(?:need|want|require|think|have|had|get|got|see|saw|understand|know|mean|meant|guess|wonder|hope|feel"
    r"|believe|agree|forg[eo]t|would|will|can|cannot|could|should|must|might|may|am|are|was|were|do|did|dont|cant|just"
    r"|wanna|lost|found|went|sent|made|took|left|choose|pick|accept|approve|confirm|expect|keep|give|say|arrive|leave"
    rf"|like|love|hate|prefer|also|still|now|always|often|never|not|\w+ed|\w+ly)\b)[a-z]{{3,}} {_POINTER}"
    r"(?!(?:an?|the|to|some|so|up|for|\d+)\b)\w+(?: \w+){0,3}$",
    re.IGNORECASE,
)
# Worth keeping, and also the way that people open a request.
_PROJECT = re.compile(
    r"(?:i'?m|i am|we're|we are) (?:currently )?(?:planning|working on|writing(?! up| to)|building"
    r"|renovating|moving to|saving for"
    rf"|getting married) {_POINTER}\w|(?:i|we) (?:just )?(?:bought|adopted) an? \w",
    re.IGNORECASE,
)
_STATES = re.compile("|".join(_WAYS_TO_STATE), re.IGNORECASE)
_OF_MINE = re.compile(
    r"(?:my|our) (?P<what>(?:[\w'&./-]+ ){0,5}?[\w'&./-]+?)"
    r"(?:(?<=name)'s| is| are| (?:has )?changed to| (?:lives|works|studies|likes|loves|hates|prefers|sells|makes|speaks"
    r"|plays|ends|starts|uses|meets|goes to|(?:can't|doesn't) eat|has an? \w+ allergy))\b ?(?P<rest>.*)",
    re.IGNORECASE,
)
_PASSING_THING = re.compile(
    r"\b(?:question|problem|issue|guess|point|answer|concern|understanding|request|mistake|bad|task|query|doubt|error"
    r"|code|script|documents?|files?|pdfs?|report|spec|upload|choice|said|says|thinks?|that"
    r"|which)$(?<!post code)(?<!zip code)"
    r"(?<!postal code)(?<!tax code)|\b(?:said|says|thinks?|that)\b",
    re.IGNORECASE,
)
_PASSING_STATE = re.compile(
    r"(?:(?:not|still|so|very|really|always) )*(?:(?-i:[a-z]+ing)\b|too\b|(?:broken|down|slow|stuck|dead"
    r"|wrong|late|sick|ill"
    r"|delayed|cancell?ed|lost|gone|empty|full|frozen|sore|locked|attached|below|that|whether|ready|hot|cold)\b)",
    re.IGNORECASE,
)
_ONE_TRIP = re.compile(
    r"\b(?:today|tonight|tomorrow|next \w+|right now|on (?:mon|tues|wednes|thurs|fri|satur|sun)day)\b", re.I
)


@dataclass
class Reading:
    facts: list[Fact] = field(default_factory=list)
    # The clauses that are neither facts nor pleasantries.
    requests: list[str] = field(default_factory=list)
    offers_a_credential: bool = False
    offers_too_much: bool = False


def read_message(message: str) -> Reading:
    clauses = clauses_of(message)
    reading = Reading(requests=[clause.text for clause in clauses[_MOST_CLAUSES:]])
    told_to = after_a_fact = False
    for position, clause in enumerate(clauses[:_MOST_CLAUSES]):
        text = _without(_FILLER, clause.text)
        order = _REMEMBER.match(plain(text)) if clause.asserted else None
        text = text[order.end() :] if order else text
        text = _TAIL.sub("", text) if len(text) < 2 * MOST_FACT_CHARACTERS else text
        if not text or is_small_talk(text):
            told_to = told_to or bool(order)
            continue
        ordered = (
            bool(order) or (told_to and not clause.is_question) or _then_remember(clauses[position + 1 :])
        )
        implied = "I " if after_a_fact and not clause.opens_sentence else ""
        told_to = False
        after_a_fact = clause.asserted and (
            (ordered and " " in text and not _NO_STATEMENT.match(text))
            or (not clause.is_question and any(_is_a_fact(plain(t)) for t in {text, implied + text}))
        )
        if after_a_fact and holds_a_credential(text):
            reading.offers_a_credential = True
        elif after_a_fact and len(text) <= MOST_FACT_CHARACTERS:
            reading.facts.append(fact_from(text))
        elif after_a_fact:
            reading.offers_too_much = True
        else:
            reading.requests.append(text)
            is_own = clause.asserted and not clause.is_question and len(text) <= MOST_FACT_CHARACTERS
            if is_own and _PROJECT.match(plain(text)) and not holds_a_credential(text):
                reading.facts.append(fact_from(text))
    return reading


def _without(opening: re.Pattern[str], text: str) -> str:
    found = opening.match(plain(text))
    return text[found.end() :] if found else text


def _then_remember(following: list[Clause]) -> bool:
    """As in "The boiler is in the loft. Remember that"."""
    return len(following) == 1 and bool(_REMEMBER.fullmatch(plain(_without(_FILLER, following[0].text))))


def _is_a_fact(text: str) -> bool:
    if len(text) > MOST_FACT_CHARACTERS:
        return False
    if mine := _OF_MINE.match(text):
        return not (_PASSING_THING.search(mine["what"]) or _PASSING_STATE.match(mine["rest"]))
    if not (_STATES.match(text) or _OTHER_HABIT.match(text)):
        return False
    if re.search(rf"\b(?:{_OFTEN}|every|born|moved|since)\b", text, re.IGNORECASE):
        return True
    is_one_trip = re.search(r"\b(?:fly|travel|depart|drive)\b.*\bto (?-i:[A-Z])", text, re.IGNORECASE)
    is_dated = without_dates(text).split() != text.split()
    return not (is_one_trip or is_dated or _ONE_TRIP.search(text))
