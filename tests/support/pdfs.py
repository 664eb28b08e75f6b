"""Small PDFs for tests."""

import io

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas


def make_pdf(*pages, title=None, password=None):
    """One page per string, one line of text per line of it."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=A4, encrypt=password, invariant=True)
    canvas.setTitle(title or "")
    for page in pages:
        text = canvas.beginText(60, A4[1] - 72)
        text.setFont("Helvetica", 11)
        text.textLines(page)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()
