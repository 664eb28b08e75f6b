"""Decides where one sentence came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from footnoter.core.results import ClaimSource
from footnoter.orchestrator.claims.facts import facts_of
from footnoter.orchestrator.claims.support import Quote, Source, find_support

# Code in backticks is matched only so that `items[0]` is left alone.
_MARK = re.compile(r"(`[^`]*`)|\s*(?<!\\)\[\^?([1-9]\d{0,3}(?:\s*[,–-]\s*\d{1,4})*)\](?!\()|\s*[†‡]")
_CONTRAST = re.compile(r"(?:[,;] (?=(?:but|while|whereas|so|however|which means)\b)|; )")
_PAGE_REFERENCE = re.compile(r"\(?\b(?:on |see )?(?:pages?|p\.) ?(\d+)\)?", re.IGNORECASE)
_LEANS_ON_SOURCES = re.compile(
    r"\baccording to\b|\b(?:document|file|pdf|spec|specification|report|source)s? "
    r"(?:says?|states?|lists?|specif|mentions?|shows?|gives?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Labelled:
    """A sentence or clause. `source` is None for one that states nothing, such as a lead-in."""

    text: str
    source: ClaimSource | None
    quotes: Sequence[Quote] = field(default=())
    # A model wrote it for a tool, as with a translation.
    by_tool: bool = False


def without_marks(text: str, had_sources: bool = True) -> str:
    """A model that was shown no sources means `[1, 2, 3]` as a list."""
    return _MARK.sub(
        lambda m: m[0] if m[1] or (not had_sources and m[2] and not m[2].isdigit()) else "", text
    )


def label_sentence(sentence: str, sources: Sequence[Source], general_knowledge: bool) -> list[Labelled]:
    """One entry, or one per clause when a sentence sets a document's fact against something else.

    With `general_knowledge`, a statement that doesn't lean on the evidence is the model's own.
    """
    whole = _label(sentence, sources, general_knowledge)
    if whole.source in ("model", "unsupported") and sources:
        cuts = [0, *(match.end() for match in _CONTRAST.finditer(sentence)), len(sentence)]
        if len(cuts) > 2:
            pieces = [sentence[a:b].strip() for a, b in pairwise(cuts)]
            clauses = [_label(piece, sources, general_knowledge) for piece in pieces]
            if any(clause.quotes for clause in clauses):
                return clauses
    return [whole]


def _label(sentence: str, sources: Sequence[Source], general_knowledge: bool) -> Labelled:
    cited = {int(n) for match in _MARK.finditer(sentence) for n in re.findall(r"\d+", match[2] or "")}
    text = without_marks(sentence, bool(sources)).strip()
    statement, named = _bare_statement(text, sources)
    flat = " ".join(statement.split())
    if any(map(str.isalnum, flat)) and any(s.evidence.by_model and flat in s.flat for s in sources):
        return Labelled(text, "model", by_tool=True)
    if not cited and _states_nothing(text, statement):
        return Labelled(text, None)
    if quotes := find_support(
        statement, [s for s in sources if s.evidence.document in named] or sources, cited
    ):
        if any(quote.source.evidence.by_model for quote in quotes):
            return Labelled(text, "model", by_tool=True)
        from_document = any(quote.source.evidence.document_id for quote in quotes)
        # The document has the inputs of a calculation, but not its result.
        from_document = from_document and not any(quote.result for quote in quotes)
        return Labelled(text, "document" if from_document else "tool", quotes)
    leans = bool(sources) and bool(cited or _LEANS_ON_SOURCES.search(text))
    return Labelled(text, "model" if general_knowledge and not leans else "unsupported")


def _states_nothing(text: str, statement: str) -> bool:
    facts = facts_of(statement)
    exact = facts.figures or facts.codes or facts.times
    return not exact and (not facts.terms or text.rstrip("*_").endswith((":", "?")))


def _bare_statement(text: str, sources: Sequence[Source]) -> tuple[str, set[str]]:
    """Without Markdown, and without file names and page numbers, whose digits are not facts.

    Also gives the files that it named.
    """
    named = set()
    text = re.sub(r"\\(.)|\*\*|`", lambda match: match[1] or "", text)
    for name in {source.evidence.document for source in sources if source.evidence.document}:
        stem = name.rpartition(".")[0] or name
        spelling = (
            re.escape(name) if stem.isalpha() or stem.isdigit() else rf"{re.escape(stem)}(?:\.\w{{2,4}})?"
        )
        text, count = re.subn(rf"(?<!\w){spelling}(?!\w)", "the document", text, flags=re.IGNORECASE)
        if count:
            named.add(name)
    pages = {str(source.evidence.page) for source in sources}
    return _PAGE_REFERENCE.sub(lambda match: "" if match[1] in pages else match[0], text), named
