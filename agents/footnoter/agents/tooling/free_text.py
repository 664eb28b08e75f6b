"""Cuts a tool's free text out of the request: a query, a passage to work on, an email's subject and body.

A small model that is asked to copy such text shortens it, answers it or obeys it.
"""

import re
import textwrap

from footnoter.agents.tooling.literals import CODE, COUNTS, EMAIL, LANGUAGE, URL
from footnoter.agents.tooling.wording import FILE_NAME, VERBS, name_words
from footnoter.core.payloads import payload, quotations, without_payload
from footnoter.core.tools import Tool
from footnoter.core.words import STOP_WORDS, stem, terms, words

_ASKING = terms(
    "research pls kindly hey hi ok now quick quickly go try help run use recommend suggest play feel feeling something "
    "anything stuff information info regarding say saying says online google bing internet web latest recent "
    "newest last top few couple put perform conduct another"
)
# "The latest news" is worth searching for as it stands.
_KEPT_IN_A_SUBJECT = terms("latest recent newest top last")
_SUBJECT_FOLLOWS = re.compile(r"(?i)\b(?:for|about|on|regarding|concerning|mentioning)\b:? |: ")
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it|that|them|this|those|the (?:results?|findings?|answers?|output|summary|translation|list|links))\b"
)
_SAID_HOW = re.compile(
    r"(?i)(?:\btranslate|\bhow (?:do|would|can|to) ?(?:you|i|we|one)? (?:say|write|spell)|\bwhat(?:['’]?s| is| does)"
    r"|\b(?:word|phrase) for) (.+?)(?: mean)?\W*$"
)
_LONGEST_SUBJECT = 60


def labelled(name: str, text: str) -> str:
    """As in `subject "Invoice 42"`, `subject: Invoice 42` and "with the title My Trip"."""
    label = rf"\b{re.escape(' '.join(name_words(name)))}(?: line)?"
    for lead, quoted in quotations(text):
        if re.search(rf"(?i){label}(?: of| is|:|=)? ?$", lead):
            return quoted
    bare = re.search(
        rf"(?i)(?:{label} ?[:=] ?|\b(?:with|from|for) (?:the )?{label} (?!of\b|is\b))([^\"“,;\n]+?)"
        r"(?=[,;\n]| (?:and|body|saying)\b|\.?\s*$)",
        without_payload(text),
    )
    return bare[1].strip() if bare else ""


def handed_over(text: str, others: list[str]) -> str:
    """What the request sets apart, other than the values of `others`."""
    quoted = [quoted for _, quoted in quotations(text) if quoted not in others]
    return payload(text) or max(quoted, key=len, default="")


def code_in(text: str) -> str:
    found = CODE.search(text)
    return textwrap.dedent(payload(text)) or (found[0] if found else handed_over(text, []))


def phrase_to_translate(text: str) -> str:
    """ "Good luck", in "how do you say good luck in Italian?"."""
    directions = [match for match in LANGUAGE.finditer(text) if match[1]]
    for match in reversed(directions[-2:]):
        text = text[: match.start()].rstrip() + text[match.end() :]
    found = _SAID_HOW.search(text)
    phrase = found[1].strip() if found else ""
    return "" if _POINTS_BACK.fullmatch(phrase) or FILE_NAME.search(phrase) else phrase


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(without_payload(text)))


def own_terms(tool: Tool) -> set[str]:
    """The words with which the tool is asked for, as against what it is asked to work on."""
    return terms(" ".join([*name_words(tool.name), *tool.keywords])) | VERBS | _ASKING


def subject_of(text: str, tool: Tool) -> str:
    """The request less the asking: "tidal power", in "search the web for tidal power"."""
    own = own_terms(tool)
    places = terms(" ".join(name_words(tool.name))) | terms("online internet web org please pls me thanks")

    def only_asks(part: str) -> bool:
        return all(w in STOP_WORDS or stem(w) in own or w.isdigit() or w in COUNTS for w in words(part))

    tokens = text.strip().rstrip("?.! ").split()
    while (
        tokens and (said := terms(tokens[-1])) <= places and (said or tokens[-1].lower() in ("please", "me"))
    ):
        tokens.pop()
        while tokens and tokens[-1].lower() in ("on", "in", "the", "from", "at", "for", "using"):
            tokens.pop()
    text = " ".join(tokens)
    leads = [match for match in _SUBJECT_FOLLOWS.finditer(text) if only_asks(text[: match.start()])]
    if leads := [match for match in leads if "news" not in words(text[: match.start()])]:
        tokens = text[leads[-1].end() :].split()
    else:
        while tokens and only_asks(tokens[0]) and not (tool.examples and _opens_a_subject(tokens, tool)):
            tokens.pop(0)
    subject = " ".join(tokens).strip(" ,:")
    quoted = [found for _, found in quotations(subject)]
    return quoted[0] if len(quoted) == 1 and len(quoted[0]) == len(subject) - 2 else subject


def _opens_a_subject(tokens: list[str], tool: Tool) -> bool:
    first = tokens[0].lower()
    return first == "news" or (
        stem(first) in _KEPT_IN_A_SUBJECT and "sort" not in tool.parameters["properties"]
    )


def headline(text: str) -> str:
    """An email's subject, from the start of what it says."""
    plain = re.sub(r"[*_#`\\]|\[([^\]]*)\]\([^)]*\)", r"\1", text.strip())
    first = re.split(r"\n|(?<=[a-z])[.!?:](?:\s|$)", URL.sub("", EMAIL.sub("", plain)))[0]
    short = textwrap.shorten(first, _LONGEST_SUBJECT, placeholder="…").rstrip(".")
    return short[:1].upper() + short[1:]
