"""Adds up the evidence for each passage of a scope. The weights were chosen on the benchmark's tuning half."""

import numpy as np
from sqlalchemy import Connection

from footnoter.library.matching import Matcher, Scores
from footnoter.library.query import Query
from footnoter.library.references import LAST_PAGE, pages_printed_as
from footnoter.store import documents as stored
from footnoter.store.scope import Integers, Scope

_PASSAGE_WORDS = 0.5
_PAGE_WORDS = 0.5
_MEANING = 0.7
_PASSAGE_ROWS = 0.2
_PAGE_ROWS = 0.8
# In a question, a code is often the product's name, which the page with the answer need not repeat.
_CODES = 0.3
# What is named outright comes before what merely fits.
_CODES_ALONE = 2.0
_LABEL = 2.0
_PAGE = 4.0
# Citations count pages by position, so that reading of "page 12" wins a tie.
_PRINTED_PAGE = 3.9

# Cosines count from that of the passage at this rank. A narrow spread is not stretched into a verdict.
_NEAREST = 100
_NARROWEST_SPREAD = 0.15
_MOST_CAPTIONS_READ = 300
_MOST_DOCUMENTS_TURNED = 10


def rank(
    connection: Connection, owner: str, scope: Scope, matcher: Matcher, query: Query, cosines: Scores
) -> Scores:
    """Zero for a passage with nothing of its own to show. A cosine is NaN where there is no vector yet."""
    in_passage = matcher.by_passage(query.terms)
    words = _PASSAGE_WORDS * in_passage + _PAGE_WORDS * matcher.by_page(query.terms)
    scores, meaning = with_meaning(words, cosines)
    found = (in_passage > 0) | (meaning > 0)

    if rows := dict.fromkeys(query.rows, 1.0):
        in_passage = matcher.by_passage(rows)
        # Every filing has a balance sheet, so the rest of the query decides whose is meant.
        fit = _best_of_each_document(scope, scores)[scope.documents] / scores.max() if scores.any() else 1
        scores += fit * (_PASSAGE_ROWS * in_passage + _PAGE_ROWS * matcher.by_page(rows))
        found |= in_passage > 0
    for code in query.codes:
        scores[matcher.holding(code)] += (_CODES_ALONE if query.is_only_codes else _CODES) / len(query.codes)
    scores *= found

    for label in query.labels:
        likely = best_first(scores, matcher.holding(label.match))[:_MOST_CAPTIONS_READ]
        passages = stored.passages_by_id(connection, owner, scope.ids[likely].tolist())
        captioned = np.array([n for n, passage in passages.items() if label.is_on(passage)], np.int64)
        scores[scope.positions(captioned)[0]] += _LABEL
    if query.pages:
        scores += _named_pages(connection, scope, query.pages, scores)
    return scores


def with_meaning(words: Scores, cosines: Scores) -> tuple[Scores, Scores]:
    """The scores by words and meaning together, and by meaning alone."""
    meaning = _meaning(cosines)
    # Words stand in for a missing vector, so that a new document is not ranked below the others.
    return words + _MEANING * np.where(np.isnan(cosines), words, meaning), meaning


def best_first(scores: Scores, positions: Integers) -> Integers:
    return positions[np.argsort(-scores[positions], kind="stable")]


def _meaning(cosines: Scores) -> Scores:
    known = np.sort(cosines[~np.isnan(cosines)])[-_NEAREST:]
    if not len(known):
        return np.zeros(len(cosines))
    # Just under the last, which is so still found.
    floor = known[0] - 1e-6
    return np.asarray(np.fmax(cosines - floor, 0) / max(known[-1] - floor, _NARROWEST_SPREAD))


def _best_of_each_document(scope: Scope, scores: Scores) -> Scores:
    best = np.zeros(len(scope.document_ids))
    np.maximum.at(best, scope.documents, scores)
    return best


def _named_pages(connection: Connection, scope: Scope, names: list[str], scores: Scores) -> Scores:
    """In the documents that fit the rest of the query, or in any when none does."""
    bonus = np.zeros(len(scope))
    best = _best_of_each_document(scope, scores)
    for document in np.argsort(-best, kind="stable")[:_MOST_DOCUMENTS_TURNED]:
        if best[document] < best.max() / 2:
            break
        inside = scope.documents == document
        by_position = [int(name) for name in names if name.isdecimal()]
        if LAST_PAGE in names:
            by_position.append(int(scope.page_numbers[inside].max()))
        printed = pages_printed_as(connection, scope.document_ids[document], names)
        bonus[inside & np.isin(scope.page_numbers, list(printed))] = _PRINTED_PAGE
        bonus[inside & np.isin(scope.page_numbers, by_position)] = _PAGE
    return bonus
