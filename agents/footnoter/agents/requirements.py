"""Requirements as a list of "property: value" lines, the one form in which a small model gets concrete."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from footnoter.core.model import Message

# The planner holds a small model to this wording. Lower case keeps brand and model names out of it.
_TASK = r"^What does [A-Za-z ]{2,30} require of [a-z -]{3,40}\?$"
MOST_TOKENS = 120

_LINE = re.compile(r"^[-*•] *([^:\n]{2,40}): *(\S.{0,120})$", re.MULTILINE)

LISTING_PROMPT = (
    Message("system", "List the requirements that you know of, one per line."),
    Message("user", "What does the United States require of a bicycle helmet?"),
    Message(
        "assistant",
        "- Safety standard: 16 CFR 1203\n- Conformity mark: CPSC label\n- Label language: English",
    ),
    Message("user", "What does Brazil require of a hair dryer?"),
    Message(
        "assistant",
        "- Voltage: 127 V or 220 V\n- Frequency: 60 Hz\n- Plug: Type N\n- Safety standard: IEC 60335-2-23\n"
        "- Conformity mark: INMETRO\n- Manual language: Portuguese",
    ),
)


@dataclass(frozen=True)
class Requirement:
    subject: str
    value: str


def task_pattern(authorities: Sequence[str]) -> str:
    """The same wording, about one of the places or bodies that the person named."""
    return _TASK.replace("[A-Za-z ]{2,30}", f"(the )?({'|'.join(authorities)})")


def asks_for_requirements(task: str) -> bool:
    return bool(re.match(_TASK, task))


def who_requires(task: str) -> str:
    """Such as "Australia". Empty when the task is worded another way."""
    name = task.removeprefix("What does ").partition(" require of ")[0] if asks_for_requirements(task) else ""
    return name[:1].upper() + name[1:]


def read_requirements(text: str) -> list[Requirement]:
    lines = {subject.strip("* ").capitalize(): value.strip("* ") for subject, value in _LINE.findall(text)}
    return [Requirement(subject, value) for subject, value in lines.items()]
