"""Turns a model's text, as it arrives, into an answer with checked footnotes."""

import re
from collections.abc import Sequence
from typing import Literal

from footnoter.core.events import AnswerDelta, AnswerReset, Emit
from footnoter.core.results import Citation, Claim
from footnoter.core.sentences import Span, sentence_spans
from footnoter.orchestrator.claims.labelling import Labelled, label_sentence, without_marks
from footnoter.orchestrator.claims.support import Quote, Source

_LINE_PREFIX = re.compile(r"\s*(?:(?:[-*+•>]|\d{1,3}[.)]|#{1,6})\s+)*")
_UNFINISHED_MARK = re.compile(r"\s*(?:\[[\^\d,\s–-]{0,24})?$")
_BOLD_HEADING = re.compile(r"\*\*(?:[^*.\s]+ ?){1,4}+\*\*:?\s*")
_FENCE = re.compile(r"\s*(`{3,})")
_LINK_OR_CODE = re.compile(
    r"(?<!\\)\[(?:\\.|[^\\\[\]]){1,600}\]\(https?:[^\s)]*\)|(?<![\\`])(`+)[^`].{0,600}?\1"
)
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\]){1,600})\]\(https?:[^\s)]*\)| ?<https?:[^\s>]*>")
_SIGNS = {"model": "†", "unsupported": "‡"}
_LEGENDS = {
    "model": "*† General knowledge from the model, not verified.*",
    "unsupported": "*‡ Not borne out by the sources.*",
}
_WRITTEN_BY_MODEL = "*† Written by the model, not verified.*"
_ALL_GENERAL = "*General knowledge from the model, not verified.*"


# A finding must rest on evidence, and mixed text may. General knowledge comes from an agent that saw at most
# web pages, so any likeness to the documents is chance.
# A quotation is evidence that code copied, with code's own remarks.
Kind = Literal["finding", "mixed", "general knowledge", "quotation"]


def _sentences(text: str) -> list[Span]:
    """None ends inside a link or a span of code, which a mark would break."""
    whole = [match.span() for match in _LINK_OR_CODE.finditer(text)]
    spans: list[Span] = []
    for start, end in sentence_spans(text):
        is_inside = spans and any(opens < start < closes for opens, closes in whole)
        spans.append((spans.pop()[0] if is_inside else start, end))
    return spans


class CheckedText:
    """The model's own marks are removed. Each finished sentence gets the ones that code can stand behind."""

    def __init__(self, sources: Sequence[Source], general_knowledge: bool = False) -> None:
        """Text that no evidence bears out is general knowledge if that is allowed, or there is no evidence."""
        self.text = ""
        self.claims: list[Claim] = []
        self.citations: list[Citation] = []
        self._sources = sources
        self._kind: Kind = "mixed" if general_knowledge else "finding"
        self._numbers: dict[tuple[int, int], int] = {}
        self._pending = ""
        self._at_line_start = True
        # The backticks that opened the block of code that is being read.
        self._fence = ""
        self._legends = dict(_LEGENDS)

    @property
    def draft(self) -> str:
        """The checked text, and as much of the sentence being written as will stay."""
        return (
            self.text + without_marks(_UNFINISHED_MARK.sub("", self._pending), bool(self._sources))
        ).rstrip()

    def feed(self, piece: str) -> None:
        self._pending += piece if self.text or self._pending else piece.lstrip()
        *lines, self._pending = self._pending.split("\n")
        for line in lines:
            self._take(line)
            self.text = self.text.rstrip(" ") + "\n"
            self._at_line_start = True
        if not self._fence and not self._pending.lstrip().startswith("|"):
            spans = _sentences(self._pending)
            if len(spans) > 1:
                finished, self._pending = self._pending[: spans[-1][0]], self._pending[spans[-1][0] :]
                self._take(finished)

    def put(self, *parts: str | Labelled) -> None:
        """Adds what code wrote: plain text that claims nothing, or statements whose source it knows."""
        self._take(self._pending)
        self._pending = ""
        for part in parts:
            if isinstance(part, str):
                self.text += part
            else:
                self._add_claim(part)
        self._at_line_start = self.text.endswith("\n") or not self.text

    def feed_as(self, text: str, kind: Kind) -> None:
        """One agent's whole answer."""
        usual, self._kind = self._kind, kind
        self.feed(text)
        self.put()
        self._kind = usual

    def close(self) -> "CheckedText":
        self.put()
        self.text = self.text.rstrip()
        used = {claim.source for claim in self.claims}
        if self._sources:
            self.text += "".join(f"\n\n{line}" for source, line in self._legends.items() if source in used)
        elif used:
            self.text += f"\n\n{_ALL_GENERAL}"
        return self

    def _take(self, text: str) -> None:
        at_line_start, self._at_line_start = self._at_line_start, False
        if at_line_start and (fence := _FENCE.match(text)) and len(fence[1]) >= len(self._fence):
            self._fence = "" if self._fence else fence[1]
            self.text += text
            return
        if self._fence:
            self.text += text
            return
        prefix = match.group() if at_line_start and (match := _LINE_PREFIX.match(text)) else ""
        body = text[len(prefix) :]
        is_table_header = body.startswith("|") and not self.text[:-1].rpartition("\n")[2].startswith("|")
        self.text += prefix
        is_heading = "#" in prefix or _BOLD_HEADING.fullmatch(body)
        if (is_heading or is_table_header) and not any(map(str.isdigit, without_marks(body))):
            self.text += without_marks(body)
        elif body.startswith("|"):
            # Marks belong inside the last cell, or the table would break.
            self._add_sentence(body.rstrip().removesuffix("|"))
            self.text += " |"
        else:
            position = 0
            for start, end in _sentences(body):
                self.text += body[position:start]
                self._add_sentence(body[start:end])
                position = end
            self.text += body[position:]

    def _add_sentence(self, sentence: str) -> None:
        is_general = self._kind == "general knowledge"
        sources = [source for source in self._sources if source.evidence.url or not is_general]
        parts = label_sentence(sentence, sources, is_general or self._kind == "mixed" or not sources)
        if self._kind == "quotation" and not all(part.quotes or part.by_tool for part in parts):
            parts = [Labelled(without_marks(sentence), None)]
        for index, part in enumerate(parts):
            self.text += " " * bool(index)
            self._add_claim(part)

    def _add_claim(self, part: Labelled) -> None:
        start = len(self.text)
        self.text += part.text
        if part.source is None:
            return
        if part.by_tool:
            self._legends["model"] = _WRITTEN_BY_MODEL
        # Steps that run at once number their evidence as it comes, but the sources are in the plan's order.
        places = {source.evidence.n: place for place, source in enumerate(self._sources)}
        in_reading_order = sorted(part.quotes, key=lambda q: (places.get(q.source.evidence.n, 0), q.start))
        numbers = sorted({self._number(quote) for quote in in_reading_order})
        end = len(self.text)
        self.claims.append(Claim(text=part.text, start=start, end=end, source=part.source, citations=numbers))
        if numbers:
            self.text += " " + "".join(f"[{n}]" for n in numbers)
        elif self._sources:
            self.text += " " + _SIGNS[part.source]

    def _number(self, quote: Quote) -> int:
        evidence = quote.source.evidence
        key = (evidence.n, quote.start)
        if key not in self._numbers:
            self._numbers[key] = len(self.citations) + 1
            origin = evidence.model_dump(exclude={"n", "text", "context", "start", "by_model"})
            # The citation gives the address itself. Any other source is quoted to the letter.
            text = _LINK.sub(r"\1", quote.text) if evidence.url else quote.text
            self.citations.append(
                Citation(
                    n=self._numbers[key],
                    quote=text or quote.text,
                    start=evidence.start + quote.start,
                    **origin,
                )
            )
        return self._numbers[key]


class AnswerStream:
    """Keeps the client's text equal to the answer: by adding to it when it can, by resetting when it can't."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._shown = ""
        self._citations_sent = 0

    def show(self, text: str, citations: Sequence[Citation] = ()) -> None:
        if not text.startswith(self._shown):
            self._emit(AnswerReset())
            self._shown, self._citations_sent = "", 0
        if added := text[len(self._shown) :]:
            # Copies, since boxes are added later, and an event must stay as it was stored.
            new = [citation.model_copy() for citation in citations[self._citations_sent :]]
            self._emit(AnswerDelta(text=added, citations=new))
            self._shown, self._citations_sent = text, len(citations)
