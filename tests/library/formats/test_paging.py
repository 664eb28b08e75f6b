from hypothesis import given
from hypothesis import strategies as st

from footnoter.library.formats.blocks import PART_CHARACTERS, Grid, Prose, Title
from footnoter.library.formats.paging import paginate
from footnoter.library.passages import cut_passages

TEXT = st.builds(
    str.__mul__, st.sampled_from(["", "word ", "x", "a\tb\n", "🔌"]), st.sampled_from([1, 50, 3000])
)
ROW = st.lists(st.sampled_from(["", "7", "Mug", "long " * 200 + "cell"]), min_size=3, max_size=3)
BLOCK = st.builds(Title, TEXT) | st.builds(Prose, TEXT) | st.builds(Grid, st.lists(ROW, max_size=12))


@given(st.lists(BLOCK, max_size=8))
def test_nothing_is_lost_and_every_offset_is_on_its_page(blocks):
    pages = paginate([blocks], 1000)
    given_text = "".join("".join(map("".join, b.rows)) if isinstance(b, Grid) else b.text for b in blocks)
    written = iter("".join(page.text for page in pages))
    assert all(letter in written for letter in "".join(given_text.split()))
    for page in pages:
        assert page.text.strip() and all(mark.start < len(page.text) for mark in page.places + page.headings)
        for table in page.tables:
            assert table.start == 0 or page.text[table.start - 1] == "\n"
            assert len({row.count("\t") for row in page.text[table.start : table.end].split("\n")}) == 1


def test_each_row_of_a_long_table_keeps_its_header_caption_and_number(read):
    table = read("Prices in euros\nItem,Price\n" + "".join(f"Mug {n},{n}\n" for n in range(3, 1500)))
    assert len(table.pages) > 3 and all(len(page.text) < PART_CHARACTERS + 50 for page in table.pages)
    assert all(page.text.startswith("Item\tPrice\n") for page in table.pages[1:])
    assert table.place_of("Mug 1234\t") == "Row 1234"
    for cut in cut_passages(table.pages):
        shown = cut.context + "\n" + table.pages[cut.page - 1].text[cut.start : cut.end]
        assert "Prices in euros" in shown and "Item\tPrice" in shown


def test_a_heading_names_the_parts_that_follow_it(read):
    assert read("# Care\n\n" + "Keep it dry.\n\n" * 900 + "The end").place_of("The end") == "Care"


def test_captions_may_stand_above_or_below_their_tables():
    grid, one, two = Grid([["Item", "Price"], ["Mug", "3"]]), Prose("Table 1. Cups."), Prose("Table 2. Pots.")
    for blocks in ([one, grid, two, grid], [grid, one, grid, two]):
        assert [table.caption for table in paginate([blocks], 1)[0].tables] == [one.text, two.text]


def test_too_much_text_is_refused(refusal):
    assert "FOOTNOTER_MAX_PAGES" in refusal("word " * 3000, max_pages=2)
    assert "FOOTNOTER_MAX_PAGES" in refusal("<p>" + "word " * 3000, max_pages=2)
