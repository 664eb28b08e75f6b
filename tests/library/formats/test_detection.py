import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from footnoter.core.errors import FootnoterError
from footnoter.library.formats import media_types
from footnoter.library.formats.detection import media_type_of
from tests.support.office import make_docx, make_pptx, paragraph, saved, workbook, zipped
from tests.support.pdfs import make_pdf


def old_office(stream):
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1016) + stream.encode("utf-16-le") + bytes(64)


def picture(kind):
    buffer = io.BytesIO()
    Image.new("RGB", (4, 4)).save(buffer, kind)
    return buffer.getvalue()


def test_the_content_decides_whatever_the_name(tmp_path):
    files = [
        (make_pdf("Words"), media_types.PDF),
        (b"Junk from a mail server\n" + make_pdf("Words"), media_types.PDF),
        (b"A PDF starts with %PDF-1.7 and ends with %%EOF.", media_types.TEXT),
        (make_docx(paragraph("Words")), media_types.DOCX),
        (make_pptx("Words"), media_types.PPTX),
        (saved(workbook(["Words"])), media_types.XLSX),
        (b"<!-- saved -->\n<!DOCTYPE html><p>Words", media_types.HTML),
        (b"# Care\n\nKeep it dry.", media_types.MARKDOWN),
        (b"Item;Price\nMug;1,5\n", media_types.CSV),
        ("Item\tPrice\r\nMug\t2\r\n".encode("utf-16"), media_types.TSV),
        (b"Dear Ada, hello.\nThanks again, Ben.\n", media_types.TEXT),
        (b"It costs 1,200 euros\nand weighs 2,400 grams\n", media_types.TEXT),
        (b'{"a": 1,\n"b": 2,\n"c": 3}', media_types.TEXT),
        (b"BMW sells cars in many countries.", media_types.TEXT),
        *((picture(kind), f"image/{kind}") for kind in ("png", "jpeg", "gif", "tiff", "webp", "bmp")),
    ]
    for content, expected in files:
        (tmp_path / "file").write_bytes(content)
        for name in ("", "a.PDF", "a.xls", "a.txt"):
            assert media_type_of(tmp_path / "file", name) == expected, (content[:40], name)


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (old_office("WordDocument"), "unsupported_type", "(.doc). Save it as .docx"),
        (old_office("Workbook"), "unsupported_type", "(.xls). Save it as .xlsx"),
        (old_office("PowerPoint Document"), "unsupported_type", "(.ppt). Save it as .pptx"),
        (old_office("EncryptedPackage"), "unreadable", "without the password"),
        (zipped({"mimetype": "", "content.xml": ""}), "unsupported_type", "OpenDocument"),
        (zipped({"a/word/document.xml": "", "a.pdf": "%PDF-1.7 1 0 obj"}), "unsupported_type", "Unpack it"),
        (gzip.compress(b"words"), "unsupported_type", "Unpack it"),
        (zipped({"word/document.xml": "words"})[:60], "unreadable", "incomplete"),
        (zipped({"word/document.xml": "words"}), "unreadable", "damaged"),
        (rb"{\rtf1 words}", "unsupported_type", "Rich Text"),
        (b'<?xml version="1.0"?><svg onload="run()"/>', "unsupported_type", "SVG"),
        (b"\x7fELF" + bytes(range(256)), "unsupported_type", "not a PDF, Word"),
        (b"\x00\x01 some words", "unsupported_type", "not a PDF, Word"),
        (bytes(500), "unsupported_type", "not a PDF, Word"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause_and_the_way_out(refusal, content, code, words):
    error = refusal(content, "a.docx")
    assert error.startswith(code) and words in error


@pytest.mark.parametrize("name", ["area.py", "settings.yaml", "build.log"])
def test_code_with_a_comment_is_not_taken_for_markdown(read, name):
    code = "# Settings\n\ndef __init__(self):\n    area = 2*3*4"
    assert read(code, name).text == code


def test_xml_that_shares_a_tag_with_html_is_read_whole(read):
    xml = '<article id="7"><title>Kettles</title></article>'
    assert read(xml, "paper.xml").text == xml


def test_a_web_page_named_as_a_pdf_is_pointed_out(read):
    assert "web page, not a PDF" in read("<html>Please sign in", "rules.pdf").warnings[0]


OPENINGS = [b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"<html>", b"sep=", b"# a\n\n", b'a,"b\n']


@given(st.sampled_from(OPENINGS), st.binary(min_size=1), st.sampled_from(["", "a.csv", "a.md", "a.html"]))
def test_any_bytes_are_read_or_clearly_refused(read, opening, rest, name):
    try:
        assert "\0" not in read(opening + rest, name).text
    except FootnoterError as error:
        assert error.code in ("unsupported_type", "unreadable")
