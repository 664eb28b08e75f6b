"""Walks what a page draws, through the forms that it is grouped in."""

from collections.abc import Iterator
from ctypes import c_float
from itertools import islice, repeat
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from footnoter.library.pdf.characters import Rectangle

_DEEPEST_FORM = 8
_MOST_OBJECTS = 20_000


class Drawing(NamedTuple):
    """A path or an image."""

    handle: Any
    is_image: bool
    # From the space of the form that holds it to the page's.
    matrix: Any

    def box(self) -> Rectangle:
        left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
        raw.FPDFPageObj_GetBounds(self.handle, left, bottom, right, top)
        box: Rectangle = (left.value, bottom.value, right.value, top.value)
        return self.matrix.on_rect(*box) if self.matrix else box


def drawings(page: Any, most: int = _MOST_OBJECTS) -> Iterator[Drawing]:
    """Of a page or form with more than `most` objects, an even sample."""
    count = raw.FPDFPage_CountObjects(page)
    handles = map(raw.FPDFPage_GetObject, repeat(page), range(0, count, count // most + 1))
    return islice(_walk(handles, None, 0, most), most)


def _walk(handles: Iterator[Any], matrix: Any, depth: int, most: int) -> Iterator[Drawing]:
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield Drawing(handle, kind == raw.FPDF_PAGEOBJ_IMAGE, matrix)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            count = raw.FPDFFormObj_CountObjects(handle)
            inner = [raw.FPDFFormObj_GetObject(handle, index) for index in range(0, count, count // most + 1)]
            yield from _walk(iter(inner), to_page(handle, matrix), depth + 1, most)


def to_page(handle: Any, outer: Any) -> Any:
    """The matrix from an object's own space to the page's."""
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix
