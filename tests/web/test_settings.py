import pytest
from playwright.async_api import expect

from tests.support.sandbox import DICE, need_sandbox
from tests.web.access import check, tab_to, use_screen
from tests.web.user import PHONE, button, field, link, open_settings, pick, question_box, section

pytestmark = pytest.mark.asyncio(loop_scope="module")

PAGE_SIZE = 20


async def test_memory_is_paged_and_forgotten_without_accounts(page, server):
    server.client.delete("/memory")
    for query in ["I fly from Lisbon.", *(f"Price of item {n}?" for n in range(PAGE_SIZE + 1))]:
        server.client.post("/orchestrate", json={"query": query}).raise_for_status()
    await question_box(page).fill("Half a question")
    await open_settings(page, "Memory")
    await expect(link(page, "API keys")).to_be_hidden()
    await expect(button(page, "Sign out")).to_be_hidden()
    facts, turns = (section(page, name).get_by_role("listitem") for name in ("Facts about you", "Past turns"))
    await expect(facts).to_have_count(1)
    await expect(turns).to_have_count(PAGE_SIZE)
    await check(page)
    await button(page, "Show more").click()
    await expect(turns.nth(PAGE_SIZE)).to_contain_text("Price of item 0?")

    await facts.get_by_role("button", name="Forget").press("Enter")
    await expect(facts).to_have_count(0)
    await expect(page.get_by_role("heading", name="Facts about you")).to_be_focused()
    await button(page, "Forget everything").click()
    assert server.client.get("/memory").json()["memories"]
    await button(page, "Forget").click()
    await expect(turns).to_have_count(0)
    assert server.client.get("/memory").json()["memories"] == []
    await link(page, "Back to asking").click()
    await expect(question_box(page)).to_have_value("Half a question")


async def test_a_script_is_mended_edited_and_deleted_on_a_phone(page, server):
    need_sandbox()
    await use_screen(page, PHONE, "dark")
    await open_settings(page, "Tools")
    await button(page, "Add a script").click()
    broken = DICE.replace('mcp = FastMCP("dice")', 'mcp = FastMCP("<b>dice</b>"))')
    async with page.expect_file_chooser() as chooser:
        await button(page, "Choose a file").click()
    await (await chooser.value).set_files({"name": "My Dice.py", "mimeType": "", "buffer": broken.encode()})
    await expect(field(page, "Name")).to_have_value("my_dice")
    await page.reload()
    await button(page, "Try and save").click()
    await expect(page.get_by_role("alert")).to_contain_text("SyntaxError")
    await expect(page.get_by_role("alert").locator("pre")).to_contain_text("<b>dice</b>")
    await check(page)
    await page.get_by_role("button", name="Go to line").click()
    await page.keyboard.insert_text('mcp = FastMCP("dice")')
    await tab_to(page, button(page, "Try and save"))
    await page.keyboard.press("Enter")
    await expect(button(page, "Add a script")).to_be_focused()

    scripts = section(page, "Your own tools").get_by_role("listitem")
    await button(page, "Edit my_dice").click()
    await field(page, "Python script").fill(DICE.replace("roll_dice", "throw_dice"))
    await button(page, "Try and save").click()
    await expect(scripts).to_contain_text(["throw_dice"])

    listing = server.client.get("/tools/custom").json()
    listing["sandbox"] = {"available": False, "detail": "Install bubblewrap."}
    await page.route("**/tools/custom?*", lambda route: route.fulfill(json=listing), times=1)
    await page.reload()
    await expect(section(page, "Your own tools")).to_contain_text("Install bubblewrap.")
    await expect(button(page, "Add a script")).to_be_hidden()
    await check(page)
    await button(page, "Delete my_dice").click()
    await button(page, "Delete").click()
    await expect(scripts).to_have_count(0)


async def test_servers_that_are_off_say_why_and_keep_out_of_the_way(page):
    await pick(page, "Domain", "weather")
    await expect(page.locator(".composer-area")).to_contain_text("FOOTNOTER_TOOL_SERVERS")
    await page.get_by_role("button", name="Choose tools").click()
    dialog = page.get_by_role("dialog", name="Tools")
    reason = dialog.get_by_role("listitem").filter(has_text="Weather")
    await expect(reason).to_be_hidden()
    await field(page, "Filter tools").fill("weather")
    await expect(reason).to_contain_text("FOOTNOTER_TOOL_SERVERS")
    await check(page)
    await field(page, "Filter tools").fill("hotel book")
    await expect(dialog.get_by_role("checkbox", name="book_hotel")).to_be_visible()
    await expect(dialog.get_by_role("checkbox", name="book_flight")).to_be_hidden()
