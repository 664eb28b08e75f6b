import ddgs
import pytest
from ddgs.exceptions import DDGSException, RatelimitException
from markdown_it import MarkdownIt

from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.websearch.engines import Ddgs, Searxng, Tavily
from footnoter.mcp_servers.websearch.server import build
from tests.support.web_services import Reply, in_turn, rate_limited, web_service


def page(*numbers, **more):
    results = [{"url": f"https://a.example/{n}", "title": f"Page {n}", "content": "Text."} for n in numbers]
    return {"results": results, **more}


def urls(found):
    return [source["url"].removeprefix("https://a.example/") for source in found["sources"]]


@pytest.fixture
def service():
    routes = {}
    with web_service(routes) as server:
        server.routes = routes
        yield server


@pytest.fixture
def through(caller):
    return lambda engine: caller(build(engine, Callers.trusting()))


async def test_tavily(service, through):
    tools = through(Tavily(service.url, "tvly-secret"))
    refusal = Reply({"detail": {"error": "Bad key tvly-secret"}}, 401)
    service.routes["/search"] = in_turn(rate_limited(0), page(1, 2), page(), refusal, rate_limited(90))
    assert urls(await tools.ok("web_search", query="otters", max_results=2)) == ["1", "2"]
    assert service.requests[-1].body == {"query": "otters", "max_results": 2}
    assert service.requests[-1].headers["authorization"] == "Bearer tvly-secret"
    assert "found nothing" in (await tools.ok("web_search", query="otters"))["text"]
    refused = await tools.refused("web_search", query="otters")
    assert "TAVILY_API_KEY" in refused and "secret" not in refused
    assert "in 90 s" in await tools.refused("web_search", query="otters")
    assert "what to search for" in await tools.refused("web_search", query=" ")


async def test_searxng(service, through):
    tools = through(Searxng(f"{service.url}/search"))
    service.routes["/search"] = in_turn(page(1, 2), page(2, 3), Reply({}, 500))
    assert urls(await tools.ok("web_search", query="!! otters")) == ["1", "2", "3"]
    assert [request.query["pageno"] for request in service.requests] == ["1", "2", "3"]
    assert service.requests[0].query["q"].strip() == "otters"
    for reply, why in [
        (Reply(b"Forbidden", 403), "search.formats"),
        (page(unresponsive_engines=[["brave", "timeout"]]), "engines failed"),
        (Reply(b"<html>"), "documented form"),
        (Reply({}, 502), "Try again later"),
    ]:
        service.routes["/search"] = reply
        assert why in await tools.refused("web_search", query="otters")


async def test_ddgs(monkeypatch, through):
    hit = {"title": "Otters", "href": "https://a.example/1", "body": "They float."}
    replies = [[hit], DDGSException("No results found."), RatelimitException(), DDGSException("no route")]

    class StandIn:
        def text(self, query, max_results):
            if isinstance(reply := replies.pop(0), Exception):
                raise reply
            return reply

    monkeypatch.setattr(ddgs, "DDGS", StandIn)
    tools = through(Ddgs())
    assert (await tools.ok("web_search", query="otters"))["sources"][0]["text"] == "They float."
    assert "found nothing" in (await tools.ok("web_search", query="otters"))["text"]
    assert "limiting" in await tools.refused("web_search", query="otters")
    assert "SEARXNG_URL" in await tools.refused("web_search", query="otters")


async def test_a_result_can_link_only_to_its_own_web_address(service, through):
    markup = "![x](https://b.example/p.png) [y](https://b.example)\n# <img src=x>"
    addresses = [
        "javascript:alert(1)",
        "file:///x",
        "https://bank.example@b.example",
        None,
        "https://a.example/a> (b)",
    ]
    service.routes["/search"] = {
        "results": [{"url": url, "title": markup, "content": markup} for url in addresses]
    }
    found = await through(Searxng(service.url)).ok("web_search", query="[z](https://b.example)")
    html = MarkdownIt().render(found["text"])
    assert urls(found) == ["a%3E%20%28b%29"]
    assert html.count("<a ") == 1 and "<img" not in html and "<h1" not in html
