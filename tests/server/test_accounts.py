import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jwt

from tests.support.accounts import PASSWORD, add_user, bearing, login, new_user, signed_in
from tests.support.app import files_holding, ok, problem
from tests.support.tooling import native_call

SECRET = "a signing secret of sixty-four characters, or thereabouts: 0123456789"
NOT_SIGNED_IN = (401, "not_signed_in")
HELLO = {"query": "hello", "provider": "extractive"}


def test_without_accounts_the_account_routes_say_so(api):
    assert ok(api.get("/auth")) == {"mode": "none", "signup": "closed"}
    assert ok(api.get("/me")) == {
        "username": None,
        "admin": True,
        "storage": {"used_bytes": 0, "quota_bytes": None},
        "withheld": [],
    }
    for path in ("/login", "/register", "/logout", "/keys", "/me/password"):
        assert problem(api.post(path, json={})) == (403, "accounts_off")
    assert bearing(api, "anything").get("/conversations").is_success


def test_a_person_registers_signs_in_and_out_and_keeps_keys(open_app, data_dir):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_SIGNUP="open")

    def register(username, password=PASSWORD, **more):
        return api.post("/register", json={"username": username, "password": password, **more})

    assert ok(register(" Ａnn ", admin=True)) == {"username": "ann"}
    assert problem(register("ANN")) == (409, "username_taken")
    assert problem(register("аnn")) == problem(register("../x")) == (422, "invalid_username")
    assert problem(register("bob", "short")) == (422, "invalid_password")
    assert problem(register("bob", "x" * 1025)) == (422, "invalid_request")
    wrong, unknown = login(api, "ann", "not the password"), login(api, "nobody")
    assert problem(wrong) == (401, "wrong_credentials") and wrong.json() == unknown.json()

    first, second = signed_in(api, "Ann"), signed_in(api, "ann")
    assert ok(first.get("/me"))["admin"] is False
    made = [ok(first.post("/keys", json={"name": name})) for name in ("nightly", "laptop")]
    script = bearing(api, made[0]["key"])
    page = ok(script.get("/keys", params={"limit": 1}))
    rest = ok(script.get("/keys", params={"cursor": page["next_cursor"]}))
    assert [
        (key["name"], bool(key["last_used_at"]), "key" in key) for key in page["keys"] + rest["keys"]
    ] == [
        ("nightly", True, False),
        ("laptop", False, False),
    ]
    assert problem(script.get("/keys", params={"cursor": "x"})) == (400, "invalid_cursor")
    assert problem(script.post("/keys", json={"name": "heir"})) == (403, "token_required")
    assert files_holding(made[0]["key"], data_dir) == files_holding(PASSWORD, data_dir) == []

    assert first.post("/logout").status_code == 204
    assert problem(first.get("/me")) == NOT_SIGNED_IN
    change = {"current_password": "not the password", "new_password": "caf\u00e9 au lait"}
    assert problem(second.post("/me/password", json=change)) == (401, "wrong_credentials")
    renewed = ok(second.post("/me/password", json=change | {"current_password": PASSWORD}))["access_token"]
    assert problem(second.get("/me")) == NOT_SIGNED_IN
    assert problem(login(api, "ann")) == (401, "wrong_credentials")
    assert login(api, "ann", "cafe\u0301 au lait").is_success

    # The generated secret outlives the process.
    api = open_app(FOOTNOTER_SIGNUP="closed")
    assert problem(register("bob")) == (403, "signup_closed")
    script = bearing(api, made[0]["key"])
    assert ok(script.get("/me"))["username"] == "ann"
    assert bearing(api, renewed).delete(f"/keys/{made[0]['id']}").status_code == 204
    assert problem(script.get("/me")) == NOT_SIGNED_IN


def test_only_our_own_unexpired_tokens_and_pages_get_in(open_app):
    api = open_app(FOOTNOTER_AUTH="accounts", JWT_SECRET_KEY=SECRET, JWT_EXPIRE_MINUTES=5)
    add_user("ann")
    response = login(api, "ann")
    token, cookie = response.json()["access_token"], response.headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=strict" in cookie and "; secure" not in cookie
    assert response.json()["expires_in"] == 300 and response.headers["cache-control"] == "no-store"
    assert "; Secure" in login(api, "ann", headers={"X-Forwarded-Proto": "https"}).headers["set-cookie"]

    claims = jwt.decode(token, SECRET, ["HS256"], audience="footnoter")
    assert bearing(api, jwt.encode(claims, SECRET)).get("/me").is_success
    for bad in (
        jwt.encode(claims | {"exp": int(time.time()) - 1}, SECRET),
        jwt.encode(claims | {"aud": "another program"}, SECRET),
        jwt.encode(claims | {"jti": "never issued"}, SECRET),
        jwt.encode(claims, SECRET[::-1]),
        jwt.encode(claims, SECRET, "HS512"),
        jwt.encode(claims, None, "none"),
        "fn_unknown",
        "a.b.c",
    ):
        assert problem(bearing(api, bad).get("/me")) == NOT_SIGNED_IN

    def plan(**headers):
        sent = {name.replace("_", "-"): value for name, value in headers.items()}
        return api.post("/plan", json=HELLO, headers={"Cookie": f"footnoter_token={token}", **sent})

    assert plan(Host="notes.example", Origin="https://notes.example").is_success
    assert plan(Origin="https://notes.example", Sec_Fetch_Site="same-origin").is_success
    assert plan(Authorization="Basic cHJveHk6b3du").is_success
    for refused in (
        plan(Origin="https://other.example"),
        plan(Origin="null"),
        plan(Sec_Fetch_Site="same-site"),
    ):
        assert problem(refused) == (403, "foreign_origin")

    # The refusal comes though none of the body was sent.
    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=30) as connection:
        connection.sendall(
            b"POST /api/upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000000\r\n"
            b"Content-Type: multipart/form-data; boundary=x\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 401")


def test_logins_and_every_way_to_start_a_run_are_limited(open_app):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_LOGINS_PER_MINUTE=1, FOOTNOTER_RUNS_PER_MINUTE=1)
    ann, bob = new_user(api, "ann"), new_user(api, "bob")
    stranger = {"X-Forwarded-For": "192.0.2.7"}
    assert login(api, "ann", "a guess", headers=stranger).status_code == 401
    refused = login(api, "ann", headers=stranger)
    assert problem(refused) == (429, "rate_limited") and 1 <= int(refused.headers["retry-after"]) <= 60
    assert login(api, "ann").is_success

    assert ann.post("/plan", json=HELLO).is_success
    for path in ("/plan", "/orchestrate", "/orchestrate/stream", "/chat", "/chat/stream"):
        refused = ann.post(path, json=HELLO | {"message": "hello"})
        assert problem(refused) == (429, "rate_limited") and refused.headers["retry-after"]
    assert ok(ann.get("/conversations"))["conversations"] == []
    assert bob.post("/orchestrate", json=HELLO).is_success


def test_only_an_admin_is_told_of_the_set_up(open_app, tmp_path, dead_url):
    config = tmp_path / "operators-file.json"
    (reranker := tmp_path / "operators-folder").mkdir()
    config.write_text(f'{{"mcpServers": {{"wiki": {{"url": "{dead_url}", "shared": true}}, "broken": 1}}}}')
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_MCP_CONFIG=config, FOOTNOTER_RERANKER_MODEL=reranker)
    admin, ann = new_user(api, "root", admin=True), new_user(api, "ann")

    def told(client):
        asked = client.post("/orchestrate", json={"query": "look it up", "domain": "wiki"})
        assert "down" in asked.text
        return asked.text + "".join(
            client.get(path).text for path in ("/agents", "/tools", "/health", "/providers")
        )

    to_admin, to_ann = told(admin), told(ann)
    for private in (config.name, reranker.name, dead_url.removesuffix("/mcp")):
        assert private in to_admin and private not in to_ann
    assert ok(api.get("/health")) == ok(bearing(api, "stale").get("/health")) == {"status": "degraded"}


def test_uploads_and_workspace_files_share_a_quota(open_app, llm, data_dir):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_QUOTA_MB=1000 / 2**20)
    ann, bob = new_user(api, "ann"), new_user(api, "bob")

    def upload(client, word):
        return client.post("/api/upload", files={"file": (f"{word}.txt", f"{word} " * 150)})

    with ThreadPoolExecutor() as threads:
        sent = list(threads.map(partial(upload, ann), ("one", "two", "six", "ten")))
    (kept,) = (response.json() for response in sent if response.is_success)
    assert [problem(response) for response in sent if response.is_error] == [(413, "quota_exceeded")] * 3
    assert len(list((data_dir / "documents").iterdir())) == 1
    assert ok(upload(ann, kept["filename"][:3]))["id"] == kept["id"] and upload(bob, "one").is_success

    def written(size):
        llm.will_say(native_call("write_file", path="notes.txt", content="x" * size))
        return ann.ask("Write it to notes.txt", domain="workspace", strategy="react")["tool_calls"][0][
            "result"
        ]

    llm.otherwise = "Done."
    assert "Wrote" in written(399) and "Wrote" in written(400) and "FOOTNOTER_QUOTA_MB" in written(401)
    assert ok(ann.get("/me"))["storage"] == {"used_bytes": 1000, "quota_bytes": 1000}
    ok(ann.delete(f"/api/documents/{kept['id']}"))
    assert upload(ann, "new").is_success
