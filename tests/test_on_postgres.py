from tests.support.app import ok, problem, server_process


def test_a_document_is_found_and_cited_on_postgres(on_postgres, open_app):
    api = open_app(FOOTNOTER_PROVIDER="extractive")
    document = api.upload(
        "kettle.pdf", "The kettle complies with CEI 23-50.", "The warranty lasts 24 months."
    )
    assert ok(api.post("/api/search", json={"query": "complying CEI 23-50"}))["results"][0]["page"] == 1
    assert api.ask("How long does the warranty last?")["citations"][0]["page"] == 2
    assert api.delete(f"/api/documents/{document['id']}").is_success
    assert ok(api.post("/api/search", json={"query": "warranty"}))["results"] == []


def test_two_processes_share_one_allowance_of_runs(on_postgres, open_app):
    api = open_app(FOOTNOTER_PROVIDER="extractive", FOOTNOTER_RUNS_PER_MINUTE=2)

    def ask(server, key=None):
        headers = {"Idempotency-Key": key} if key else {}
        return server.post("/orchestrate", json={"query": "Hello"}, headers=headers)

    with server_process() as (other, _):
        first = ok(ask(api, "once"))
        assert ok(ask(other, "once")) == first
        ok(ask(other))
        for refused in (ask(api), ask(other), ask(other, "another")):
            assert problem(refused) == (429, "rate_limited")
