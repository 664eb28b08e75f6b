import csv

import pytest
from playwright.async_api import expect

from tests.web.access import check, on_both_screens, tab_to, use_screen
from tests.web.user import button, ended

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

    for document in ("australia-rules.pdf", "Italy-111.pdf"):
        mark = table.locator("tbody tr").first.get_by_role("button", name=document).first
        await tab_to(page, mark)
        await page.keyboard.press("Enter")
        viewer = page.get_by_role("complementary", name="Document viewer")
        await expect(viewer.get_by_role("heading")).to_have_text(document)
        await expect(viewer.locator(".highlight").first).to_be_in_viewport()
        await page.keyboard.press("Escape")
        await expect(mark).to_be_focused()
