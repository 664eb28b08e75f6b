import pytest
from playwright.async_api import expect

from tests.support.needs import unavailable
from tests.support.providers import Reply
from tests.web.script import PAUSE
from tests.web.user import (
    VOLTAGE,
    VOLTAGE_QUESTION,
    ask,
    button,
    ended,
    last_turn,
    pick,
    question_box,
    send,
    upload,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_the_pickers_choose_who_answers(page, script, model_server):
    await upload(page)
    await expect(await ask(page)).to_contain_text("Quotes only")
    script.pieces = [VOLTAGE]
    await pick(page, "Provider", "compatible")
    await pick(page, "Model", "second-model")
    await page.reload()
    await expect(last_turn(page)).to_be_visible()
    await expect(await ask(page)).to_contain_text("Compatible server · second-model")
    assert model_server.calls[-1]["model"] == "second-model"


async def test_a_provider_that_is_not_set_up_says_how_and_keeps_the_question(page, server):
    if any(
        p["name"] == "anthropic" and p["configured"]
        for p in server.client.get("/providers").json()["providers"]
    ):
        unavailable(".env sets Anthropic up")
    await pick(page, "Provider", "anthropic")
    await expect(page.get_by_text("ANTHROPIC_API_KEY")).to_be_visible()
    await send(page)
    await expect(page.get_by_role("alert")).to_contain_text("not sent")
    await page.reload()
    await expect(question_box(page)).to_have_value(VOLTAGE_QUESTION)


async def test_a_download_shows_its_progress(page, server):
    listing = server.client.get("/providers").json() | {"default": "local"}
    local = next(provider for provider in listing["providers"] if provider["name"] == "local")
    local["download"] = {"message": "Downloading the model", "fraction": 0.25}
    await page.route("**/providers", lambda route: route.fulfill(json=listing))
    await page.reload()
    bar = page.get_by_role("progressbar", name="Downloading the model")
    await expect(bar).to_have_attribute("value", "0.25")
    local["download"] = None
    await expect(bar).to_be_hidden()


async def test_work_shows_first_then_a_reload_reattaches_and_it_folds_away(page, script):
    script.pieces = [PAUSE, f"{VOLTAGE} The kettle ", PAUSE, "holds 1.7 litres of water."]
    await upload(page)
    await pick(page, "Provider", "compatible")
    await send(page)
    evidence, answer = page.get_by_role("list", name="Evidence"), page.locator(".answer")
    await expect(evidence).to_contain_text("kettle.pdf, p. 2")
    await expect(answer).to_have_count(0)

    script.resume()
    await expect(answer).to_contain_text(VOLTAGE)
    await page.reload()
    await expect(answer).to_contain_text(VOLTAGE)
    await expect(button(page, "Stop")).to_be_visible()
    await page.get_by_role("button", name="Footnote 1").click()

    script.resume()
    turn = await ended(page)
    await expect(answer.locator("[data-source=document]")).to_have_text(
        [VOLTAGE, "The kettle holds 1.7 litres of water."]
    )
    await expect(page.locator(".highlight")).to_be_visible()
    await expect(evidence).to_be_hidden()
    await turn.get_by_role("button", name="2 model calls").click()
    await expect(turn.locator(".timeline .call")).to_contain_text(["tokens in", "tokens in"])


async def test_a_dropped_stream_goes_on_where_it_stopped(page, server):
    asked_after = []

    async def cut_the_first_short(route):
        asked_after.append(route.request.headers["last-event-id"])
        if len(asked_after) > 1:
            await route.continue_()
            return
        frames = server.client.get(route.request.url).text.split("\n\n")
        await route.fulfill(body="\n\n".join(frames[:2]) + "\n\n")

    await upload(page)
    turn = await ask(page)
    await page.route("**/events", cut_the_first_short)
    await page.reload()
    await turn.get_by_role("button", name="How this was worked out").click()
    await expect(turn).to_contain_text("Timeline")
    await expect(turn).not_to_contain_text("Reconnecting")
    assert asked_after == ["0", "2"]


async def test_stop_failure_and_retry(page, script):
    script.pieces = ["The rated ", PAUSE, "voltage"]
    await upload(page)
    await pick(page, "Provider", "compatible")
    await send(page)
    await expect(page.locator(".answer")).to_contain_text("The rated")
    await button(page, "Stop").click()
    await expect(await ended(page, "cancelled")).to_contain_text("Stopped")

    script.refusal = Reply({"error": {"message": "The model is out of memory"}}, 500)
    await button(last_turn(page), "Retry").click()
    await expect((await ended(page, "failed")).get_by_role("alert")).to_contain_text("out of memory")

    script.refusal, script.pieces = None, [VOLTAGE]
    await button(last_turn(page), "Retry").click()
    await expect(await ended(page)).to_contain_text(VOLTAGE)
    await expect(last_turn(page).get_by_role("heading", level=2)).to_be_in_viewport()


async def test_an_unreachable_server_keeps_the_question(page):
    await page.route("**/orchestrate/stream", lambda route: route.abort())
    await question_box(page).fill("First line")
    await question_box(page).press("Shift+Enter")
    await question_box(page).press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("Check that Footnoter is running")
    await expect(question_box(page)).to_have_value("First line\n")


async def test_conversations_reopen_rename_and_delete(page):
    await ask(page, status="not_found")
    await expect(last_turn(page)).to_contain_text("Not found in your documents")
    await page.get_by_role("link", name="New conversation").click()
    await expect(last_turn(page)).to_be_hidden()
    await page.get_by_role("link", name=VOLTAGE_QUESTION).click()
    await expect(last_turn(page)).to_contain_text(VOLTAGE_QUESTION)

    await button(page, f"Rename {VOLTAGE_QUESTION}").click()
    await page.get_by_label("Title").fill("Kettle")
    await page.keyboard.press("Enter")
    await expect(page).to_have_title("Kettle · Footnoter")
    address = page.url
    await button(page, "Delete Kettle").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(page.get_by_role("heading", name="Ask your documents")).to_be_visible()
    await page.goto(address)
    await expect(page.get_by_role("alert")).to_contain_text("no longer exists")
