"""Requirements as a list of "property: value" lines, the one form in which a small model gets concrete."""

import re
from dataclasses import dataclass

from footnoter.core.model import Message
from footnoter.core.sentences import statement_spans

_TASK = re.compile(r"What does .{2,40} require of (?:an? )?(.{3,80})\?")
MOST_TOKENS_IF_SMALL = 120
MOST_TOKENS = 600

_LINE = re.compile(r"^ *(?:[-*•]|\d{1,2}[.)]) *([^:\n]{2,40}): *(\S.{0,300})$", re.MULTILINE)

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


def task_for(authority: str, product: str) -> str:
    article = "an" if product[0] in "aeiou" else "a"
    return f"What does {authority[:40]} require of {article} {product[:70]}?"


def asks_for_requirements(task: str) -> bool:
    return bool(_TASK.fullmatch(task))


def product_in(task: str) -> str | None:
    return match[1] if (match := _TASK.fullmatch(task)) else None


def read_requirements(text: str) -> list[Requirement]:
    """A reply in prose gives one for each sentence, with no subject."""
    lines = {subject.strip("* ").capitalize(): value.strip("* ") for subject, value in _LINE.findall(text)}
    if lines:
        return [Requirement(subject, value) for subject, value in lines.items()]
    sentences = (text[start:end].strip("-*• ") for start, end in statement_spans(text))
    return [
        Requirement("", said.rstrip(".")) for said in sentences if len(said.split()) > 3 and said[-1] != ":"
    ]
