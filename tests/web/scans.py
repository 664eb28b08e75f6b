"""Pictures of text, and PDFs that hold pictures in the encodings that scanners use."""

import io
import struct

from PIL import Image, ImageDraw, ImageFont
from PIL.TiffImagePlugin import STRIPBYTECOUNTS, STRIPOFFSETS
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, StreamObject

from tests.support.pdfs import make_pdf

SIDE = 64
# Where `with_square` puts its picture: left, bottom and side, in points.
SQUARE = (60, 500, 100)


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def photograph(*lines):
    """The picture, and where each line's ink is as fractions of it."""
    image = Image.new("L", (900, 400), "white")
    draw, font, boxes = ImageDraw.Draw(image), ImageFont.load_default(30), []
    for index, line in enumerate(lines):
        corner = (60, 60 + 110 * index)
        draw.text(corner, line, font=font)
        box = draw.textbbox(corner, line, font=font)
        boxes.append([edge / length for edge, length in zip(box, image.size * 2, strict=True)])
    return image, boxes


def _group4(image):
    data = saved(image.convert("1"), "TIFF", compression="group4")
    tags = Image.open(io.BytesIO(data)).tag_v2
    return data[tags[STRIPOFFSETS][0] :][: tags[STRIPBYTECOUNTS][0]]


def _jbig2(image):
    """A page of one generic region, which JBIG2 allows to be coded as Group 4."""
    size = struct.pack(">4I", SIDE, SIDE, 0, 0)
    segments = ((48, size + bytes(3)), (38, size + b"\x00\x01" + _group4(image)))
    return b"".join(
        struct.pack(">IBBBI", number, kind, 0, 1, len(data)) + data
        for number, (kind, data) in enumerate(segments)
    )


def _dictionary(source):
    return DictionaryObject.read_from_stream(io.BytesIO(f"<< {source} >> ".encode()), None)


def with_square(text):
    """A page for each encoding. It has `text`, and a square that is half black and half white."""
    image = Image.new("L", (SIDE, SIDE), "white")
    image.paste("black", (0, 0, SIDE // 2, SIDE))
    encodings = {
        "/JBIG2Decode /BitsPerComponent 1": _jbig2(image),
        f"/CCITTFaxDecode /BitsPerComponent 1 /DecodeParms << /K -1 /Columns {SIDE} >>": _group4(image),
        "/JPXDecode /BitsPerComponent 8": saved(image, "JPEG2000"),
    }
    writer = PdfWriter(clone_from=io.BytesIO(make_pdf(*[text] * len(encodings))))
    left, bottom, side = SQUARE
    for page, (encoding, data) in zip(writer.pages, encodings.items(), strict=True):
        picture = StreamObject()
        picture.set_data(data)
        picture.update(
            _dictionary(
                f"/Subtype /Image /Width {SIDE} /Height {SIDE} /ColorSpace /DeviceGray /Filter {encoding}"
            )
        )
        page["/Resources"].update(_dictionary("/XObject << /Scan null >>"))
        pictures = page["/Resources"]["/XObject"]
        pictures[next(iter(pictures))] = writer._add_object(picture)
        contents = page.get_contents()
        contents.set_data(contents.get_data() + f" {side} 0 0 {side} {left} {bottom} cm /Scan Do".encode())
        page.replace_contents(contents)
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()
