"""Recognises a question that holds a document against rules, and gives each document its role."""

import re
from dataclasses import replace

from footnoter.agents.requirements import task_for
from footnoter.core.clauses import clauses
from footnoter.core.documents import Document
from footnoter.core.results import Plan, PlannedDocument, PlannedStep
from footnoter.core.words import DOCUMENT_WORDS, STOP_WORDS, stem, terms, words
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning import cues
from footnoter.orchestrator.planning.markets import markets_in, target_market
from footnoter.orchestrator.planning.matching import NameIndex
from footnoter.orchestrator.planning.roles import Question, Roles, assign_roles
from footnoter.orchestrator.planning.routing import EXTERNAL, INTERNAL

_SOMETHING = r"(?:\w+\ ){1,14}?"
# Each ends where the words for the rules begin.
_CHECKS = re.compile(
    rf"""\b(?:does|do|did|will|would|can|whether|if|doesn\ t)\ {_SOMETHING}
        (?:meets?|satisf(?:y|ies)|compl(?:y|ies)|conforms?|fulfill?s?|adheres?|violates?
            |(?<!\ba\ )(?<!the\ )breach(?:es)?(?=\ (?!of\b)))\b
    |\b(?:has|have)\ {_SOMETHING}(?:met|satisfied|fulfilled)(?=\ (?!with\b))
    |\b(?:how\ compliant\ (?:is|are)|(?:compliance|conformit(?:y|ies))\ of)\ {_SOMETHING}(?:with|against)\b
    |\b(?:is|are|be|make|whether|if)\ {_SOMETHING}(?:(?:non\ )?compliant|in\ (?:compliance|conformity|breach))\b
    |\b(?:check|verify|assess|audit|review|evaluate|validate)\ {_SOMETHING}(?:against|for\ (?:compliance|conformity))\b
    |\b(?:gap\ analysis|compliance\ (?:check|table|matrix|gaps?))\b
    |\b(?:requirements|rules|criteria)\ (?:\w+\ ){{0,8}}(?:met|unmet|satisfied|violate[ds])\b
    |\b(?:fall\w*\ short
        |(?:chang|adapt|alter|modif|fix|missing)\w*\ (?:\w+\ ){{0,10}}?to\ (?:meet|comply|satisfy))\b""",
    re.VERBOSE,
)
# These are checks only if a document of rules, or a market, is on the other side.
_MAY_CHECK = re.compile(
    rf"""\b(?:(?:must|should|to|needs?|would|what\ will)\ (?:\w+\ ){{0,3}}(?:chang|adapt|alter|modif)\w*
        |(?:changes?|modifications?)\ (?:\w+\ ){{0,5}}(?:need|requir|necessary)\w*)
        (?:\ (?:\w+\ ){{0,14}}(?:for|in|into|under)\b|$)
    |\b(?:can|could|may|will|would|does|is|are)\ {_SOMETHING}(?:sell|(?<=be\ )sold|export\w*|import\w*|used?
        |(?<!\bi\ )work|legal\w*|allowed|ready|suitable|ok|okay
        |acceptable|eligible|qualif\w+)\ (?:\w+\ ){{0,6}}?(?:in|into|to|for|under)\b
    |\b(?:does|do|will|would|is|are)\ {_SOMETHING}(?:pass|follow|respect|match|fail|break|within
        |(?:in\ line|in\ accordance|consistent|align(?:ed)?)\ with|up\ to\ the)\b
    |\b(?:vs|versus)\b
    |\b(?:compare|check)\ {_SOMETHING}(?:with|to|against|and)\b
    |\b(?:(?:measures?|stacks?)\ up\ (?:to|against)|(?:gaps?|deviations?)\ between\ {_SOMETHING}and)\b""",
    re.VERBOSE,
)
_ASKS_A_FACT = re.compile(
    r"(?:when|who|why(?! .*\b(?:not|t) (?:meet|compl|satisf|conform))|how (?:often|long|much|many (?!req|rule|of))"
    r"|(?:which|what) (?:standards?|norms?|regulations?)(?!.* (?:violat|breach|fail))"
    r"|what (?:happens|changes were|does .* (?:say|mean))|how (?:do|can|should) (?:i|we) comply)\b"
)
# "The rules that a supplier must meet" asks what they are.
_STATES_A_DUTY = re.compile(
    r"\b(?:must|shall|should|ha(?:s|ve) to) (?:be )?(?:me+t|compl|satisf|conform)\w*$"
)
_ANOTHER_MARKET = re.compile(r"(?:and|what about|how about|now|same)(?: \w+){1,5}")
_RULE_NOUN = re.compile(r"\b(?:rules?|regulations?|requirements?|laws?|standards?|directives?|act|code)\b")
_NAMED_RULE = re.compile(
    r"\b[A-Z][a-z]?[A-Z]{2,}(?:[/ ][A-Z]{2,})*(?:[ -]?\d[\d.-]*\d)?|\b[A-Z]{2} \d[\d.-]*\d"
)


async def plan_comparison(job: Job, names: NameIndex) -> tuple[Plan, list[str]] | None:
    """The plan and its warnings. None for any other message, and when either side is missing."""
    if job.pinned or not job.documents or not (question := _question(job)):
        return None
    roles = await assign_roles(question, job, names)
    if roles is None or not (roles.rules or await _has_outside_rules(question, roles, job)):
        return None
    documents = [
        *(item.model_copy(update={"role": "subject"}) for item in roles.subjects),
        *(item.model_copy(update={"role": "rules"}) for item in roles.rules),
    ]
    steps = [PlannedStep(agent=INTERNAL, task=_task(roles.subjects, roles.rules))]
    if not roles.rules and job.model:
        product = _product(job.documents[roles.subjects[0].id])
        steps.append(PlannedStep(agent=EXTERNAL, task=task_for(question.authority, product)))
    return Plan(question=question.text, documents=documents, steps=steps, source="direct"), roles.warnings


def _question(job: Job) -> Question | None:
    message = job.request.query
    last = job.history[-1].result if job.history else None
    if last and last.status == "needs_input":
        return None
    if last and last.plan and last.comparison:
        markets = markets_in(message)
        if cues.asks_to_repeat(message):
            # The rules may have been uploaded since.
            message = last.plan.question
        elif markets and _ANOTHER_MARKET.fullmatch(" ".join(words(message))):
            message = f"What must change in {last.comparison.subject} for {markets[-1]}?"
    if (question := _read(message)) is None:
        return None
    asking = [clause for clause in clauses(message) if _read(clause)]
    claimed = {clause for agent in job.agents.values() if agent.acts for clause in agent.claims(message)}
    # A message that also asks for something to be done needs the usual plan.
    return None if claimed - set(asking) else replace(question, text=message)


def _read(message: str) -> Question | None:
    plain = " ".join(words(message[:1000]))
    certain = _CHECKS.search(plain)
    if not (cue := certain or _MAY_CHECK.search(plain)) or _ASKS_A_FACT.match(plain):
        return None
    if _STATES_A_DUTY.search(cue[0]):
        return None
    after = plain[cue.end() :].strip()
    is_a_likeness = not certain and bool(
        re.search(r"^(?:compare|check|vs|versus)|(?:match|consistent with)$", cue[0])
    )
    market = "" if is_a_likeness and not _RULE_NOUN.search(after) else target_market(message[:1000])
    # In "is it GDPR compliant", the rule comes before the cue's end.
    named = [
        name
        for name in _NAMED_RULE.findall(message[:1000])
        if words(name)[0] not in DOCUMENT_WORDS
        and (words(name)[0] in after.split() or f"{' '.join(words(name))} compliant" in plain)
    ]
    return Question(
        message, plain[: cue.end()], after, bool(certain), market, named[-1] if certain and named else ""
    )


async def _has_outside_rules(question: Question, roles: Roles, job: Job) -> bool:
    """A document that speaks of those rules itself is better asked than held against a model's memory."""
    if not (authority := question.authority) or question.is_about_own_aims:
        return False
    if question.market and re.search(r"\b(?:chang|adapt|alter|modif)", question.before):
        return True
    hits = await job.library.search(authority, [item.id for item in roles.subjects], 5)
    return not any(authority in markets_in(hit.text) or terms(authority) <= terms(hit.text) for hit in hits)


def _product(document: Document) -> str:
    """Such as "electric kettle". Brand and model names would only mislead a small model."""
    title = re.split(r"[:(–—|]| - ", document.title)[0]
    plain = [w for w in re.findall(r"\b[A-Za-z]+\b", title) if w.lower() not in DOCUMENT_WORDS | STOP_WORDS]
    plain = [word for word in plain if stem(word.lower()) not in ("product", "technic", "data")]
    return " ".join(([word for word in plain if word.islower()] or plain)[-4:]).lower() or "product"


def _task(subjects: list[PlannedDocument], rules: list[PlannedDocument]) -> str:
    checked, against = (" and ".join(item.filename for item in side) for side in (subjects, rules))
    return f"Check {checked} against {against or 'rules from general knowledge'}, requirement by requirement."
