from hypothesis import given
from hypothesis import strategies as st

from footnoter.library.passages import LONGEST, SHORTEST, passage_spans

PIECES = ["word ", "End. Next", "\n", "\n\n", "。", "x" * 400, " " * 300, "Label: value\n" * 20]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join))
def test_passages_hold_all_the_text_once_and_in_order(text):
    passages = [text[start:end] for start, end in passage_spans(text)]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(passage) <= LONGEST and passage == passage.strip() for passage in passages)


def test_rows_are_not_split():
    text = "\n".join(f"Row {n}: 230 V at 50 Hz" for n in range(200))
    spans = passage_spans(text)
    assert all(text[start:end].endswith("Hz") for start, end in spans)
    assert all(end - start >= SHORTEST for start, end in spans[:-1])
