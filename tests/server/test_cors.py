import pytest

from footnoter.core.errors import FootnoterError
from footnoter.settings import load_settings
from tests.support.accounts import PASSWORD, add_user, login
from tests.support.app import ok, problem

FRIEND = "https://app.example"
HELLO = {"query": "hello", "provider": "extractive"}
PREFLIGHT = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,x-any"}


def page_at(origin, **headers):
    return {"Origin": origin, "Sec-Fetch-Site": "same-site", **headers}


def test_only_the_listed_origins_get_in(open_app):
    api = open_app(FOOTNOTER_CORS_ORIGINS="HTTPS://App.example:443/, http://localhost:5173")
    response = api.post("/orchestrate", json=HELLO, headers=page_at(FRIEND))
    assert response.is_success and response.headers["access-control-allow-origin"] == FRIEND
    assert response.headers["cross-origin-resource-policy"] == "same-origin"
    assert "Origin" in api.get("/agents").headers["vary"]
    for origin in ("http://app.example", f"{FRIEND}.other.example", f"{FRIEND}:8443", "null"):
        for refused in (
            api.post("/orchestrate", json=HELLO, headers=page_at(origin)),
            api.options("/orchestrate", headers=page_at(origin, **PREFLIGHT)),
        ):
            assert problem(refused) == (403, "foreign_origin")
            assert "access-control-allow-origin" not in refused.headers
    assert problem(api.get("/agents", headers=page_at(FRIEND, Host="other.example"))) == (403, "foreign_host")
    too_large = api.post("/orchestrate", content=b" " * 3_000_000, headers=page_at(FRIEND))
    assert problem(too_large) == (413, "too_large") and "access-control-allow-origin" in too_large.headers


def test_another_origin_signs_in_with_a_bearer_and_never_with_the_cookie(open_app):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_CORS_ORIGINS="*", FOOTNOTER_RUNS_PER_MINUTE=1)
    add_user("ann")
    preflight = api.options("/orchestrate", headers=page_at(FRIEND, **PREFLIGHT))
    assert preflight.is_success and "authorization" in preflight.headers["access-control-allow-headers"]
    assert "access-control-allow-credentials" not in preflight.headers

    signed_in = login(api, "ann", PASSWORD, headers=page_at(FRIEND))
    token = ok(signed_in)["access_token"]
    assert "set-cookie" not in signed_in.headers
    cookie = {"Cookie": f"footnoter_token={token}"}
    refused = api.post("/orchestrate", json=HELLO, headers=page_at(FRIEND, **cookie))
    assert problem(refused) == (401, "not_signed_in") and refused.headers["access-control-allow-origin"]

    # Our own page keeps its cookie, even behind a proxy that rewrites Host.
    ours = {"Origin": "https://footnoter.example", "Sec-Fetch-Site": "same-origin", **cookie}
    assert api.post("/orchestrate", json=HELLO, headers=ours).is_success
    limited = api.post("/orchestrate", json=HELLO, headers=page_at(FRIEND, Authorization=f"Bearer {token}"))
    assert problem(limited) == (429, "rate_limited")
    assert "Retry-After" in limited.headers["access-control-expose-headers"]


@pytest.mark.parametrize(
    "value", ["*", "app.example", "null", "https://*.example", "https://a.example/app", "https://u@a.example"]
)
def test_what_is_no_exact_origin_stops_the_start(data_dir, monkeypatch, value):
    monkeypatch.setenv("FOOTNOTER_CORS_ORIGINS", value)
    with pytest.raises(FootnoterError, match=r"^FOOTNOTER_CORS_ORIGINS"):
        load_settings()
