"""A question, the plan for it and its result."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from footnoter.core.documents import Box, Problem
from footnoter.core.schema import Schema
from footnoter.core.tools import Wiring

MAX_QUERY_CHARACTERS = 20_000
MAX_SELECTED_DOCUMENTS = 10_000

RunStatus = Literal[
    "answered", "not_found", "needs_approval", "needs_input", "running", "failed", "cancelled"
]
Strategy = Literal["auto", "skill", "react", "rewoo"]
PlanSource = Literal["llm", "fallback", "direct"]
Verdict = Literal["met", "not_met", "not_stated", "unclear", "to_verify"]
ClaimSource = Literal["document", "tool", "model", "unsupported"]


def _has_words(text: str) -> str:
    if not (text := text.replace("\x00", " ").strip()):
        raise ValueError("must not be blank")
    return text


Text = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]
Query = Annotated[Text, AfterValidator(_has_words)]
Name = Annotated[str, Field(max_length=1024, pattern=r"^[^\x00]*$")]


class Options(Schema):
    selected_documents: list[Name] | None = Field(
        default=None, max_length=MAX_SELECTED_DOCUMENTS, description="Ids or file names."
    )
    provider: Name | None = None
    model: Name | None = None
    conversation_id: Name | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    thorough: bool | None = Field(
        default=None, description="Read every word of the documents, however long that takes."
    )
    domain: Name | None = Field(default=None, description="A tool server to use, instead of planning.")
    tools: list[Name] | None = Field(
        default=None, max_length=1000, description="Only these servers and tools are loaded."
    )
    strategy: Strategy | None = None
    max_steps: int | None = Field(
        default=None, ge=1, le=100, description="Tool calls per agent; 10 if unset."
    )
    refine: bool | None = Field(default=None, description="Polish a tool agent's answer in one more call.")
    parallel: bool | None = Field(default=None, description="Run independent agents at once.")


class Request(Options):
    query: Query


class PlannedDocument(Schema):
    id: str
    filename: str
    reason: str
    role: Literal["subject", "rules"] | None = Field(default=None, description="Its side of a comparison.")


class PlannedStep(Schema):
    agent: str
    task: str


class Plan(Schema):
    question: str = Field(description="The question, rewritten to stand alone if it was a follow-up.")
    documents: list[PlannedDocument] = []
    steps: list[PlannedStep] = []
    source: PlanSource


class StepResult(Schema):
    agent: str
    task: str
    status: RunStatus
    answer: str
    seconds: float
    error: Problem | None = None
    by_code: bool = Field(default=False, description="Whether code, not the model, wrote the answer.")
    from_web: bool = Field(default=False, description="Whether `external_agent` answered from a web search.")


class Evidence(Schema):
    """Something an answer may rest on, made by code: a span of a page, or a tool's result."""

    n: int = 0
    text: str
    context: str = ""
    document: str | None = None
    document_id: str | None = None
    page: int | None = None
    start: int = Field(default=0, description="Where `text` starts in the page's text.")
    location: str | None = None
    tool: str | None = None
    url: str | None = None
    by_model: bool = Field(default=False, description="A model wrote it for a tool, so it proves nothing.")


class Citation(Schema):
    n: int
    document: str | None = None
    document_id: str | None = None
    page: int | None = None
    quote: str
    start: int = Field(default=0, description="Where `quote` starts in the page's text.")
    boxes: list[Box] = []
    location: str | None = Field(default=None, description="The slide, sheet and row, or heading.")
    tool: str | None = None
    url: str | None = None


class Claim(Schema):
    text: str
    start: int
    end: int
    source: ClaimSource
    citations: list[int] = []


class ToolCall(Schema):
    name: str
    arguments: dict[str, Any]
    result: str
    is_error: bool
    server: str
    milliseconds: float
    id: str = ""
    wiring: Wiring | None = Field(
        default=None, description="None when the call was refused before it was sent."
    )
    data: Any = Field(default=None, description="The tool's structured result.")
    outcome_unknown: bool = False


class Approval(Schema):
    id: str
    tool: str
    arguments: dict[str, Any]
    server: str = ""
    description: str = ""
    parameters: dict[str, Any] = Field(
        default={}, description="The JSON schema that edited arguments must fit."
    )


class Decision(Schema):
    decision: Literal["approve", "deny"]
    arguments: dict[str, Any] | None = Field(default=None, description="Replaces the proposed arguments.")


class Coverage(Schema):
    """Which pages of a document the answer drew on. A page counts as read if any of it was."""

    document: str
    document_id: str
    pages: int
    read: list[int] = []
    unreadable: list[int] = []
    pending: list[int] = []
    left_out: list[int] = []
    complete: bool = Field(default=False, description="Whether every word of the document was read.")
    thorough_seconds: int | None = Field(
        default=None, description="About how long `thorough: true` would take to read all of it."
    )


class ComparisonRow(Schema):
    requirement: str = Field(description="What is required of, such as a voltage or a marking.")
    required: str
    stated: str | None = Field(default=None, description="The document's value; null when none was found.")
    verdict: Verdict
    reason: str = ""
    required_citations: list[int] = Field(default=[], description="Empty when the model named the rule.")
    stated_citations: list[int] = []


class Comparison(Schema):
    subject: str = Field(description="The documents that were checked.")
    rules: str | None = Field(default=None, description="Where the rules stand; null for general knowledge.")
    rows: list[ComparisonRow]


class Usage(Schema):
    llm_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


class Result(Schema):
    run_id: str
    conversation_id: str
    status: RunStatus
    answer: str = ""
    plan: Plan | None = None
    steps: list[StepResult] = []
    citations: list[Citation] = []
    claims: list[Claim] = []
    tool_calls: list[ToolCall] = []
    approvals: list[Approval] = []
    comparison: Comparison | None = None
    coverage: list[Coverage] = []
    usage: Usage = Usage()
    warnings: list[str] = []
    provider: str
    model: str | None
    error: Problem | None = None

    def is_continued_by(self, question: str) -> bool:
        """Whether this run asked for a value, and `question` is its request again with the reply added."""
        return (
            self.status == "needs_input" and self.plan is not None and question.startswith(self.plan.question)
        )


class Turn(Schema):
    """One question of a conversation and what came of it."""

    query: str
    result: Result
