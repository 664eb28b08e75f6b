import pytest

from footnoter.library.pdf.titles import meaningful_title, prominent_line


@pytest.mark.parametrize("stated", ["", "Untitled-1", "Microsoft Word - x", "draft.docx", "0001-23-4"])
def test_titles_left_by_tools_are_ignored(stated):
    assert meaningful_title(stated) == ""


def test_a_long_title_is_cut_at_a_word():
    assert meaningful_title("Annual report " * 20) == ("Annual report " * 7).strip()


def test_the_largest_type_wins_and_may_wrap():
    lines = [("Acme", 9), ("7", 40), ("Kettle", 20), ("manual", 20), ("Boil it.", 9), ("Pour it.", 9)]
    assert prominent_line(lines) == "Kettle manual"
