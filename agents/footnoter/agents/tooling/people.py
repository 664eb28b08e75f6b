"""Reads lists in which only some people have an address, such as "Bo (bo@example.com) and Sandy"."""

import re
from collections.abc import Sequence

from footnoter.agents.tooling.grounding import emails_in

_NAME = r"\b[A-ZÀ-ÖØ-Þ][\w'’-]*+(?![\w.+-]*@)"
_FULL_NAME = rf"{_NAME}(?: {_NAME}){{0,2}}"
_ADDRESS = r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+"
_PERSON = rf"{_FULL_NAME}(?: at |:? ?[(<]?){_ADDRESS}[)>]?|{_ADDRESS}|{_FULL_NAME}"
_LIST = re.compile(rf"(?:{_PERSON})(?:(?:,? and |,? & |, )(?:{_PERSON}))*")
# Its capital doesn't make a name of "Remind".
_FIRST_WORD = re.compile(rf"(?:^|(?<=[.!?] ))\s*{_NAME}")


def with_names_listed(addresses: Sequence[str], text: str) -> list[str]:
    """Adds those listed beside the addresses without one of their own, so that they aren't dropped unseen."""
    names = [
        person
        for listed in _LIST.findall(_FIRST_WORD.sub("", text))
        if set(emails_in(listed)) & set(addresses)
        for person in re.findall(_PERSON, listed)
        if "@" not in person and len(person) > 1
    ]
    return list(dict.fromkeys([*addresses, *names]))


def with_address_given(name: str, text: str) -> str:
    """A small model copies a name, and leaves out the address that follows it."""
    given = re.search(rf"\b{re.escape(name)}(?: at |:? ?[(<]|:? )({_ADDRESS})", text)
    return f"{name} <{given[1]}>" if given and "@" not in name else name
