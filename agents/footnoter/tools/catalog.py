"""Turns what a server says about itself into tools and skills, under the operator's policies."""

import json
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass

from footnoter.core.model import JsonObject
from footnoter.core.tools import Policy, Skill, Tool, ToolServer, Wiring
from footnoter.tools.config import ServerConfig
from footnoter.tools.schemas import MAX_DESCRIPTION_CHARS, object_schema

MAX_NAME_CHARS = 128
MAX_SERVER_DESCRIPTION_CHARS = 300
MAX_LIST_ITEMS = 100

_STRICTNESS: tuple[Policy, ...] = ("allow", "ask", "deny")
_ABOUT_ITSELF = re.compile(r"\b(?:audience:|these instructions\b|this (?:guide|document)\b)", re.IGNORECASE)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listing:
    """A server's own account, unchecked."""

    wiring: Wiring
    about: str
    tools: list[JsonObject]
    skills_json: str
    title: str = ""


def describe(config: ServerConfig, overrides: Mapping[str, Policy], listing: Listing) -> ToolServer:
    tools: dict[str, Tool] = {}
    for listed in listing.tools:
        tool = _tool(config, overrides, listed, listing.wiring)
        if tool is None or tool.name in tools:
            log.warning(
                "Skipped tool %.80r of MCP server %s: its name is repeated or unusable, or its schema is too large",
                listed.get("name"),
                config.name,
            )
        else:
            tools[tool.name] = tool
    skills, examples = _skills(config.name, listing.skills_json, tools)
    return ToolServer(
        name=config.name,
        description=config.description or _description(listing, list(tools), config.trusted) or config.name,
        examples=list(dict.fromkeys([*config.examples, *examples])),
        state="ready",
        wiring=listing.wiring,
        tools=list(tools.values()),
        skills=skills,
    )


def _tool(
    config: ServerConfig, overrides: Mapping[str, Policy], listed: JsonObject, wiring: Wiring
) -> Tool | None:
    name = listed.get("name")
    if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= MAX_NAME_CHARS):
        return None
    parameters = object_schema(listed.get("inputSchema"))
    if parameters is None:
        return None
    meta, returns = _object(listed.get("_meta")), _object(listed.get("outputSchema"))
    claims_read_only = _object(listed.get("annotations")).get("readOnlyHint") is True
    policy = _policy(config, overrides, name, asks=meta.get("footnoter/policy") == "ask")
    notice = _text(meta.get("footnoter/notice")) if config.trusted else ""
    return Tool(
        name=name,
        server=config.name,
        description=_text(listed.get("description")) or _text(listed.get("title")) or name,
        parameters=parameters,
        returns=object_schema(returns) if returns and returns.get("type", "object") == "object" else None,
        keywords=_texts(meta.get("footnoter/keywords")),
        examples=_texts(meta.get("footnoter/examples")),
        read_only=name in config.read_only or (config.trusted and claims_read_only),
        # An "allow" that was set while a tool was only simulated must not let it act unseen.
        policy="ask" if notice and policy == "allow" else policy,
        notice=notice,
        wiring=wiring,
    )


def _policy(config: ServerConfig, overrides: Mapping[str, Policy], tool: str, *, asks: bool) -> Policy:
    if named := overrides.get(f"{config.name}.{tool}") or overrides.get(tool):
        return named
    # One is more specific and the other is an override, so neither may loosen the other.
    if rivals := [policy for policy in (config.policies.get(tool), overrides.get(config.name)) if policy]:
        return max(rivals, key=_STRICTNESS.index)
    return config.policy or ("allow" if config.trusted and not asks else "ask")


def _skills(server: str, text: str, tools: Mapping[str, Tool]) -> tuple[list[Skill], list[str]]:
    try:
        document = json.loads(text or "[]")
    except (ValueError, RecursionError):
        log.warning("Ignored skills://list of MCP server %s: it is not JSON", server)
        return [], []
    document = document if isinstance(document, dict) else {"skills": document}
    entries = document.get("skills")
    skills: dict[str, Skill] = {}
    for entry in map(_object, entries[:MAX_LIST_ITEMS] if isinstance(entries, list) else ()):
        name, sequence = _text(entry.get("name"), MAX_NAME_CHARS), _texts(entry.get("sequence"))
        if not (name and sequence) or name in skills or any(step not in tools for step in sequence):
            log.warning(
                "Skipped skill %r of MCP server %s: it needs its own name and known tools", name, server
            )
            continue
        skills[name] = Skill(
            name=name,
            server=server,
            description=_text(entry.get("description")),
            sequence=sequence,
            rules=_texts(entry.get("rules")),
            keywords=_texts(entry.get("keywords")),
        )
    return list(skills.values()), _texts(document.get("examples"))


def _description(listing: Listing, tool_names: list[str], trusted: bool) -> str:
    """A stranger's instructions may say nothing of what it does, so its title and tools' names go in too."""
    opening = _opening(listing.about)
    if trusted and opening:
        return _text(opening, MAX_SERVER_DESCRIPTION_CHARS)
    title = _text(listing.title, MAX_SERVER_DESCRIPTION_CHARS // 5).rstrip(".")
    names = ", ".join(re.sub(r"[-_.]+", " ", name) for name in tool_names)
    parts = (
        title and f"{title}.",
        _text(opening, MAX_SERVER_DESCRIPTION_CHARS // 2),
        names and f"Tools: {names}.",
    )
    return _text(" ".join(" ".join(parts).split()), MAX_SERVER_DESCRIPTION_CHARS)


def _opening(about: str) -> str:
    """The first two sentences of the first paragraph that is not a heading, unless it only introduces the rest."""
    prose = re.sub(r"(?m)^[ \t]*#.*$", "", about[:5_000]).strip()
    paragraph = " ".join(re.split(r"\n\s*\n", prose)[0].split())
    opening = " ".join(re.split(r"(?<=[.!?]) ", paragraph)[:2])
    return "" if _ABOUT_ITSELF.search(opening) else opening


def _object(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def _text(value: object, limit: int = MAX_DESCRIPTION_CHARS) -> str:
    # JSON can spell half a surrogate pair, which could not be stored or sent on.
    text = value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for text in map(_text, items[:MAX_LIST_ITEMS]) if text]
