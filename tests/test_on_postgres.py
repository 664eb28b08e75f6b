from tests.support.app import ok


def test_a_document_is_found_and_cited_on_postgres(on_postgres, open_app):
    api = open_app(FOOTNOTER_PROVIDER="extractive")
    document = api.upload(
        "kettle.pdf", "The kettle complies with CEI 23-50.", "The warranty lasts 24 months."
    )
    assert ok(api.post("/api/search", json={"query": "complying CEI 23-50"}))["results"][0]["page"] == 1
    assert api.ask("How long does the warranty last?")["citations"][0]["page"] == 2
    assert api.delete(f"/api/documents/{document['id']}").is_success
    assert ok(api.post("/api/search", json={"query": "warranty"}))["results"] == []
