"""What a run is told of the past, beyond its conversation's latest turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

# The `tool` of evidence that was remembered.
MEMORY_TOOL = "memory"
# Subjects of facts that tools can use.
NAME, ORIGIN, HOME = "name", "origin", "home"
MOST_FACT_CHARACTERS = 300


@dataclass(frozen=True)
class Remembered:
    """A person's own words: a fact about them, or something they asked."""

    id: str
    text: str
    said_on: date
    # What a fact settles and how, where code can tell: "origin" and "Lisbon".
    subject: str = ""
    value: str = ""
    # How a turn's answer began. Empty if it drew on documents.
    answer: str = ""


@dataclass(frozen=True)
class SummaryLine:
    """One older turn of a conversation, in words copied from it."""

    asked: str
    answered: str = ""
    about_documents: bool = False

    def __str__(self) -> str:
        return f"Asked: {self.asked}" + (f" Answered: {self.answered}" if self.answered else "")


# What a message is for. `telling`: it only states facts. `secret`: it only offers a password or the like.
# `overlong`: it only offers a fact that is too long to keep.
# `forgotten`: it had a fact deleted, and `forgetting`: it tried to. `asking`: it asks what is remembered.
# `perhaps_asking`: it does so unless a document or a tool may know. `unanswered`: it asks for a fact that
# is not remembered, and that only a document could give.
Purpose = Literal[
    "other",
    "telling",
    "secret",
    "overlong",
    "forgotten",
    "forgetting",
    "asking",
    "perhaps_asking",
    "unanswered",
]


@dataclass(frozen=True)
class Recollection:
    """Only what bears on one message."""

    facts: Sequence[Remembered] = ()
    turns: Sequence[Remembered] = ()
    summary: Sequence[SummaryLine] = ()
    purpose: Purpose = "other"
    # How many more answer the message than are given.
    left_out: int = 0


NOTHING = Recollection()
