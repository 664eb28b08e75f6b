"""A library goes from SQLite to Postgres with S3 and back, and the API shows the same each time."""

import stat

from tests.support.accounts import bearing, new_user, signed_in
from tests.support.app import ok
from tests.support.backups import back_up_to, restore_from, tables_of
from tests.support.embedder import WordEmbedder
from tests.support.model import plan_reply
from tests.support.pdfs import make_pdf
from tests.support.sandbox import DICE, need_sandbox
from tests.support.tooling import FLIGHT, native_call

LETTER = {"to": "Bob", "text": "Hello"}
NOTE = "città/100% notes.txt"


class Embedder(WordEmbedder):
    problem = None
    embed_passages = WordEmbedder.embed_queries

    def start(self):
        pass

    def wait(self, timeout):
        return True


def upload(api, name, data, **fields):
    return ok(api.post("/api/upload?wait=ready", files={"file": (name, data)}, data=fields))


def use(api, llm, domain, tool, **arguments):
    llm.will_say(native_call(tool, **arguments), "Done.")
    (call,) = api.ask(f"Use {tool} for {arguments}", domain=domain, strategy="react")["tool_calls"]
    assert not call["is_error"], call
    return call


def shown(api):
    seen = {path: ok(api.get(path)) for path in ("/me", "/api/documents", "/conversations", "/memory")}
    seen["keys"] = [(key["id"], key["name"]) for key in ok(api.get("/keys"))["keys"]]
    seen["scripts"] = ok(api.get("/tools/custom"))["tools"]
    for document in seen["/api/documents"]["documents"]:
        for part in ("file", "file?decrypted=true", "pages/1"):
            seen[document["filename"], part] = api.get(f"/api/documents/{document['id']}/{part}").content
    for conversation in seen["/conversations"]["conversations"]:
        seen[conversation["id"]] = ok(api.get(f"/conversations/{conversation['id']}"))
    for query in ("complying CEI 23-50", "vault", "仕様"):
        hits = ok(api.post("/api/search", json={"query": query}))["results"]
        seen[query] = [(hit["document"], hit["page"], hit["text"]) for hit in hits[:1]], len(hits)
    return seen


def test_a_library_moves_to_postgres_and_back(postgres, s3, open_app, llm, tmp_path, monkeypatch):
    need_sandbox()
    embedder = Embedder()
    monkeypatch.setattr("footnoter.wiring.build_embedder", lambda _: embedder)
    monkeypatch.setattr("footnoter.wiring.ExampleVectors", lambda *_: None)
    monkeypatch.setenv("FOOTNOTER_AUTH", "accounts")
    api = open_app()
    ann, bob = new_user(api, "ann", admin=True), new_user(api, "bob")
    kettle = upload(
        ann, "kettle.pdf", make_pdf("It complies with CEI 23-50.", "The warranty lasts 24 months.")
    )
    upload(ann, "locked.pdf", make_pdf("The vault is green.", password="sesame"), password="sesame")
    upload(bob, "仕様.txt", "仕様書です。".encode())
    ann.ask("How long does the warranty last?", provider="extractive")
    ann.ask("I fly from Lisbon.")
    ok(ann.post("/tools/custom", json={"name": "Dice", "code": DICE}))
    use(ann, llm, "party", "order_cake", flavor="lemon", size="small")
    use(ann, llm, "workspace", "write_file", path=NOTE, content="one")
    credentials = [ok(ann.post("/keys", json={"name": "script"}))["key"], bob.headers["Authorization"][7:]]
    before = [shown(bearing(api, credential)) for credential in credentials]
    assert before[0]["vault"][0] == [("locked.pdf", 1, "The vault is green.")]
    first = back_up_to(tmp_path / "first.zip")
    assert stat.S_IMODE(first.stat().st_mode) == 0o600

    def moved(archive, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        restore_from(archive)
        embedder.seen.clear()
        api = open_app()
        assert [shown(bearing(api, credential)) for credential in credentials] == before
        assert not any("24 months" in text for text in embedder.seen)
        return api, signed_in(api, "ann")

    moved(first, FOOTNOTER_DATA_DIR=tmp_path / "again")
    with postgres.database() as url:
        api, ann = moved(
            first, FOOTNOTER_DATA_DIR=tmp_path / "big", FOOTNOTER_DATABASE_URL=url, **s3.variables()
        )
        assert ok(api.get("/health/ready")) and not (tmp_path / "big" / "documents").exists()
        part = ann.get(f"/api/documents/{kettle['id']}/file", headers={"Range": "bytes=1-3"})
        assert (part.status_code, part.content) == (206, b"PDF")
        assert ann.ask("How long does the warranty last?", provider="extractive")["citations"][0]["boxes"]
        # Each of these adds a row whose number comes from a sequence.
        upload(ann, "new.pdf", make_pdf("Otters hold hands.", password="river"), password="river")
        ann.ask("I'm vegetarian.")
        use(ann, llm, "travel", "search_flights", **FLIGHT)
        use(ann, llm, "party", "order_cake", flavor="carrot", size="small")
        use(ann, llm, "workspace", "write_file", path=NOTE, content="two", append=True)
        before = [shown(bearing(api, credential)) for credential in credentials]
        second = back_up_to(tmp_path / "second.zip")
        api, ann = moved(
            second, FOOTNOTER_DATA_DIR=tmp_path / "home", FOOTNOTER_DATABASE_URL="", FOOTNOTER_STORAGE_URL=""
        )
    assert use(ann, llm, "workspace", "read_file", path=NOTE)["result"] == "one\ntwo"
    assert "Lisbon" in ann.ask("Where do I fly from?")["answer"]
    assert tables_of(first)["bookings"][0] in tables_of(second)["bookings"]
    assert tables_of(first)["passage_vectors"][0] in tables_of(second)["passage_vectors"]
    assert tables_of(back_up_to(tmp_path / "third.zip"))["bookings"] == tables_of(second)["bookings"]


def test_a_restored_run_does_not_act_unasked(post, open_app, llm, tmp_path, monkeypatch):
    api = open_app()
    note = {"path": "sent.txt", "content": "Bob"}
    llm.will_say(plan_reply("post_agent", "workspace_agent"), native_call("send_letter", **LETTER))
    paused = api.ask("Send a letter to Bob saying Hello, then write Bob to sent.txt", strategy="react")
    assert paused["status"] == "needs_approval"

    # The backup is taken while another run waits for the model, before it has done anything.
    def late(_):
        back_up_to(tmp_path / "backup.zip")
        return native_call("write_file", path="log.txt", content="once", append=True)

    llm.will_say(late, "Done.")
    running = api.ask("Add the line once to log.txt", domain="workspace", strategy="react")
    llm.will_say("Posted.", native_call("write_file", **note), "Done.", "Both are done.")
    assert ok(api.decide(paused, "approve"))["status"] == "answered" and post.letters == [LETTER]

    monkeypatch.setenv("FOOTNOTER_DATA_DIR", str(tmp_path / "restored"))
    restore_from(tmp_path / "backup.zip")
    api = open_app()
    ended = api.events(running["run_id"])[-1]["result"]
    assert (ended["status"], ended["error"]["code"]) == ("failed", "interrupted")
    paused = ok(api.get(f"/runs/{paused['run_id']}"))
    assert "restored from a backup" in paused["approvals"][0]["description"] and post.letters == [LETTER]
    llm.will_say("Posted.", native_call("write_file", **note))
    paused = ok(api.decide(paused, "approve"))
    (asked,) = paused["approvals"]
    assert asked["tool"] == "write_file" and "restored from a backup" in asked["description"]
    assert not (tmp_path / "restored" / "workspaces").exists()
    llm.will_say("Done.", "Both are done.")
    assert ok(api.decide(paused, "approve"))["status"] == "answered"
    assert (tmp_path / "restored" / "workspaces" / "local" / "sent.txt").read_text() == "Bob"
