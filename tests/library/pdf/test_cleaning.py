import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoter.library.pdf.cleaning import clean, squeezed


@pytest.mark.parametrize(
    ("drawn", "read"),
    [
        ("insu\ufffelation", "insulation"),
        ("CEI 23\ufffe50", "CEI 23-50"),
        ("Hewlett\ufffePackard", "Hewlett-Packard"),
        ("long\ufffeterm debt", "long-term debt"),
        ("available-for\ufffesale", "available-for-sale"),
        ("Plug-in or plug\ufffein", "Plug-in or plug-in"),
        ("nonstick, non\ufffestick", "nonstick, nonstick"),
        ("INSULATION, INSU\ufffeLATION", "INSULATION, INSULATION"),
        ("soft\xad\r\nware", "software"),
        ("o\ufb03ce\xa0\ufb01le", "office file"),
        ("a\tb \r\n c", "a b\nc"),
        ("縦\r\n書\r\nき\r\n文", "縦書き文"),
        ("\u2f08口", "人口"),
    ],
)
def test_text_is_read_as_it_is_seen(drawn, read):
    assert clean(drawn) == read


def test_a_part_of_a_page_follows_the_spelling_of_the_rest():
    assert clean("plug\ufffein", page="A plug-in heater") == "plug-in"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab-Z9 \r\n\t\x00\x02\xad\xa0\ufffe\ufb01\ufefb\u2f08\u200f語é"))
def test_cleaning_changes_nothing_that_boxes_are_matched_by(drawn):
    assert squeezed(clean(drawn)) == squeezed(drawn)
