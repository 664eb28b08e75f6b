"""Reads the arguments of a tool that no skill covers from the person's words, as far as code can."""

import re
from typing import Any

from footnoter.agents.tooling import free_text, grounding, literals
from footnoter.agents.tooling.dates import YEAR_OR_MONTH, dates_in, without_dates
from footnoter.agents.tooling.figures import numbers_in, place_numbers
from footnoter.agents.tooling.filling import Material, Slots
from footnoter.agents.tooling.results import offered
from footnoter.agents.tooling.wording import ADDS, FILE_NAME, QUOTED, file_to_write, name_words
from footnoter.core.arguments import parameters_of, required_of
from footnoter.core.model import JsonObject
from footnoter.core.payloads import without_payload
from footnoter.core.tools import Tool
from footnoter.core.words import STOP_WORDS, stem, terms, words

_SOUGHT = terms("query q topic keywords search mood")
_PASSAGE = terms("text message body content input string sentence phrase code script title")
_FORMULA = terms("expression equation problem formula")
_SAID_FOR = {
    "pull": terms("pr prs"),
    "newest": terms("latest recent new"),
    "unread": terms("new"),
    "differenti": terms("derivative"),
    "deriv": terms("differentiate"),
    "factor": terms("factorise factorize"),
    "file": terms("readme folder contents"),
}
_SENDER = re.compile(
    r"\b(?:from|by) (?!today|yesterday|last\b|this\b)(?:the |my )?([\w.@+-]*\w(?: [A-Z]\w+)*)"
    r"|\b(?i:did|has) (?!any|some)(?:the |my )?(\w+(?: [A-Z]\w+)*) "
    r"(?:e-?mail|mail|writ|wrot|repl|sen[dt]|answer|g[eo]t)"
)
_ABOUT = re.compile(
    r"(?i)\b(?:about|regarding|mentioning|containing) (?:the |my |our )?(.+?)(?= from |[?.!]*\s*$)"
)
_PLACE = re.compile(
    r"\b(?:in|for|at) ([A-ZÀ-Þ][\w'’-]*(?:(?:,| de| do| am| upon)? (?!I\b)[A-ZÀ-Þ][\w'’-]*)*)"
)
_ANY_FILE = re.compile(r"(?<![\w@:/.-])(?:[\w.-]+/)*[\w-]+\.[a-z]{1,5}\b(?!/)|\bLICENSE\b")


def stated_slots(tool: Tool, material: Material) -> Slots:
    """What is left open is required, or may be what the request's remaining words are about."""
    return _Reader(tool, material).slots()


class _Reader:
    def __init__(self, tool: Tool, material: Material) -> None:
        self._tool = tool
        self._material = material
        self._parameters = parameters_of(tool)
        self._required = required_of(tool)
        self._text = (material.passage or material.focus.strip() or material.request).strip()
        self._asking = QUOTED.sub(" ", without_payload(self._text))
        self._settled, self._spare_numbers = place_numbers(tool, self._text)

    def slots(self) -> Slots:
        # A subject may be made from the body, so it comes last.
        for name in sorted(self._parameters, key=lambda name: name == "subject"):
            if name not in self._settled and (value := self._value(name)) not in (None, "", []):
                self._settled[name] = value
        slots = Slots(self._settled)
        self._place_spare_numbers(slots)
        for name, schema in self._parameters.items():
            kind = schema.get("type")
            if name in slots.settled or kind in ("integer", "number") or _takes_addresses(schema):
                continue
            if name in self._required or (kind == "string" and self._may_be_given(schema)):
                short = kind == "string" and not grounding.is_composed(name) and "enum" not in schema
                slots.open[name] = schema | ({"maxLength": 80} if short else {})
        return slots

    def _place_spare_numbers(self, slots: Slots) -> None:
        empty = [
            name
            for name, schema in self._parameters.items()
            if schema.get("type") in ("integer", "number") and name not in slots.settled
        ]
        needed = [name for name in empty if name in self._required]
        takes_text = any(schema.get("type") == "string" for schema in self._parameters.values())
        wanting = needed or ([] if takes_text else empty[: len(self._spare_numbers)])
        spare = self._spare_numbers or [said.value for said in numbers_in(self._material.reply)]
        if needed and not spare:
            spare = [said.value for said in numbers_in(self._material.handed)]
        spare = [int(number) if float(number).is_integer() else number for number in spare]
        if len(wanting) == len(spare) == 1:
            slots.settled[wanting[0]] = spare[0]
        elif len(spare) >= len(wanting):
            slots.open |= {
                name: self._parameters[name] | {"enum": list(dict.fromkeys(spare))} for name in wanting
            }

    def _may_be_given(self, schema: JsonObject) -> bool:
        """A small model fills whatever it is shown, so it sees an optional text only if words are left over."""
        known = " ".join([self._tool.description, *self._parameters, *map(str, self._settled.values())])
        left = terms(self._asking) - free_text.own_terms(self._tool) - terms(known)
        return bool(left) and not self._tool.keywords and "enum" not in schema

    def _value(self, name: str) -> Any:
        schema = self._parameters[name]
        if "enum" in schema:
            return self._choice(schema["enum"])
        if schema.get("type") == "boolean":
            return self._switch(name)
        if _takes_addresses(schema):
            material = self._material
            texts = (self._asking, material.reply, without_payload(material.request))
            found = next(filter(None, map(grounding.emails_in, texts)), [])
            return found if schema.get("type") == "array" else "".join(found[:1])
        if schema.get("type") == "array" and schema.get("items") in ({"type": "number"}, {"type": "integer"}):
            return [int(n.value) if n.value.is_integer() else n.value for n in numbers_in(self._text)]
        if schema.get("type") != "string":
            return None
        return self._by_shape(name) or free_text.labelled(name, self._text) or self._free_text(name)

    def _choice(self, choices: list[Any]) -> Any:
        said = terms(self._asking) | set(words(self._asking)) & {"all"}
        named = [
            choice
            for choice in choices
            if (parts := set(map(stem, name_words(str(choice)))))
            and all(part in said or said & _SAID_FOR.get(part, set()) for part in parts)
        ]
        return max(named, key=lambda choice: str(choice) != "all" and len(str(choice)), default=None)

    def _switch(self, name: str) -> bool | None:
        if name == "append":
            return bool(ADDS.search(self._asking)) or None
        named = terms(" ".join(name_words(name))) - terms("include use allow enable")
        named |= {word for part in named for word in _SAID_FOR.get(part, ())}
        # A clause such as "no symbols" asks for no tool, and so is not among this one's.
        said = words(QUOTED.sub(" ", without_payload(self._material.request)))
        for position, word in enumerate(said):
            if stem(word) in named:
                return not {"no", "not", "without", "t", "exclude", "skip"} & set(
                    said[max(0, position - 3) : position]
                )
        return None

    def _by_shape(self, name: str) -> str | None:
        parts = set(name_words(name))
        asking, request = self._asking, self._material.request
        if name == "path":
            return self._path()
        if parts & {"repository", "repo"}:
            earlier = [call.arguments.get(name) for call in reversed(self._material.earlier_calls)]
            return next(filter(None, [*literals.repositories_in(f"{asking} {request}"), *earlier]), None)
        if parts & {"url", "website", "link"}:
            found = literals.URL.findall(f"{self._text} {self._material.reply}")
            return min(found, key=lambda url: url.endswith("archive.org"), default=None)
        if name == "file":
            readme = "README.md" * ("readme" in words(asking))
            return next(iter(_ANY_FILE.findall(literals.URL.sub(" ", asking))), readme)
        if name == "branch":
            branch = re.search(r"\bthe (\S+) branch\b|\bbranch (?!of\b|in\b)([\w./-]*\w)", asking)
            return branch and (branch[1] or branch[2])
        if parts & {"when", "date", "timestamp"}:
            year = YEAR_OR_MONTH.findall(literals.URL.sub(" ", asking)) * ("date" not in parts)
            return next(iter([*dates_in(asking, self._material.today), *year]), None)
        if parts & {"language", "lang"} or (
            parts <= {"source", "target", "to"} and "text" in self._parameters
        ):
            return self._language(name)
        if name == "sender":
            sender = _SENDER.search(asking)
            return sender and (sender[1] or sender[2])
        if parts & {"from", "to", "source", "target"} and parts & {"unit", "currency"}:
            return self._unit(is_source=bool(parts & {"from", "source"}))
        if set(map(stem, parts)) & _FORMULA:
            # A `problem` is put in words. Other names take the formula alone.
            worded = literals.OPERATION.search(self._text) if name == "problem" else None
            return worded[0].rstrip("?. ") if worded else "; ".join(literals.formulas_in(self._text))
        if name == "day":
            # The place's own "tomorrow" may not be ours, so words stay words.
            day = literals.DAY.search(asking)
            return day[0] if day else next(iter(dates_in(asking, self._material.today)), None)
        if name in literals.PLACE_PARAMETERS and name in self._required:
            places = _PLACE.findall(literals.DAY.sub(" ", without_dates(asking)))
            return places[0] if len(places) == 1 else None
        return None

    def _path(self) -> str | None:
        if not self._tool.read_only:
            return file_to_write(without_payload(self._text))
        return next(iter(FILE_NAME.findall(without_payload(self._text))), None)

    def _language(self, name: str) -> str | None:
        if "programming" in str(self._parameters[name].get("description", "")).lower():
            found = literals.PROGRAMMING_LANGUAGE.search(self._asking)
            return found[0].lower() if found else None
        named = literals.LANGUAGE.findall(f"{self._asking} {self._material.reply}")
        if {"source", "from"} & set(name_words(name)):
            return next((language.title() for word, language in named if word.lower() == "from"), None)
        targets = [language for word, language in named if word and word.lower() != "from"]
        targets = targets or [language for word, language in named if not word]
        return targets[-1].title() if targets else None

    def _unit(self, is_source: bool) -> str | None:
        source = re.search(r"\d ?(?:degrees? )?([^\W\d][\w/]*|°\w)", self._asking)
        if is_source:
            return source[1] if source and source[1] not in STOP_WORDS else None
        targets = re.findall(
            r"(?i)\b(?:how many|into|to|in|as) (?:degrees )?(?=([^\W\d][\w/]*|°\w))", self._asking
        )
        return next(
            (t for t in reversed(targets) if t not in STOP_WORDS and not (source and t == source[1])), None
        )

    def _free_text(self, name: str) -> str | None:
        kind = stem((name_words(name) or [""])[-1])
        if name == "subject" and (body := self._settled.get("body")):
            return free_text.headline(body)
        if name == "task":
            return self._text
        if name not in self._required:
            about = _ABOUT.search(self._asking) if kind in _SOUGHT | {"word"} else None
            return about[1] if about else None
        if kind in _SOUGHT:
            subject = free_text.subject_of(self._text, self._tool)
            if not terms(subject) and free_text.points_back(self._text):
                # "Who won? Look it up online."
                subject = self._material.request.partition(self._text)[0].rstrip("?.!, ")
            return subject if terms(subject) else self._material.reply
        strings = [p for p in self._required if self._parameters.get(p, {}).get("type") == "string"]
        return self._passage(name) if kind in _PASSAGE or strings == [name] else None

    def _passage(self, name: str) -> str:
        """Set apart in the request, or else what the step before produced."""
        others = [free_text.labelled(other, self._text) for other in self._parameters if other != name]
        others += FILE_NAME.findall(self._text)
        given = free_text.code_in(self._text) if name == "code" else free_text.handed_over(self._text, others)
        if given or stem(name_words(name)[-1]) not in _PASSAGE:
            return given[:1].upper() + given[1:] if name == "body" else given
        material = self._material
        done = [call for call in material.calls if not call.is_error and call.name != self._tool.name]
        if done:
            own = offered(name, done[-1:]) or offered("content", done[-1:]) or offered("result", done[-1:])
            if own and isinstance(own[0].value, str | int | float) and len(own) == 1:
                return str(own[0].value)
            return "\n\n".join(call.result for call in (done if name in ("content", "body") else done[-1:]))
        if material.handed:
            fenced = re.search(r"```\w*\n(.*?)```", material.handed, re.DOTALL)
            return fenced[1] if fenced and name == "code" else material.handed
        if any({"language", "target"} & set(name_words(other)) for other in self._parameters):
            return free_text.phrase_to_translate(self._text) or material.reply
        return material.reply if name != "content" else ""


def _takes_addresses(schema: JsonObject) -> bool:
    items = schema.get("items")
    return (items if isinstance(items, dict) else schema).get("format") == "email"
