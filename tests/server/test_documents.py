from urllib.parse import quote

from tests.support.app import ok, problem
from tests.support.library import COOKER, KETTLE
from tests.support.pdfs import make_pdf


def test_upload_list_read_search_and_delete(api):
    name, content = "仕様書 città.pdf", make_pdf(*KETTLE)
    kettle = ok(api.post("/api/upload?wait=ready", files={"file": (name, content)}))
    cooker = api.upload("japan-111.pdf", *COOKER)
    assert (kettle["filename"], kettle["pages"], kettle["status"]) == (name, 3, "ready")
    assert api.upload("copy.pdf", *KETTLE)["id"] == kettle["id"]

    first = ok(api.get("/api/documents?limit=1"))
    rest = ok(api.get("/api/documents", params={"cursor": first["next_cursor"]}))
    assert sorted(d["id"] for d in first["documents"] + rest["documents"]) == sorted(
        [kettle["id"], cooker["id"]]
    )
    original = api.get(f"/api/documents/{quote(name)}/file")
    assert original.content == content and quote(name) in original.headers["content-disposition"]
    for page in (0, 4, 10**30):
        assert problem(api.get(f"/api/documents/{kettle['id']}/pages/{page}")) == (404, "unknown_page")

    best = ok(api.post("/api/search", json={"query": "CEI 23-50"}))["results"][0]
    assert (best["document"], best["page"]) == (name, 1)
    narrowed = ok(api.post("/api/search", json={"query": "voltage", "documents": ["japan-111.pdf"]}))
    assert {hit["document_id"] for hit in narrowed["results"]} == {cooker["id"]}

    assert api.delete(f"/api/documents/{kettle['id']}").is_success
    assert problem(api.get(f"/api/documents/{kettle['id']}")) == (404, "unknown_document")
    assert ok(api.post("/api/search", json={"query": "Bologna"}))["results"] == []


def test_each_bad_file_gets_its_own_error_and_leaves_nothing(open_app):
    api = open_app(FOOTNOTER_MAX_UPLOAD_MB=0.5, FOOTNOTER_MAX_PAGES=2)
    locked = make_pdf("Private.", password="sesame")
    for content, password, expected in [
        (b"", "", (422, "empty_file")),
        (bytes(range(256)), "", (415, "unsupported_type")),
        (b"%PDF-1.7\nbroken", "", (422, "unreadable")),
        (locked, "", (422, "password_required")),
        (locked, "wrong", (422, "wrong_password")),
        (make_pdf(*KETTLE), "", (413, "too_large")),
        (b"%PDF-" + bytes(600_000), "", (413, "too_large")),
        (b"%PDF-" + bytes(2_000_000), "", (413, "too_large")),
    ]:
        response = api.post("/api/upload", files={"file": ("a.pdf", content)}, data={"password": password})
        assert problem(response) == expected
    assert ok(api.get("/api/documents"))["documents"] == []
    assert (
        ok(api.post("/api/upload", files={"file": ("a.pdf", locked)}, data={"password": "sesame"}))["pages"]
        == 1
    )


def test_a_file_may_be_larger_than_other_bodies(api):
    content = make_pdf("Padded.") + b"\n" * 3_000_000
    assert problem(api.post("/api/search", json={"query": "x" * len(content)})) == (413, "too_large")
    assert api.post("/api/upload", files={"file": ("a.pdf", content)}).status_code != 413
