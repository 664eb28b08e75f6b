import pytest
from playwright.async_api import expect

from tests.web.access import check
from tests.web.scans import SQUARE, photograph, saved, with_square
from tests.web.user import VOLTAGE, ask, button, document_row, edges, preview, upload

pytestmark = pytest.mark.asyncio(loop_scope="module")

PICTURE, (_, VOLTAGE_BOX, _) = photograph("Descale the jug every four weeks.", VOLTAGE, "Keep the box dry.")
OCR_MS = 120_000
# The share of dark pixels in a square of an A4 page, given in points.
DARK = """(canvas, [left, bottom, side]) => {
    const square = [left, 842 - bottom - side, side, side].map((points) => (points * canvas.width) / 595);
    const reds = canvas.getContext("2d").getImageData(...square).data.filter((_, index) => index % 4 === 0);
    return reds.filter((value) => value < 128).length / reds.length;
}"""


async def open_the_footnote(page, name, format):
    await upload(page, name, saved(PICTURE, format, dpi=(150, 150)))
    await expect(document_row(page, name)).to_contain_text("Ready", timeout=OCR_MS)
    await (await ask(page)).get_by_role("button", name=f"Footnote 1: {name}").click()


@pytest.mark.parametrize("format", ["pdf", "png"])
async def test_the_highlight_lies_over_the_scanned_words(page, format):
    await open_the_footnote(page, f"kettle.{format}", format)
    await expect(page.locator(".highlight")).to_be_in_viewport()
    sheet = await page.locator(".page").bounding_box()
    corner, size = [sheet["x"], sheet["y"]] * 2, [sheet["width"], sheet["height"]] * 2
    words = [start + share * length for start, share, length in zip(corner, VOLTAGE_BOX, size, strict=True)]
    assert edges(await page.locator(".highlight").bounding_box()) == pytest.approx(words, abs=9)
    await check(page)


async def test_an_image_that_browsers_cannot_show_falls_back_to_its_text(page):
    await open_the_footnote(page, "kettle.tiff", "tiff")
    await expect(page.locator(".text-page mark")).to_contain_text("230")
    await expect(page.locator(".text-page")).to_contain_text("Descale")


async def test_jbig2_ccitt_and_jpeg_2000_are_drawn_under_the_csp(page):
    await upload(page, data=with_square(VOLTAGE))
    await preview(page, "kettle.pdf")
    for number in (1, 2, 3):
        canvas = page.get_by_role("region", name=f"Page {number}").locator("canvas")
        assert await canvas.evaluate(DARK, SQUARE) == pytest.approx(0.5, abs=0.03)
        await button(page, "Next page").click(force=True)


async def test_the_list_shows_how_far_ocr_is(page, server):
    await upload(page)
    listing = server.client.get("/api/documents").json()
    [document] = listing["documents"]
    document.update(status="searchable", pages=8, pending_pages=[7, 8], progress=0.75)
    await page.route("**/api/documents?*", lambda route: route.fulfill(json=listing))
    await page.reload()
    await expect(page.get_by_role("progressbar", name="2 of 8 pages to go")).to_have_attribute(
        "value", "0.75"
    )
    await check(page)
    document.update(status="ready", pending_pages=[], progress=None)
    await expect(document_row(page, "kettle.pdf")).to_contain_text("8 pages · Ready")
