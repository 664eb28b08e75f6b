"""The worker's task for every format but PDF and images."""

import zipfile
import zlib
from pathlib import Path
from typing import TypedDict

from footnoter.core.errors import FootnoterError
from footnoter.core.pages import Page
from footnoter.library.formats import delimited, media_types, texts, web_pages
from footnoter.library.formats.archives import check_archive, has_pictures
from footnoter.library.formats.blocks import PART_CHARACTERS, Content, one_line, too_deep, too_long
from footnoter.library.formats.decoding import decode
from footnoter.library.formats.detection import damaged_office_file
from footnoter.library.formats.paging import paginate
from footnoter.library.pdf.titles import meaningful_title

_TEXT_READERS = {
    media_types.CSV: delimited.read,
    media_types.TSV: delimited.read,
    media_types.HTML: web_pages.read,
    media_types.MARKDOWN: texts.read_markdown,
    media_types.TEXT: texts.read_plain,
}
# What the libraries raise for a missing part, or one that is not what it should be. XML errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, TypeError, OSError)


class Reading(TypedDict):
    title: str
    pages: list[Page]
    warnings: list[str]


def read(path: str, media_type: str, filename: str, max_pages: int, max_unpacked_mb: float) -> Reading:
    try:
        if media_type in _TEXT_READERS:
            content = _text_file(path, media_type, max_pages)
        else:
            content = _office_file(path, media_type, max_pages, max_unpacked_mb)
    except RecursionError:
        raise too_deep() from None
    if media_type == media_types.HTML and filename.lower().endswith(".pdf"):
        content.warnings.append("This is a web page, not a PDF. If a download failed, fetch the PDF again.")
    pages = paginate(content.sections, max_pages, as_slides=media_type == media_types.PPTX)
    if media_type not in _TEXT_READERS and not any(page.text for page in pages) and has_pictures(path):
        raise FootnoterError(
            "no_text", "This file holds only pictures. Export it as a PDF, which is read by OCR."
        )
    headings = pages[0].headings if pages and media_type != media_types.XLSX else []
    title = meaningful_title(one_line(content.title)) or meaningful_title(
        headings[0].title if headings else ""
    )
    return Reading(title=title, pages=pages, warnings=content.warnings)


def _text_file(path: str, media_type: str, max_pages: int) -> Content:
    decoded = decode(Path(path).read_bytes())
    if decoded is None:
        raise FootnoterError(
            "unreadable", "This file's text can't be decoded. Save it as UTF-8 and upload that."
        )
    text = decoded.text
    # Most of a web page may be markup and pictures.
    if media_type != media_types.HTML and len(text) > max_pages * PART_CHARACTERS:
        raise too_long(max_pages)
    content = _TEXT_READERS[media_type](text)
    if decoded.guess:
        content.warnings.append(
            f"This file does not state its encoding, and was read as {decoded.guess}. "
            "If its letters look wrong, save it as UTF-8 and upload that."
        )
    if (lost := text.find("\ufffd")) >= 0:
        line = text.count("\n", 0, lost) + 1
        content.warnings.append(
            f"Some characters could not be decoded, the first on line {line}. Save the original as UTF-8."
        )
    return content


def _office_file(path: str, media_type: str, max_pages: int, max_unpacked_mb: float) -> Content:
    # Each library is slow to import, and a worker seldom needs more than one.
    try:
        check_archive(path, max_unpacked_mb)
        if media_type == media_types.DOCX:
            from footnoter.library.formats import word

            return word.read(path)
        if media_type == media_types.PPTX:
            from footnoter.library.formats import slides

            return slides.read(path, max_pages)
        from footnoter.library.formats import workbooks

        return workbooks.read(path, max_pages)
    except (*_DAMAGE, AttributeError) as error:
        raise (too_deep() if "Excessive depth" in str(error) else damaged_office_file()) from error
