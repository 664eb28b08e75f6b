"""Every standard server switched on against loopback stand-ins, and ten custom tools."""

from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from pathlib import Path

from footnoter.store.database import LOCAL_OWNER
from tests.support import github, mail
from tests.support.web_services import Reply, web_service

SCRIPTS = Path(__file__).with_name("cases") / "custom_tools"
_FEED = b"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2401.00001v1</id>
<published>2024-01-02T10:00:00Z</published><title>A paper</title><summary>It shows a result.</summary>
<author><name>A. Writer</name></author></entry></feed>"""
_BASE_URLS = (
    "github_base_url arxiv_base_url archive_base_url spotify_base_url spotify_accounts_base_url "
    "tavily_base_url searxng_url geocoding_base_url forecast_base_url air_quality_base_url"
)


def _search(request):
    """Spotify and Open-Meteo's geocoder have the same path."""
    if "name" in request.query:
        return {"results": [{"name": request.query["name"], "latitude": 50, "longitude": 5}]}
    link = {"spotify": "https://open.spotify.com/track/1"}
    return {"tracks": {"items": [{"name": "A song", "artists": [{"name": "Ana"}], "external_urls": link}]}}


def _routes():
    days = [str(date.today() + timedelta(n)) for n in range(16)]
    daily = {"time": days, "temperature_2m_min": [9] * 16, "temperature_2m_max": [17] * 16}
    page = {"url": "https://news.example/1", "title": "A page", "content": "What the page says."}
    copy = {"available": True, "url": "http://web.archive.org/web/20050101/x", "timestamp": "20050101000000"}
    return {
        "/v1/search": _search,
        "/v1/forecast": {"current": {"temperature_2m": 14, "weather_code": 2}, "daily": daily},
        "/v1/air-quality": {"current": {"us_aqi": 42}},
        "/search": {"results": [page]},
        "/api/token": {"access_token": "stand-in", "token_type": "Bearer", "expires_in": 3600},
        "/api/query": Reply(_FEED),
        "/advancedsearch.php": {
            "response": {"numFound": 1, "docs": [{"identifier": "a", "title": "A tape"}]}
        },
        "/wayback/available": {"archived_snapshots": {"closest": copy | {"status": "200"}}},
        "/repos/octo/widgets/issues": [github.issue(1)],
        "/repos/octo/widgets/pulls": [github.issue(2)],
    }


@contextmanager
def stand_ins(with_inbox=False):
    """Gives the settings. Routing reads no mail, so it can do without Dovecot."""
    with ExitStack() as stack:
        web, outbox = stack.enter_context(web_service(_routes())), stack.enter_context(mail.smtp_server())
        inbox = stack.enter_context(mail.dovecot()) if with_inbox else None
        yield dict.fromkeys(_BASE_URLS.split(), web.url) | {
            "tool_servers": ["all"],
            **dict.fromkeys(("github_token", "spotify_client_id", "spotify_client_secret"), "stand-in"),
            "mail_address": mail.ADDRESS,
            "mail_password": mail.PASSWORD,
            "mail_allow_plain": True,
            "smtp_url": outbox.url,
            "imap_url": f"imap://127.0.0.1:{inbox.port}" if inbox else outbox.url.replace("smtp", "imap"),
            "mail_ca_file": inbox and inbox.certificate,
        }


async def register_scripts(custom_tools):
    for script in sorted(SCRIPTS.glob("*.py")):
        await custom_tools.register(LOCAL_OWNER, script.stem, script.read_text(encoding="utf-8"))


def check_all_on(hub):
    if missing := [f"{s.name}: {s.detail}" for s in hub.servers() if s.state != "ready"]:
        raise SystemExit("\n".join(missing))
