"""What a document still waits for, as the fields of its row."""

from collections.abc import Sequence
from typing import Any

from footnoter.core.errors import FootnoterError
from footnoter.store.documents import DocumentRow

# Work is counted in layout pages. One of OCR takes about this many times as long.
OCR_WORK = 100


def backlog(ocr: Sequence[int], layout: Sequence[int], done: int = 0) -> dict[str, Any]:
    left = OCR_WORK * len(ocr) + len(layout)
    return {
        "pending_pages": sorted(ocr),
        "layout_pages": sorted(layout),
        "work_done": done if left else 0,
        "work_left": left,
        "holds_vectors": left > 0,
    }


def no_text(row: DocumentRow, ocr_skipped: bool) -> FootnoterError:
    if ocr_skipped:
        detail = "This file needs OCR, which is off. Set FOOTNOTER_OCR=true, then upload it again."
    elif row.is_pdf or row.is_image:
        detail = (
            "No text could be read from this file: it is blank, too unclear for OCR, or in a script that "
            "OCR does not know. Upload a sharper scan, or a copy with a text layer."
        )
    else:
        detail = "This file holds no text. Check that it is the right one."
    return FootnoterError("no_text", detail)
