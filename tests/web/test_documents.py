import pytest
from playwright.async_api import expect

from tests.support.pdfs import make_pdf
from tests.web.access import check
from tests.web.user import (
    KETTLE,
    VOLTAGE,
    ask,
    button,
    checkbox,
    choose_files,
    ended,
    preview,
    question_box,
    upload,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


async def test_dropped_files_show_pages_warnings_and_errors(page):
    files = {
        "kettle.pdf": KETTLE,
        "gaps.pdf": make_pdf("Some words.", ""),
        "notes.pdf": b"\x00\x01 not a PDF",
    }
    await expect(page.get_by_role("button", name="Drop files anywhere")).to_be_visible()
    await page.evaluate(DROP, [(name, list(data)) for name, data in files.items()])

    rows = page.get_by_role("region", name="Documents").get_by_role("listitem")
    await expect(rows.filter(has_text="kettle.pdf")).to_contain_text("2 pages · Ready")
    await expect(rows.filter(has_text="gaps.pdf").locator(".warning-text")).to_contain_text("2")
    await expect(rows.filter(has_text="notes.pdf").get_by_role("alert")).to_contain_text("PDF")
    await button(page, "Dismiss notes.pdf").click()
    await page.get_by_role("searchbox").fill("KETT")
    await expect(rows).to_have_count(1)


async def test_a_dropped_folder_is_not_blamed_on_the_server(page, tmp_path):
    await expect(page.get_by_role("button", name="Drop files anywhere")).to_be_visible()
    devtools = await page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        await devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": dragged})
    await expect(page.get_by_role("alert")).to_contain_text("This is a folder")


async def test_a_locked_file_asks_for_its_password_and_previews(page):
    await choose_files(page, {"locked.pdf": make_pdf("The safe is in the cellar.", password="sesame")})
    for password, said in (("wrong", "needs its password"), ("sesame", "password")):
        await expect(page.get_by_role("alert")).to_contain_text(said)
        await button(page, "Enter password").click()
        await page.get_by_label("Password").fill(password)
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("dialog")).to_be_hidden()
    await preview(page, "locked.pdf")
    await expect(page.locator(".text-layer")).to_contain_text("The safe is in the cellar.")


async def test_a_search_in_the_viewer_goes_to_the_passage(page):
    await upload(page)
    await preview(page, "kettle.pdf")
    await button(page, "Search this document").click()
    await page.keyboard.type("voltage\n")
    hit = page.get_by_role("list", name="Passages found").get_by_role("button", name="p. 2")
    await hit.click()
    await expect(page.get_by_role("region", name="Page 2").locator(".highlight").first).to_be_in_viewport()
    await expect(hit).to_be_focused()
    await check(page)
    await page.keyboard.press("Escape")
    await expect(button(page, "Preview kettle.pdf")).to_be_focused()


async def test_a_ticked_document_is_used_and_stays_ticked(page):
    await upload(page)
    await upload(page, "toaster.pdf", make_pdf("The rated voltage is 110 V."))
    await checkbox(page, "toaster.pdf").check()
    await page.reload()
    await expect(checkbox(page, "toaster.pdf")).to_be_checked()
    turn = await ask(page, "What is the rated voltage?")
    await turn.get_by_role("button", name="How this was worked out").click()
    await expect(turn.locator(".card").first).to_contain_text("toaster.pdf · ")
    await expect(turn.locator(".card").first).to_contain_text("ticked")


async def test_deleting_a_document_takes_its_words_off_the_page(page):
    await upload(page)
    await checkbox(page, "kettle.pdf").check()
    turn = await ask(page)
    await turn.get_by_role("button", name="How this was worked out").click()
    await turn.get_by_role("button", name="Footnote 1").click()
    await expect(page.locator(".text-layer")).to_contain_text(VOLTAGE)

    await checkbox(page, "kettle.pdf").hover()
    await button(page, "Delete kettle.pdf").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(turn.get_by_role("list", name="Sources")).to_contain_text("has been deleted")
    await expect(turn).to_contain_text("Timeline")
    await expect(page.locator("body")).not_to_contain_text("230 V")
    await ask(page, status="not_found")


async def test_an_example_uploads_and_asks_in_one_click(page):
    await button(page, "What is the warranty on the rice cooker?").click()
    await expect((await ended(page)).get_by_role("list", name="Sources")).to_contain_text("japan-111.pdf")
    await expect(checkbox(page, "Italy-111.pdf")).to_be_visible()
    await expect(question_box(page)).to_be_empty()


async def test_a_long_list_draws_only_the_rows_in_view(page, server):
    await upload(page)
    real = server.client.get("/api/documents").json()["documents"][0]
    listed = [real | {"id": f"id{n}", "filename": f"report-{n}.pdf"} for n in range(1200)]

    async def in_two_pages(route):
        last = "cursor=" in route.request.url
        documents = listed[1000:] if last else listed[:1000]
        await route.fulfill(json={"documents": documents, "next_cursor": None if last else "more"})

    await page.route("**/api/documents?*", in_two_pages)
    await page.reload()
    await expect(checkbox(page, "report-1199.pdf")).to_be_visible()
    assert await page.get_by_role("checkbox").count() < 40
    await page.locator(".document-list").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    await checkbox(page, "report-0.pdf").check()
    await expect(button(page, "Untick report-0.pdf")).to_be_visible()
    await page.get_by_role("searchbox").fill("report-119")
    await button(page, "Tick these 11").click()
    await expect(button(page, "Untick 12 documents")).to_be_visible()
