"""GitHub's REST API: the fields that are used, and paging. Nothing here writes."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeVar
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, RootModel

from footnoter.mcp_servers.web import Reply, ServiceError, WebService

MOST_PAGES = 5
_PAGE_SIZE = 100
_NEXT_QUERY = re.compile(r'<[^<>?]*\?([^<>]*)>; *rel="next"')

Item = TypeVar("Item")


class User(BaseModel):
    login: str


class Label(BaseModel):
    name: str = ""


class Licence(BaseModel):
    name: str


class Repository(BaseModel):
    full_name: str
    html_url: str = ""
    description: str | None = None
    default_branch: str
    stargazers_count: int
    forks_count: int | None = None
    language: str | None = None
    license: Licence | None = None
    pushed_at: str | None = None
    archived: bool = False


class Entry(BaseModel):
    type: Literal["file", "dir", "symlink", "submodule"] = "file"
    path: str
    size: int = 0
    html_url: str | None = None
    content: str | None = None
    encoding: str | None = None


class Contents(RootModel[Entry | list[Entry]]):
    pass


class Issue(BaseModel):
    """Also a pull request, which has the same fields and some more."""

    number: int
    title: str
    html_url: str
    state: str = "open"
    body: str | None = None
    user: User | None = None
    labels: list[Label | str] = []
    created_at: str = ""
    pull_request: dict[str, Any] | None = None
    draft: bool | None = None
    merged_at: str | None = None
    changed_files: int | None = None
    additions: int = 0
    deletions: int = 0


class ChangedFile(BaseModel):
    filename: str
    status: str
    additions: int = 0
    deletions: int = 0
    patch: str | None = None


def hosts_behind(base_url: str) -> tuple[str, ...]:
    """The sites whose repositories this API serves. One that is not an Enterprise's is taken for a proxy of GitHub."""
    url = urlsplit(base_url)
    host = (url.hostname or "").removeprefix("api.")
    is_enterprise = url.path.rstrip("/").endswith("/api/v3") or host.endswith(".ghe.com")
    return (host,) if is_enterprise else ("github.com", host)


class GitHub:
    def __init__(self, base_url: str, token: str) -> None:
        self.hosts = hosts_behind(base_url)
        self._service = WebService(
            "GitHub",
            base_url,
            {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"},
            if_refused="Check that GITHUB_TOKEN is valid and may read this repository.",
        )

    async def get(self, route: str, wanted: str, **parameters: Any) -> Reply:
        """`wanted` names the thing, for when it is not there."""
        try:
            return await self._service.get(route, **parameters)
        except ServiceError as error:
            if error.status != 404:
                raise
            # GitHub hides a private repository behind the same status.
            raise ServiceError(
                f"GitHub found no {wanted}. Check the spelling; if it is private, GITHUB_TOKEN needs access.",
                404,
            ) from None

    async def raw(self, route: str, branch: str) -> bytes:
        headers = {"Accept": "application/vnd.github.raw+json"}
        got = await self._service.send(
            "GET", route, params={"ref": branch} if branch else {}, headers=headers
        )
        return got.body

    async def listing(
        self,
        route: str,
        wanted: str,
        shape: type[RootModel[list[Item]]],
        limit: int,
        keep: Callable[[Item], bool] = lambda _: True,
        **parameters: Any,
    ) -> tuple[list[Item], bool]:
        """Up to `limit` items, and whether there may be more."""
        found: list[Item] = []
        query = parameters | {"per_page": _PAGE_SIZE}
        for _ in range(MOST_PAGES):
            page = await self.get(route, wanted, **query)
            found += filter(keep, page.shaped(shape).root)
            following = _NEXT_QUERY.search(page.headers.get("link", ""))
            if not following or len(found) >= limit:
                break
            # Only the link's query is used, so the token goes to no other host, whatever the link names.
            query |= {k: v for k, v in parse_qsl(following[1]) if k in ("page", "after", "per_page")}
        return found[:limit], bool(following) or len(found) > limit
