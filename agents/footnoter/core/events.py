"""What happens during a run, as one tagged union."""

import time as clock
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from footnoter.core.results import (
    Approval,
    Citation,
    Coverage,
    Decision,
    Evidence,
    Plan,
    Result,
    StepResult,
    ToolCall,
)
from footnoter.core.schema import Schema


class BaseEvent(Schema):
    # The run's log fills these in.
    run_id: str = ""
    seq: int = 0
    # An event that was held back is emitted with minus the seconds for which it was.
    at: float = Field(default=0.0, description="Seconds since the run started.")
    position: int | None = Field(
        default=None,
        exclude_if=lambda value: value is None,
        description="The step of the plan that it belongs to, from 1. Absent for the run's own events.",
    )


class TimedEvent(BaseEvent):
    """Opens or closes a span of a trace. `at` won't do for that, since it stands still during a pause."""

    time: float | None = Field(default=None, description="Unix time. Null in older logs.")

    def model_post_init(self, _: object) -> None:
        # One that has its number already is being read back.
        if self.time is None and not self.seq:
            self.time = clock.time()


class RunStarted(TimedEvent):
    type: Literal["run_started"] = "run_started"
    conversation_id: str
    query: str
    provider: str
    model: str | None
    warnings: list[str] = []
    traceparent: str | None = Field(default=None, description="The request's header, if it had one.")


class Progress(BaseEvent):
    """Why the run is taking time."""

    type: Literal["progress"] = "progress"
    message: str
    fraction: float | None = None


class Planned(BaseEvent):
    type: Literal["plan"] = "plan"
    plan: Plan
    warnings: list[str] = []


class StepStarted(TimedEvent):
    type: Literal["step_started"] = "step_started"
    agent: str
    task: str


class EvidenceFound(BaseEvent):
    type: Literal["evidence"] = "evidence"
    evidence: list[Evidence]


class ModelCalled(BaseEvent):
    """Sent when a call to the model ends."""

    type: Literal["model_call"] = "model_call"
    purpose: str
    provider: str
    model: str
    input_tokens: int
    output_tokens: int
    seconds: float


class Thought(BaseEvent):
    type: Literal["thought"] = "thought"
    text: str
    note: dict[str, Any] = Field(default={}, description="What the agent needs to carry on after a pause.")


class ToolCalled(TimedEvent):
    """Stored before a call with side effects is sent, so that no restart sends it again."""

    type: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    server: str
    arguments: dict[str, Any]


class ToolReturned(TimedEvent, ToolCall):
    type: Literal["tool_result"] = "tool_result"

    def call(self) -> ToolCall:
        return ToolCall(**{name: getattr(self, name) for name in ToolCall.model_fields})


class ApprovalNeeded(BaseEvent):
    type: Literal["approval_needed"] = "approval_needed"
    approval: Approval
    call_id: str


class ApprovalDecided(BaseEvent, Decision):
    """Takes the place of the `run_finished` that marked the pause, so a log never holds two."""

    type: Literal["approval_decided"] = "approval_decided"
    approval_id: str


class StepFinished(TimedEvent):
    type: Literal["step_finished"] = "step_finished"
    step: StepResult
    coverage: list[Coverage] = []
    warnings: list[str] = []


class AnswerDelta(BaseEvent):
    type: Literal["answer_delta"] = "answer_delta"
    text: str
    citations: list[Citation] = Field(default=[], description="Those whose marks first appear in `text`.")


class AnswerReset(BaseEvent):
    """Drop the answer's text so far."""

    type: Literal["answer_reset"] = "answer_reset"


class RunFinished(TimedEvent):
    type: Literal["run_finished"] = "run_finished"
    result: Result


Event = Annotated[
    RunStarted
    | Progress
    | Planned
    | StepStarted
    | EvidenceFound
    | ModelCalled
    | Thought
    | ToolCalled
    | ToolReturned
    | ApprovalNeeded
    | ApprovalDecided
    | StepFinished
    | AnswerDelta
    | AnswerReset
    | RunFinished,
    Field(discriminator="type"),
]

Emit = Callable[[Event], None]
