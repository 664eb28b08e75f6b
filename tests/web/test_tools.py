import pytest
from playwright.async_api import expect

from tests.web.access import check, on_both_screens, tab_to, use_screen
from tests.web.script import PAUSE
from tests.web.user import (
    ask,
    button,
    cards,
    checkbox,
    ended,
    last_turn,
    open_trace,
    pick,
    send,
    use_domain,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


def script_flight(script):
    script.tools = ["search_flights", "book_flight", "generate_travel_itinerary"]
    script.arguments = {"origin": "New York", "destination": "Paris"}
    script.pieces = ["Booked the flight from New York to Paris (simulated)."]


@on_both_screens
async def test_a_travel_run_shows_its_work_then_an_itinerary(page, script, size, scheme):
    script_flight(script)
    script.pieces.insert(0, PAUSE)
    await use_screen(page, size, scheme)
    await pick(page, "Provider", "compatible")
    await page.get_by_role("button", name="Book a flight from New York").click()
    work = page.get_by_role("list", name="Thoughts and tool calls")
    await expect(work).to_contain_text("Strategy: skill")
    await expect(work.locator("code")).to_have_text(script.tools)
    await expect(work.locator("details .numeric")).to_contain_text(["in-process · "] * 3)
    await check(page)

    script.resume()
    turn = await ended(page)
    await expect(work).to_be_hidden()
    await expect(cards(page)).to_contain_text(["Itinerary"])
    await expect(cards(page)).to_have_count(1)
    await expect(cards(page)).to_contain_text("Simulated")
    await expect(cards(page)).to_contain_text("New York to Paris")
    await check(page)

    await tab_to(page, turn.get_by_role("link", name="Download itinerary.ics"))
    async with page.expect_download() as pending:
        await page.keyboard.press("Enter")
    download = await pending.value
    assert download.suggested_filename == "itinerary.ics"
    assert await cards(page).locator("code").inner_text() in (await download.path()).read_text()

    mark = turn.locator(".answer").get_by_role("button", name="Footnote 1:")
    await tab_to(page, mark)
    await page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog", name="Result of")
    await expect(dialog.locator("mark")).to_contain_text("New York to Paris")
    await check(page)
    await page.keyboard.press("Escape")
    await expect(mark).to_be_focused()

    await open_trace(page)
    await expect(turn.locator(".timeline .tool")).to_contain_text(
        [name.replace("_", " ") for name in script.tools]
    )
    await check(page)


async def test_cards_stand_in_for_a_small_models_verbatim_answer(page, script):
    script_flight(script)
    await use_domain(page, "travel")
    await pick(page, "Model", "small-1b")
    turn = await ask(page, "Book a flight from New York to Paris on 2020-08-10 and generate my itinerary.")
    await expect(turn.locator(".answer")).to_contain_text("2020-08-10 is in the past")
    code = await cards(page).locator("code").inner_text()
    assert (await turn.inner_text()).count(code) == 1
    await button(turn, "Copy").click()
    assert code in await page.evaluate("navigator.clipboard.readText()")


async def test_the_party_example_gives_a_budget_and_a_venue(page, script):
    script.tools = ["invite_guests", "budget_expenses", "book_venue"]
    script.arguments = {"guest_names": ["Bob", "Alice"], "venue_name": "Cozy Club"}
    script.pieces = ["Booked Cozy Club for 15 guests (simulated)."]
    await pick(page, "Provider", "compatible")
    await page.get_by_role("button", name="Invite Bob and Alice").click()
    await ended(page)
    await expect(cards(page).get_by_role("heading")).to_have_text(
        ["2 guests accepted", "Budget for 2 guests", "Venue booked"]
    )
    *lines, total = [
        int(price.strip("$").replace(",", ""))
        for price in await cards(page).nth(1).locator(".price").all_inner_texts()
    ]
    assert sum(lines) == total > 0


async def test_a_missing_value_is_asked_for_and_what_was_done_shows_once(page, script):
    script.tools = ["invite_guests", "book_venue"]
    script.arguments = {"guest_names": ["Bob", "Alice"]}
    await use_domain(page, "party")
    turn = await ask(page, "Invite Bob and Alice and book a venue for 15 guests.", "needs_input")
    await expect(turn.locator(".answer")).to_contain_text("I need the name of the venue")
    await expect(turn).to_contain_text("Waiting for your reply")
    assert (await turn.inner_text()).count("bob@example.com") == 1

    script.arguments = {"venue_name": "Cozy Club"}
    await ask(page, "Cozy Club")
    await expect(cards(page)).to_contain_text(["Cozy Club"])
    await expect(page.get_by_text("Waiting for your reply")).to_be_hidden()


@on_both_screens
async def test_a_server_that_is_down_says_how_to_fix_it(page, size, scheme):
    await use_screen(page, size, scheme)
    await pick(page, "Domain", "tickets")
    await expect(page.locator(".composer-area")).to_contain_text("Check its entry in servers.json")
    await check(page)
    await page.get_by_role("button", name="1 server down").click()
    await expect(page.get_by_role("group", name="Tickets")).to_contain_text("Check its entry in servers.json")
    await expect(page.get_by_role("group", name="Travel")).to_contain_text("Asks first")
    await check(page)


async def test_only_ticked_tools_are_sent_also_after_a_reload(page, script):
    await use_domain(page, "travel")
    await tab_to(page, page.get_by_role("button", name="Choose tools"))
    await page.keyboard.press("Enter")
    await button(page, "Untick all").click()
    await expect(page.locator(".composer-area")).to_contain_text("Travel has no tool ticked")
    await checkbox(page, "All travel tools").check()
    await checkbox(page, "All travel tools").uncheck()
    await tab_to(page, page.get_by_role("checkbox", name="search_flights List flights"))
    await page.keyboard.press("Space")
    await page.keyboard.press("Escape")
    await page.reload()

    await pick(page, "Model", "small-1b")
    script.arguments = {"origin": "New York", "destination": "Paris"}
    async with page.expect_request("**/orchestrate/stream") as request:
        await send(page, "Find flights from New York to Paris on 2031-08-10.")
    sent = (await request.value).post_data_json
    assert (sent["domain"], sent["tools"]) == ("travel", ["travel.search_flights"])
    await ended(page)
    await expect(cards(page).get_by_role("heading")).to_have_text(["Flights from New York to Paris"])


async def test_a_call_that_gets_no_reply_has_an_unknown_outcome(page, script, tmp_path):
    script.actions = [("write_and_die", {"tally": str(tmp_path / "tally")})]
    await use_domain(page, "sample")
    await pick(page, "Model", "small-1b")
    await ask(page, f"Call write_and_die with the tally {tmp_path / 'tally'}", "needs_approval")
    await button(page, "Approve").click()
    await ended(page)
    await expect(last_turn(page)).to_contain_text("write_and_die may or may not have gone through")
    assert (await last_turn(page).inner_text()).count("got no reply") == 1
    await check(page)
    await open_trace(page)
    await expect(page.get_by_role("list", name="Thoughts and tool calls")).to_contain_text("outcome unknown")
