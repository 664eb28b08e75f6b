import pytest
from PIL import Image, ImageChops, ImageOps

from footnoter.core.errors import FootnoterError
from footnoter.library.ocr import pictures
from tests.support.scans import picture, saved

PAGE = picture("Rated voltage")


@pytest.fixture
def file(tmp_path):
    def written(data):
        (tmp_path / "image").write_bytes(data)
        return str(tmp_path / "image")

    return written


def tiff(*frames, **options):
    return saved(frames[0], "TIFF", save_all=True, append_images=frames[1:], **options)


def is_alike(one, other):
    return one.size == other.size and ImageChops.difference(one, other).getextrema()[1] < 60


@pytest.mark.parametrize(
    "data",
    [
        saved(PAGE.convert("RGB"), "WEBP", quality=95),
        saved(PAGE.convert("CMYK"), "JPEG", quality=95),
        saved(PAGE.convert("P"), "GIF"),
        saved(PAGE.convert("I").point(lambda grey: grey * 257).convert("I;16")),
        saved(Image.merge("LA", [Image.new("L", PAGE.size), ImageOps.invert(PAGE)])),
        saved(PAGE.rotate(90, expand=True), "TIFF", tiffinfo={0x0112: 6}),
    ],
    ids=["webp", "cmyk", "palette", "16 bits", "transparent", "turned tiff"],
)
def test_images_come_out_as_a_viewer_shows_them(file, data):
    assert pictures.count_pages(file(data), 10) == 1
    assert is_alike(pictures.image_page(file(data), 1), PAGE)


def test_each_frame_of_a_tiff_is_a_page_and_a_fax_is_stretched(file):
    path = file(tiff(picture("One"), PAGE, picture("Three"), compression="tiff_lzw"))
    assert pictures.count_pages(path, 3) == 3 and is_alike(pictures.image_page(path, 2), PAGE)
    with pytest.raises(FootnoterError, match="FOOTNOTER_MAX_PAGES"):
        pictures.count_pages(path, 2)
    assert pictures.image_page(file(tiff(PAGE, dpi=(204, 98))), 1).size == (PAGE.width, 2 * PAGE.height)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_that_breaks_off_keeps_its_first_pages(file):
    path = file(tiff(PAGE, PAGE, compression="tiff_lzw")[:-400])
    assert pictures.count_pages(path, 10) == 2 and is_alike(pictures.image_page(path, 1), PAGE)
    with pytest.raises(FootnoterError, match="damaged"):
        pictures.image_page(path, 2)


def test_an_image_of_too_many_pixels_is_refused_from_its_header(file):
    with pytest.raises(FootnoterError, match="20,000 by 6,000"):
        pictures.count_pages(file(saved(Image.new("1", (20_000, 6_000)))[:200]), 1)
