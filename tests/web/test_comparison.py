import csv

import pytest
from playwright.async_api import expect

from tests.web.access import check, on_both_screens, tab_to, use_screen
from tests.web.user import ask, button, ended, last_turn, pick, upload

pytestmark = pytest.mark.asyncio(loop_scope="module")

WORDS = {"met": "Met", "not_met": "Not met", "not_stated": "Not stated", "unclear": "Unclear"}


def latest_result(server):
    conversation = server.client.get("/conversations").json()["conversations"][0]["id"]
    return server.client.get(f"/conversations/{conversation}").json()["turns"][-1]["result"]


@on_both_screens
async def test_the_first_example_is_a_table_that_sorts_cites_and_exports(page, server, size, scheme):
    await use_screen(page, size, scheme)
    await page.locator(".examples").get_by_role("button").first.click()
    turn = await ended(page)
    rows = latest_result(server)["comparison"]["rows"]
    table = turn.get_by_role("table", name="Italy-111.pdf against australia-rules.pdf")
    await expect(turn.get_by_role("table")).to_have_count(1)
    await expect(table.get_by_role("rowheader")).to_have_text([row["requirement"] for row in rows])
    verdicts = table.locator(".verdict:has(svg)")
    await expect(verdicts).to_have_text([WORDS[row["verdict"]] for row in rows])
    await expect(table.locator(".reason")).to_have_text([row["reason"] for row in rows if row["reason"]])
    await check(page)

    await tab_to(page, turn.get_by_role("link", name="Download the table as CSV"))
    async with page.expect_download() as pending:
        await page.keyboard.press("Enter")
    exported = (await (await pending.value).path()).read_text(encoding="utf-8-sig")
    assert len(list(csv.DictReader(exported.splitlines()))) == len(rows)
    async with page.expect_download() as pending:
        await turn.get_by_role("link", name="Download the table as Markdown").click()
    assert (await pending.value).suggested_filename.endswith(".md")

    await tab_to(page, button(table, "Verdict"))
    for direction, first in (("ascending", "Not met"), ("descending", "Met")):
        await page.keyboard.press("Enter")
        await expect(table.get_by_role("columnheader", name="Verdict")).to_have_attribute(
            "aria-sort", direction
        )
        await expect(verdicts.first).to_have_text(first)

    for document in ("Italy-111.pdf", "australia-rules.pdf"):
        mark = table.locator("tbody tr").first.get_by_role("button", name=document).first
        await tab_to(page, mark)
        await page.keyboard.press("Enter")
        viewer = page.get_by_role("complementary", name="Document viewer")
        await expect(viewer.get_by_role("heading")).to_have_text(document)
        await expect(viewer.locator(".highlight").first).to_be_in_viewport()
        await page.keyboard.press("Escape")
        await expect(mark).to_be_focused()


async def test_rules_from_the_model_are_marked_and_an_unknown_one_is_not(page, script):
    script.agents, script.pieces = ["internal_agent", "external_agent"], ["- Plug: Type I"]
    await upload(page, "kettle.txt", b"Electric kettle\n\nPlug: Type L\n\nRated frequency: 50 Hz")
    await pick(page, "Provider", "compatible")
    turn = await ask(page, "What must I change in kettle.txt to sell it in Australia?")
    plug, frequency = (turn.get_by_role("row", name=name) for name in ("Plug", "Rated frequency"))
    await expect(plug.locator("[data-source=model]")).to_have_css("text-decoration-style", "dotted")
    await expect(plug.get_by_role("img", name="General knowledge")).to_be_visible()
    await expect(frequency).to_contain_text("Not known")
    await expect(frequency.locator("[data-source]")).to_have_count(0)


async def test_a_comparison_that_stopped_early_says_so_once_and_offers_the_rest(page):
    rules = "\n\n".join(f"The weight must not exceed {n + 1} kg." for n in range(201))
    await upload(page, "rules.txt", rules.encode())
    await upload(page, "spec.txt", b"The weight is 4 kg.")
    turn = await ask(page, "Does spec.txt meet rules.txt?")
    await expect(turn.get_by_text("Only the first 200 of 201")).to_have_count(1)
    await expect(turn).not_to_contain_text("thorough")
    await expect(turn.locator("tbody tr")).to_have_count(100)
    await turn.locator(".coverage").get_by_role("button", name="Read all of it").click()
    await last_turn(page).locator(".comparison > button", has_text="Show all 201 rows").click()
    await expect(last_turn(page).locator("tbody tr")).to_have_count(201)
