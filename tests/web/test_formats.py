import pytest
from playwright.async_api import expect

from tests.support.office import saved, workbook
from tests.web.access import check, on_both_screens, use_screen
from tests.web.user import VOLTAGE, ask, button, checkbox, document_row, preview, upload

pytestmark = pytest.mark.asyncio(loop_scope="module")

PASTE = """() => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["The safe is in the cellar."], "note.txt"));
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def price_list():
    rows = [["Zephyr samovar", "Copper", 149] if n == 45 else [f"Mug {n}", "White", n + 3] for n in range(60)]
    return saved(workbook(["Product", "Colour", "Price"], *rows))


@on_both_screens
async def test_a_spreadsheet_is_cited_by_row_and_shown_as_a_table(page, size, scheme):
    await upload(page, "prices.xlsx", price_list())
    await expect(document_row(page, "prices.xlsx")).to_contain_text("Excel · Ready")
    await use_screen(page, size, scheme)
    turn = await ask(page, "What is the price of the Zephyr samovar?")
    await turn.get_by_role("button", name="Footnote 1: prices.xlsx, Sheet Prices, row 47").click()
    row = page.get_by_role("row", name="Zephyr samovar")
    await expect(row.locator("td mark")).to_have_text(["Zephyr samovar", "Copper", "149"])
    await expect(row).to_be_in_viewport()
    await expect(page.get_by_role("row", name="Colour")).to_be_in_viewport()
    await expect(page.get_by_role("row", name="Mug 44").locator("mark")).to_have_count(0)
    await check(page)


async def test_a_text_is_cited_by_heading_and_its_markup_stays_text(page):
    markup = "<img src=x onerror=window.ran=1>"
    text = f"# Care\n\n🔌🔌 Keep `{markup}` dry.\n\n# Power\n\n{VOLTAGE}\n\nUnplug it after use."
    await upload(page, "kettle.md", text.encode())
    await (await ask(page)).get_by_role("button", name="Footnote 1: kettle.md, Power").click()
    await expect(page.locator(".text-page mark")).to_have_text(VOLTAGE)
    await expect(page.locator(".text-page")).to_contain_text(markup)
    await expect(page.locator("img")).to_have_count(0)


async def test_a_pasted_file_is_added_and_previews(page):
    await expect(button(page, "Add documents")).to_be_visible()
    await page.evaluate(PASTE)
    await expect(checkbox(page, "note.txt")).to_be_visible()
    await preview(page, "note.txt")
    await expect(page.locator(".text-page")).to_have_text("The safe is in the cellar.")


async def test_a_derived_figure_shows_its_arithmetic(page):
    await upload(page, "accounts.csv", b"Item,2022,2023\nRevenue,120,150\nStaff,12,14\n")
    turn = await ask(page, "What was the change in revenue from 2022 to 2023?")
    await expect(turn.get_by_role("list", name="Sources")).to_contain_text("accounts.csv")
    await turn.get_by_role("button", name="Footnote 1: Calculator").click()
    await expect(page.get_by_role("dialog", name="Calculation")).to_contain_text("150 - 120 = 30")
