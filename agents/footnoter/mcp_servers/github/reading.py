"""What `github_tool` shows: a repository, a folder, a file, issues and pull requests."""

import base64
from pathlib import PurePosixPath
from typing import Literal

from pydantic import RootModel

from footnoter.core.attribution import Attributed
from footnoter.core.schema import Schema
from footnoter.mcp_servers.github import api
from footnoter.mcp_servers.github.api import GitHub
from footnoter.mcp_servers.github.places import Place
from footnoter.mcp_servers.quoting import cited, code_block, code_span, gist, inline, link
from footnoter.mcp_servers.simulation import counted
from footnoter.mcp_servers.web import MAX_REPLY_MEGABYTES, ServiceError

MOST_FILE_CHARACTERS = 40_000
MOST_ENTRIES = 200
_MOST_BODY_CHARACTERS = 2_000
_MOST_CHANGED_FILES = 30
_ENTRIES_PER_FOLDER = 1_000


class Item(Schema):
    title: str
    url: str
    number: int | None = None
    state: str | None = None
    summary: str = ""


class Found(Attributed):
    kind: Literal["repository", "folder", "file", "issues", "pulls", "issue", "pull"]
    repository: str
    url: str = ""
    items: list[Item] = []
    # A file's text, or the description of a repository, issue or pull request.
    content: str | None = None
    # False when only a part is given.
    complete: bool = True


Shown = tuple[str, Found]


async def read(github: GitHub, place: Place, state: str, limit: int) -> Shown:
    if place.view == "files" or (place.file and place.view == "summary"):
        text, found = await _files(github, place)
    elif place.number:
        text, found = await _numbered(github, place)
    elif place.view == "summary":
        text, found = await _summary(github, place)
    else:
        return await _listed(github, place, state, limit)
    # Without a block of quoted text, which holds no claim and may be long.
    found.sources = cited(found.url, found.repository, text.partition("\n\n```")[0])
    return text, found


async def _summary(github: GitHub, place: Place) -> Shown:
    found = (await github.get(place.route(), f"repository {place.repository}")).shaped(api.Repository)
    facts = [
        counted(found.stargazers_count, "star"),
        found.forks_count is not None and counted(found.forks_count, "fork"),
        found.language and f"written in {found.language}",
        found.license and f"licence: {found.license.name}",
        f"default branch: {found.default_branch}",
        found.pushed_at and f"last push: {found.pushed_at[:10]}",
        found.archived and "archived",
    ]
    text = (
        f"{link(found.full_name, found.html_url)}: {inline(found.description or 'No description.')}\n\n"
        f"{inline('; '.join(fact for fact in facts if fact))}."
    )
    return text, Found(
        kind="repository", repository=found.full_name, url=found.html_url, content=found.description
    )


async def _files(github: GitHub, place: Place) -> Shown:
    # People ask for "the readme", and GitHub knows which file that is.
    route = place.route("readme") if place.file.lower() in ("readme", "readme.md") else place.file_route
    wanted = f"{code_span(place.file) if place.file else 'files'} in {place.repository}"
    wanted += f" at {code_span(place.branch)}" if place.branch else ""
    found = (await github.get(route, wanted, ref=place.branch or None)).shaped(api.Contents).root
    if isinstance(found, list):
        return _folder(place, found)
    result = Found(kind="file", repository=place.repository, url=found.html_url or "", complete=False)
    name = f"{link(found.path, result.url)} in {inline(place.repository)}"
    if found.type != "file":
        return f"{name} is a {found.type}, which has no text of its own.", result
    if found.size > MAX_REPLY_MEGABYTES * 2**20:
        return (
            f"{name} has {found.size:,} bytes. Files over {MAX_REPLY_MEGABYTES} MB are not fetched.",
            result,
        )
    # Above 1 MB, the reply leaves the content out.
    held = await github.raw(route, place.branch) if found.size and not found.content else _decoded(found)
    if (text := _as_text(held)) is None:
        return f"{name} is a binary file of {counted(len(held), 'byte')}, so it is not shown.", result
    result.content, result.complete = text[:MOST_FILE_CHARACTERS], len(text) <= MOST_FILE_CHARACTERS
    if not text.strip():
        return f"{name} is empty.", result
    size = counted(len(text.splitlines()), "line")
    if not result.complete:
        size += f". These are the first {MOST_FILE_CHARACTERS:,} of {len(text):,} characters"
    return f"{name} has {size}:\n\n{code_block(result.content, PurePosixPath(found.path).suffix[1:])}", result


def _decoded(entry: api.Entry) -> bytes:
    try:
        return base64.b64decode(entry.content or "")
    except ValueError:
        raise ServiceError("GitHub sent a file that is not in base64. Check its base URL.") from None


def _as_text(held: bytes) -> str | None:
    text = held.decode("utf-16" if held[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    # A few letters in an older encoding don't make a file binary.
    return None if "\0" in text or text.count("\ufffd") > len(text) // 10 else text


def _folder(place: Place, entries: list[api.Entry]) -> Shown:
    ordered = sorted(entries, key=lambda entry: (entry.type != "dir", entry.path.lower()))
    items = [
        Item(title=e.path + "/" * (e.type == "dir"), url=e.html_url or "") for e in ordered[:MOST_ENTRIES]
    ]
    complete = len(items) == len(entries)
    total = counted(len(entries), "item") + " or more" * (len(entries) >= _ENTRIES_PER_FOLDER)
    heading = f"{inline(f'{place.repository}/{place.file}'.rstrip('/'))} holds {total}"
    heading += "" if complete else f", of which these are the first {MOST_ENTRIES}"
    text = f"{heading}:\n\n" + "\n".join(f"- {code_span(item.title)}" for item in items)
    url = next((item.url.rpartition("/")[0].replace("/blob/", "/tree/", 1) for item in items), "")
    return text, Found(kind="folder", repository=place.repository, url=url, items=items, complete=complete)


async def _listed(github: GitHub, place: Place, state: str, limit: int) -> Shown:
    kind: Literal["issues", "pulls"] = "pulls" if place.view == "pulls" else "issues"
    found, more = await github.listing(
        place.route(kind),
        f"repository {place.repository}",
        RootModel[list[api.Issue]],
        limit,
        # GitHub counts every pull request as an issue too.
        lambda issue: issue.pull_request is None,
        state=state,
    )
    noun = f"{state} ".removeprefix("all ") + ("pull request" if kind == "pulls" else "issue")
    name = inline(place.repository)
    if not found:
        text = f"{name} has no {noun}s" + (
            f" in the newest {api.MOST_PAGES} pages of its list." if more else "."
        )
    else:
        heading = f"{name} has {counted(len(found), noun)}"
        heading = f"The newest {counted(len(found), noun)} of {name} (there may be more)" if more else heading
        text = f"{heading}:\n\n" + "\n".join(f"- {_headline(issue)}" for issue in found)
    items = [_item(issue) for issue in found]
    sources = [source for issue in found for source in cited(issue.html_url, name, _headline(issue))]
    return text, Found(
        kind=kind, repository=place.repository, items=items, complete=not more, sources=sources
    )


async def _numbered(github: GitHub, place: Place) -> Shown:
    """Issues and pull requests share one series of numbers, so it does not matter which the person said."""
    wanted = f"issue or pull request {place.number} in {place.repository}"
    found = (await github.get(place.route("issues", place.number), wanted)).shaped(api.Issue)
    changes = []
    if is_pull := found.pull_request is not None:
        found, changed = await pull_request(github, place, _MOST_CHANGED_FILES)
        total = found.changed_files or len(changed)
        lines = [
            f"- {code_span(f.filename)}: {inline(f.status)}, +{f.additions} −{f.deletions}" for f in changed
        ]
        lines += [f"- and {total - len(changed):,} more"] * (total > len(changed))
        changes = [f"It changes {counted(total, 'file')}" + (":" if lines else "."), "\n".join(lines)]
    body = (found.body or "").strip()
    cut = len(body) > _MOST_BODY_CHARACTERS
    described = code_block(body[:_MOST_BODY_CHARACTERS] + "…" * cut) if body else "It has no description."
    heading = f"{'Pull request' if is_pull else 'Issue'} {_headline(found)} in {inline(place.repository)}:"
    return "\n\n".join([heading, described, *changes]).strip(), Found(
        kind="pull" if is_pull else "issue",
        repository=place.repository,
        url=found.html_url,
        items=[_item(found)],
        content=body[:MOST_FILE_CHARACTERS],
        complete=len(body) <= MOST_FILE_CHARACTERS,
    )


async def pull_request(
    github: GitHub, place: Place, most_files: int
) -> tuple[api.Issue, list[api.ChangedFile]]:
    wanted = f"pull request {place.number} in {place.repository}"
    pull = (await github.get(place.route("pulls", place.number), wanted)).shaped(api.Issue)
    route = place.route("pulls", place.number, "files")
    changed, _ = await github.listing(route, wanted, RootModel[list[api.ChangedFile]], most_files)
    return pull, changed


def _state(issue: api.Issue) -> str:
    return "merged" if issue.merged_at else "draft" if issue.draft and issue.state == "open" else issue.state


def _item(issue: api.Issue) -> Item:
    summary = gist(issue.body or "")
    return Item(
        title=issue.title, url=issue.html_url, number=issue.number, state=_state(issue), summary=summary
    )


def _headline(issue: api.Issue) -> str:
    labels = [label if isinstance(label, str) else label.name for label in issue.labels]
    facts = [_state(issue), issue.user and f"by {issue.user.login}", issue.created_at[:10], *labels[:5]]
    return f"{link(f'#{issue.number} {issue.title}', issue.html_url)} ({inline(', '.join(f for f in facts if f))})"
