"""Pictures of text, and PDFs made of them."""

import io

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

SIZE = (480, 200)
_FONT = ImageFont.load_default(26)


def _origin(line):
    return 30, 30 + 36 * line


def picture(text):
    image = Image.new("L", SIZE, 255)
    for index, line in enumerate(text.split("\n")):
        ImageDraw.Draw(image).text(_origin(index), line, fill=0, font=_FONT)
    return image


def marked(text, words):
    """Black, but for a white box where `words` stand in `picture(text)`. Turn and crop it as the picture."""
    index, line = next(each for each in enumerate(text.split("\n")) if words in each[1])
    left, top = _origin(index)
    draw = ImageDraw.Draw(image := Image.new("L", SIZE))
    draw.rectangle(draw.textbbox((left + _FONT.getlength(line[: line.index(words)]), top), words, _FONT), 255)
    return image


def box_in(mark):
    return tuple(edge / side for edge, side in zip(mark.getbbox(), mark.size * 2, strict=True))


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def scanned_pdf(*pages):
    """A picture fills its page, and a string is its text layer. A tuple puts both on one page."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=SIZE, invariant=True)
    for page in pages:
        for part in page if isinstance(page, tuple) else [page]:
            if isinstance(part, str):
                canvas.drawString(60, 50, part)
            else:
                canvas.drawImage(ImageReader(part), 0, 0, *SIZE)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()
