"""Reads and decrypts PDFs with PDFium. Only worker processes import this."""

import re
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from footnoter.core.errors import FootnoterError
from footnoter.core.pages import Page
from footnoter.library.pdf.titles import meaningful_title, prominent_line

_LINE_END_HYPHEN = re.compile("[\ufffe\x02]")
_WORD_BEFORE = re.compile(r"\w*$")
_WORD_AFTER = re.compile(r"\w*")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\uffff]")
_REPLACEMENTS = {
    "\r\n": "\n", "\r": "\n", "\xa0": " ", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬆ": "st",
}  # fmt: skip
_TITLE_CHARACTERS_SEARCHED = 3000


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
    with closing(open_pdf(path)) as pdf:
        if len(pdf) > max_pages:
            raise FootnoterError(
                "too_large",
                f"This PDF has {len(pdf):,} pages, and the limit is {max_pages:,}. "
                "Split it, or raise FOOTNOTER_MAX_PAGES.",
            )
        return [_page(pdf, index) for index in range(first, len(pdf), step)]


def title(path: str, first_page: int) -> str:
    """`first_page` is the index of the first one with text."""
    with closing(open_pdf(path)) as pdf:
        try:
            stated = meaningful_title(clean(pdf.get_metadata_value("Title")))
        except UnicodeError:
            stated = ""
        if stated:
            return stated
        with closing(pdf[first_page]) as page:
            return prominent_line(_sized_lines(page.get_textpage()))


def _page(pdf: Any, index: int) -> Page:
    try:
        with closing(pdf[index]) as page:
            text = clean(page.get_textpage().get_text_range())
            return Page(text, needs=None if text else "ocr")
    except pdfium.PdfiumError:
        return Page(damaged=True)


def clean(text: str) -> str:
    for old, new in _REPLACEMENTS.items():
        text = text.replace(old, new)
    text = _INVISIBLE.sub("", _LINE_END_HYPHEN.sub(_hyphen, text))
    return "\n".join(line.strip() for line in text.split("\n")).strip()


def _hyphen(mark: re.Match[str]) -> str:
    """A hyphen at a line's end stays in a code or a name, or if the page spells the word with it."""
    text = mark.string
    before = _WORD_BEFORE.findall(text[max(0, mark.start() - 30) : mark.start()])[0]
    after = _WORD_AFTER.findall(text[mark.end() : mark.end() + 30])[0]
    broken_word = before[-1:].islower() and after[:1].islower() and f"{before}-{after}" not in text
    return "" if broken_word else "-"


def _sized_lines(textpage: Any) -> list[tuple[str, float]]:
    """Each line with the median size of its letters."""
    lines: list[tuple[str, float]] = []
    characters: list[str] = []
    sizes: list[float] = []
    matrix = raw.FS_MATRIX()
    count = min(textpage.count_chars(), _TITLE_CHARACTERS_SEARCHED)
    for index in range(count + 1):
        character = character_at(textpage.raw, index) if index < count else "\n"
        characters.append(character)
        if character.isalpha() and raw.FPDFText_GetMatrix(textpage.raw, index, matrix):
            # Upright text only: stamps run up the margin, and watermarks across the page.
            upright = abs(matrix.d) if abs(matrix.b) < 0.01 else 0
            sizes.append(raw.FPDFText_GetFontSize(textpage.raw, index) * upright)
        elif character == "\n":
            if sizes:
                lines.append((clean("".join(characters)), round(sorted(sizes)[len(sizes) // 2], 1)))
            characters, sizes = [], []
    return lines


def character_at(textpage: Any, index: int) -> str:
    code = raw.FPDFText_GetUnicode(textpage, index)
    return chr(code) if code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\x00"
