"""A data folder as the release without OCR left it."""

import hashlib
import json
import time
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config

import footnoter.store
from footnoter.store.database import Database
from footnoter.store.files import FileStore
from tests.support.app import WAIT_SECONDS, ok
from tests.support.scans import picture, scanned_pdf

SCAN = picture("The fuse is rated 13 A")
TEXT = "The warranty lasts 24 months."
# As an earlier reader might have spaced it.
OLD_TEXT = "The  warranty  lasts 24\nmonths."
CITATION = {"n": 1, "document_id": "mixed", "page": 1, "quote": OLD_TEXT[15:], "start": 15}
BOXES = [[0.1, 0.2, 0.3, 0.4]]


def store_document(db, files, id, data, status, pages=(), error=None):
    files.original(id).parent.mkdir(parents=True)
    files.original(id).write_bytes(data)
    unreadable = json.dumps([n for n, text in enumerate(pages, 1) if not text])
    sha256, sizes = hashlib.sha256(data).hexdigest(), (len(pages), sum(map(len, pages)))
    db.exec_driver_sql(
        "INSERT INTO documents VALUES (?, 'local', ?, ?, 'application/pdf', ?, '', ?, ?, 1, ?, ?, ?, NULL, NULL)",
        (id, sha256, len(data), f"{id}.pdf", *sizes, status, unreadable, json.dumps(error)),
    )
    for number, text in enumerate(pages, 1):
        db.exec_driver_sql("INSERT INTO pages VALUES (?, ?, 'local', ?)", (id, number, text))
        if text:
            row = (id, number, len(text))
            added = db.exec_driver_sql("INSERT INTO passages VALUES (NULL, ?, 'local', ?, 0, ?)", row)
            db.exec_driver_sql(
                "INSERT INTO passage_words (rowid, words, owner) VALUES (?, ?, 'local')",
                (added.lastrowid, text),
            )


def store_run(db):
    citations = [CITATION | {"boxes": BOXES}]
    result = json.loads(
        Path(__file__).parents[1].joinpath("runs/format_1.jsonl").read_text().splitlines()[-1]
    )
    result["result"] |= {"run_id": "run", "citations": citations}
    delta = {"type": "answer_delta", "run_id": "run", "seq": 1, "at": 0, "text": "", "citations": citations}
    db.exec_driver_sql("INSERT INTO conversations VALUES ('talk', 'local', '', 1, 1)")
    db.exec_driver_sql(
        "INSERT INTO runs VALUES ('run', 'local', 'talk', 1, 'answered', 1, 0, ?, ?)",
        (json.dumps({"query": "How long?"}), json.dumps(result["result"])),
    )
    db.exec_driver_sql("INSERT INTO run_events VALUES ('run', 1, 'local', ?)", (json.dumps(delta),))
    db.exec_driver_sql("INSERT INTO run_documents VALUES ('run', 'mixed', 'local')")


def test_old_documents_get_ocr_and_old_citations_keep_their_words(data_dir, open_app):
    data_dir.mkdir()
    files = FileStore(data_dir)
    with closing(Database(data_dir / "footnoter.db")) as database, database.writing() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", f"{footnoter.store.__path__[0]}/migrations")
        command.upgrade(config, "0003")
        store_document(db, files, "mixed", scanned_pdf(TEXT, SCAN), "ready", [OLD_TEXT, ""])
        store_document(
            db, files, "scan", scanned_pdf(SCAN), "failed", error={"code": "no_text", "detail": ""}
        )
        store_document(db, files, "lost", b"%PDF-1.7 overwritten", "ready", ["Otters hold hands."])
        store_run(db)
    api = open_app()

    def found(query):
        hits = ok(api.post("/api/search", json={"query": query}))["results"]
        return {(hit["document_id"], hit["page"]) for hit in hits}

    assert found("warranty") == {("mixed", 1)}
    deadline = time.monotonic() + 3 * WAIT_SECONDS
    while len(found("fuse")) < 2 and time.monotonic() < deadline:
        time.sleep(0.25)
    assert found("fuse warranty otters") == {("mixed", 1), ("mixed", 2), ("scan", 1), ("lost", 1)}
    assert ok(api.get("/api/documents/mixed"))["warnings"] == []
    assert ok(api.get("/api/documents/mixed/pages/1"))["text"] == TEXT
    for holder in (ok(api.get("/runs/run")), api.events("run")[0]):
        (citation,) = holder["citations"]
        assert (citation["start"], citation["quote"], citation["boxes"]) == (13, TEXT[13:], BOXES)
