from footnoter.core.words import subject_terms, terms, words


def test_case_accents_and_endings_do_not_matter():
    assert terms("The CAFÉS are boiling") == terms("cafe boils") != set()


def test_file_names_and_unspaced_scripts_come_apart():
    assert words("Italy-111_v2 定格電圧") == ["italy", "111", "v", "2", "定格", "格電", "電圧"]


def test_ways_of_pointing_at_a_file_are_not_its_subject():
    assert subject_terms("what is the warranty in my pdf document?") == terms("warranty")
