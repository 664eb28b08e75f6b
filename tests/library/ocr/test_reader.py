"""RapidOCR itself, on small pictures."""

import random
import socket

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw

from footnoter.library.ocr import lines, reader
from footnoter.library.ocr.engine import Line
from footnoter.library.ocr.words import boxes_of
from tests.support.scans import SIZE, box_in, marked, picture, saved, scanned_pdf

TEXT = "Rated voltage is 230 V\nPlug to CEI 23-50"
WORDS = "CEI 23-50"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR used the network"))


def assert_read_and_placed(reading, mark):
    assert (reading.page.text, reading.unclear) == (TEXT, False)
    start = TEXT.index(WORDS)
    assert boxes_of(reading.words, start, start + len(WORDS)) == [pytest.approx(box_in(mark), abs=0.06)]


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 4])
def test_a_turned_picture_is_read_and_its_words_are_placed(angle):
    reading = reader.read_picture(picture(TEXT).rotate(angle, expand=True, fillcolor=255))
    assert_read_and_placed(reading, marked(TEXT, WORDS).rotate(angle, expand=True))


def test_boxes_follow_a_pdf_pages_rotation_and_crop(tmp_path):
    pdf = pdfium.PdfDocument(scanned_pdf(picture(TEXT)))
    pdf[0].set_cropbox(20, 20, 400, SIZE[1])
    pdf[0].set_rotation(90)
    pdf.save(tmp_path / "scan")
    mark = marked(TEXT, WORDS).crop((20, 0, 400, SIZE[1] - 20)).rotate(-90, expand=True)
    assert_read_and_placed(reader.read(str(tmp_path / "scan"), True, 1), mark)


def test_boxes_follow_a_photos_exif_rotation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "photo").write_bytes(saved(picture(TEXT).rotate(90, expand=True), "JPEG", exif=exif))
    assert_read_and_placed(reader.read(str(tmp_path / "photo"), False, 1), marked(TEXT, WORDS))


def test_an_l_among_capitals_is_an_i_but_not_in_a_formula():
    misread = "CEl lEC-60335 (MlDl) HCl NaCl Al mL Hello"
    assert " ".join(map(lines._respelt, misread.split())) == "CEI IEC-60335 (MIDI) HCl NaCl Al mL Hello"


def test_blanks_specks_and_scribbles_give_no_text():
    chance = random.Random(1)
    specks = Image.frombytes("L", (200, 100), chance.randbytes(200 * 100))
    scribbles = picture("")
    for row in (30, 70):
        points = [(30 + 4 * n + chance.randint(-6, 6), row + chance.randint(0, 20)) for n in range(70)]
        ImageDraw.Draw(scribbles).line(points, fill=0, width=2)
    assert [reader.read_picture(each).page for each in (picture(""), specks, scribbles)] == [None] * 3


def test_dotted_lines_do_not_make_a_form_unclear():
    form = picture("Name")
    for row in (90, 120):
        for left in range(30, 450, 8):
            ImageDraw.Draw(form).rectangle((left, row, left + 4, row + 2), 0)
    reading = reader.read_picture(form)
    assert (reading.page.text, reading.unclear) == ("Name", False)


def test_the_text_layers_spelling_and_comments_are_kept():
    reading = reader.read_picture(picture(TEXT), trusted="Plug to CEl 23-50\nComment: check this")
    assert reading.page.text == "Rated voltage is 230 V\nPlug to CEl 23-50\n\nComment: check this"


@pytest.mark.parametrize(
    ("misread", "kept"),
    [("ναστι τσ τυ βαστα", False), ("Đin áp ca m đun nưc", False), ("Gap of 5 μm at 10 Ω", True)],
)
def test_half_known_scripts_are_not_taken_for_text(monkeypatch, misread, kept):
    quad = np.array([[0.0, 0], [200, 0], [200, 20], [0, 20]])
    line = Line(quad, misread, 0.99, np.linspace(0.05, 0.95, len(misread.replace(" ", ""))).tolist())
    monkeypatch.setattr(lines, "detect", lambda _: [quad])
    monkeypatch.setattr(lines, "recognise", lambda _, quads: [line] * len(quads))
    reading = reader.read_picture(picture(""))
    assert (reading.page is not None, reading.unclear) == (kept, not kept)
