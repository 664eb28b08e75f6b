import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.library.respelling import find_again


@pytest.mark.parametrize(
    ("quote", "text", "expected"),
    [
        ("Sales 12 14", "Table 1\nSales\t12\t14", "Sales\t12\t14"),
        ("the ﬁlter is im-\nmersed", "So the filter is immersed.", "the filter is immersed"),
        ("Total . . . . . 9", "Sum\nTotal\t9", "Total\t9"),
        ("Loss -5", "Loss\t5", None),
        (" ", "Words", None),
    ],
)
def test_a_quote_is_found_in_another_spelling_but_not_with_other_figures(quote, text, expected):
    span = find_again(text, quote, 0)
    assert (span and text[slice(*span)]) == expected


def test_the_nearest_of_several_is_taken():
    assert find_again("230 V and so on, then\t230\tV", "230 V", 20) == (22, 27)


@given(st.lists(st.text("abé1ﬁ語", min_size=1), min_size=1), st.text(" \t\n", max_size=3))
def test_spacing_never_hides_a_quote(words, space):
    text = space.join(words)
    assert find_again(f"> {text} <", " ".join(words), 0) == (2, 2 + len(text))
