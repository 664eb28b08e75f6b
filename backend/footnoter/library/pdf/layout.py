"""The slow pass: tables, columns and scripts that PDFium's own text gets wrong."""

from contextlib import closing
from dataclasses import replace
from typing import Any

import pypdfium2 as pdfium

from footnoter.core.pages import Page
from footnoter.library.pdf.annotations import read_notes
from footnoter.library.pdf.arranging import arrange, written
from footnoter.library.pdf.characters import Characters
from footnoter.library.pdf.continuing import Continuations
from footnoter.library.pdf.headings import Outline, page_headings
from footnoter.library.pdf.text import label, open_with_form, quick_page


def read(path: str, numbers: list[int]) -> list[Page]:
    """A replacement for each of these pages, which count from 1."""
    with closing(open_with_form(path)) as pdf:
        outline, continuations = Outline(pdf), Continuations(pdf, path)
        return [_page(pdf, outline, continuations, number - 1) for number in numbers]


def _page(pdf: Any, outline: Outline, continuations: Continuations, index: int) -> Page:
    try:
        with closing(Characters(pdf, index)) as characters:
            blocks = arrange(characters, read_notes(characters), thoroughly=True)
            continuations.carry_over(index, blocks)
            text, tables = written(blocks)
            if text:
                headings = page_headings(characters, outline, index, text, tables)
                return Page(text, label(pdf, index), headings, tables)
    except pdfium.PdfiumError:
        return Page(damaged=True)
    return replace(quick_page(pdf, outline, index), needs=None)
