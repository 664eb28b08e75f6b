"""The worker tasks that read one page by OCR, and check that OCR works."""

from dataclasses import dataclass, field, replace

from PIL import Image, ImageDraw, ImageFont

from footnoter.core.errors import FootnoterError
from footnoter.core.pages import Page
from footnoter.library.ocr import merging, pictures
from footnoter.library.ocr.composing import compose
from footnoter.library.ocr.lines import read_lines
from footnoter.library.ocr.order import blocks
from footnoter.library.ocr.words import PlacedWord

# Shares of a page's print that was read with confidence. Below the first, even that part is chance.
_NOISE_BELOW = 0.5
_UNCLEAR_BELOW = 0.75
_SAMPLE = "Rated voltage 230 V"


@dataclass(frozen=True)
class Reading:
    # None when OCR has nothing to add to the trusted text.
    page: Page | None = None
    words: list[PlacedWord] = field(default_factory=list)
    # Much of the page's print could not be read.
    unclear: bool = False


def read(path: str, is_pdf: bool, number: int, trusted: str = "") -> Reading:
    return read_picture((pictures.pdf_page if is_pdf else pictures.image_page)(path, number), trusted)


def read_picture(picture: Image.Image, trusted: str = "") -> Reading:
    found = read_lines(picture)
    unclear = found.trusted_share < _UNCLEAR_BELOW
    fragments = merging.corrected(found.fragments, trusted)
    if found.trusted_share < _NOISE_BELOW or not merging.adds_to(fragments + found.asides, trusted):
        return Reading(unclear=unclear)
    page, words = compose(blocks(fragments) + [[[aside]] for aside in found.asides])
    # Specks and pictures are read as a stray character or two.
    if sum(map(str.isalnum, page.text)) < 3:
        return Reading(unclear=unclear)
    if rest := merging.left_out(page.text, trusted):
        page = replace(page, text=f"{page.text}\n\n{rest}")
    return Reading(page, words, unclear)


def check() -> None:
    picture = Image.new("L", (480, 96), 255)
    ImageDraw.Draw(picture).text((24, 24), _SAMPLE, fill=0, font=ImageFont.load_default(36))
    page = read_picture(picture).page
    if page is None or page.text.replace(" ", "") != _SAMPLE.replace(" ", ""):
        raise FootnoterError("ocr_unavailable", "OCR misread its sample. Reinstall rapidocr and onnxruntime.")
