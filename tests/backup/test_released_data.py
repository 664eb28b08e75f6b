"""What the release 818726b stored opens whole, and the backup format holds still. Never regenerate either sample.

`released_folder.zip` is a data folder that the release's server wrote, and `format_1.zip` a backup of it.
"""

import hashlib
import json
import zipfile
from pathlib import Path

from tests.support.app import ok
from tests.support.backups import back_up_to, restore_from, tables_of

FOLDER, BACKUP = (Path(__file__).with_name(name) for name in ("released_folder.zip", "format_1.zip"))


def unpack(data_dir):
    with zipfile.ZipFile(FOLDER) as folder:
        folder.extractall(data_dir)


def contents(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return members | {"manifest.json": json.loads(members["manifest.json"]) | {"created_at": None}}


def holds(whole, part):
    """Later versions may add fields."""
    if isinstance(part, dict):
        return all(name in whole and holds(whole[name], value) for name, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def require_whole(api, llm, post, backup):
    released, kept = tables_of(BACKUP), tables_of(back_up_to(backup))
    for table in ("pages", "passages", "passage_vectors", "bookings", "conversations", "run_documents"):
        assert released[table] and holds(kept[table], released[table]), table
    for document in released["documents"]:
        original = api.get(f"/api/documents/{document['id']}/file").content
        assert hashlib.sha256(original).hexdigest() == document["sha256"]
    (hit,) = ok(api.post("/api/search", json={"query": "vault"}))["results"]
    assert (hit["document"], hit["text"]) == ("locked.pdf", "The vault is green.")
    assert api.ask("Is the vault green?", provider="extractive")["citations"][0]["boxes"]

    cited, booked, paused = sorted(released["runs"], key=lambda run: run["created_at"])
    for run in (cited, booked):
        assert holds(ok(api.get(f"/runs/{run['id']}")), json.loads(run["result"]))
        assert len(api.events(run["id"])) == sum(row["run_id"] == run["id"] for row in released["run_events"])
    assert "24 months" in ok(api.get(f"/runs/{cited['id']}"))["citations"][0]["quote"]
    llm.will_say("Posted.")
    assert ok(api.decide(ok(api.get(f"/runs/{paused['id']}")), "approve"))["status"] == "answered"
    assert post.letters == [{"to": "Bob", "text": "Hello"}]


def test_a_released_data_folder_opens_whole(post, open_app, llm, data_dir, tmp_path, monkeypatch):
    monkeypatch.setenv("FOOTNOTER_DATABASE_URL", "")
    unpack(data_dir)
    require_whole(open_app(), llm, post, tmp_path / "upgraded.zip")


def test_a_backup_of_the_first_format_restores_whole(post, open_app, llm, tmp_path):
    restore_from(BACKUP)
    require_whole(open_app(), llm, post, tmp_path / "restored.zip")


def test_the_same_library_still_gives_the_same_backup(data_dir, tmp_path):
    unpack(data_dir)
    assert contents(back_up_to(tmp_path / "backup.zip")) == contents(BACKUP)
