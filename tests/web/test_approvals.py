import pytest
from playwright.async_api import expect

from tests.web.access import check, on_both_screens, tab_to, use_screen
from tests.web.script import PAUSE
from tests.web.user import ask, button, cards, ended, last_turn, open_trace, use_domain

pytestmark = pytest.mark.asyncio(loop_scope="module")


def approval(page, tool="book_hotel"):
    return page.get_by_role("form", name=f"Approval for {tool}")


async def pause_at_the_hotel(page, script, *later_tools):
    script.tools = ["search_hotels", "book_hotel", *later_tools]
    script.arguments = {"city": "Rome"}
    script.pieces = ["Booked the nights (simulated)."]
    await use_domain(page, "travel")
    await ask(
        page, "Book a hotel in Rome for 3 nights" + " and rent a car" * len(later_tools), "needs_approval"
    )


@on_both_screens
async def test_an_edit_is_checked_kept_and_approved_by_keyboard(page, script, size, scheme):
    await use_screen(page, size, scheme)
    await pause_at_the_hotel(page, script)
    await expect(cards(page)).to_contain_text("Hotels in Rome")
    await expect(button(page, "Approve")).to_be_in_viewport()
    await check(page)

    await tab_to(page, button(page, "Edit"))
    await page.keyboard.press("Enter")
    await expect(approval(page).get_by_label("Hotel name")).to_be_focused()
    nights = approval(page).get_by_label("Nights")

    async def enter_nights(text):
        await tab_to(page, nights)
        await page.keyboard.press("ControlOrMeta+a")
        await page.keyboard.type(f"{text}\n")

    await enter_nights("a few")
    await expect(nights).to_have_accessible_description("Enter a whole number.")
    await enter_nights("999")
    await expect(approval(page).get_by_role("alert")).to_contain_text("maximum of 365")
    await check(page)
    await page.reload()
    await expect(nights).to_have_value("999")

    await enter_nights("5")
    await ended(page)
    await expect(last_turn(page)).to_be_focused()
    await expect(cards(page)).to_contain_text("5 nights in Rome")
    await open_trace(page)
    await expect(last_turn(page)).to_contain_text("You edited and approved book_hotel")


async def test_the_work_goes_on_live_through_two_approvals(page, script):
    await pause_at_the_hotel(page, script, "rent_car")
    script.pieces.insert(0, PAUSE)
    await page.get_by_role("button", name="Waiting for your approval").click()
    work = page.get_by_role("list", name="Thoughts and tool calls")
    await expect(work).to_contain_text("Asked to call book_hotel")
    await button(approval(page), "Approve").click()
    await button(approval(page, "rent_car"), "Approve").click()
    await expect(work.locator("code")).to_have_text(script.tools)
    await expect(work).to_contain_text("You approved book_hotel")
    await expect(work).to_contain_text("You approved rent_car")
    script.resume()
    await ended(page)
    await expect(cards(page).get_by_role("heading")).to_have_text(["Hotel booked", "Car rented"])


async def test_a_denial_after_a_reload_books_nothing(page, script):
    await pause_at_the_hotel(page, script)
    await page.reload()
    await button(page, "Deny").click()
    turn = await ended(page)
    assert (await turn.inner_text()).count("You declined this call") == 1
    await expect(turn).not_to_contain_text("Hotel booked")


async def test_a_paused_run_can_be_stopped(page, script):
    await pause_at_the_hotel(page, script)
    await button(page, "Stop the run").click()
    await expect(await ended(page, "cancelled")).to_contain_text("Stopped")
    await expect(approval(page)).to_be_hidden()
    await open_trace(page)


async def test_a_decision_that_comes_second_says_so(page, script, server):
    await pause_at_the_hotel(page, script)
    conversation = server.client.get("/conversations").json()["conversations"][0]["id"]
    result = server.client.get(f"/conversations/{conversation}").json()["turns"][0]["result"]
    path = f"/runs/{result['run_id']}/approvals/{result['approvals'][0]['id']}"
    server.client.post(path, json={"decision": "approve"}).raise_for_status()
    await button(page, "Deny").click()
    await expect(await ended(page)).to_contain_text("Your decision was not used")
    await expect(cards(page)).to_contain_text("Hotel booked")
