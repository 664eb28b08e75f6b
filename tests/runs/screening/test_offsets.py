from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.results import Claim
from footnoter.runs.screening.offsets import moved_claims

SENTENCES = ["Ann 🙂 paid 12 euros.", "Bob paid 1 euro.", "The till is in Oslo."]
ANSWER = " ".join(f"{sentence} [{n}]" for n, sentence in enumerate(SENTENCES, 1))
CLAIMS = [
    Claim(text=text, start=ANSWER.index(text), end=ANSWER.index(text) + len(text), source="document")
    for text in SENTENCES
]


def after(rewritten):
    return [claim.text for claim in moved_claims(CLAIMS, ANSWER, rewritten)]


def test_claims_follow_their_words():
    assert after(f"Notice.\n\n{ANSWER}\n\nNot advice.") == SENTENCES
    assert after(ANSWER.replace("Ann", "(a name)"))[0] == "(a name) 🙂 paid 12 euros."
    assert after(ANSWER.replace("Bob paid 1 euro. [2] ", "")) == [SENTENCES[0], SENTENCES[2]]
    assert after(ANSWER.upper()) == [sentence.upper() for sentence in SENTENCES]
    assert after("No comment.") == after("") == []


@given(
    st.lists(st.tuples(st.integers(0, 70), st.integers(0, 25), st.text("ab1 .[]é", max_size=8)), max_size=4)
)
def test_after_any_edits_claims_are_in_order_and_match_the_text(edits):
    text = ANSWER
    for start, length, added in edits:
        text = text[:start] + added + text[start + length :]
    claims = moved_claims(CLAIMS, ANSWER, text)
    assert all(claim.text and text[claim.start : claim.end] == claim.text for claim in claims)
    assert all(first.end <= second.start for first, second in pairwise(claims))
