import io
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pytest
from pypdf import PdfWriter
from pypdf.generic import RectangleObject

from footnoter.library.pdf.boxes import Locator
from tests.support.pdfs import make_pdf
from tests.support.sheets import HEIGHT, WIDTH, edited, finished


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_surrounds_the_ink_on_a_rotated_and_cropped_page(tmp_path, rotation):
    path = str(tmp_path / "a.pdf")
    writer = PdfWriter(clone_from=io.BytesIO(make_pdf("Mains voltage: 230 V")))
    writer.pages[0].rotate(rotation).cropbox = RectangleObject((40, 500, 400, 800))
    writer.write(path)
    ink = pdfium.PdfDocument(path)[0].render(scale=2).to_numpy().min(axis=2) < 128
    rows, columns = np.nonzero(ink)
    drawn = np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / (ink.shape[::-1] * 2)
    with closing(Locator()) as locator:
        assert locator.locate(path, 1, "", "Mains voltage: 230 V") == [pytest.approx(drawn, abs=0.015)]


async def test_repeated_words_are_placed_by_position_with_one_box_a_line(library):
    document = await library.add("local", "a.pdf", io.BytesIO(make_pdf("Same line\nSame line")))
    view = library.view("local")
    first, second = await view.locate(document.id, 1, 0, 19)
    assert first[1] < second[1]
    assert await view.locate(document.id, 1, 10, 19) == [second]
    assert await view.locate(document.id, 2, 0, 4) == []


def boxes_in_points(path, quote, last=False):
    text = finished(path)[0].text
    start = text.rindex(quote) if last else text.index(quote)
    with closing(Locator()) as locator:
        return [np.array(box) * ((WIDTH, HEIGHT) * 2) for box in locator.locate(path, 1, text[:start], quote)]


def test_a_word_joined_across_lines_has_a_box_on_each(sheet):
    sheet.put(60, 100, "good insu-\nlation here")
    first, second = boxes_in_points(sheet.finish(), "insulation")
    assert (first[0], second[0], second[3] - first[3]) == pytest.approx((85, 60, 12), abs=1)


def test_a_repeated_row_of_a_table_drawn_by_column_is_placed_by_position(sheet):
    columns = {60: "Item\nPlugs\nCords\nPlugs", 260: "2023\n75\n10\n75", 340: "2022\n80\n20\n80"}
    for x, column in columns.items():
        sheet.put(x, 100, column)
    [box] = boxes_in_points(sheet.finish(), "Plugs\t75\t80", last=True)
    assert box == pytest.approx((60, 127, 351, 138), abs=2)


def test_a_form_value_and_a_comment_are_boxed_on_a_rotated_page(sheet):
    sheet.put(60, 100, "Name")
    sheet.acroForm.textfield(name="n", value="Ada", x=120, y=696, width=100, height=16)
    sheet.textAnnotation("Check this", Rect=(300, 400, 320, 420))
    sheet.showPage()
    path = edited(sheet.finish(), lambda writer: writer.pages[0].rotate(180))
    assert boxes_in_points(path, "Ada") == [pytest.approx((380, 696, 480, 712), abs=1)]
    assert boxes_in_points(path, "Check this") == [pytest.approx((280, 400, 300, 420), abs=1)]


def test_text_shown_upside_down_is_boxed_where_it_is_shown(sheet):
    sheet.translate(300, 600)
    sheet.rotate(180)
    sheet.drawString(0, 0, "Upside down")
    [box] = boxes_in_points(sheet.finish(), "Upside")
    assert box == pytest.approx((263, 197, 300, 211), abs=2)
