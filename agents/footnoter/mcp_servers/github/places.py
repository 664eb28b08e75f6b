"""What a person's way of naming a repository points at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote, unquote

from footnoter.core.errors import FootnoterError

View = Literal["summary", "files", "issues", "pulls"]

_HOST = re.compile(r"(?i)(?:https?://|git@)?(?:www\.)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])")
_PLACE = re.compile(
    r"(?P<repository>[\w-]+/(?!\.+(?:git)?(?:[/#?]|$))[\w.-]+?)(?:\.git)?(?:#(?P<number>\d{1,9})|(?P<rest>/[^?#]*)?(?:[?#].*)?)",
    re.ASCII,
)
_VIEWS: dict[str, View] = {
    "blob": "files",
    "tree": "files",
    "issues": "issues",
    "pull": "pulls",
    "pulls": "pulls",
}


@dataclass(frozen=True)
class Place:
    repository: str
    view: View = "summary"
    file: str = ""
    branch: str = ""
    number: int | None = None

    def route(self, *parts: object) -> str:
        return "/".join(["/repos", self.repository, *map(str, parts)])

    @property
    def file_route(self) -> str:
        steps = [step for step in self.file.split("/") if step not in ("", ".")]
        if ".." in steps:
            raise FootnoterError(
                "invalid_arguments", "Give the file's path from the repository's top, without “..”."
            )
        return self.route("contents", *(quote(step, safe="") for step in steps))


def place_of(text: str, hosts: Sequence[str] = ("github.com",)) -> Place:
    """From owner/name, owner/name#12, or the address of a repository, file, folder, issue or pull request."""
    text = text.strip().strip("<>\"'`").rstrip(".,")
    address = _HOST.match(text)
    # A repository of the same name on another site would be somebody else's.
    if address and address[1].lower() not in hosts:
        raise FootnoterError(
            "invalid_arguments", f"That address is not on {hosts[0]}, the only site this tool reads."
        )
    if not (match := _PLACE.fullmatch(text[address.end() if address else 0 :])):
        raise FootnoterError(
            "invalid_arguments", "Give the repository as owner/name, such as pallets/flask, or as its URL."
        )
    place = Place(match["repository"], number=int(match["number"]) if match["number"] else None)
    first, *rest = unquote(match["rest"] or "").strip("/").split("/")
    if first not in _VIEWS:
        # Other pages of the site, such as /actions, stand for the repository.
        return place if address else replace(place, file="/".join([first, *rest]))
    if _VIEWS[first] == "files":
        return replace(place, view="files", branch="".join(rest[:1]), file="/".join(rest[1:]))
    numbered = rest and re.fullmatch(r"[0-9]{1,9}", rest[0])
    return replace(place, view=_VIEWS[first], number=int(rest[0]) if numbered else None)
