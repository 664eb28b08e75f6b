import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.library.formats.decoding import Decoded, decode

WORDS = "Città Forlì è più Größe José ação élève £5 €7 5µg 100°C ±2 m² “eco” it’s Søren É kettle of 230"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@given(
    st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=2).map(" ".join), min_size=1),
    st.sampled_from(ENCODINGS),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
)
def test_western_text_reads_alike_however_it_was_saved(lines, encoding, line_end):
    assert decode(line_end.join(lines).encode(encoding)) == Decoded("\n".join(lines), None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Чайник имеет мощность 2200 Вт.", "cp1251"),
        ("Miasto;Cena\nŁódź;12\nWrocław;3", "cp1250"),
        ("炊飯器の定格電圧は100Vです。", "cp932"),
    ],
)
def test_another_code_page_is_read_and_named_as_a_guess(read, text, encoding):
    assert decode(text.encode(encoding)).text == text
    assert encoding in read(text.encode(encoding)).warnings[0]


def test_a_web_page_may_state_its_encoding(read):
    page = read('<meta charset="iso-8859-2"><p>Łódź'.encode("iso-8859-2"))
    assert (page.text, page.warnings) == ("Łódź", [])


def test_stray_bytes_do_not_change_the_encoding(read):
    assert (
        read("Costa 25 € in città.\0\nÈ \x1b[32mgarantito\x1b[0m.").text
        == "Costa 25 € in città.\nÈ garantito."
    )
    assert read("A mug of hot tea, on a tray.\0\n" * 9).lines == ["A mug of hot tea, on a tray."] * 9
    mixed = read("Però è più caro in città.\n".encode() + b"caff\xe8")
    assert mixed.lines == ["Però è più caro in città.", "caff\ufffd"] and "line 2" in mixed.warnings[0]


def test_an_accent_far_into_a_file_counts(read):
    assert read(b"Plain words.\n\n" * 6000 + b"Citt\xe0").lines[-1] == "Città"
