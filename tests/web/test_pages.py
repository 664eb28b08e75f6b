import gzip

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.asyncio(loop_scope="module")

FIRST_LOAD_BYTES = 250_000
LOADED = "performance.getEntriesByType('resource').map(({ name }) => name)"


async def test_first_load_javascript_is_small_and_cached(page, server):
    await expect(page.get_by_role("combobox", name="Provider")).to_be_attached()
    scripts = [server.client.get(url) for url in await page.evaluate(LOADED) if url.endswith("js")]
    assert 0 < sum(len(gzip.compress(script.content)) for script in scripts) < FIRST_LOAD_BYTES
    assert all("immutable" in script.headers["cache-control"] for script in scripts)
    index = server.client.get("/")
    assert index.headers["cache-control"] == "no-cache"
    assert "default-src 'none'" in index.headers["content-security-policy"]
    assert "unsafe-inline" not in index.headers["content-security-policy"]


async def test_the_api_page_calls_a_route_under_the_csp(page, server):
    await page.goto(f"{server.url}/docs")
    await page.get_by_text("/agents", exact=True).click()
    await page.get_by_role("button", name="Try it out").click()
    await page.get_by_role("button", name="Execute").click()
    await expect(page.locator(".live-responses-table")).to_contain_text("internal_agent")
