from hypothesis import given
from hypothesis import strategies as st

from footnoter.llm.thinking import ThinkFilter


def filtered(pieces):
    thoughts = ThinkFilter()
    return "".join(map(thoughts.feed, pieces)) + thoughts.flush()


@given(st.lists(st.sampled_from(["<think>", "</think>", "<", "<th", "ink>", " ", "\n", "a"])))
def test_how_the_text_is_split_makes_no_difference(pieces):
    text = "".join(pieces)
    assert filtered(pieces) == filtered(text) == filtered([text])


def test_only_a_leading_block_is_thinking():
    assert filtered("<think>hm</think>\nUse <think> tags") == "Use <think> tags"
    assert filtered("<think>never closed") == ""
    assert filtered("<th") == "<th"
