import asyncio
import re

import pytest
from playwright.async_api import expect

from benchmarks.server import running_server
from tests.support.accounts import PASSWORD, add_user, manage
from tests.support.mail import ADDRESS, smtp_server
from tests.support.mail import PASSWORD as MAIL_PASSWORD
from tests.support.sandbox import DICE, need_sandbox
from tests.support.web_services import web_service
from tests.web.access import check, use_screen
from tests.web.user import (
    PHONE,
    VOLTAGE,
    VOLTAGE_QUESTION,
    ask,
    button,
    checkbox,
    choose_files,
    document_row,
    ended,
    field,
    link,
    open_settings,
    pick,
    question_box,
    section,
    send,
    upload,
    use_domain,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")

FINDINGS = [
    {"url": "https://plugs.example/type-i", "title": "Type I", "content": "Australia uses the Type I plug."},
    {"url": "https://volts.example/au", "title": "Mains", "content": "Its mains supply is 230 V at 50 Hz."},
]
STORED = "JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie])"


@pytest.fixture(scope="module")
def outbox():
    with smtp_server() as outbox:
        yield outbox


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def shared_server(environment, outbox, shared_folder):
    """With accounts, open sign-up and an admin. It searches and sends mail on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOOTNOTER_DATA_DIR", shared_folder)
        add_user("root", admin=True)
    with web_service({"/search": {"results": FINDINGS}}) as engine:
        env = {
            "FOOTNOTER_DATA_DIR": shared_folder,
            "FOOTNOTER_AUTH": "accounts",
            "FOOTNOTER_SIGNUP": "open",
            "FOOTNOTER_QUOTA_MB": "0.01",
            "FOOTNOTER_LOGINS_PER_MINUTE": "4",
            "FOOTNOTER_TOOL_SERVERS": "websearch,gmail",
            "SEARXNG_URL": engine.url,
            "TAVILY_API_KEY": "",
            "FOOTNOTER_MAIL_ADDRESS": ADDRESS,
            "FOOTNOTER_MAIL_PASSWORD": MAIL_PASSWORD,
            "FOOTNOTER_SMTP_URL": outbox.url,
            "FOOTNOTER_MAIL_ALLOW_PLAIN": "true",
        }
        with running_server(environment | env) as server:
            yield server


async def enter(page, username, password=PASSWORD):
    await field(page, "Username").fill(username)
    await field(page, "Password").fill(password)
    async with page.expect_response("**/login") as login:
        await page.keyboard.press("Enter")
    return (await login.value).status


async def sign_in(page, username, password=PASSWORD):
    await enter(page, username, password)
    await expect(question_box(page)).to_be_visible()


async def sign_up(page, username):
    await button(page, "Create an account").click()
    await expect(field(page, "Password")).to_have_attribute("autocomplete", "new-password")
    await sign_in(page, username)


async def test_two_people_see_nothing_of_each_other(new_browser, shared_server, script):
    need_sandbox()
    ana, ben = await new_browser(shared_server), await new_browser(shared_server)
    await sign_up(ana, "ana")
    await sign_up(ben, "ben")

    await upload(ana)
    await expect(await ask(ana)).to_contain_text(VOLTAGE)
    await ask(ana, "I fly from Lisbon.")
    conversation = ana.url
    await link(ana, "New conversation").click()
    await expect(ana.get_by_role("article")).to_have_count(0)
    await (await ask(ana, "Where do I fly from?")).get_by_role("button", name="Footnote 1").click()
    await expect(ana.get_by_role("dialog", name="You said earlier")).to_contain_text("I fly from Lisbon")
    await check(ana)
    await link(ana, "its memory").click()
    await expect(section(ana, "Facts about you")).to_contain_text("I fly from Lisbon")

    await open_settings(ana, "API keys")
    await field(ana, "Name of a new key").fill("Nightly report")
    await ana.keyboard.press("Enter")
    await button(ana, "Copy the key").click()
    key = await ana.evaluate("navigator.clipboard.readText()")
    await expect(ana.get_by_text(f"curl {shared_server.url}/orchestrate")).to_contain_text(f"Bearer {key}")
    await check(ana)
    with_key = {"Authorization": f"Bearer {key}"}
    assert shared_server.client.get("/me", headers=with_key).json()["username"] == "ana"

    # She has unticked every tool, and her new one must still work at once.
    await link(ana, "Back to asking").click()
    await ana.get_by_role("button", name="Choose tools").click()
    await button(ana, "Untick all").click()
    await link(ana, "Add your own tools").click()
    await button(ana, "Add a script").click()
    await button(ana, "Start from an example").click()
    await expect(field(ana, "Python script")).to_have_value(DICE)
    await button(ana, "Try and save").click()
    await expect(section(ana, "Your own tools").get_by_role("listitem")).to_contain_text("roll_dice")
    await check(ana)
    await link(ana, "New conversation").click()
    await expect(ana.get_by_role("button", name="Choose tools: 1 tool")).to_be_visible()
    script.agents, script.actions = ["custom_dice_agent"], [("roll_dice", {"sides": 20})]
    script.tools, script.arguments = ["roll_dice"], {"sides": 20}
    await pick(ana, "Provider", "compatible")
    await pick(ana, "Model", "small-1b")
    roll = await ask(ana, "Roll a 20 sided die")
    await expect(roll.locator(".answer")).to_contain_text(re.compile(r"Rolled \d+ on a 20-sided die"))

    await ben.goto(conversation)
    await ben.reload()
    await expect(ben.get_by_role("alert")).to_contain_text("no longer exists")
    await expect(ben.get_by_text("Drop files anywhere")).to_be_visible()
    await expect(ben.get_by_role("navigation", name="Conversations")).to_be_hidden()
    domains = ben.get_by_role("combobox", name="Domain")
    await expect(domains).to_contain_text("Gmail (unavailable)")
    await expect(domains).not_to_contain_text("dice")
    for name, empty in [
        ("API keys", "You have no keys."),
        ("Memory", "No facts are remembered."),
        ("Memory", "No turns are remembered."),
        ("Tools", "You have no scripts."),
    ]:
        await open_settings(ben, name)
        await expect(ben.get_by_text(empty)).to_be_visible()
    await expect(section(ben, "Tool servers")).to_contain_text("have not been granted to you")
    await link(ben, "New conversation").click()
    await expect(await ask(ben, status="not_found")).not_to_contain_text("230")

    await open_settings(ana, "API keys")
    await expect(section(ana, "API keys")).to_contain_text("Last used")
    assert key not in await ana.content() + await ana.evaluate(STORED)
    await button(ana, "Revoke Nightly report").click()
    await button(ana, "Revoke").click()
    await expect(ana.get_by_role("heading", name="API keys")).to_be_focused()
    assert shared_server.client.get("/me", headers=with_key).status_code == 401


async def test_a_browser_keeps_what_was_typed_for_its_user_and_nothing_for_the_next(
    new_browser, shared_server
):
    shared_server.client.post("/register", json={"username": "dan", "password": PASSWORD})
    page = await new_browser(shared_server)
    await sign_up(page, "cleo")
    await upload(page)
    await checkbox(page, "kettle.pdf").check()
    await ask(page)
    await choose_files(page, {"long.txt": b"word " * 4000})
    await expect(document_row(page, "long.txt")).to_contain_text("Delete a document")
    (cookie,) = await page.context.cookies()
    assert cookie["value"] not in await page.evaluate(STORED)

    # The session ends as the question is sent, so that no poll can notice first.
    async def expire(route):
        await page.context.clear_cookies()
        await route.continue_()

    await page.route("**/orchestrate/stream", expire, times=1)
    await send(page, "A private question")
    await expect(page.get_by_text("Your session has ended")).to_be_visible()
    assert "kettle" not in await page.content()
    await check(page)
    await sign_in(page, "cleo")
    await expect(question_box(page)).to_have_value("A private question")
    await expect(page.get_by_role("article")).to_contain_text(VOLTAGE_QUESTION)
    await expect(checkbox(page, "kettle.pdf")).to_be_checked()

    async def holds_nothing_of_cleo(tab):
        seen = tab.url + await tab.content() + await tab.evaluate(STORED)
        assert not re.search("cleo|kettle|private|long.txt|#/c/", seen)

    await page.context.clear_cookies()
    other_tab = await page.context.new_page()
    await other_tab.goto(shared_server.url)
    await sign_in(other_tab, "dan")
    await expect(page.get_by_text("Signed in as dan")).to_be_visible()
    await holds_nothing_of_cleo(page)
    assert await page.evaluate("localStorage['footnoter.ticked']") == "[]"

    await question_box(page).fill("Dan's draft")
    await button(other_tab, "Sign out").click()
    for tab in (page, other_tab):
        await expect(field(tab, "Username")).to_have_value("")
        assert "dan" not in (await tab.evaluate(STORED)).lower()


async def test_a_new_account_gets_no_draft_from_a_removed_one_of_that_name(
    new_browser, shared_server, shared_folder, monkeypatch
):
    page = await new_browser(shared_server)
    await sign_up(page, "flo")
    await question_box(page).fill("An unsent draft")
    monkeypatch.setenv("FOOTNOTER_DATA_DIR", shared_folder)
    await asyncio.to_thread(manage, "remove", "flo", "--yes")
    await question_box(page).press("Enter")
    await sign_up(page, "flo")
    await expect(question_box(page)).to_have_value("")


async def test_signing_in_and_changing_a_password_on_a_phone(new_browser, shared_server):
    page = await new_browser(shared_server)
    await use_screen(page, PHONE, "dark")
    await expect(field(page, "Username")).to_be_focused()
    await expect(field(page, "Password")).to_have_attribute("autocomplete", "current-password")
    await enter(page, "nobody", "a guess")
    await expect(page.get_by_role("alert")).to_contain_text("The username or the password is wrong")
    for _ in range(20):
        if await enter(page, "nobody", "a guess") == 429:
            break
    await expect(page.get_by_role("alert")).to_contain_text(re.compile(r"Too many .* Try again in \d+ s"))
    await check(page)

    await sign_up(page, "eve")
    await open_settings(page, "Account")
    await expect(section(page, "Storage")).to_contain_text("0 bytes of 10.2 KB used")
    await field(page, "Current password").fill("not my password")
    await field(page, "New password").fill("a newer password")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("not your current password")
    await field(page, "Current password").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Your password is changed.")).to_be_visible()
    await check(page)

    await page.route("**/auth", lambda route: route.fulfill(json={"mode": "accounts", "signup": "closed"}))
    await button(page, "Library").click()
    await button(page, "Sign out").click()
    await expect(page.get_by_text("Sign-up is closed")).to_contain_text("footnoter users add NAME")
    await expect(button(page, "Create an account")).to_be_hidden()
    await check(page)
    await sign_in(page, "eve", "a newer password")

    await page.goto(f"{shared_server.url}/docs")
    await page.get_by_text("/me", exact=True).click()
    await page.get_by_role("button", name="Try it out").click()
    await page.get_by_role("button", name="Execute").click()
    await expect(page.locator(".live-responses-table")).to_contain_text('"eve"')


async def test_web_sources_are_links_and_an_email_is_read_before_it_goes(
    new_browser, shared_server, script, outbox
):
    page = await new_browser(shared_server)
    await sign_in(page, "root")
    await use_domain(page, "websearch")
    await pick(page, "Model", "small-1b")
    script.tools, script.arguments = ["web_search"], {"query": "plugs in Australia"}
    script.actions = [("web_search", script.arguments)]
    script.pieces = [" ".join(finding["content"] for finding in FINDINGS)]
    sources = (await ask(page, "Search the web for plugs in Australia")).get_by_role("list", name="Sources")
    for finding in FINDINGS:
        await expect(link(sources, finding["url"]).first).to_have_attribute("href", finding["url"])
    await check(page)

    body = "Dear Bob,\n\n" + "The kettle needs a Type I plug before it can be sold. " * 8 + "\n\nRegards"
    script.tools = ["send_email"]
    script.arguments = {"to": ["bob@footnoter.test"], "subject": "Plugs", "body": body}
    script.actions = [("send_email", script.arguments)]
    await pick(page, "Domain", "gmail")
    await use_screen(page, PHONE, "light")
    turn = await ask(
        page, f"Email bob@footnoter.test with the subject Plugs saying: {body}", "needs_approval"
    )
    shown = turn.locator(".approval .long dd")
    assert await shown.inner_text() == body
    assert (await shown.bounding_box())["width"] > 0.7 * PHONE["width"]
    await check(page)
    assert outbox.messages == []
    await button(turn, "Approve").click()
    await ended(page)
    assert [message["subject"] for message in outbox.messages] == ["Plugs"]
