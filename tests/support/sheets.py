"""PDFs drawn piece by piece, and read as the library would. `y` runs down from the top of the page."""

from pathlib import Path

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject
from reportlab.pdfgen.canvas import Canvas

from footnoter.library.pdf import layout, text

WIDTH, HEIGHT = 600, 800


class Sheet(Canvas):
    def __init__(self, path):
        super().__init__(str(path), pagesize=(WIDTH, HEIGHT), invariant=True)
        self.path = str(path)

    def put(self, x, y, lines, font="Helvetica", size=10):
        self.setFont(font, size)
        for number, line in enumerate(lines.split("\n")):
            self.drawString(x, HEIGHT - y - number * size * 1.2, line)

    def table(self, y, rows, lefts=(60, 260, 340, 420), boxed=False, bold=0):
        for number, row in enumerate(rows):
            for x, cell in zip(lefts, row, strict=False):
                self.put(x, y + number * 16, cell, "Helvetica-Bold" if number < bold else "Helvetica")
        if boxed:
            edges = [x - 4 for x in lefts[: len(rows[0])]]
            self.grid([*edges, edges[-1] + 110], [HEIGHT - y + 12 - n * 16 for n in range(len(rows) + 1)])

    def finish(self):
        self.save()
        return self.path


def edited(path, change):
    writer = PdfWriter(clone_from=Path(path))
    change(writer)
    writer.write(path)
    return path


def remapped(path, meanings, name=None):
    """Makes the Helvetica letters in `meanings` report other characters, as another font's glyphs would."""

    def change(writer):
        table = {chr(code): chr(code) for code in range(32, 127)} | meanings
        pairs = " ".join(f"<{ord(k):02x}> <{v.encode('utf-16-be').hex()}>" for k, v in table.items())
        stream = DecodedStreamObject()
        stream.set_data(f"begincmap {len(table)} beginbfchar {pairs} endbfchar endcmap".encode())
        font = writer.pages[0]["/Resources"]["/Font"]["/F1"]
        font[NameObject("/ToUnicode")] = writer._add_object(stream)
        if name:
            font[NameObject("/BaseFont")] = NameObject(name)

    return edited(path, change)


def quick(path):
    return text.read(path, 100)


def finished(path):
    """Only pages that ask for the slow pass get it."""
    pages = enumerate(quick(path), 1)
    return [layout.read(path, [number])[0] if page.needs == "layout" else page for number, page in pages]


def rows(page, index=0):
    table = page.tables[index]
    return [line.split("\t") for line in page.text[table.start : table.end].split("\n")]
