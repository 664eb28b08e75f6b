import pytest
from playwright.async_api import expect

from tests.web.access import check, on_both_screens, tab_to, use_screen
from tests.web.script import PAUSE
from tests.web.user import (
    PHONE,
    VOLTAGE,
    VOLTAGE_QUESTION,
    button,
    checkbox,
    choose_files,
    ended,
    pick,
    question_box,
    send,
    upload,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


@on_both_screens
async def test_axe_finds_nothing_serious(page, script, size, scheme):
    script.pieces = [f"{VOLTAGE} The kettle holds 9.5 litres. ", PAUSE]
    await use_screen(page, size, scheme)
    await pick(page, "Provider", "compatible")
    await check(page)

    if size is PHONE:
        await button(page, "Library").click()
    await upload(page)
    await choose_files(page, {"empty.pdf": b""})
    await checkbox(page, "kettle.pdf").check()
    await expect(page.get_by_role("alert")).to_be_visible()
    await check(page)
    await button(page, "Delete kettle.pdf").click()
    await check(page)
    await page.keyboard.press("Escape")
    if size is PHONE:
        await button(page, "Close the library").click()

    await send(page)
    await expect(page.locator(".answer")).to_contain_text(VOLTAGE)
    await check(page)
    script.resume()
    await (await ended(page)).get_by_role("button", name="How this was worked out").click()
    await check(page)
    await page.get_by_role("button", name="Footnote 1").click()
    await expect(page.locator(".highlight")).to_be_visible()
    await check(page)


async def test_the_keyboard_alone_ticks_asks_and_follows_a_footnote(page):
    await expect(question_box(page)).to_be_focused()
    await tab_to(page, button(page, "Just add them"))
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("The examples are among your documents.")).to_be_visible()
    await tab_to(page, checkbox(page, "Italy-111.pdf"))
    await page.keyboard.press("Space")
    await expect(checkbox(page, "Italy-111.pdf")).to_be_checked()
    await tab_to(page, question_box(page))
    await page.keyboard.type(f"{VOLTAGE_QUESTION}\n")

    mark = (await ended(page)).get_by_role("button", name="Footnote 1:").first
    await tab_to(page, mark)
    await expect(page.get_by_role("tooltip")).to_contain_text("Italy-111.pdf")
    await page.keyboard.press("Enter")
    viewer = page.get_by_role("complementary", name="Document viewer")
    await expect(viewer).to_be_focused()
    await tab_to(page, viewer.get_by_label("Page number"))
    await page.keyboard.type("3\n")
    await expect(viewer.get_by_role("region", name="Page 3")).to_be_visible()
    await page.keyboard.press("Escape")
    await expect(viewer).to_be_hidden()
    await expect(mark).to_be_focused()


async def test_a_chosen_theme_overrides_the_system_and_lasts(page):
    light = await page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    await page.get_by_role("radio", name="Dark theme").click()
    await page.reload()
    await expect(page.locator("body")).not_to_have_css("background-color", light)
