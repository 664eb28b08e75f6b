"""One comparison, from the plan's documents to the table's rows."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from footnoter.core.documents import Document
from footnoter.core.errors import FootnoterError
from footnoter.core.events import Progress
from footnoter.core.results import Comparison, ComparisonRow, Coverage
from footnoter.core.words import subject_terms
from footnoter.orchestrator.comparison.by_values import kinds_of
from footnoter.orchestrator.comparison.facts import Fact, Facts
from footnoter.orchestrator.comparison.findings import Finding, with_leads
from footnoter.orchestrator.comparison.footnotes import Footnotes
from footnoter.orchestrator.comparison.judging import Judge, Taken
from footnoter.orchestrator.comparison.opinions import (
    candidates_for,
    with_models_opinion,
    with_near_statements,
)
from footnoter.orchestrator.comparison.pairing import general_terms
from footnoter.orchestrator.comparison.reading import Budget, Reading, read_document
from footnoter.orchestrator.comparison.recalled import recalled_findings
from footnoter.orchestrator.comparison.rules import Requirement, find_requirements, listed_values
from footnoter.orchestrator.comparison.vocabulary import topic_terms
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning.cues import ASKING_TERMS

READING_SECONDS = 30
JUDGING_SECONDS = 30
ASKING_SECONDS = 60
MOST_REQUIREMENTS = 200
MOST_REQUIREMENTS_IF_THOROUGH = 5000
_JUDGED_AT_ONCE = 20
_THOROUGH = "Ask again with `thorough` to check everything."


@dataclass
class _Subject:
    reading: Reading
    judge: Judge


class Check:
    def __init__(self, job: Job) -> None:
        self.footnotes = Footnotes()
        self.notes: list[str] = []
        self._job = job
        self._model = job.model if job.model and not job.model.profile.small else None
        self._readings: dict[str, Reading] = {}
        self._rules: Sequence[Document] = ()
        self._required: list[Requirement] = []
        self._subjects: list[_Subject] = []
        self._reading_budget = Budget(READING_SECONDS, job.request.thorough)

    def coverage(self) -> list[Coverage]:
        return [reading.coverage() for reading in self._readings.values()]

    async def read(self, subjects: Sequence[Document], rules: Sequence[Document]) -> None:
        self._rules = rules
        self._required = await self._requirements(rules)
        title = " ".join(self._readings[document.id].title for document in rules)
        self._subjects = [await self._subject(document, title) for document in subjects]
        for reading in self._readings.values():
            if reading.gap:
                advice = f" {_THOROUGH}" if reading.seconds_for_all else ""
                self.notes.append(
                    f"{reading.document.filename} was not checked in full: {reading.gap}.{advice}"
                )

    async def against_rules(self, question: str) -> Comparison:
        findings = await self._judge(self._asked_about(question))
        budget = Budget(ASKING_SECONDS, self._job.request.thorough)
        rows = []
        for subject, found in zip(self._subjects, findings, strict=True):
            reviewed = await self._review(found, subject, budget)
            rows += [self._row(_qualified(finding, subject), subject) for finding in reviewed]
        return self._comparison(rows)

    async def against_recall(self, listing: str) -> Comparison:
        rows = []
        for subject in self._subjects:
            findings = await asyncio.to_thread(recalled_findings, listing, subject.judge)
            rows += [self._row(finding, subject) for finding in findings]
        return self._comparison(rows)

    def _comparison(self, rows: list[ComparisonRow]) -> Comparison:
        checked = _names([subject.reading.document for subject in self._subjects])
        return Comparison(subject=checked, rules=_names(self._rules) or None, rows=rows)

    async def _requirements(self, rules: Sequence[Document]) -> list[Requirement]:
        found = []
        for document in rules:
            reading = await read_document(document, self._job.library, self._reading_budget, self._job.emit)
            self._readings[document.id] = reading
            own = await asyncio.to_thread(find_requirements, reading.statements)
            found += own or await asyncio.to_thread(listed_values, reading.statements)
        return found

    async def _subject(self, document: Document, rules_title: str) -> _Subject:
        facts = Facts()
        job = self._job
        reading = await read_document(document, job.library, self._reading_budget, job.emit, facts.add)
        self._readings[document.id] = reading
        return _Subject(
            reading, Judge(facts, general_terms(self._required, rules_title, reading.title, facts))
        )

    def _asked_about(self, question: str) -> list[Requirement]:
        """ "Does it meet the noise limit?" asks about one row."""
        requirements, general = self._required, self._subjects[0].judge.general
        names = " ".join(f"{r.document.filename} {r.title}" for r in self._readings.values())
        asked = topic_terms(" ".join(subject_terms(question) - ASKING_TERMS)) - topic_terms(names) - general
        if not asked:
            return requirements
        about = {
            r: topic_terms(f"{r.name(general)} {r.source.heading if r.source else ''}") for r in requirements
        }
        narrowed = [requirement for requirement in requirements if about[requirement] & asked]
        if len(narrowed) == len(requirements) or not asked <= frozenset().union(*about.values()):
            return requirements
        self.notes.append(
            f"The question names {len(narrowed)} of the {len(requirements)} requirements. The rest were not checked."
        )
        return narrowed

    async def _judge(self, requirements: list[Requirement]) -> list[list[Finding]]:
        thorough, subjects = self._job.request.thorough, self._subjects
        budget = Budget(JUDGING_SECONDS, thorough)
        most = min(len(requirements), MOST_REQUIREMENTS_IF_THOROUGH if thorough else MOST_REQUIREMENTS)
        findings: list[list[Finding]] = [[] for _ in subjects]

        def judge(batch: Sequence[Requirement]) -> None:
            for subject, found in zip(subjects, findings, strict=True):
                found += map(subject.judge.find, batch)

        while (done := len(findings[0])) < most and not (done and budget.spent):
            if done:
                self._job.emit(Progress(message="Checking the requirements", fraction=done / most))
            await asyncio.to_thread(judge, requirements[done : min(most, done + _JUDGED_AT_ONCE)])
        if unchecked := requirements[done:]:
            advice = "" if thorough else f" {_THOROUGH}"
            self.notes.append(
                f"Only the first {done} of {len(requirements)} requirements were checked.{advice}"
            )
            for id, reading in self._readings.items():
                pages = {
                    r.source.passage.page
                    for r in unchecked
                    if r.source and r.source.passage.document_id == id
                }
                reading.left_out = sorted({*reading.left_out, *pages})
        return findings

    async def _review(self, findings: list[Finding], subject: _Subject, budget: Budget) -> list[Finding]:
        library, judge = self._job.library, subject.judge
        taken = Taken(findings)
        open_ = [index for index, finding in enumerate(findings) if not finding.is_settled]
        for done, index in enumerate(open_):
            requirement = findings[index].requirement
            finding = findings[index] = with_leads(
                findings[index], taken.free_for(requirement, findings[index].leads)
            )
            if budget.spent:
                if finding.verdict == "not_stated":
                    reason = f"Not found by its words, and there was no time to look further. {_THOROUGH}"
                    findings[index] = replace(finding, verdict="unclear", reason=reason)
                continue
            if self._model or len(open_) > _JUDGED_AT_ONCE:
                self._job.emit(Progress(message="Looking for other wordings", fraction=done / len(open_)))
            candidates = await candidates_for(finding, judge, library, subject.reading.document.id)
            candidates = taken.free_for(requirement, candidates)
            finding = await with_near_statements(finding, candidates, judge, library)
            findings[index] = await self._ask(finding, candidates, judge)
        return findings

    async def _ask(self, finding: Finding, candidates: Sequence[Fact], judge: Judge) -> Finding:
        if self._model is None:
            return finding
        try:
            return await with_models_opinion(finding, candidates, judge, self._model)
        except FootnoterError as error:
            self._model = None
            self.notes.append(f"The model failed, so the open rows were judged by code alone: {error.detail}")
            return finding

    def _row(self, finding: Finding, subject: _Subject) -> ComparisonRow:
        name = finding.requirement.name(subject.judge.general)
        if finding.requirement.is_advice:
            name += " (recommended)"
        if len(self._subjects) > 1:
            name += f" ({subject.reading.document.filename})"
        return self.footnotes.row(finding, name)


def _qualified(finding: Finding, subject: _Subject) -> Finding:
    """Withdraws a verdict that what was read can't carry."""
    if finding.verdict == "not_stated":
        foreign = "" if subject.judge.facts.is_english else "the document is not in English"
        if gap := subject.reading.gap or foreign:
            return replace(finding, verdict="unclear", reason=f"Not found, but {gap}.")
        if finding.requirement.condition:
            return replace(finding, verdict="unclear", reason="Not found, but the rule has a condition.")
        return replace(finding, reason="Not found in a full read.")
    if not finding.is_settled and finding.facts and kinds_of(finding.requirement):
        supposed = subject.judge.rule_on(finding.requirement, finding.facts).verdict
        if supposed in ("met", "not_met"):
            word = supposed.replace("_", " ")
            return replace(finding, reason=f"The wording differs. If this is the same thing, it is {word}.")
    if finding.verdict == "not_met" and finding.requirement.condition:
        return replace(
            finding, verdict="unclear", reason="Not met if the rule applies, and it has a condition."
        )
    return finding


def _names(documents: Sequence[Document]) -> str:
    return " and ".join(document.filename for document in documents)
