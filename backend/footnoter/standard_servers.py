"""The standard tool servers: what each is for, what it needs, and whether it is on."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from footnoter.core.errors import FootnoterError
from footnoter.core.grants import Grants
from footnoter.core.mail import Post
from footnoter.core.sandbox import Sandbox
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.gmail.account import Account
from footnoter.settings import Settings

if TYPE_CHECKING:
    from footnoter.mcp_servers.bundled import BundledServer


@dataclass(frozen=True)
class Provisions:
    settings: Settings
    sandbox: Sandbox
    grants: Grants


@dataclass(frozen=True)
class Standard:
    name: str
    purpose: str
    # The first argument of `mcp_servers.<name>.server.build`. Called in a thread, so it may import.
    resource: Callable[[Provisions], object]
    # What the settings lack, and how to supply it.
    lacks: Callable[[Settings], str | None] = lambda _: None
    reaches_internet: bool = True
    # So that a request for one of them can be told how to switch the server on.
    tools: tuple[str, ...] = ()

    def build(self, provisions: Provisions, callers: Callers) -> "BundledServer":
        module = importlib.import_module(f"footnoter.mcp_servers.{self.name}.server")
        server: BundledServer = module.build(self.resource(provisions), callers)
        return server


def switched_on(settings: Settings) -> set[str]:
    names = [standard.name for standard in STANDARD]
    if unknown := [name for name in settings.tool_servers if name not in (*names, "all", "none")]:
        raise FootnoterError(
            "invalid_setting",
            f"FOOTNOTER_TOOL_SERVERS: there is no {unknown[0]!r}. Choose from {', '.join(names)}, or all.",
        )
    return {
        standard.name
        for standard in STANDARD
        if not standard.reaches_internet or not {standard.name, "all"}.isdisjoint(settings.tool_servers)
    }


def _github(provisions: Provisions) -> object:
    from footnoter.mcp_servers.github.api import GitHub
    from footnoter.mcp_servers.github.server import Workshop

    settings = provisions.settings
    return Workshop(
        GitHub(settings.github_base_url, (settings.github_token or "").strip()), provisions.sandbox
    )


def _archive(provisions: Provisions) -> object:
    from footnoter.mcp_servers.archive.arxiv import Arxiv
    from footnoter.mcp_servers.archive.internet_archive import InternetArchive
    from footnoter.mcp_servers.archive.server import Archives

    return Archives(
        Arxiv(provisions.settings.arxiv_base_url), InternetArchive(provisions.settings.archive_base_url)
    )


def _spotify(provisions: Provisions) -> object:
    from footnoter.mcp_servers.spotify.api import Spotify

    settings = provisions.settings
    credentials = settings.spotify_client_id or "", settings.spotify_client_secret or ""
    return Spotify(settings.spotify_base_url, settings.spotify_accounts_base_url, *credentials)


def party_post(provisions: Provisions) -> Post | None:
    """Reminders are real only where `send_email` could send them."""
    settings = provisions.settings
    account, policies = _mail_account(settings), settings.tool_policies
    policy = policies.get("gmail.send_email") or policies.get("send_email") or policies.get("gmail")
    if "gmail" not in switched_on(settings) or policy == "deny" or not account.can_send:
        return None
    from footnoter.mcp_servers.gmail.sending import SmtpMailer

    return Post(SmtpMailer(account), provisions.grants)


def _mail_account(settings: Settings) -> Account:
    return Account(
        address=settings.mail_address,
        password=settings.mail_password,
        username=settings.mail_username,
        smtp_url=settings.smtp_url,
        imap_url=settings.imap_url,
        ca_file=settings.mail_ca_file,
        allow_plain=settings.mail_allow_plain,
    )


def _open_meteo(provisions: Provisions) -> object:
    from footnoter.mcp_servers.weather.open_meteo import OpenMeteo

    settings = provisions.settings
    return OpenMeteo(settings.geocoding_base_url, settings.forecast_base_url, settings.air_quality_base_url)


def _search_engine(provisions: Provisions) -> object:
    from footnoter.mcp_servers.websearch.engines import Ddgs, Searxng, Tavily

    settings = provisions.settings
    # Other programs read TAVILY_API_KEY too, so a SearXNG of one's own is the plainer wish.
    if settings.searxng_url:
        return Searxng(settings.searxng_url)
    return Tavily(settings.tavily_base_url, settings.tavily_api_key) if settings.tavily_api_key else Ddgs()


STANDARD: tuple[Standard, ...] = (
    Standard("math", "Does algebra and calculus.", lambda _: None, reaches_internet=False),
    Standard("translate", "Translates text.", lambda _: None, reaches_internet=False),
    Standard(
        "weather", "Gives the weather and air quality.", _open_meteo, tools=("get_weather", "get_air_quality")
    ),
    Standard("websearch", "Searches the web.", _search_engine, tools=("web_search",)),
    Standard(
        "github",
        "Reads GitHub repositories, files, issues and pull requests, reviews pull requests, writes code and runs it.",
        _github,
        lambda settings: (
            None if settings.github_token else "Set GITHUB_TOKEN to a GitHub token that may read."
        ),
        tools=("github_tool", "github_run_review", "code_writer", "code_executor"),
    ),
    Standard(
        "archive",
        "Finds research papers on arXiv, books and recordings in the Internet Archive, and old copies of web pages.",
        _archive,
        tools=("arxiv_research_search", "archive_research_search", "wayback_snapshot"),
    ),
    Standard(
        "spotify",
        "Suggests songs for a mood or an activity, by searching Spotify.",
        _spotify,
        lambda settings: (
            None
            if settings.spotify_client_id and settings.spotify_client_secret
            else "Set SPOTIFY_CLIENT_ID and SPOTIFY_CLIENT_SECRET to those of a Spotify app."
        ),
        tools=("spotify_mood_recommend",),
    ),
    Standard(
        "gmail",
        "Sends email, and reads and searches the inbox.",
        lambda provisions: _mail_account(provisions.settings),
        lambda settings: _mail_account(settings).lacks(),
        tools=("send_email", "read_emails"),
    ),
)
