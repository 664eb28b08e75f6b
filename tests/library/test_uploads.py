from hypothesis import given
from hypothesis import strategies as st

from footnoter.library.uploads import LONGEST_FILENAME, display_name


@given(st.text(st.characters(), max_size=600))
def test_any_name_becomes_a_short_printable_one_without_folders(given_name):
    name = display_name(given_name)
    assert 0 < len(name) <= LONGEST_FILENAME and name.encode()
    assert not set(name) & set("/\\\x00\r\n")


def test_ordinary_names_are_kept_and_long_ones_keep_their_end():
    assert display_name('C:\\docs\\Отчёт "2024" 100%.pdf') == 'Отчёт "2024" 100%.pdf'
    assert display_name("x" * 5000 + "-v2.pdf").endswith("-v2.pdf")
