import asyncio
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.mcp_servers.archive import arxiv
from footnoter.mcp_servers.archive.findings import search_terms
from footnoter.mcp_servers.archive.internet_archive import InternetArchive, timestamp
from footnoter.mcp_servers.archive.server import Archives, build
from footnoter.mcp_servers.callers import Callers
from tests.support.web_services import Reply, rate_limited, web_service

OPENING = "We show that bees count landmarks on their way to food, and that they do so in open country."
PAPER = f"""<entry><id>http://arxiv.org/abs/2401.00001v2</id><published>2024-01-02T10:00:00Z</published>
<title>Bees
  [count](x)</title><summary> {OPENING} We {"also " * 60}stop.</summary><author><name>A. Pis</name></author>
<link title="pdf" href="https://arxiv.org/pdf/2401.00001v2"/></entry>"""
ERROR = (
    "<entry><id>http://arxiv.org/api/errors#x</id><title>Error</title><summary>bad start</summary></entry>"
)


def feed(entries="", total=0, status=200, doctype=""):
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/"'
    return Reply(
        f"{doctype}<feed {spaces}><o:totalResults>{total}</o:totalResults>{entries}</feed>".encode(), status
    )


@pytest.fixture
def archive(caller):
    routes = {}
    with web_service(routes) as service:
        archives = Archives(arxiv.Arxiv(service.url, pause=0), InternetArchive(service.url))
        archive = caller(build(archives, Callers.trusting()))
        archive.routes, archive.requests = routes, service.requests
        yield archive


def test_a_topic_becomes_words_and_phrases():
    assert search_terms('the "Dark Matter" of non-invasive GPT-3.5 OR ti:x*') == [
        '"dark matter"', '"non invasive"', '"gpt 3.5"', '"ti x"',
    ]  # fmt: skip
    assert search_terms("हिन्दी 量子") == ["हिन्दी", "量子"]
    assert search_terms("كِتَاب שָׁלוֹם") == ["كِتَاب", "שָׁלוֹם"]
    assert search_terms("Alzheimer’s and Parkinson's") == ["alzheimer", "parkinson"]
    assert search_terms("the WHO AND US elections") == ["who", "us", "elections"]


@given(st.text('ab AND:"()[]*-+\\~^/.1', max_size=30))
def test_no_query_syntax_survives(topic):
    assert all(re.fullmatch(r'[a-z1.]+|"[a-z1. ]+"', term) for term in search_terms(f"x {topic}"))


async def test_papers_come_with_the_opening_of_their_abstract(archive):
    archive.routes["/api/query"] = feed(PAPER, 1234)
    found = await archive.ok(
        "arxiv_research_search", topic="counting in bees", sort="newest", limit=3, page=2
    )
    sent = archive.requests[0].query
    assert (sent["search_query"], sent["start"], sent["sortBy"]) == (
        "all:counting AND all:bees",
        "3",
        "submittedDate",
    )
    url = "https://arxiv.org/abs/2401.00001v2"
    assert found["text"].endswith(f"1. [Bees \\[count\\](x)]({url}) (A. Pis, 2024-01-02): {OPENING}")
    assert "1 of 1,234, page 2" in found["text"] and found["sources"][0]["url"] == url

    await archive.ok("arxiv_research_search", topic="arXiv:2401.00001")
    assert archive.requests[1].query == {"id_list": "2401.00001"}
    await archive.ok("arxiv_research_search", topic="https://arxiv.org/abs/hep-th/9711200v3")
    assert archive.requests[2].query == {"id_list": "hep-th/9711200v3"}
    assert "at most 500 characters" in await archive.refused("arxiv_research_search", topic="x" * 70_000)
    archive.routes["/api/query"] = feed()
    assert "has nothing" in (await archive.ok("arxiv_research_search", topic="bees"))["text"]
    assert "Give a topic" in await archive.refused("arxiv_research_search", topic="()")


async def test_arxiv_failures(archive, tmp_path):
    (tmp_path / "private").write_text("private words")
    entity = f'<!DOCTYPE feed [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    for reply, expected in [
        (feed(ERROR, 1), "refused the search: bad start"),
        (feed(ERROR, 1, 400), "refused the search: bad start"),
        (feed(PAPER.replace("Bees", "&e;"), doctype=entity), "not a plain Atom feed"),
        (Reply(b"<html>Busy</html>"), "not a plain Atom feed"),
        (Reply(b"<feed"), "not a plain Atom feed"),
        (rate_limited(), "limiting requests"),
        (Reply(b"", 503), "503"),
    ]:
        archive.routes["/api/query"] = reply
        assert expected in await archive.refused("arxiv_research_search", topic="bees")


async def test_arxiv_requests_keep_their_distance_and_a_long_queue_is_refused(monkeypatch):
    monkeypatch.setattr(arxiv, "MOST_WAITING", 2)
    arrivals = []
    with web_service({"/api/query": lambda _: arrivals.append(time.monotonic()) or feed()}) as service:
        client = arxiv.Arxiv(service.url, pause=0.3)
        searches = (client.search("bees", 5, 1, False) for _ in range(3))
        *_, refused = await asyncio.gather(*searches, return_exceptions=True)
    first, second = arrivals
    assert second - first >= 0.29 and "2 are waiting" in refused.detail


async def test_the_internet_archive(archive):
    full = {
        "identifier": "bees 1",
        "title": ["Bees", "Abeilles"],
        "creator": "Root",
        "date": "1910-01-01T00:00:00Z",
    }
    docs = [full | {"description": ["<p>Hives &amp; honey.</p><img src=x>", 1910]}, {"identifier": "bare"}]
    archive.routes["/advancedsearch.php"] = {"response": {"numFound": 52, "docs": docs}}
    found = await archive.ok("archive_research_search", topic="bees) OR mediatype:*", page=3)
    assert (archive.requests[0].query["q"], archive.requests[0].query["page"]) == ("bees AND mediatype", "3")
    assert found["text"].splitlines()[2:] == [
        "1. [Bees](https://archive.org/details/bees%201) (Root, 1910): Hives & honey. 1910",
        "2. [bare](https://archive.org/details/bare)",
    ]
    archive.routes["/advancedsearch.php"] = {"response": {"numFound": 52, "docs": []}}
    assert "none on page 40" in (await archive.ok("archive_research_search", topic="bees", page=40))["text"]
    for reply, expected in [
        ({"error": "Search is down"}, "Search is down"),
        ({"response": []}, "documented form"),
        (rate_limited(30), "in 30 s"),
        (Reply(b"", 500), "500"),
    ]:
        archive.routes["/advancedsearch.php"] = reply
        assert expected in await archive.refused("archive_research_search", topic="bees")


async def test_the_wayback_machine(archive):
    copy = "web.archive.org/web/20150319010203/http://a.test/"
    closest = {"available": True, "url": f"http://{copy}", "timestamp": "20150319010203", "status": "302"}
    archive.routes["/wayback/available"] = {"archived_snapshots": {"closest": closest}}
    found = await archive.ok("wayback_snapshot", url="a.test/?b=1&timestamp=2", when="March 2015")
    assert archive.requests[0].query == {"url": "a.test/?b=1&timestamp=2", "timestamp": "201503"}
    assert "taken on 2015-03-19" in found["text"] and "status 302" in found["text"]
    assert found["sources"][0]["url"] == f"https://{copy}"
    assert (
        "[earliest snapshot]" in (await archive.ok("wayback_snapshot", url="a.test", when="oldest"))["text"]
    )

    archive.routes["/wayback/available"] = {"archived_snapshots": {}}
    assert "no snapshot" in (await archive.ok("wayback_snapshot", url="a.test"))["text"]
    assert "web address" in await archive.refused("wayback_snapshot", url="my old blog")
    assert "Give the date" in await archive.refused("wayback_snapshot", url="a.test", when="2015-02-30")
    for reply, expected in [(rate_limited(), "limiting"), (Reply(b"", 503), "503"), ([], "documented form")]:
        archive.routes["/wayback/available"] = reply
        assert expected in await archive.refused("wayback_snapshot", url="a.test")


def test_dates_as_people_write_them():
    written = [
        "",
        "latest",
        "in 2009",
        "2009-07",
        "the 4th of July, 2009",
        "Jul 4 2009",
        "20090704",
        "earliest",
    ]
    assert list(map(timestamp, written)) == [None, None, "2009", "200907", *["20090704"] * 3, "1996"]
    assert timestamp("201512") == "201512"
