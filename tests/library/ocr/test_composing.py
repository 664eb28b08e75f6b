from hypothesis import given
from hypothesis import strategies as st

from footnoter.library.ocr.composing import compose
from footnoter.library.ocr.order import blocks
from footnoter.library.ocr.words import Fragment, Word


def fragment(text, left, row):
    words = tuple(Word(word, (0, 0, 1, 1)) for word in text.split())
    return Fragment(words, left, 22 * row, left + 10 * len(text), 22 * row + 20)


def test_columns_of_prose_are_read_one_after_the_other():
    left = ["The kettle switches itself", "off when the water has boi-", "led for fifteen seconds and"]
    right = ["must then cool for a minute", "before it is filled again or", "the fuse in its base blows."]
    placed = [
        fragment(text, x, row) for x, side in ((0, left), (400, right)) for row, text in enumerate(side)
    ]
    assert compose(blocks(placed))[0].text.split() == " ".join(left + right).replace("- ", "").split()


def test_a_table_keeps_its_header_caption_and_empty_cells():
    rows = [["Table 1: Sales"], ["Model", "2023", "2024"], ["Brezza", "12", "14"], ["Hinata", "", "9"]]
    placed = [fragment(c, 300 * x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c]
    page, _ = compose(blocks(placed))
    (table,) = page.tables
    assert page.text.split("\n") == ["\t".join(row) for row in rows]
    assert (table.header, table.caption) == ("Model\t2023\t2024", "Table 1: Sales")


TEXTS = st.lists(st.sampled_from(["kettle", "Base", "12", "•", "$", "immersion"]), min_size=1, max_size=6)


@given(
    st.lists(st.builds(fragment, TEXTS.map(" ".join), st.integers(0, 900), st.integers(0, 8)), max_size=20)
)
def test_every_word_is_written_once_at_its_offsets(placed):
    page, words = compose(blocks(placed))
    assert [page.text[word.start : word.end] for word in words] == page.text.split()
    assert sorted(page.text.split()) == sorted(word.text for each in placed for word in each.words)
