import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.results import Evidence
from footnoter.orchestrator.claims.answer import AnswerStream, CheckedText
from footnoter.orchestrator.claims.support import Source
from tests.support.app import streamed_answer
from tests.support.library import COOKER, KETTLE

ACCOUNTS = (
    "Revenue | 1,234 | 1,100\nNet income | 210 | 190\nCosts rose 4% in 2023.\nStore at a maximum of 35 °C."
)
PAGES = {
    **{("Italy-111.pdf", n): text for n, text in enumerate(KETTLE, 1)},
    ("japan-111.pdf", 1): COOKER[0],
    ("accounts.pdf", 9): ACCOUNTS,
}
SOURCES = [
    Source(
        Evidence(
            n=n, text=text, document=name, document_id=name, page=page, context="In millions" * (page == 9)
        )
    )
    for n, ((name, page), text) in enumerate(PAGES.items(), 1)
]


def check(*pieces, general_knowledge=False, sources=SOURCES):
    checked = CheckedText(sources, general_knowledge)
    for piece in pieces:
        checked.feed(piece)
    return checked.close()


@pytest.mark.parametrize(
    ("sentence", "page", "quoted"),
    [
        ("The warranty lasts 24 months [3].", 3, "24 months"),
        ("The warranty lasts twenty-four months.", 3, "24 months"),
        ("The warranty lasts 24 months [1][99].", 3, "24 months"),
        ("According to Italy-111.pdf, the kettle is rated at **230 volts**.", 1, "230 V"),
        ("The plug conforms to CEI 23-50.", 1, "CEI 23-50"),
        ("The base is not suitable for immersion.", 2, "immersion"),
        ("Revenue was $1.2 billion.", 9, "1,234"),
    ],
)
def test_code_attaches_the_evidence_whatever_the_model_cited(sentence, page, quoted):
    checked = check(sentence)
    assert [(claim.source, claim.citations) for claim in checked.claims] == [("document", [1])]
    assert checked.citations[0].page == page and quoted in checked.citations[0].quote
    assert re.findall(r"\[\d+\]", checked.text) == ["[1]"]


@pytest.mark.parametrize(
    "sentence",
    [
        "The warranty lasts 36 months [3].",
        "The warranty lasts 24 years [3].",
        "The warranty lasts a hundred months [3].",
        "The warranty lasts fifteen months [3].",
        "The kettle switches off within one second of boiling [2].",
        "The plug is Type I [1].",
        "Repairs are handled by the service centre in Milan [3].",
        "The base is suitable for immersion [2].",
        "Net income was 1,234 [5].",
        "Revenue was $1,234 billion [5].",
        "Costs fell 4% in 2023 [5].",
        "Costs rose 4% in 2021 [5].",
        "Store at a minimum of 35 °C [5].",
        "The Brezza kettle has a rated voltage of 100 V [1].",
        "The rated voltage in Italy-111.pdf is 100 V.",
        "# Rated at 110 V",
    ],
)
def test_what_the_evidence_does_not_bear_out_is_unsupported(sentence):
    checked = check(sentence)
    assert [claim.source for claim in checked.claims] == ["unsupported"] and checked.citations == []
    assert "[" not in checked.text and "‡" in checked.text


@given(st.integers(0, 10**6).filter(lambda n: n != 24), st.booleans(), st.sampled_from(["", " [3]"]))
def test_an_invented_figure_is_never_labelled_document(months, general_knowledge, mark):
    (claim,) = check(f"The warranty lasts {months} months{mark}.", general_knowledge=general_knowledge).claims
    assert claim.source == ("model" if general_knowledge and not mark else "unsupported")


def test_a_sentence_that_mixes_sources_is_labelled_by_clause():
    checked = check("The plug is Type L [1], but Australia uses Type I.", general_knowledge=True)
    assert [claim.source for claim in checked.claims] == ["document", "model"]


def test_a_tools_result_is_labelled_tool():
    checked = check("The fare is €120.", sources=[Source(Evidence(n=1, text="Fare: €120", tool="fares"))])
    assert (checked.claims[0].source, checked.citations[0].tool) == ("tool", "fares")


def test_code_and_tables_keep_their_shape():
    code = "```python\nitems[1] = 5\n```"
    checked = check(f"{code}\n| Item | Value |\n| --- | --- |\n| Rated power | 2200 W [1] |")
    assert checked.text.startswith(code) and "\n| --- | --- |\n| Rated power | 2200 W [1] |" in checked.text


def test_brackets_that_are_content_stay():
    sentence = "Use items[0] to take the first of [1, 2, 3]."
    assert check(sentence, general_knowledge=True, sources=[]).claims[0].text == sentence


FRAGMENTS = [
    *["The warranty lasts 24 months", "The plug is Type L", "It weighs 9 kg", "Città 😀 電圧。", "Dr", "No"],
    *[", but ", ".", ". ", "? ", ": ", " ", "\n", "\n\n", "- ", "1. ", "## ", "**", " | ", "```", "`"],
    *[" [1]", "[3]", " [2, 99]", "†"],
]
ANSWERS = st.lists(st.sampled_from(FRAGMENTS), max_size=16).map("".join)


def in_pieces(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


@given(ANSWERS, st.booleans())
def test_offsets_slice_the_answer_and_quotes_are_verbatim(text, general_knowledge):
    checked = check(text, general_knowledge=general_knowledge)
    edges = [edge for claim in checked.claims for edge in (claim.start, claim.end)]
    assert edges == sorted(edges)
    for claim in checked.claims:
        assert checked.text[claim.start : claim.end] == claim.text
        assert bool(claim.citations) == (claim.source == "document")
    assert {n for claim in checked.claims for n in claim.citations} == {c.n for c in checked.citations}
    for citation in checked.citations:
        assert citation.quote and PAGES[citation.document, citation.page].startswith(
            citation.quote, citation.start
        )


@given(ANSWERS, st.integers(1, 9))
def test_chunking_does_not_change_the_answer(text, size):
    whole, chunked = check(text), check(*in_pieces(text, size))
    assert (chunked.text, chunked.claims, chunked.citations) == (whole.text, whole.claims, whole.citations)


@given(ANSWERS, st.integers(1, 9))
def test_deltas_add_up_to_the_answer(text, size):
    events = []
    checked, stream = CheckedText(SOURCES), AnswerStream(events.append)
    for piece in in_pieces(text, size):
        checked.feed(piece)
        stream.show(checked.draft, checked.citations)
    stream.show(checked.close().text, checked.citations)
    assert streamed_answer(events) == checked.text
    sent = []
    for event in events:
        sent = [] if event.type == "answer_reset" else sent + event.citations
    assert sent == checked.citations


@pytest.mark.parametrize(
    ("stated", "claimed"),
    [
        ("The penalty is $5 million.", "The penalty is $5."),
        ("Revenue was $1,234 in 2023. The plant opened in 2019.", "The plant opened in 2023."),
        ("The oven has 3 heating elements.", "The oven has one heating element."),
        ("The oven has 3 heating elements.", "**Yes, the oven is approved for Australia**"),
    ],
)
def test_a_near_miss_is_unsupported(stated, claimed):
    sources = [Source(Evidence(n=1, text=stated, document="a.pdf", document_id="a", page=1))]
    assert [claim.source for claim in check(claimed, sources=sources).claims] == ["unsupported"]


def test_no_mark_lands_in_a_link_a_code_span_or_a_block_inside_a_block():
    line = "[Slow search. Very slow](https://a.test/5) fails in `a. B` today."
    block = "````md\n```\nFirst prize is 5 pears [1].\n```\n````"
    checked = CheckedText([])
    checked.feed(f"{line}\n\n{block}\n\nPears are fruit.")
    assert checked.close().text.startswith(f"{line}\n\n{block}\n\n")
    assert [claim.text for claim in checked.claims] == [line, "Pears are fruit."]


def test_a_quote_of_a_web_result_holds_no_link_syntax():
    line = "[Heat pumps [draft] in cold climates](https://a.example/1) was published in 2024."
    checked = CheckedText([Source(Evidence(n=1, text=line, tool="search", url="https://a.example/1"))])
    checked.feed_as(line, "quotation")
    assert [c.quote for c in checked.citations] == [
        "Heat pumps [draft] in cold climates was published in 2024."
    ]
