"""Small, made-up documents, and questions that one of them answers.

A document is told from the others only by its pair of person and town, by its code, or by its file name. Among
10,000, each person and each town is in 100 documents, and each of the 12 kinds in over 800. Four in five are
one paragraph, and the rest have up to five.
"""

import random
import tomllib
from dataclasses import dataclass
from itertools import product
from pathlib import Path

_PARTS = tomllib.loads((Path(__file__).with_name("cases") / "small_documents.toml").read_text("utf-8"))
_KINDS = list(_PARTS["kinds"].items())
_STARTS = ("Bar", "Cor", "Del", "Fen", "Gal", "Hol", "Kes", "Lom", "Mar", "Tav")
_OF_PEOPLE = ("etti", "owski", "sson", "ez", "akis", "escu", "ier", "mann", "ova", "ul")
_OF_TOWNS = ("ford", "wick", "burg", "mouth", "grad", "polis", "stad", "heim", "pur", "dale")
_PEOPLE, _TOWNS = (list(map("".join, product(_STARTS, ends))) for ends in (_OF_PEOPLE, _OF_TOWNS))
MOST = len(_PEOPLE) * len(_TOWNS)
_PAIRS = random.Random(0).sample(list(product(_PEOPLE, _TOWNS)), MOST)


@dataclass(frozen=True)
class Small:
    filename: str
    text: str
    # By what tells the document from the others.
    questions: dict[str, str]


def small(number: int) -> Small:
    """Those past `MOST` are about strangers, and so answer no question about the earlier ones."""
    draw = random.Random(number)
    name, kind = _KINDS[number % len(_KINDS)]
    who, town = _PAIRS[number] if number < MOST else ("Nobody", "Elsewhere")
    code = f"{name[:3].upper()} {number // 97 + 10}-{number % 97 + 10}"

    def sentence() -> str:
        parts = (_PARTS["actors"], _PARTS["acts"], kind["things"], _PARTS["times"])
        reason = f", {draw.choice(_PARTS['reasons'])}" if draw.random() < 0.3 else ""
        return f"{' '.join(map(draw.choice, parts))}{reason}."

    count = draw.randint(3, 5) if draw.random() < 0.2 else 1
    paragraphs = [[sentence() for _ in range(draw.randint(2, 8))] for _ in range(count)]
    fact = kind["fact"].format(who=who, town=town, n=draw.randint(200, 990))
    draw.choice(paragraphs).insert(draw.randrange(3), fact)
    filename = f"{name}-{2015 + number % 11}-{number:05}.txt"
    questions = {
        "words": draw.choice(kind["questions"]).format(who=who, town=town),
        "code": f"What does {code} say?",
        "name": f"What is in {filename}?",
    }
    return Small(filename, "\n\n".join([f"{name.title()} {code}", *map(" ".join, paragraphs)]), questions)
