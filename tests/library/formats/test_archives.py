import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoter.core.errors import FootnoterError
from tests.support.office import edited, make_docx, make_pptx, members_of, paragraph, saved, workbook, zipped

BODY = "word/document.xml"


@pytest.fixture(scope="module")
def word():
    return make_docx(paragraph("Words"))


@pytest.fixture(scope="module")
def files(word):
    return [members_of(file) for file in (word, make_pptx("Words"), saved(workbook(["Words", 1])))]


def test_an_archive_that_unpacks_too_far_is_refused_even_if_it_lies(word, refusal):
    bomb = bytearray(zipped(members_of(word) | {"padding": bytes(12 * 2**20)}))
    assert "FOOTNOTER_MAX_UNPACKED_MB" in refusal(bomb)
    struct.pack_into("<I", bomb, bomb.rindex(b"PK\x01\x02") + 24, 100)
    struct.pack_into("<I", bomb, bomb.rindex(b"PK\x03\x04") + 22, 100)
    assert refusal(bomb).startswith("too_large: This file unpacks to more than it declares")


def test_entities_are_refused(word, refusal):
    declaration = '<!DOCTYPE d [<!ENTITY a "aaaa">]><w:document'
    assert "XML entities" in refusal(edited(word, BODY, "<w:document", declaration))
    assert "damaged" in refusal(edited(word, BODY, "<w:document", " " * 300_000 + declaration))


def test_deep_nesting_is_refused(word, refusal):
    nested = "<w:body>" + "<w:sdt>" * 300 + "</w:sdt>" * 300
    assert "nested too deeply" in refusal(edited(word, BODY, "<w:body>", nested))


@settings(max_examples=40)
@given(st.data())
def test_a_damaged_part_is_passed_over_or_named_as_damage(read, files, data):
    members = dict(data.draw(st.sampled_from(files)))
    name = data.draw(st.sampled_from(sorted(members)))
    members[name] = data.draw(st.sampled_from([b"", b"<a/>", members[name][:200]]))
    try:
        result = read(zipped(members))
    except FootnoterError as error:
        assert error.code == "unreadable" and "damaged" in error.detail
    else:
        assert "Words" in result.text or members[name] == b"<a/>"
