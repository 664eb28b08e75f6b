import asyncio
import io
from contextlib import closing

import pytest

from footnoter.cli.client import connect
from footnoter.cli.doctor import _accounts
from footnoter.core.addresses import local_address
from footnoter.core.errors import FootnoterError
from footnoter.data_folder import announce_server, owning
from footnoter.settings import load_settings
from footnoter.store import accounts, custom_tools, owners, runs
from footnoter.wiring import open_database
from tests.support.accounts import add_user, bearing, login, manage, new_user, signed_in
from tests.support.app import Held, files_holding, ok, problem, until
from tests.support.tooling import native_call


def refusal(*arguments, **options):
    with pytest.raises(FootnoterError) as raised:
        manage(*arguments, **options)
    return raised.value.code


def filenames(client):
    return [document["filename"] for document in ok(client.get("/api/documents"))["documents"]]


def test_an_admin_adopts_the_single_user_data_and_removal_leaves_none_of_it(open_app, llm, data_dir):
    api = open_app()
    api.upload("old.pdf", "The launch code is quokka.")
    chat = {"message": "My name is Quokka.", "session_name": "work", "provider": "extractive"}
    session = ok(api.post("/chat", json=chat))["conversation_id"]
    llm.will_say(native_call("write_file", path="notes.txt", content="quokka"), "Done.")
    api.ask("Write quokka to notes.txt", domain="workspace", strategy="react")
    used = ok(api.get("/me"))["storage"]["used_bytes"]

    api = open_app(FOOTNOTER_AUTH="accounts")
    assert _accounts(load_settings()).level == "problem"
    manage("add", "Root", "--admin", "--adopt", "--password-stdin")
    assert _accounts(load_settings()).level == "ok"
    root, bob = signed_in(api, "root"), new_user(api, "bob")
    assert refusal("adopt", "bob") == "already_adopted"
    assert ok(root.post("/api/search", json={"query": "launch"}))["results"][0]["document"] == "old.pdf"
    assert ok(root.post("/chat", json=chat))["conversation_id"] == session
    assert ok(root.get("/me"))["storage"]["used_bytes"] == used and "Quokka" in root.get("/memory").text
    bob.upload("bobs.pdf", "Otters hold hands.")

    llm.will_say(held := Held())
    with root.asking("Read notes.txt", domain="workspace", strategy="react") as events:
        until(events, "run_started")
        assert held.reached.wait(60)
        assert "Removed root and their data" in manage("remove", "root", "--yes")
        assert list(events)[-1]["result"]["status"] == "cancelled"
    assert problem(root.get("/me")) == (401, "not_signed_in")
    assert files_holding("quokka", data_dir) == [] and len(list((data_dir / "documents").iterdir())) == 1
    assert ok(bob.post("/api/search", json={"query": "otters"}))["results"]
    # The server had the removed user's documents in memory, under the id that this account takes.
    manage("add", "root", "--adopt", "--password-stdin")
    assert filenames(signed_in(api, "root")) == []


def test_a_grant_opens_a_server_and_revoking_it_holds_for_a_paused_run(post, open_app, llm):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_TOOL_SERVERS="github")
    ann, admin = new_user(api, "ann"), new_user(api, "root", admin=True)
    letter = {"query": "Send Bo a letter", "domain": "post", "strategy": "react"}

    assert ok(admin.get("/me"))["withheld"] == [] and ok(admin.get("/tools?domain=post"))["tools"]
    assert ok(ann.get("/me"))["withheld"] == ["github", "post"]
    listed = ok(ann.get("/tools?domain=post"))
    assert listed["tools"] == [] and "footnoter users grant" in listed["warnings"][0]
    refused = ann.post("/orchestrate", json=letter)
    assert problem(refused) == (503, "tool_server_unavailable") and "footnoter users grant" in refused.text
    assert problem(ann.post("/plan", json={"query": "hi", "tools": ["send_letter"]})) == (403, "not_granted")

    assert refusal("grant", "ann", "travel") == "unknown_tool_server"
    manage("grant", "ann", "post")
    assert "granted post" in manage("list")
    llm.otherwise = "Done."
    paused = []
    for text in ("first", "second"):
        llm.will_say(native_call("send_letter", to="Bo", text=text))
        paused.append(ann.ask(**letter))
    ok(ann.decide(paused[0], "approve"))
    manage("revoke", "ann", "post")
    ann.decide(paused[1], "approve")
    assert ok(ann.get(f"/runs/{paused[1]['run_id']}"))["tool_calls"][0]["is_error"]
    assert post.letters == [{"to": "Bo", "text": "first"}]

    script = bearing(api, manage("key", "ann").strip())
    manage("password", "ann", "--password-stdin", input="another password\r\n")
    assert problem(ann.get("/me")) == (401, "not_signed_in") and script.get("/me").is_success
    assert login(api, "ann", "another password").is_success
    manage("password", "ann", "--password-stdin", "--revoke-keys")
    assert problem(script.get("/me")) == (401, "not_signed_in")


def test_commands_act_as_the_keys_holder_with_and_without_a_server(open_app, data_dir, monkeypatch):
    monkeypatch.setenv("FOOTNOTER_AUTH", "accounts")
    add_user("ann")
    key = manage("key", "ann").strip()

    async def upload(name, api_key):
        async with connect(load_settings().model_copy(update={"api_key": api_key})) as client:
            await client.upload(name, io.BytesIO(name.encode()), None)

    def only_with_the_key(name):
        with pytest.raises(FootnoterError, match="FOOTNOTER_API_KEY"):
            asyncio.run(upload("refused.txt", None))
        asyncio.run(upload(name, key))

    only_with_the_key("alone.txt")
    api = open_app()
    announce_server(data_dir, local_address("0.0.0.0", api.base_url.port))
    only_with_the_key("served.txt")
    assert filenames(bearing(api, key)) == ["alone.txt", "served.txt"]


def test_adopting_keeps_an_accounts_own_data_or_changes_nothing(data_dir):
    ann = add_user("ann")
    with closing(open_database(load_settings())) as database:
        with database.writing() as db:
            for owner in ("local", ann):
                runs.add_conversation(db, owner, f"of {owner}", "Title")
                custom_tools.save(db, owner, "custom_dice", "dice", "", "{}")
                (data_dir / "workspaces" / owner).mkdir(parents=True)
                (data_dir / "workspaces" / owner / "notes.txt").write_text(owner)
        with owning(data_dir):
            assert refusal("adopt", "ann") == "data_folder_in_use"
        assert refusal("adopt", "ann") == "adoption_clash"
        with database.writing() as db:
            assert custom_tools.delete(db, ann, "custom_dice")
        assert refusal("adopt", "ann") == "adoption_clash"
        (data_dir / "workspaces" / ann / "notes.txt").rename(data_dir / "workspaces" / ann / "mine.txt")
        manage("adopt", "ann")
        files = {path.name: path.read_text() for path in (data_dir / "workspaces").rglob("*.txt")}
        assert files == {"notes.txt": "local", "mine.txt": ann}
        with database.reading() as db:
            assert accounts.named(db, "ann").owner == "local" and owners.holding(db, ann) == set()
            assert len(runs.list_conversations(db, "local", 10, None)) == 2

        assert "Removed" not in manage("remove", "ann", input="n\n")
        manage("remove", "ann", input="y\n")
        with database.reading() as db:
            assert owners.holding(db, "local") == set() and not list((data_dir / "workspaces").iterdir())


def test_on_postgres_a_running_server_stops_a_removed_users_runs(on_postgres, open_app, llm):
    api = open_app(FOOTNOTER_AUTH="accounts")
    ann = new_user(api, "ann", admin=True)
    llm.will_say(held := Held())
    with ann.asking("Read notes.txt", domain="workspace", strategy="react") as events:
        until(events, "run_started")
        assert held.reached.wait(60)
        assert refusal("adopt", "ann") == "data_folder_in_use"
        assert "Removed ann and their data" in manage("remove", "ann", "--yes")
        assert held.ended.wait(60)


def test_mistakes_get_plain_messages_and_make_no_account(data_dir):
    assert refusal("add", "ann") == "password_required"
    assert refusal("add", "ann", "--password-stdin", input="short\n") == "invalid_password"
    assert refusal("add", "two words", "--password-stdin") == "invalid_username"
    assert refusal("password", "ann", "--password-stdin") == refusal("remove", "ann") == "unknown_user"
    assert manage("list").startswith("There is no admin")
