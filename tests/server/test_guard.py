from tests.support.app import ok, problem


def test_only_loopback_hosts_are_answered(api):
    for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"):
        assert api.get("/agents", headers={"Host": host}).is_success
    for host in ("other.example", "localhost.other.example", "other.example@localhost", "["):
        assert problem(api.get("/agents", headers={"Host": host})) == (403, "foreign_host")


def test_only_the_servers_own_origin_may_call_it(api):
    body = {"query": "hello", "provider": "extractive"}
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert problem(api.post("/orchestrate", json=body, headers={"Origin": origin})) == (
            403,
            "foreign_origin",
        )
    assert ok(api.get("/conversations"))["conversations"] == []
    response = api.post("/orchestrate", json=body, headers={"Origin": str(api.base_url).rstrip("/")})
    assert response.is_success and "frame-ancestors 'none'" in response.headers["content-security-policy"]
