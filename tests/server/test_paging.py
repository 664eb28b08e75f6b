"""Finds every list in the OpenAPI schema, so that one added later must be paged too."""

from footnoter.core.paging import Window
from tests.support.accounts import new_user
from tests.support.app import ok, problem

# Each describes one thing, and its arrays are parts of that.
NOT_LISTS = {"/runs/{id}", "/health", "/health/ready"}
WHOLE_BY_DEFAULT = {"/agents", "/providers", "/tools", "/skills", "/v1/models", "/conversations/{id}"}


def lists_in(schema):
    """The path, its parameters, and the field that holds the items."""
    for path, operations in schema["paths"].items():
        if "get" not in operations or path in NOT_LISTS:
            continue
        body = operations["get"]["responses"]["200"].get("content", {}).get("application/json", {})
        body = body.get("schema", {})
        assert body.get("type") != "array", f"{path} has no room for `next_cursor`"
        for choice in body.get("anyOf", [body]):
            model = schema["components"]["schemas"].get(choice.get("$ref", "").rpartition("/")[2], {})
            for field, described in model.get("properties", {}).items():
                if "$ref" in described.get("items", {}):
                    yield path, {each["name"] for each in operations["get"].get("parameters", [])}, field


def test_every_list_comes_in_pages_that_add_up_to_the_whole(open_app):
    ann = new_user(open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_PROVIDER="extractive"), "ann")
    conversation = None
    for city in ("Oslo", "Lima", "Pune"):
        conversation = ann.ask(f"What is {city} like?", conversation_id=conversation)["conversation_id"]
        ann.ask("hello")
        ok(ann.post("/keys", json={"name": city}))
    found = list(lists_in(ok(ann.get("/openapi.json"))))
    assert {path for path, _, _ in found} >= WHOLE_BY_DEFAULT | {"/api/documents", "/keys"}

    for template, parameters, field in found:
        assert {"limit", "cursor"} <= parameters, template
        path = template.format(id=conversation)
        whole = ok(ann.get(path))
        if template in WHOLE_BY_DEFAULT:
            assert "next_cursor" not in whole and len(whole[field]) > 2, path
        page = ok(ann.get(path, params={"limit": 2}))
        items = page[field]
        while page["next_cursor"]:
            assert len(page[field]) == 2, path
            page = ok(ann.get(path, params={"limit": 2, "cursor": page["next_cursor"]}))
            items = items + page[field]
        assert items == whole[field], path
        assert problem(ann.get(path, params={"cursor": "nonsense"})) == (400, "invalid_cursor"), path
        assert problem(ann.get(path, params={"limit": 0}))[1] == "invalid_request", path


def test_an_item_added_meanwhile_shifts_nothing():
    first, cursor = Window(2).cut(["b", "c", "d"], str)
    assert (first, Window(2, cursor).cut(["a", "b", "c", "d"], str)) == (["b", "c"], (["d"], None))
