"""Reads and decrypts PDFs with PDFium. Only worker processes import this."""

import re
from contextlib import closing, suppress
from typing import Any, Literal

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from footnoter.core.errors import FootnoterError
from footnoter.core.pages import Page
from footnoter.library.pdf.annotations import read_notes
from footnoter.library.pdf.arranging import arrange, written
from footnoter.library.pdf.characters import Characters
from footnoter.library.pdf.cleaning import clean
from footnoter.library.pdf.garbage import garbled_lines
from footnoter.library.pdf.headings import Outline, page_headings
from footnoter.library.pdf.titles import meaningful_title, prominent_line
from footnoter.library.pdf.triage import is_pictured, needs_layout

_TITLE_CHARACTERS_SEARCHED = 3000
_LONGEST_LABEL = 40


def open_pdf(path: str, password: str | None = None) -> Any:
    try:
        return pdfium.PdfDocument(path, password=password)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_SECURITY:
            detail = "This PDF is locked by a certificate or DRM. Upload an unprotected copy."
            raise FootnoterError("unreadable", detail) from None
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            detail = "This PDF is damaged, incomplete or has no pages. Download or export it again."
            raise FootnoterError("unreadable", detail) from None
        if password:
            detail = "That password does not open this PDF. Check it and upload again."
            raise FootnoterError("wrong_password", detail) from None
        detail = "This PDF is password-protected. Upload it again with its password."
        raise FootnoterError("password_required", detail) from None


def open_with_form(path: str) -> Any:
    pdf = open_pdf(path)
    if pdf.get_formtype() != raw.FORMTYPE_NONE:
        # Fields inherit their values, which only PDFium's form filler follows. It runs no scripts.
        with suppress(pdfium.PdfiumError):
            pdf.init_forms()
    return pdf


def decrypt(path: str, password: str, destination: str) -> bool:
    """Write a copy that needs no password. Returns False, writing nothing, if the file needs none."""
    try:
        open_pdf(path).close()
    except FootnoterError as error:
        if error.code != "password_required":
            raise
        with closing(open_pdf(path, password)) as pdf:
            pdf.save(destination, flags=raw.FPDF_REMOVE_SECURITY)
        return True
    return False


def read(path: str, max_pages: int, first: int = 0, step: int = 1) -> list[Page]:
    """Every `step`th page."""
    with closing(open_with_form(path)) as pdf:
        if len(pdf) > max_pages:
            raise FootnoterError(
                "too_large",
                f"This PDF has {len(pdf):,} pages, and the limit is {max_pages:,}. "
                "Split it, or raise FOOTNOTER_MAX_PAGES.",
            )
        outline = Outline(pdf)
        return [quick_page(pdf, outline, index) for index in range(first, len(pdf), step)]


def title(path: str, first_page: int) -> str:
    """`first_page` is the index of the first one with text."""
    with closing(open_pdf(path)) as pdf:
        try:
            stated = meaningful_title(clean(pdf.get_metadata_value("Title")))
        except UnicodeError:
            stated = ""
        if stated:
            return stated
        with closing(Characters(pdf, first_page)) as characters:
            return prominent_line(_sized_lines(characters))


def quick_page(pdf: Any, outline: Outline, index: int) -> Page:
    try:
        with closing(Characters(pdf, index)) as characters:
            return _quick_page(characters, outline, index, label(pdf, index))
    except pdfium.PdfiumError:
        return Page(damaged=True)


def _quick_page(characters: Characters, outline: Outline, index: int, label: str) -> Page:
    needs: Literal["ocr", "layout"] | None = None
    if garbled := garbled_lines(characters):
        characters.leave_out(garbled)
    notes = read_notes(characters)
    text = written(arrange(characters, notes, thoroughly=False))[0] if notes else clean(characters.text)
    if garbled or is_pictured(characters):
        needs = "ocr"
    elif needs_layout(characters, text):
        needs = "layout"
    headings = page_headings(characters, outline, index, text, [])
    return Page(text, label, headings, needs=needs)


def label(pdf: Any, index: int) -> str:
    if not raw.FPDF_GetPageLabel(pdf.raw, index, None, 0):
        return ""
    try:
        stated = " ".join(clean(pdf.get_page_label(index)).split())[:_LONGEST_LABEL]
    except UnicodeError:
        return ""
    return "" if stated == str(index + 1) else stated


def _sized_lines(characters: Characters) -> list[tuple[str, float]]:
    """Each line with the median size of its letters."""
    lines: list[tuple[str, float]] = []
    for line in re.finditer(".+", characters.text[:_TITLE_CHARACTERS_SEARCHED]):
        styles = (characters.size_and_turn(i) for i, c in enumerate(line[0], line.start()) if c.isalpha())
        # Upright text only: stamps run up the margin, and watermarks across the page.
        if sizes := sorted(size if turn in (0, 2) else 0 for size, turn in styles):
            lines.append((clean(line[0]), round(sizes[len(sizes) // 2], 1)))
    return lines
