"""What kinds of fact there are, the words that ask for each, and the requests that each bears on.

"Suggest a dinner" shares no word with "I'm vegetarian", and a small embedding model finds them barely related.
"""

import re
from dataclasses import dataclass

from footnoter.core.memory import HOME, NAME, ORIGIN
from footnoter.core.words import STOP_WORDS, stem, words

DIETS = r"vegetarian|veggie|vegan|pesc[ae]tarian|flexitarian|omnivore|carnivore|meat[- ]eater"
PETS = r"dog|cat|pupp(?:y|ie)|kitten|rabbit|parrot|hamster|horse|tortoise|pet"
PARTNERS = r"wife|husband|partner|spouse|girlfriend|boyfriend|fianc[eé]e?"
CHILDREN = r"son|daughter|kid|child|children|baby|twin|toddler"
OTHERS = (
    rf"{PETS}|{PARTNERS}|{CHILDREN}|mother|mum|mom|father|dad|parent|sister|brother|grand\w+|aunt|uncle|cousin"
    r"|niece|nephew|friend|boss|manager|colleague|neighbou?r|doctor|dentist|accountant|landlord|assistant"
)
_SAME = {
    "like": "enjoy",
    "favorite": "favourite",
    "fav": "favourite",
    "color": "colour",
    "mom": "mother",
    "mum": "mother",
    "dad": "father",
    "boss": "manager",
    "phone": "telephone",
    "mobile": "telephone",
    "called": "name",
    "call": "name",
    "allergies": "allergic",
    "allergy": "allergic",
}
_EATING = (
    "food eat dinner lunch breakfast brunch supper snack meal recipe cook bake dish menu restaurant dessert "
    "cake catering hungry takeaway groceries sandwich picnic barbecue protein"
)
_FLYING = "flight fly plane airfare airline airport trip vacation holiday getaway"


def telling_words(text: str) -> list[str]:
    """The content words, with one spelling for those that mean the same here."""
    return [word for word in (_SAME.get(word, word) for word in words(text)) if word not in STOP_WORDS]


def keys_of(text: str) -> set[str]:
    return set(map(stem, telling_words(text)))


@dataclass(frozen=True)
class Topic:
    # A fact is of this topic if it settles the subject, or matches the pattern.
    subject: str
    pattern: str
    asked_as: str
    bears_on: str = ""
    # Whether a question about it is taken for one about the person, even with documents at hand.
    personal: bool = True


STYLE = "style"
TOPICS = (
    Topic(
        NAME,
        "",
        "name first last full surname nickname",
        "signature introduce introduction bio letter passenger",
    ),
    Topic(
        ORIGIN,
        "",
        "fly flight airport depart departure leave home city origin travel base preferred",
        _FLYING,
    ),
    Topic(
        HOME,
        "",
        "live home city town country based located location reside place",
        f"{_FLYING} weather forecast air near nearby local weekend commute",
    ),
    Topic(
        "hometown", r"\b(?:(?:am|'m|come) from|born in|grew up)\b", "hometown born grow nationality country"
    ),
    Topic(
        "job", "", "job work profession occupation role career title", "career cv resume job bio colleague"
    ),
    Topic("employer", "", "job work employer company firm organisation", "cv resume employer bio"),
    Topic("age", "", "old age", "age retire pension"),
    Topic("birthday", r"\bbirthday\b|\bborn on\b", "birthday born birth date"),
    Topic(
        "diet",
        rf"\b(?:{DIETS}|eat|diet|kosher|halal|keto|gluten|lactose|dairy|co?eliac|diabet\w+)\b",
        "diet dietary eat food meat restriction requirement preference follow avoid vegetarian vegan pescatarian",
        _EATING,
    ),
    Topic("", r"\ballerg|\bintoleran", "allergic intolerance food dietary restriction avoid", _EATING),
    Topic("", r"\b(?:food|cuisine|dish|spicy|cook\w*)\b", "food cuisine dish eat", _EATING, personal=False),
    Topic("", r"\b(?:drink|coffee|tea|alcohol|wine|beer)\b", "drink", "drink cocktail beverage wine", False),
    Topic("", rf"\b(?:{PETS})s?\b", "pet animal name", "pet vet"),
    Topic("", rf"\b(?:{PARTNERS}|married)\b", "married spouse partner wife husband name", "anniversary"),
    Topic("", rf"\b(?:{CHILDREN})s?\b", "kid child children family name", "family kid children"),
    Topic("car", r"\bcar\b", "car drive vehicle make model", "car tyre tire", personal=False),
    Topic("", r"\bspeak\b|\blanguage\b", "language speak"),
    Topic("", r"\b(?:seats?|airlines?|class)\b", "seat airline preference", "flight fly plane", False),
    Topic("", r"\b(?:wheelchair|hotels?)\b", "hotel", "hotel accommodation trip", personal=False),
    Topic(
        "",
        r"\b(?:like|love|enjoy|prefer|favou?rite|fan|into)\b",
        "enjoy love prefer preference favourite best",
    ),
    Topic("", r"\b(?:hate|dislike|can't stand|don't like)\b", "hate dislike"),
    Topic("", r"\b(?:play|collect|hobby|hobbies|enjoy)\b", "hobby fun play instrument sport", "hobby"),
)


def topics_of(text: str, subject: str) -> list[Topic]:
    text = text.replace("’", "'").lower()
    return [
        t for t in TOPICS if (subject and t.subject == subject) or (t.pattern and re.search(t.pattern, text))
    ]


def indexed_text(text: str, subject: str) -> str:
    """A fact, with the other words that should find it."""
    others = (f"{topic.asked_as} {topic.bears_on}" for topic in topics_of(text, subject))
    return " ".join([*telling_words(text), *others])
