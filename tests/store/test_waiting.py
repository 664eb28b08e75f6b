from footnoter.store import documents, runs
from footnoter.store.documents import DocumentRow
from footnoter.store.waiting import is_being_quoted


def test_a_document_is_being_quoted_until_the_run_ends(database):
    row = DocumentRow(
        id="doc", owner="me", sha256="", size=1, media_type="text/plain", filename="a.txt", uploaded_at=1
    )
    with database.writing() as db:
        documents.insert(db, row)
        runs.add_conversation(db, "me", "chat", "Chat")
        runs.add_run(db, "me", "run", "chat", "{}")
        assert not is_being_quoted(db, "doc")
        runs.link_documents(db, "me", "run", {"doc"})
        assert is_being_quoted(db, "doc") and not is_being_quoted(db, "other")
        runs.update_run(db, "run", status="answered")
        assert not is_being_quoted(db, "doc")
