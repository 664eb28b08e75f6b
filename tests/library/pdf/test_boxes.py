import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from pypdf import PdfWriter
from pypdf.generic import RectangleObject

from footnoter.library.pdf.boxes import Locator
from tests.support.pdfs import make_pdf


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_surrounds_the_ink_on_a_rotated_and_cropped_page(tmp_path, rotation):
    path = str(tmp_path / "a.pdf")
    writer = PdfWriter(clone_from=io.BytesIO(make_pdf("Mains voltage: 230 V")))
    writer.pages[0].rotate(rotation).cropbox = RectangleObject((40, 500, 400, 800))
    writer.write(path)
    ink = pdfium.PdfDocument(path)[0].render(scale=2).to_numpy().min(axis=2) < 128
    rows, columns = np.nonzero(ink)
    drawn = np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / (ink.shape[::-1] * 2)
    assert Locator().locate(path, 1, "", "Mains voltage: 230 V") == [pytest.approx(drawn, abs=0.015)]


async def test_repeated_words_are_placed_by_position_with_one_box_a_line(library):
    document = await library.add("local", "a.pdf", io.BytesIO(make_pdf("Same line\nSame line")))
    view = library.view("local")
    first, second = await view.locate(document.id, 1, 0, 19)
    assert first[1] < second[1]
    assert await view.locate(document.id, 1, 10, 19) == [second]
    assert await view.locate(document.id, 2, 0, 4) == []
