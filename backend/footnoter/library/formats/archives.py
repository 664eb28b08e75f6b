"""Checks an Office file's archive before any library opens it."""

import copy
import io
import re
import zipfile
from contextlib import suppress
from xml.parsers import expat

from footnoter.core.errors import FootnoterError
from footnoter.library.formats.detection import damaged_office_file

_CHUNK_BYTES = 2**18
_EMPTY_LINK = re.compile(rb'<Relationship\s[^<>]*Target="(?:[./]*NULL|#[^"<>]*)"[^<>]*/>')


class _PrologueEndedError(Exception):
    pass


def check_archive(path: str, max_unpacked_mb: float) -> None:
    with zipfile.ZipFile(path) as archive:
        size_mb = sum(member.file_size for member in archive.infolist()) / 2**20
        if size_mb > max_unpacked_mb:
            raise FootnoterError(
                "too_large",
                f"This file unpacks to {size_mb:,.0f} MB, and the limit is {max_unpacked_mb:g} MB. "
                "Split it, or raise FOOTNOTER_MAX_UNPACKED_MB.",
            )
        for member in archive.infolist():
            # Office writes no other method, and `zipfile` unpacks the others without a bound.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise damaged_office_file()
            _check_member(archive, member)
        if (
            b"purl.oclc.org/ooxml" in archive.read("_rels/.rels")
            and "xl/workbook.xml" not in archive.namelist()
        ):
            raise FootnoterError(
                "unsupported_type",
                "This file is saved as Strict Open XML. Save it as an ordinary .docx or .pptx and upload that.",
            )


def has_pictures(path: str) -> bool:
    with zipfile.ZipFile(path) as archive:
        return any("/media/" in name for name in archive.namelist())


def without_empty_links(path: str) -> io.BytesIO:
    """Word opens a file that links to a lost picture or a bookmark as if to a part. python-docx does not."""
    mended = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(mended, "w") as result:
        for name in archive.namelist():
            content = b"" if "/media/" in name else archive.read(name)
            result.writestr(name, _EMPTY_LINK.sub(b"", content) if name.endswith(".rels") else content)
    return mended


def _check_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """Unpacks it in small steps, since a whole read inflates all there is, whatever size is declared."""
    unbounded = copy.copy(member)
    unbounded.file_size += 2 * _CHUNK_BYTES
    size = 0
    with archive.open(unbounded) as content:
        while chunk := content.read(_CHUNK_BYTES):
            # Drawing programs declare entities in SVG, and no reader here opens a picture.
            if size == 0 and "/media/" not in member.filename:
                _refuse_entities(chunk)
            size += len(chunk)
            if size > member.file_size:
                raise FootnoterError(
                    "too_large",
                    "This file unpacks to more than it declares, so it was not opened. Save it again from Office.",
                )


def _refuse_entities(start: bytes) -> None:
    def declared(*_: object) -> None:
        raise FootnoterError(
            "unreadable",
            "This file declares XML entities, which Office never writes. Save it again from Office.",
        )

    def opened(*_: object) -> None:
        raise _PrologueEndedError

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = declared
    parser.StartElementHandler = opened
    with suppress(_PrologueEndedError, expat.ExpatError, ValueError, LookupError):
        parser.Parse(start, False)
        if len(start) == _CHUNK_BYTES:
            # Still in the prologue, which could only be hiding a declaration.
            raise damaged_office_file()
