import io
from pathlib import Path

import pytest
from playwright.async_api import expect
from pypdf import PdfWriter

from tests.support.pdfs import make_pdf
from tests.web.user import KETTLE, VOLTAGE, VOLTAGE_QUESTION, ask, button, edges, open_trace, pick, upload

pytestmark = pytest.mark.asyncio(loop_scope="module")


# The share of the picture's dark pixels that lie under a highlight.
INK_COVERED = """(page) => {
    const canvas = page.querySelector("canvas"), shown = canvas.getBoundingClientRect();
    const scale = canvas.width / shown.width;
    const ink = (x, y, width, height) => canvas.getContext("2d").getImageData(x, y, width, height).data
        .filter((value, index) => index % 4 === 0 && value < 128).length;
    const box = page.querySelector(".highlight").getBoundingClientRect();
    const under = [box.x - shown.x, box.y - shown.y, box.width, box.height].map((length) => length * scale);
    return ink(...under) / ink(0, 0, canvas.width, canvas.height);
}"""


def turned(data, degrees):
    writer, buffer = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    for page in writer.pages:
        page.rotate(degrees)
    writer.write(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("degrees", [0, 90])
async def test_a_footnote_opens_its_page_with_the_words_highlighted(page, script, degrees):
    script.pieces = [VOLTAGE]
    await upload(page, data=turned(KETTLE, degrees))
    await pick(page, "Provider", "compatible")
    mark = (await ask(page)).get_by_role("button", name="Footnote 1: kettle.pdf, p. 2")
    await mark.hover()
    await expect(page.get_by_role("tooltip")).to_contain_text(VOLTAGE)
    await mark.click()

    highlight = page.get_by_role("region", name="Page 2").locator(".highlight")
    await expect(highlight).to_be_in_viewport()
    # pdf.js places the words; PDFium, on the server, placed the highlight.
    words = await page.locator(".text-layer").get_by_text(VOLTAGE).bounding_box()
    assert edges(await highlight.bounding_box()) == pytest.approx(edges(words), abs=4)
    assert (words["height"] > words["width"]) == bool(degrees)
    # The quote is 33 of the page's 72 letters.
    assert await page.locator(".page").evaluate(INK_COVERED) == pytest.approx(0.46, abs=0.08)

    await button(page, "Previous page").click()
    await expect(page.locator(".text-layer")).to_contain_text("1.7 litres")
    await expect(page.locator(".highlight")).to_have_count(0)


async def test_evidence_which_has_no_boxes_is_marked_from_the_pages_own_text(page):
    await upload(page, data=make_pdf("Keep the box.", VOLTAGE))
    await ask(page)
    await open_trace(page)
    await page.get_by_role("list", name="Evidence").get_by_role("button", name="kettle.pdf, p. 2").click()
    await expect(page.locator(".highlight")).to_be_in_viewport()
    assert await page.locator(".page").evaluate(INK_COVERED) > 0.95


async def test_each_kind_of_claim_differs_by_more_than_colour(page, script):
    invented, general = "The kettle holds 9.5 litres of water.", "Australians favour outdoor barbecues."
    script.pieces = [f"{VOLTAGE} {invented}"]
    await upload(page)
    await pick(page, "Provider", "compatible")
    turn = await ask(page)
    await expect(turn.locator("[data-source=document]")).to_have_css("text-decoration-line", "none")
    await expect(turn.locator("[data-source=unsupported]")).to_have_text(invented)
    await expect(turn.locator("[data-source=unsupported]")).to_have_css("text-decoration-style", "wavy")
    await expect(turn.get_by_role("img", name="Not borne out by the sources")).to_have_text("‡")
    await expect(turn.get_by_role("list", name="What was read")).to_contain_text("read in full (2 pages)")

    script.agents, script.pieces = ["internal_agent", "external_agent"], [f"{VOLTAGE} {general}"]
    turn = await ask(page, "Is the kettle in my document typical of Australia?")
    await expect(turn.locator("[data-source=model]").last).to_have_text(general)
    await expect(turn.locator("[data-source=model]").last).to_have_css("text-decoration-style", "dotted")
    await expect(turn.get_by_role("img", name="General knowledge, not verified").last).to_have_text("†")


async def test_an_answer_copies_and_exports_with_its_sources(page):
    await upload(page)
    turn = await ask(page)
    await button(turn, "Copy").click()
    await expect(button(turn, "Copied")).to_be_visible()
    async with page.expect_download() as download:
        await button(turn, "Export").click()
    exported = Path(await (await download.value).path()).read_text(encoding="utf-8")
    assert exported == await page.evaluate("navigator.clipboard.readText()")
    assert exported.startswith(f"# {VOLTAGE_QUESTION}")
    assert f"kettle.pdf, p. 2: “{VOLTAGE}”" in exported


async def test_markup_in_names_documents_and_replies_stays_text(page, script, model_server):
    markup = "<img src=x onerror=window.ran=1>"
    image = f"![chart]({model_server.url}/pixel.png)"
    script.pieces = [f"{VOLTAGE}\n\n{markup}\n\n{image}\n\n[more](javascript:window.ran=1)"]
    await upload(page, f"{markup}.pdf", make_pdf(f"{VOLTAGE}\n{markup}"))
    await pick(page, "Provider", "compatible")
    turn = await ask(page, f"{VOLTAGE_QUESTION} {markup}")
    await turn.get_by_role("button", name="Footnote 1").first.click()
    await expect(page.locator(".text-layer")).to_contain_text(markup)
    await expect(turn.locator(".answer")).to_contain_text(markup)
    await expect(page.locator("img, .answer a")).to_have_count(0)
    assert await page.evaluate("window.ran") is None
