"""What a person does in the app, named as they see it."""

from playwright.async_api import expect

from tests.support.pdfs import make_pdf

KETTLE = make_pdf(
    "The Brezza kettle holds 1.7 litres of water.",
    "Descale the jug every four weeks.\n\n\n\nThe rated voltage of the kettle is 230 V.\n\n\n\nKeep the box.",
)
VOLTAGE_QUESTION = "What is the rated voltage of the kettle?"
VOLTAGE = "The rated voltage of the kettle is 230 V."
PHONE = {"width": 390, "height": 780}
LAPTOP = {"width": 1440, "height": 860}


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def checkbox(page, name):
    return page.get_by_role("checkbox", name=name, exact=True)


def question_box(page):
    return page.get_by_role("textbox", name="Question")


def last_turn(page):
    return page.get_by_role("article").last


def document_row(page, name):
    return page.get_by_role("region", name="Documents").get_by_role("listitem").filter(has_text=name)


def edges(box):
    return [box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]]


async def preview(page, name):
    await checkbox(page, name).hover()
    await button(page, f"Preview {name}").click()


async def choose_files(page, files):
    async with page.expect_file_chooser() as chooser:
        await button(page, "Add files").click()
    payloads = [
        {"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()
    ]
    await (await chooser.value).set_files(payloads)


async def upload(page, name="kettle.pdf", data=KETTLE):
    await choose_files(page, {name: data})
    await expect(checkbox(page, name)).to_be_visible()


async def pick(page, picker, value):
    await page.get_by_role("combobox", name=picker).select_option(value)


async def send(page, question=VOLTAGE_QUESTION):
    await question_box(page).fill(question)
    await question_box(page).press("Enter")


async def ended(page, status="answered"):
    await expect(last_turn(page)).to_have_attribute("data-status", status)
    return last_turn(page)


async def ask(page, question=VOLTAGE_QUESTION, status="answered"):
    earlier = await page.get_by_role("article").count()
    await send(page, question)
    await expect(page.get_by_role("article")).to_have_count(earlier + 1)
    return await ended(page, status)


async def use_domain(page, domain):
    await pick(page, "Provider", "compatible")
    await pick(page, "Domain", domain)


def cards(page):
    return last_turn(page).locator(".result")


async def open_trace(page):
    await last_turn(page).get_by_role("button", name="How this was worked out").click()
    await expect(last_turn(page)).to_contain_text("Timeline")


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def section(page, name):
    return page.get_by_role("region", name=name, exact=True)


async def open_settings(page, name):
    if not await link(page, name).is_visible():
        if page.viewport_size == PHONE:
            await button(page, "Library").click()
        await link(page, "Settings").click()
    await link(page, name).click()
