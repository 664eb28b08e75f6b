"""The three ways to search. Each gives hits as the service sent them, unchecked."""

import asyncio
from dataclasses import dataclass, field
from typing import Protocol

from pydantic import AliasChoices, BaseModel, Field

from footnoter.mcp_servers.web import TIMEOUT_SECONDS, ServiceError, WebService

_MOST_PAGES = 3


class Hit(BaseModel):
    url: str | None = Field(default=None, validation_alias=AliasChoices("url", "href"))
    title: str | None = None
    content: str | None = Field(default=None, validation_alias=AliasChoices("content", "body"))


class _Page(BaseModel):
    results: list[Hit]
    unresponsive_engines: list[object] = []


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    async def search(self, query: str, count: int) -> list[Hit]: ...


@dataclass(frozen=True)
class Tavily:
    base_url: str
    key: str = field(repr=False)
    name: str = "Tavily"

    async def search(self, query: str, count: int) -> list[Hit]:
        headers = {"Authorization": f"Bearer {self.key}"}
        service = WebService(self.name, self.base_url, headers, "Check TAVILY_API_KEY.")
        found = await service.send("POST", "/search", json={"query": query, "max_results": count})
        return found.shaped(_Page).results


@dataclass(frozen=True)
class Searxng:
    base_url: str = field(repr=False)
    name: str = "SearXNG"

    async def search(self, query: str, count: int) -> list[Hit]:
        service = WebService(
            self.name,
            self.base_url.rstrip("/").removesuffix("/search"),
            if_refused="Add json to search.formats in its settings.yml.",
        )
        # SearXNG takes a word that starts with ! or : as a command, and !! redirects to another site.
        query = " ".join(word.lstrip("!:<") for word in query.split())
        hits: dict[str | None, Hit] = {}
        for number in range(1, _MOST_PAGES + 1):
            try:
                page = (await service.get("/search", q=query, format="json", pageno=number)).shaped(_Page)
            except ServiceError:
                if hits:
                    break
                raise
            new = {hit.url: hit for hit in page.results if hit.url not in hits}
            hits |= new
            if not hits and page.unresponsive_engines:
                raise ServiceError("SearXNG found nothing, and some of its engines failed. Try again later.")
            if not new or len(hits) >= count:
                break
        return list(hits.values())


@dataclass(frozen=True)
class Ddgs:
    name: str = "ddgs"

    async def search(self, query: str, count: int) -> list[Hit]:
        try:
            return await asyncio.wait_for(asyncio.to_thread(self._search, query, count), TIMEOUT_SECONDS)
        except TimeoutError:
            raise ServiceError(f"ddgs did not answer within {TIMEOUT_SECONDS} s. Try again.") from None

    def _search(self, query: str, count: int) -> list[Hit]:
        import ddgs
        from ddgs.exceptions import DDGSException, RatelimitException

        try:
            return [Hit.model_validate(hit) for hit in ddgs.DDGS().text(query, max_results=count)]
        except RatelimitException:
            raise ServiceError("The search engines are limiting requests. Try again later.") from None
        except DDGSException as error:
            # It raises the same class when nothing was found and when every engine failed.
            if str(error).startswith("No results"):
                return []
            raise ServiceError(
                f"ddgs could not search ({type(error).__name__}). "
                "Check the network, or set SEARXNG_URL or TAVILY_API_KEY."
            ) from None
