"""Searches the Internet Archive's collections, and finds a page's snapshot in its Wayback Machine."""

import html
import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal
from urllib.parse import quote

from pydantic import BaseModel, BeforeValidator, Field

from footnoter.core.attribution import Attributed
from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.archive.findings import Work, Works, search_terms
from footnoter.mcp_servers.quoting import cited, code_span, gist, inline, link, shortened
from footnoter.mcp_servers.web import ServiceError, WebService

_FIELDS = ("identifier", "title", "creator", "date", "description")
# The year in which the Wayback Machine began.
_FIRST_YEAR = "1996"
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_WEB_ADDRESS = re.compile(r"(?i)(?:https?://)?[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]\S*)?")
# How people write a date, and how much of the timestamp each way settles.
_DATE_FORMS = {
    "%Y": ["%Y"],
    "%Y%m": ["%Y %m", "%Y%m", "%B %Y", "%b %Y"],
    "%Y%m%d": ["%Y %m %d", "%Y%m%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"],
}


def _listed(value: object) -> list[str]:
    """Any field of an item may hold one value or several."""
    return [str(one) for one in (value if isinstance(value, list) else [value]) if one is not None]


_Values = Annotated[list[str], BeforeValidator(_listed)]


class _Item(BaseModel):
    identifier: str
    title: _Values = []
    creator: _Values = []
    date: _Values = []
    description: _Values = []


class _Page(BaseModel):
    total: int = Field(alias="numFound")
    docs: list[_Item]


class _Answered(BaseModel):
    response: _Page


class _Refused(BaseModel):
    error: str | None = None


class _Closest(BaseModel):
    available: bool
    url: str
    timestamp: str = Field(pattern=r"^[0-9]{8,14}$")
    status: str = Field("200", coerce_numbers_to_str=True)


class _Snapshots(BaseModel):
    closest: _Closest | None = None


class _Availability(BaseModel):
    archived_snapshots: _Snapshots


class Snapshot(Attributed):
    kind: Literal["snapshot"] = "snapshot"
    page: str
    # None when there is no snapshot.
    snapshot_url: str | None = None
    taken: str | None = None


class InternetArchive:
    def __init__(self, base_url: str) -> None:
        self._service = WebService("The Internet Archive", base_url)

    async def search(self, topic: str, limit: int, page: int) -> Works:
        fields = {f"fl[{position}]": name for position, name in enumerate(_FIELDS)}
        query = " AND ".join(search_terms(topic))
        got = await self._service.get(
            "/advancedsearch.php", q=query, rows=limit, page=page, output="json", **fields
        )
        # It reports a failed search with status 200.
        if reason := got.shaped(_Refused).error:
            raise ServiceError(f"The Internet Archive refused the search: {inline(reason, 200).rstrip('.')}.")
        found = got.shaped(_Answered).response
        return Works(total=found.total, works=[_work(item) for item in found.docs[:limit]])

    async def snapshot(self, url: str, when: str) -> tuple[str, Snapshot]:
        url = url.strip().strip("<>\"'`")
        if not _WEB_ADDRESS.fullmatch(url):
            raise FootnoterError(
                "invalid_arguments", "Give the page's web address, such as example.com/about."
            )
        wanted = timestamp(when)
        got = await self._service.get("/wayback/available", url=url, timestamp=wanted)
        closest = got.shaped(_Availability).archived_snapshots.closest
        if not closest or not closest.available:
            return f"The Wayback Machine reports no snapshot of {code_span(url)}.", Snapshot(page=url)
        taken = f"{closest.timestamp[:4]}-{closest.timestamp[4:6]}-{closest.timestamp[6:8]}"
        address = re.sub(r"^http://web\.archive\.org/", "https://web.archive.org/", closest.url)
        which = f"snapshot closest to {when}" if wanted else "latest snapshot"
        if wanted == _FIRST_YEAR and wanted not in when:
            which = "earliest snapshot"
        text = f"For {code_span(url)}, the Wayback Machine's {link(which, address)} was taken on {taken}."
        if closest.status != "200":
            text += f" The page answered with status {inline(closest.status)} then."
        return text, Snapshot(page=url, snapshot_url=address, taken=taken, sources=cited(address, url, text))


def timestamp(when: str) -> str | None:
    """None asks for the latest snapshot."""
    said = re.sub(r"(?i)(?<=\d)(?:st|nd|rd|th)\b|\b(?:in|on|of|the|from|around|as|back)\b|\W", " ", when)
    if (said := " ".join(re.sub(r"\bsept\b", "sep", said.lower()).split())) in (
        "",
        "now",
        "today",
        "latest",
        "newest",
        "most recent",
    ):
        return None
    if said in ("earliest", "oldest", "first"):
        return _FIRST_YEAR
    for precision, forms in _DATE_FORMS.items():
        for form in forms:
            with suppress(ValueError):
                return datetime.strptime(said, form).strftime(precision)
    raise FootnoterError(
        "invalid_arguments", "Give the date as 2015, March 2015 or 2015-03-21, or leave it out."
    )


def _work(item: _Item) -> Work:
    return Work(
        title=shortened(next(iter(item.title), "") or item.identifier),
        url=f"https://archive.org/details/{quote(item.identifier, safe='')}",
        authors=[shortened(name, 100) for name in item.creator[:20]],
        # An item dated only by its year comes back as 1 January, so the year is all that can be trusted.
        date=next(iter(item.date), "")[:4],
        summary=gist(html.unescape(_TAG.sub(" ", " ".join(item.description)[:20_000]))),
    )
