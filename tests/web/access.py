"""Checks that the page can be used with a screen reader, a keyboard or a small screen."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.needs import unavailable
from tests.web.user import LAPTOP, PHONE

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
SCROLLS_SIDEWAYS = """() => [...document.querySelectorAll("html, .scroller, .sidebar, dialog")]
    .some((box) => box.scrollWidth > box.clientWidth)"""

on_both_screens = pytest.mark.parametrize(
    ("size", "scheme"), [(LAPTOP, "light"), (PHONE, "dark")], ids=["laptop", "phone"]
)


async def use_screen(page, size, scheme):
    await page.set_viewport_size(size)
    await page.emulate_media(color_scheme=scheme, reduced_motion="reduce")


async def check(page):
    if not AXE.exists():
        unavailable("axe-core is not installed: run `npm ci` in frontend/")
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE.read_text(encoding="utf-8"))
    assert await page.evaluate(SERIOUS) == []
    assert not await page.evaluate(SCROLLS_SIDEWAYS)


async def tab_to(page, target):
    await expect(target).to_be_attached()
    for _ in range(60):
        if await target.evaluate("element => element === document.activeElement"):
            return
        await page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")
