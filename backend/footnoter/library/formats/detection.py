"""Tells a file's type from its content, or says why it can't be read. It unpacks and parses nothing."""

import io
import mmap
import re
import zipfile
from pathlib import Path

from footnoter.core.errors import FootnoterError
from footnoter.library.formats import media_types
from footnoter.library.formats.decoding import decode
from footnoter.library.formats.delimited import evident_delimiter

_HEAD_BYTES = 2**16
_LARGEST_ZIP_DIRECTORY = 8 * 2**20

# Readers allow a PDF's header anywhere in the first kilobyte. A text that only mentions it has no objects.
_PDF = re.compile(rb"(?s)\s*%PDF-\d|.{0,1024}?%PDF-\d(?=.{0,4096}?\d\s+obj\b)")
_IMAGES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"II[*+]\x00|MM\x00[*+]": "image/tiff",
    rb"RIFF....WEBP": "image/webp",
    rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00": "image/bmp",
}
_ARCHIVE = "This file is an archive. Unpack it, and upload the documents in it."
_REFUSED_BYTES = {
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\x00 ][0 ]": _ARCHIVE,
    rb"....ftyp(?:hei|hev|mif1|avif)": "This is a HEIC or AVIF image. Save it as JPEG or PNG and upload that.",
    rb"\{\\rtf": "This is a Rich Text (.rtf) file. Save it as .docx or PDF and upload that.",
    rb"%!PS": "This is a PostScript file. Export it as a PDF and upload that.",
}
_PROLOGUE = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*+"
_REFUSED_TEXT = {
    _PROLOGUE + r"<(?:!doctype\s+)?svg\b": "This is an SVG drawing. Export it as PDF or PNG and upload that.",
    _PROLOGUE + r"<(?:Workbook\s+xmlns|w:wordDocument|pkg:package|office:document)": (
        "This is an office document saved as XML. Save it as .docx, .xlsx or .pptx and upload that."
    ),
    r"(?=(?:MIME-Version|From):).{0,2000}?Content-Type:\s*multipart/related": (
        "This is a web archive (.mht). Save it as HTML or PDF and upload that."
    ),
}
_OFFICE_PARTS = {
    r"word/document\d*\.xml": media_types.DOCX,
    r"ppt/presentation\.xml": media_types.PPTX,
    r"xl/workbook\.xml": media_types.XLSX,
}
_REFUSED_PARTS = {
    r"xl/workbook\.bin": "This is a binary Excel workbook (.xlsb). Save it as .xlsx and upload that.",
    r"meta-inf/container\.xml": "This is an EPUB book. Convert it to PDF and upload that.",
    r"content\.xml": (
        "This is an OpenDocument file (.odt, .ods or .odp). Save it as .docx, .xlsx, .pptx or PDF and upload that."
    ),
    r"index/document\.iwa": (
        "This is a Pages, Numbers or Keynote file. Export it as .docx, .xlsx, .pptx or PDF and upload that."
    ),
}
_OLD_OFFICE_STREAMS = {
    "WordDocument": "This is an old Word file (.doc). Save it as .docx or PDF and upload that.",
    "PowerPoint Document": "This is an old PowerPoint file (.ppt). Save it as .pptx or PDF and upload that.",
    "Workbook": "This is an old Excel file (.xls). Save it as .xlsx or CSV and upload that.",
}
_UNKNOWN = (
    "This file is not a PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown, text or image file. "
    "Export it as one of those and upload that."
)

_WEB_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body|meta)[\s>]", re.I | re.S)
_HTML_FRAGMENT = re.compile(
    _PROLOGUE + r"<(?:div|p|h[1-6]|table|[uo]l|section|article|script|style)[\s>]", re.I | re.S
)
_MARKDOWN = re.compile(r"^#{1,6} +\S.*\n\n|^##+ +\w|^```|^\|? *:?-{3,}:? *\| *:?-{3,}", re.M)
# Comments in code and settings look like headings, and Markdown would turn their 2*3*4 into 234.
_MAY_BE_MARKDOWN = re.compile(r"|\.(?:te?xt|mdx|[qr]md|pdf|html?|(?:doc|ppt|xls)x?)")


def media_type_of(path: Path, filename: str) -> str:
    """The name only settles which kind of text a text is, where its content leaves that open."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zipped_type(path)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise _old_office_error(path)
    for signature, detail in _REFUSED_BYTES.items():
        if re.match(signature, head, re.S):
            raise _unsupported(detail)
    if _PDF.match(head):
        return media_types.PDF
    for signature, media_type in _IMAGES.items():
        if re.match(signature, head, re.S):
            return media_type
    decoded = decode(head)
    if decoded is None:
        raise _unsupported(_UNKNOWN)
    return _text_type(decoded.text, Path(filename).suffix.lower())


def damaged_office_file() -> FootnoterError:
    return FootnoterError(
        "unreadable", "This Office file is damaged or incomplete. Download or save it again."
    )


def _unsupported(detail: str) -> FootnoterError:
    return FootnoterError("unsupported_type", detail)


def _text_type(text: str, suffix: str) -> str:
    for opening, detail in _REFUSED_TEXT.items():
        if re.match(opening, text, re.I | re.S):
            raise _unsupported(detail)
    if _WEB_PAGE.match(text):
        return media_types.HTML
    if suffix in (".md", ".markdown"):
        return media_types.MARKDOWN
    if suffix in (".html", ".htm") and re.search(r"</\w+>|<br", text):
        return media_types.HTML
    if _MARKDOWN.search(text) and _MAY_BE_MARKDOWN.fullmatch(suffix):
        return media_types.MARKDOWN
    if _HTML_FRAGMENT.match(text) and suffix != ".xml":
        return media_types.HTML
    if delimiter := evident_delimiter(text):
        return media_types.TSV if delimiter == "\t" else media_types.CSV
    return {".csv": media_types.CSV, ".tsv": media_types.TSV}.get(suffix, media_types.TEXT)


class _SmallReads(io.FileIO):
    """`zipfile` takes in an archive's whole directory with one read, however large that is."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _LARGEST_ZIP_DIRECTORY:
            raise FootnoterError("too_large", "This archive lists too many files. Upload single documents.")
        return super().read(size)


def _zipped_type(path: Path) -> str:
    try:
        with _SmallReads(path) as file, zipfile.ZipFile(file) as archive:
            names = "\n".join(archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        detail = "This Office file or archive is damaged or incomplete. Download or save it again."
        raise FootnoterError("unreadable", detail) from None
    for part, media_type in _OFFICE_PARTS.items():
        if re.search(f"(?im)^{part}$", names):
            return media_type
    for part, detail in _REFUSED_PARTS.items():
        if re.search(f"(?im)^{part}$", names):
            raise _unsupported(detail)
    if re.search(r"(?m)^(?:word|ppt|xl)/", names) and "[Content_Types].xml" in names:
        raise damaged_office_file()
    raise _unsupported(_ARCHIVE)


def _old_office_error(path: Path) -> FootnoterError:
    """The container of the old formats also wraps a new file that has a password."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:

        def has_stream(name: str) -> bool:
            return content.find(f"{name}\0".encode("utf-16-le")) >= 0

        if has_stream("EncryptedPackage"):
            # Not `password_required`, which asks the client to send one.
            return FootnoterError(
                "unreadable",
                "This Office file is password-protected, and only a PDF can be opened with its password. "
                "Save a copy without the password and upload that.",
            )
        known = (detail for name, detail in _OLD_OFFICE_STREAMS.items() if has_stream(name))
        other = "This file is in an old Office format. Save it as .docx, .xlsx, .pptx or PDF and upload that."
        return _unsupported(next(known, other))
