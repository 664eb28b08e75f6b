from tests.support.app import problem

JSON = {"Content-Type": "application/json"}


def test_malformed_requests_are_refused_with_the_cause(api):
    for body in [
        {},
        {"query": " "},
        {"query": "\x00"},
        {"query": "x" * 20_001},
        {"query": "Why?", "temperature": 3},
        {"query": "Why?", "selected_documents": ["a"] * 10_001},
    ]:
        response = api.post("/orchestrate", json={**body, "provider": "extractive"})
        assert problem(response) == (422, "invalid_request"), body
        assert [*body, "query"][len(body) - 1] in response.json()["detail"] and len(response.content) < 500
    for content in (b"{", b"\xff", b"[" * 100_000, b'{"query": "\\ud800"}'):
        assert problem(api.post("/orchestrate", content=content, headers=JSON))[1] == "invalid_request"
    assert problem(api.post("/api/search", json={"query": "x", "limit": 101})) == (422, "invalid_request")
    assert problem(api.post("/api/upload")) == (422, "invalid_request")
    assert problem(api.get("/nonesuch")) == (404, "unknown_route")
    assert problem(api.put("/orchestrate")) == (405, "method_not_allowed")


def test_odd_but_valid_questions_are_answered(api):
    api.upload("a.pdf", "The rent is 900 euros.")
    for query in ('rent" OR NEAR(*', "???", "😀", "rent\u2028\x00{0}%s", "rent " * 4000, "9" * 20_000):
        assert api.ask(query, provider="extractive")["status"] in ("answered", "not_found")


def test_broken_json_is_refused_with_the_place_of_its_fault(api):
    detail = api.post("/orchestrate", content='{"query": nope}', headers=JSON).json()["detail"]
    assert detail.startswith("The body is not valid JSON at character 11")
