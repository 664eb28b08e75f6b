"""Searches arXiv, no faster than it allows."""

import asyncio
import re
import time

from lxml import etree

from footnoter.mcp_servers.archive.findings import Work, Works, search_terms
from footnoter.mcp_servers.quoting import gist, inline, shortened
from footnoter.mcp_servers.web import ServiceError, WebService

SECONDS_BETWEEN_REQUESTS = 3.0
MOST_WAITING = 8
_NAMESPACES = {"a": "http://www.w3.org/2005/Atom", "os": "http://a9.com/-/spec/opensearch/1.1/"}
# Until 2007 they had the form hep-th/9711200.
_PAPER_ID = re.compile(
    r"(?i)(?:arxiv:? ?|\S*arxiv\.org/(?:abs|pdf)/)?"
    r"((?:\d{4}\.\d{4,5}|[a-z-]{2,10}(?:\.[a-z]{2})?/\d{7})(?:v\d{1,3})?)(?:\.pdf)?"
)


class Arxiv:
    def __init__(self, base_url: str, pause: float = SECONDS_BETWEEN_REQUESTS) -> None:
        self._service = WebService("arXiv", base_url)
        self._pause = pause
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._free_at = 0.0

    async def search(self, topic: str, limit: int, page: int, newest_first: bool) -> Works:
        if paper := _PAPER_ID.fullmatch(topic.strip()):
            return read_feed(await self._fetch(id_list=paper[1]))
        feed = await self._fetch(
            search_query=" AND ".join(f"all:{term}" for term in search_terms(topic)),
            start=(page - 1) * limit,
            max_results=limit,
            sortBy="submittedDate" if newest_first else "relevance",
            sortOrder="descending",
        )
        return read_feed(feed)

    async def _fetch(self, **parameters: object) -> bytes:
        if self._waiting >= MOST_WAITING:
            raise ServiceError(
                f"arXiv allows one request every {self._pause:g} s, and {self._waiting} are waiting. Try again shortly."
            )
        self._waiting += 1
        try:
            async with self._turn:
                await asyncio.sleep(self._free_at - time.monotonic())
                try:
                    return (await self._service.get("/api/query", **parameters)).body
                except ServiceError as error:
                    # The entry that says what was wrong may come with either status.
                    if error.status == 400 and b"/api/errors" in error.body:
                        return error.body
                    raise
                finally:
                    self._free_at = time.monotonic() + self._pause
        finally:
            self._waiting -= 1


def read_feed(body: bytes) -> Works:
    try:
        feed = etree.fromstring(
            body, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
        )
    except etree.XMLSyntaxError:
        feed = None
    # Atom has no use for a DTD, and entities are how XML reads files and fills memory.
    if feed is None or feed.tag != f"{{{_NAMESPACES['a']}}}feed" or feed.getroottree().docinfo.doctype:
        raise ServiceError(
            "arXiv sent a reply that is not a plain Atom feed. Try again, or check its base URL."
        )
    works = []
    for entry in feed.iterfind("a:entry", _NAMESPACES):
        url, title, abstract = (_text(entry, f"a:{name}") for name in ("id", "title", "summary"))
        # A paper may be called "Error" too.
        if "/api/errors" in url or (title == "Error" and "/abs/" not in url):
            raise ServiceError(
                f"arXiv refused the search: {inline(abstract.rstrip('.')) or 'it gave no reason'}."
            )
        if url and title:
            pdf = entry.find("a:link[@title='pdf']", _NAMESPACES)
            works.append(
                Work(
                    title=shortened(title),
                    url=re.sub(r"^http://arxiv\.org/", "https://arxiv.org/", url),
                    authors=[
                        _text(author, "a:name") for author in entry.findall("a:author", _NAMESPACES)[:20]
                    ],
                    date=_text(entry, "a:published")[:10],
                    summary=gist(abstract),
                    pdf_url=None if pdf is None else pdf.get("href"),
                )
            )
    total = _text(feed, "os:totalResults")
    return Works(total=int(total) if re.fullmatch(r"[0-9]{1,12}", total) else len(works), works=works)


def _text(element: "etree._Element", path: str) -> str:
    return " ".join(element.findtext(path, "", _NAMESPACES).split())
