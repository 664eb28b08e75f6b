"""The real server and real Chromium. Only the model is scripted."""

import json
import shutil
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from benchmarks.server import running_server
from tests.support.needs import unavailable
from tests.support.providers import Reply, chat_server, ollama_catalogue, serve
from tests.web.script import Script
from tests.web.user import LAPTOP

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
SAMPLE_SERVER = Path(__file__).parents[1] / "tools/sample_server.py"
ASKING_TOOLS = ("book_hotel", "rent_car")
PATIENCE_MS = 30_000
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    reportError(new Error(`${event.violatedDirective} refused ${event.blockedURI}`)))"""


@pytest.fixture(scope="session")
def chromium():
    return next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None) or unavailable(
        "Chromium is not on PATH"
    )


@pytest.fixture(scope="session")
def script():
    return Script()


@pytest.fixture(scope="session")
def model_server(script):
    with chat_server(script.answer, models=("first-model", "second-model", "small-1b")) as server:
        yield server


@pytest.fixture(scope="session")
def mcp_config(tmp_path_factory):
    """A third party's server that works, and one that is down."""
    path = tmp_path_factory.mktemp("mcp") / "servers.json"
    servers = {
        "sample": {"command": sys.executable, "args": [str(SAMPLE_SERVER), "stdio"]},
        "tickets": {"command": str(path.with_name("not-installed"))},
    }
    path.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def environment(chromium, model_server, tmp_path_factory):
    # The picker asks every provider for its models, so none may point at a real one.
    with serve(lambda request: ollama_catalogue(request, {}) or Reply({}, 404)) as empty:
        yield {
            **dict.fromkeys(("OLLAMA_HOST", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"), empty.url),
            "ANTHROPIC_API_KEY": "",
            "FOOTNOTER_COMPATIBLE_BASE_URL": model_server.base_url,
            "FOOTNOTER_CACHE_DIR": str(tmp_path_factory.mktemp("cache")),
            "FOOTNOTER_EMBEDDING_MODEL": "none",
            "FOOTNOTER_RERANKER_MODEL": "none",
            "FOOTNOTER_MAX_RETRIES": "0",
            "FOOTNOTER_TOOL_POLICIES": json.dumps(dict.fromkeys(ASKING_TOOLS, "ask")),
            **dict.fromkeys(("TRAVEL_MCP_URL", "PARTY_MCP_URL"), ""),
        }


@pytest.fixture(scope="session")
def server(environment, mcp_config):
    with running_server(environment | {"FOOTNOTER_MCP_CONFIG": str(mcp_config)}) as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        await browser.close()


@asynccontextmanager
async def watched_page(browser, server):
    """In a profile of its own. Any script error, CSP violation or request to another origin fails the test."""
    faults = []
    context = await browser.new_context(viewport=LAPTOP, permissions=["clipboard-read", "clipboard-write"])
    await context.add_init_script(REPORT_VIOLATIONS)
    own = (f"{server.url}/", "blob:", "data:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))
    page = await context.new_page()
    await page.goto(server.url)
    yield page
    await context.close()
    assert faults == []


@pytest_asyncio.fixture(loop_scope="module")
async def new_browser(browser, script):
    async with AsyncExitStack() as opened:
        yield lambda server: opened.enter_async_context(watched_page(browser, server))
    script.reset()


@pytest_asyncio.fixture(loop_scope="module")
async def page(new_browser, server, script):
    """The app without accounts, empty."""
    page = await new_browser(server)
    yield page
    await page.close()
    script.reset()
    for path, key in (("/conversations", "conversations"), ("/api/documents", "documents")):
        for item in server.client.get(path).json()[key]:
            server.client.delete(f"{path}/{item['id']}")
