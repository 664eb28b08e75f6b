from tests.support.app import ok

ROUTES = """/api/upload /api/documents /api/documents/{id} /api/documents/{id}/file /api/documents/{id}/pages/{n}
/api/search /orchestrate /orchestrate/stream /plan /runs/{id} /runs/{id}/events /runs/{id}/cancel
/conversations /conversations/{id} /agents /providers /health /chat /chat/stream /tools /skills
/runs/{id}/approvals/{approval_id} /runs/{id}/attachments/{filename}"""


def test_status_routes_describe_the_server_and_hide_its_keys(open_app):
    api = open_app(FOOTNOTER_COMPATIBLE_API_KEY="sk-secret")
    agents, providers, health = (ok(api.get(path)) for path in ("/agents", "/providers", "/health"))
    assert {"internal_agent", "external_agent"} <= {agent["name"] for agent in agents["agents"]}
    by_name = {provider["name"]: provider for provider in providers["providers"]}
    assert by_name["compatible"]["models"] == ["test-model", "other-model"]
    assert not by_name["openai"]["configured"] and "OPENAI_API_KEY" in by_name["openai"]["detail"]
    assert health["model"]["present"] and health["model"]["reachable"]
    assert "sk-secret" not in str([agents, providers, health])


def test_health_is_degraded_when_the_provider_cannot_be_used(open_app):
    api = open_app(FOOTNOTER_PROVIDER="ollama", FOOTNOTER_MODEL="absent")
    health = ok(api.get("/health"))
    assert health["status"] == "degraded" and not health["model"]["present"]
    assert ok(api.get("/health/live")) == ok(api.get("/health/ready")) == {"status": "ok"}


def test_the_app_and_the_api_description_are_served(api):
    assert set(ROUTES.split()) <= ok(api.get("/openapi.json"))["paths"].keys()
    for path in ("/", "/docs"):
        assert api.get(path).raise_for_status().headers["content-type"].startswith("text/html")


def test_a_reranker_that_cannot_be_had_is_explained_and_search_goes_on(open_app, tmp_path):
    api = open_app(FOOTNOTER_RERANKER_MODEL=tmp_path)
    api.upload("a.pdf", "Otters hold hands")
    assert ok(api.post("/api/search", json={"query": "otter", "rerank": True}))["results"][0]["page"] == 1
    health = ok(api.get("/health"))
    assert health["embedder"]["state"] == "off"
    assert health["reranker"]["state"] == "failed" and "has no config.json" in health["reranker"]["detail"]
