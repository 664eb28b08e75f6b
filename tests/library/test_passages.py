from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.pages import Heading, Page, Place, Table
from footnoter.library.passages import LONGEST, SHORTEST, cut_passages

PIECES = ["word ", "End. Next", "\n", "\n\n", "。", "x" * 400, " " * 300, "Label: value\n" * 20]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join)
OFFSETS = st.integers(0, 3000)
HEADER = "\t2021\t2022"


def texts(page):
    return [page.text[cut.start : cut.end] for cut in cut_passages([page])]


def rows(count, name="Row"):
    return "\n".join(f"{name} {n}\t{n * 10}\t" for n in range(count))


@given(TEXTS)
def test_prose_is_cut_to_size(text):
    assert all(0 < len(passage) <= LONGEST and passage == passage.strip() for passage in texts(Page(text)))


@given(
    TEXTS,
    st.lists(
        st.builds(Heading, OFFSETS, st.sampled_from(["", "word", "Title"]), st.integers(1, 3)), max_size=5
    ),
    st.lists(st.builds(Table, OFFSETS, OFFSETS), max_size=3),
)
def test_passages_hold_all_the_text_once_and_in_order(text, headings, tables):
    passages = texts(Page(text, headings=headings, tables=tables))
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(passage.strip() for passage in passages)


def test_lines_are_not_split():
    passages = texts(Page("\n".join(f"Row {n}: 230 V at 50 Hz" for n in range(200))))
    assert all(passage.endswith("Hz") for passage in passages)
    assert all(len(passage) >= SHORTEST for passage in passages[:-1])


def test_sections_nest_and_run_on_over_pages():
    text = "Manual\nSafety\nKeep it dry.\nCare\nWipe it."
    headings = [Heading(0, "Manual"), Heading(7, "Safety", 2), Heading(text.index("Care"), "Care", 2)]
    pages = [Page(text, headings=headings), Page(headings=[Heading(0, "Filter", 3)]), Page("Rinse it.")]
    assert [(cut.page, cut.start, cut.section, cut.context) for cut in cut_passages(pages)] == [
        (1, 0, "Manual > Safety", ""),
        (1, text.index("Care"), "Manual > Care", ""),
        (3, 0, "Manual > Care > Filter", "Filter"),
    ]


def test_rows_stay_whole_and_keep_their_caption_and_header():
    text = f"Sales (in euros)\n{HEADER}\n{rows(150)}\n\t{'long cell ' * 200}\t"
    page = Page(text, tables=[Table(text.index(HEADER), len(text), HEADER, "Sales (in euros)")])
    first, *others = cut_passages([page])
    assert "\n".join(texts(page)) == text
    assert max(map(len, texts(page)[:-1])) <= LONGEST
    assert first.context == ""
    assert {cut.context for cut in others} == {f"Sales (in euros)\n{HEADER}"}


def test_two_tables_never_share_a_passage():
    one, two = rows(3, "Apple"), rows(3, "Pear")
    text = f"{one}\nThe next year:\n{two}\n7"
    page = Page(text, tables=[Table(0, len(one)), Table(text.index(two), text.index(two) + len(two))])
    assert texts(page) == [one, f"The next year:\n{two}\n7"]


def test_a_passage_is_located_where_it_starts():
    text = rows(200)
    places = [Place(text.index(f"Row {n}\t"), f"row {n}") for n in range(200)]
    page = Page(text, tables=[Table(0, len(text))], places=places)
    cuts = cut_passages([page])
    assert len(cuts) > 2
    assert [cut.location for cut in cuts] == [page.place_of(cut.start) for cut in cuts]
