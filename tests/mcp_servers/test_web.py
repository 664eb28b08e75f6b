import pytest

from footnoter.mcp_servers import web
from footnoter.mcp_servers.web import ServiceError, WebService
from tests.support.web_services import Reply, web_service


async def test_a_redirect_to_another_server_leaves_the_key_behind():
    with web_service({"/b": {}}) as other:
        with web_service({"/api/a": Reply({}, 301, {"location": f"{other.url}/b"})}) as first:
            await WebService("It", f"{first.url}/api", {"Authorization": "Bearer key"}).get("/a", n=1, m=None)
        assert first.requests[0].query == {"n": "1"} and "authorization" not in other.requests[0].headers


async def test_a_reply_has_limits_on_size_and_time(monkeypatch):
    with web_service({"/a": Reply(b"x" * (2**20 + 1))}) as service:
        monkeypatch.setattr(web, "MAX_REPLY_MEGABYTES", 1)
        with pytest.raises(ServiceError, match="over 1 MB"):
            await WebService("It", service.url).get("/a")
        monkeypatch.setattr(web, "TIMEOUT_SECONDS", 0)
        with pytest.raises(ServiceError, match="did not answer"):
            await WebService("It", service.url).get("/a")


async def test_a_bad_base_url_is_explained(dead_url):
    for url in (dead_url, "nonsense", "http://127.0.0.1:port"):
        with pytest.raises(ServiceError, match="base URL"):
            await WebService("It", url).get("/a")
