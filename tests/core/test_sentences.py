import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.sentences import sentence_spans, statement_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["It holds 1.7 L.", "It is rated 230 V.", "Is it earthed?", "Yes!"],
        ["Dr. Rossi of Acme Inc. signed it, e.g. on p. 4.", "The rest did not."],
        ["It is Type L. [1]", "It is earthed [2].", "Done."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_wrapped_prose_is_joined_but_rows_stay_apart():
    statements = ["The jug lifts off a\nswivel base.", "Rated voltage: 230 V", "Plug: Type L", "電圧は低い。"]
    text = "\n".join(statements)
    assert [text[start:end] for start, end in statement_spans(text)] == statements


@given(st.text("Aa1 .!?\n[]|:。-"))
def test_statements_are_in_order_and_lose_only_white_space(text):
    spans = statement_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())
