"""Walks every route and MCP tool as a stranger, and as another user who knows the first one's ids."""

import json
import re
from contextlib import closing

from footnoter.custom_tools.listing import tool_id_of
from footnoter.server.app import create_app
from footnoter.settings import load_settings
from footnoter.store import custom_tools
from footnoter.wiring import open_database
from tests.support.accounts import PASSWORD, add_user, new_user, signed_in
from tests.support.app import ok, problem
from tests.support.mcp_client import ACCEPT, rpc
from tests.support.pdfs import make_pdf
from tests.support.tooling import FLIGHT, native_call

# In all that Ann has, and in nothing that Bob sends.
MARK = "quokka"
PUBLIC = {
    "GET /auth",
    "POST /register",
    "POST /login",
    "GET /health",
    "GET /health/live",
    "GET /health/ready",
}
PDF = make_pdf("The cable must be two metres long.")


def furnish(api, llm):
    """Gives Ann one of everything. Returns her client, and the ids."""
    owner = add_user("ann")
    ann = signed_in(api, "ann")
    document = ann.upload(f"{MARK}.pdf", f"The launch code is {MARK}.")
    twin = ok(ann.post("/api/upload", files={"file": (f"{MARK}-cable.pdf", PDF)}))
    asked = ann.ask("What is the launch code?", provider="extractive")
    for name in (None, "work"):
        said = {"message": f"My name is {MARK.title()}.", "session_name": name, "provider": "extractive"}
        ok(ann.post("/chat", json=said))

    def book(body):
        return native_call(
            "book_flight", flight_id=body["messages"][-1]["content"].split("- ")[1].split(",")[0]
        )

    search = native_call("search_flights", **FLIGHT | {"destination": MARK.title()})
    llm.will_say(search, book, native_call("generate_travel_itinerary"), "Done.")
    trip = ann.ask("Book a flight and make my itinerary", domain="travel", strategy="react")
    llm.will_say(native_call("write_file", path="notes.txt", content=MARK))
    paused = ann.ask(f"Write {MARK} to notes.txt", domain="workspace", strategy="react")
    # Stored directly, so that the walk needs no sandbox.
    tool = {"name": "roll", "description": MARK, "inputSchema": {"type": "object"}}
    with closing(open_database(load_settings())) as database, database.writing() as db:
        listing = json.dumps({"about": MARK, "tools": [tool]})
        custom_tools.save(db, owner, tool_id_of("dice"), "dice", f"# {MARK}", listing)
    return ann, {
        "document": document["id"],
        "twin": twin["id"],
        "run": asked["run_id"],
        "conversation": asked["conversation_id"],
        "trip": trip["run_id"],
        "paused": paused["run_id"],
        "approval": paused["approvals"][0]["id"],
        "memory": ok(ann.get("/memory?kind=fact"))["memories"][0]["id"],
        "key": ok(ann.post("/keys", json={"name": MARK}))["id"],
    }


def attempts(ids):
    """For each route, what Bob tries: (the path's values, the request's options, the error code or None)."""
    document, run, conversation = ([ids[name]] for name in ("document", "run", "conversation"))
    plain = [([], {}, None)]
    question = {"query": "What is the launch code, and what is my name?", "provider": "extractive"}

    def sending(body, code=None):
        return [], {"json": body}, code

    def asking(body):
        return [
            sending(body),
            sending(body | {"conversation_id": ids["conversation"]}, "unknown_conversation"),
            sending(body | {"selected_documents": document}, "unknown_document"),
            sending(body | {"tools": [tool_id_of("dice")]}, "unknown_tool"),
            sending(body | {"domain": tool_id_of("dice")}, "unknown_domain"),
        ]

    chat = {"message": question["query"], "provider": "extractive"}
    chats = [*asking(chat), sending(chat | {"session_name": "work"})]
    no_document, no_run = [(document, {}, "unknown_document")], [(run, {}, "unknown_run")]
    history = [{"role": role, "content": question["query"]} for role in ("user", "assistant", "user")]
    no_conversation = [(conversation, {}, "unknown_conversation")]
    return {
        "GET /auth": plain,
        "GET /health": plain,
        "GET /health/live": plain,
        "GET /metrics": plain,
        "GET /health/ready": plain,
        "POST /register": [sending({"username": "ann", "password": PASSWORD}, "signup_closed")],
        "POST /login": [sending({"username": "ann", "password": "not hers"}, "wrong_credentials")],
        "GET /me": plain,
        "GET /keys": plain,
        "POST /keys": [sending({"name": "mine"})],
        "DELETE /keys/{id}": [([ids["key"]], {}, "unknown_key")],
        "POST /api/upload": [([], {"files": {"file": ("same-bytes.pdf", PDF)}}, None)],
        "GET /api/documents": plain,
        "GET /api/documents/{id}": no_document,
        "DELETE /api/documents/{id}": no_document,
        "GET /api/documents/{id}/file": no_document,
        "GET /api/documents/{id}/pages/{n}": [([*document, 1], {}, "unknown_document")],
        "POST /api/search": [
            sending({"query": "launch code cable"}),
            sending({"query": "launch code", "documents": document}, "unknown_document"),
        ],
        "POST /plan": asking(question),
        "POST /orchestrate": asking(question),
        "POST /orchestrate/stream": asking(question),
        "POST /chat": chats,
        "POST /chat/stream": chats,
        "POST /v1/chat/completions": [
            *asking({"model": "footnoter/extractive", "messages": history[:1]}),
            sending({"model": "footnoter/extractive", "messages": history, "stream": True}),
        ],
        "GET /v1/models": plain,
        "GET /v1/models/{id}": [(["footnoter"], {}, None)],
        "GET /runs/{id}": no_run,
        "GET /runs/{id}/events": no_run,
        "GET /runs/{id}/comparison.csv": no_run,
        "GET /runs/{id}/comparison.md": no_run,
        "GET /runs/{id}/attachments/{filename}": [([ids["trip"], "itinerary.ics"], {}, "unknown_run")],
        "POST /runs/{id}/cancel": [([ids["paused"]], {}, "unknown_run")],
        "POST /runs/{id}/approvals/{approval_id}": [
            ([ids["paused"], ids["approval"]], {"json": {"decision": "approve"}}, "unknown_run")
        ],
        "GET /conversations": plain,
        "GET /conversations/{id}": no_conversation,
        "PATCH /conversations/{id}": [(conversation, {"json": {"title": "Mine"}}, "unknown_conversation")],
        "DELETE /conversations/{id}": no_conversation,
        "GET /memory": plain,
        "DELETE /memory/{id}": [([ids["memory"]], {}, "unknown_memory")],
        "DELETE /memory": plain,
        "POST /clear": [
            sending({"memory": True}),
            sending({"session_name": "work"}),
            sending({"conversation_id": ids["conversation"]}, "unknown_conversation"),
        ],
        "GET /agents": plain,
        "GET /providers": plain,
        "GET /skills": plain,
        "GET /tools": plain,
        "GET /tools/custom": plain,
        "POST /tools/custom": [sending({"name": "dice", "code": "\0"}, "invalid_script")],
        "DELETE /tools/custom/{name}": [(["dice"], {}, "unknown_custom_tool")],
        # Last, since they end Bob's token.
        "POST /me/password": [
            sending({"current_password": "not his", "new_password": PASSWORD}, "wrong_credentials")
        ],
        "POST /logout": plain,
    }


def mcp_attempts(ids):
    """The tool, its arguments, and the error code or None."""
    document, search = ids["document"], {"query": "launch code"}
    return [
        ("list_documents", {}, None),
        ("search_documents", search, None),
        ("search_documents", search | {"documents": [document]}, "unknown_document"),
        ("read_document", {"document": document}, "unknown_document"),
        ("ask", {"question": "So?", "documents": [document]}, "unknown_document"),
        ("ask", {"question": "So?", "conversation_id": ids["conversation"]}, "unknown_conversation"),
    ]


def all_that_is_seen(ann, ids):
    paths = ["/keys", "/api/documents", "/memory", "/tools/custom", "/conversations"]
    paths += [f"/conversations/{each['id']}" for each in ok(ann.get("/conversations"))["conversations"]]
    paths += [f"/api/documents/{ids['document']}/pages/1", f"/runs/{ids['trip']}/attachments/itinerary.ics"]
    seen = {path: ann.get(path).raise_for_status().text for path in paths}
    assert [path for path, text in seen.items() if MARK not in text.lower()] == []
    # A document's state moves on by itself.
    return seen | {"/api/documents": re.findall(r'"id":"[^"]+"', seen["/api/documents"])}


def test_every_route_keeps_strangers_out_and_users_apart(open_app, llm):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_TOOL_POLICIES='{"write_file": "ask"}')
    ann, ids = furnish(api, llm)
    # An admin, who sees no more of another's data than anyone does.
    bob = new_user(api, "bob", admin=True)
    paths, tried = ok(api.get("/openapi.json"))["paths"], attempts(ids)
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert routes == tried.keys(), "Say in `attempts` how another user would try each route."
    unlisted = {route.path for route in create_app().routes if not getattr(route, "include_in_schema", True)}
    assert unlisted == {"/", "/docs", "/openapi.json", "/mcp"}, (
        "The walk can't see a route outside the schema."
    )
    before = all_that_is_seen(ann, ids)

    for route, requests in tried.items():
        method, template = route.split()
        for values, options, code in requests:
            path = re.sub(r"\{\w+\}", "{}", template).format(*values)
            if route not in PUBLIC:
                unsigned = "invalid_api_key" if path.startswith("/v1/") else "not_signed_in"
                assert problem(api.request(method, path, **options)) == (401, unsigned), route
            response = bob.request(method, path, **options)
            if code:
                status, refusal = problem(response)
                assert refusal == code and (status == 404 or not values), route
            else:
                assert response.is_success, (route, response.text)
            unsent = [id for id in ids.values() if id not in f"{path} {options}"]
            assert [word for word in (MARK, *unsent) if word in response.text.lower()] == [], route
    bob = signed_in(api, "bob")
    listed = bob.post("/mcp", json=rpc("tools/list"), headers=ACCEPT).text.partition("data: ")[2]
    assert {tool["name"] for tool in json.loads(listed)["result"]["tools"]} == {
        t for t, *_ in mcp_attempts(ids)
    }
    for tool, arguments, code in mcp_attempts(ids):
        call = rpc("tools/call", name=tool, arguments=arguments)
        assert problem(api.post("/mcp", json=call, headers=ACCEPT)) == (401, "not_signed_in")
        reply = bob.post("/mcp", json=call, headers=ACCEPT).text
        assert (code in reply if code else '"isError":false' in reply) and MARK not in reply.lower(), tool
    assert all_that_is_seen(ann, ids) == before

    # Nor do the tools show Bob her files or bookings.
    llm.will_say("Done.")
    assert not ok(ann.decide(ok(ann.get(f"/runs/{ids['paused']}")), "approve"))["tool_calls"][0]["is_error"]
    llm.otherwise = "There is nothing."
    for domain, call in (
        ("workspace", native_call("read_file", path="notes.txt")),
        ("travel", native_call("generate_travel_itinerary")),
    ):
        llm.will_say(call)
        result = bob.ask("Read notes.txt, or make my itinerary", domain=domain, strategy="react")
        assert result["tool_calls"][0]["wiring"] and MARK not in json.dumps(result).lower()
