"""A page of a PDF or an image file, in grey, as it is displayed."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from PIL import Image, ImageOps, ImageStat

from footnoter.core.errors import FootnoterError
from footnoter.library.pdf.text import open_pdf

MAX_IMAGE_PIXELS = 100_000_000
# Larger pages and images are scaled down to this before they are read.
MAX_PICTURE_PIXELS = 16_000_000

_DOTS_PER_INCH = 216
_SMALLEST_LONG_SIDE = 1200
_LONGEST_SIDE = 30_000
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")
# What Pillow raises for a broken file.
_DAMAGE = (OSError, SyntaxError, TypeError, ValueError)

# `count_pages` applies our own limit, with an error that says what to do.
Image.MAX_IMAGE_PIXELS = None


def count_pages(path: str, max_pages: int) -> int:
    """Of an image file, from its headers alone. Only a TIFF's frames are pages."""
    with _open_image(path) as image:
        count = 0
        while True:
            count += 1
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise FootnoterError(
                    "too_large",
                    f"This image has {image.width:,} by {image.height:,} pixels, and the limit is "
                    f"{MAX_IMAGE_PIXELS // 10**6} million. Scale it down, or split it.",
                )
            if count > max_pages:
                raise FootnoterError(
                    "too_large",
                    f"This TIFF has more than {max_pages:,} pages. Split it, or raise FOOTNOTER_MAX_PAGES.",
                )
            if image.format != "TIFF":
                return count
            try:
                image.seek(count)
            except EOFError:
                return count
            except _DAMAGE:
                # The frame where the file breaks off is named as unreadable, and the others are read.
                return count + 1


def pdf_page(path: str, number: int) -> Image.Image:
    with closing(open_pdf(path)) as pdf, closing(pdf[number - 1]) as page:
        width, height = page.get_size()
        wanted = max(_DOTS_PER_INCH / 72, _SMALLEST_LONG_SIDE / max(width, height))
        bitmap = page.render(scale=min(wanted, _largest_scale(width, height)), grayscale=True)
        picture: Image.Image = bitmap.to_pil().copy()
        return picture


def image_page(path: str, number: int) -> Image.Image:
    with _open_image(path) as image:
        image.seek(number - 1)
        image.draft("L", _reading_size(image))
        ImageOps.exif_transpose(image, in_place=True)
        return _grey(image).resize(_reading_size(image), Image.Resampling.BICUBIC)


@contextmanager
def _open_image(path: str) -> Iterator[Image.Image]:
    # Given a path, Pillow maps the file into memory, and then scrambles a TIFF that is stored sideways.
    try:
        with Path(path).open("rb") as file, Image.open(file, formats=_FORMATS) as image:
            yield image
    except _DAMAGE as error:
        detail = "This image is damaged or incomplete. Download or save it again."
        raise FootnoterError("unreadable", detail) from error


def _largest_scale(width: float, height: float) -> float:
    return min(math.sqrt(MAX_PICTURE_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))


def _reading_size(image: Image.Image) -> tuple[int, int]:
    across, down = map(float, image.info.get("dpi", (1, 1)))
    # A fax's pixels are twice as tall as they are wide.
    height = image.height * (2 if down and 1.8 < across / down < 2.2 else 1)
    scale = min(1, _largest_scale(image.width, height))
    return max(1, int(image.width * scale)), max(1, int(height * scale))


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep samples at 255.
        deep = image.convert("F")
        low, high = deep.getextrema()
        assert isinstance(low, float) and isinstance(high, float)
        scale = 255 / ((high - low) or 1)
        return deep.point(lambda value: value * scale - low * scale).convert("L")
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert("L")
    grey, opacity = (image if image.mode in ("RGBA", "LA") else image.convert("RGBA")).convert("LA").split()
    light_ink = opacity.getbbox() is not None and ImageStat.Stat(grey, opacity).mean[0] > 200
    paper = Image.new("L", image.size, 0 if light_ink else 255)
    paper.paste(grey, mask=opacity)
    return paper
