"""Two servers that do no jobs, and workers that do, as real processes on one Postgres."""

import json
from contextlib import closing

import pytest

from footnoter.accounts import keys, users
from footnoter.store import owners
from footnoter.store.database import Database
from tests.support.accounts import bearing
from tests.support.app import WAIT_SECONDS, ok, problem
from tests.support.cluster import Cluster, eventually
from tests.support.pdfs import make_pdf
from tests.support.postgres import running_postgres


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # Its own Postgres, since one test restarts it.
    with running_postgres() as postgres:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), postgres, FOOTNOTER_AUTH="accounts")
        with closing(cluster):
            servers = [cluster.start("serve", FOOTNOTER_RUN_JOBS="false") for _ in "ab"]
            workers(cluster, 2)
            cluster.servers = [server.api() for server in servers]
            yield cluster
            assert not [member.said() for member in cluster.members if "Unexpected error" in member.said()]


@pytest.fixture
def user(cluster, request):
    """A new user's name, owner id and key."""
    name = f"user{abs(hash(request.node.name))}"
    with closing(Database(cluster.postgres.url())) as database, database.writing() as db:
        owner = users.add(db, name, "hash").owner
        return name, owner, keys.create(db, owner, "test").key


@pytest.fixture
def a(cluster, user):
    return bearing(cluster.servers[0], user[2])


@pytest.fixture
def b(cluster, user):
    return bearing(cluster.servers[1], user[2])


def workers(cluster, count):
    """Replaces those that earlier tests ended."""
    alive = [member for member in cluster.members if "worker" in member.args and member.poll() is None]
    alive += [cluster.start("worker", FOOTNOTER_LEASE_SECONDS=3) for _ in range(count - len(alive))]
    for worker in alive:
        worker.api().close()


def upload(api, text, wait="searchable"):
    return api.post(f"/api/upload?wait={wait}", files={"file": ("a.pdf", make_pdf(text))})


def found(api, query):
    return [hit["document_id"] for hit in ok(api.post("/api/search", json={"query": query}))["results"]]


def until_ready(api, document):
    eventually(lambda: api.get(f"/api/documents/{document['id']}").json().get("status") == "ready")


def test_what_one_server_stores_or_deletes_the_other_sees_at_once(a, b):
    assert found(b, "warranty") == []
    document = ok(upload(a, "The warranty is 24 months long."))
    assert found(b, "warranty") == [document["id"]]
    for api in (a, b):
        assert api.ask("How long is the warranty?")["citations"][0]["boxes"]
    ok(b.delete(f"/api/documents/{document['id']}"))
    assert found(a, "warranty") == ok(a.get("/api/documents"))["documents"] == []
    assert problem(a.get(f"/api/documents/{document['id']}/file")) == (404, "unknown_document")
    again = ok(upload(b, "The warranty is 24 months long."))
    assert found(a, "warranty") == [again["id"]]


def test_a_workers_vectors_are_searched_by_both_servers(a, b):
    ok(upload(a, "Kettles boil water.", "ready"))
    assert found(b, "kettles")
    # The stand-in model alone knows that these are otters.
    document = ok(upload(a, "lutra lutra", "ready"))
    assert found(a, "otters")[0] == found(b, "otters")[0] == document["id"]


def test_a_fact_told_to_one_server_is_known_to_the_other(a, b):
    a.ask("I fly from Lisbon")
    assert "Lisbon" in b.ask("Where do I fly from?")["answer"]
    assert b.delete("/memory").is_success
    assert "Lisbon" not in a.ask("Where do I fly from?")["answer"]


def test_a_worker_reads_a_locked_file_without_its_password(a, b):
    files = {"file": ("a.pdf", make_pdf("The vault is green.", password="sesame"))}
    assert problem(a.post("/api/upload", files=files))[1] == "password_required"
    assert problem(b.post("/api/upload", files=files, data={"password": "barley"}))[1] == "wrong_password"
    assert ok(b.get("/api/documents"))["documents"] == []
    document = ok(a.post("/api/upload", files=files, data={"password": "sesame"}))
    assert found(b, "vault") == [document["id"]]
    # Without a model, only the vectors connect "colour" to "green".
    until_ready(b, document)
    assert b.ask("What colour is the vault?")["citations"][0]["boxes"]


def test_a_removed_user_is_erased_by_a_worker(cluster, user, a, b):
    name, owner, _ = user
    document = ok(upload(a, "The safe is blue."))
    b.ask("What colour is the safe?")
    done = cluster.run("users", "remove", name, "--yes")
    assert done.returncode == 0, done.stderr
    assert a.get("/api/documents").status_code == b.get("/api/documents").status_code == 401

    def is_erased():
        with closing(Database(cluster.postgres.url())) as database, database.reading() as db:
            return not owners.holding(db, owner)

    eventually(is_erased)
    assert not (cluster.folder / "files/documents" / document["id"]).exists()


def test_a_command_uses_the_shared_library_and_its_workers(cluster, user, b):
    (path := cluster.folder / "fuse.pdf").write_bytes(make_pdf("The fuse is rated 13 A."))
    done = cluster.run("ask", "What is the fuse rated?", path, "--json", FOOTNOTER_API_KEY=user[2])
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert "13 A" in result["answer"] and ok(b.get(f"/runs/{result['run_id']}"))["answer"] == result["answer"]
    assert found(b, "fuse") == [result["citations"][0]["document_id"]]


def test_jobs_outlast_a_restart_of_the_database(cluster, a, b):
    with cluster.holding() as holder:
        documents = [ok(upload(a, f"Heron number {n} stands still.")) for n in range(4)]
        holder()
        cluster.postgres.stop()
    try:
        assert problem(b.get("/api/documents")) == (503, "database_unavailable")
    finally:
        cluster.postgres.start()
    for document in documents:
        until_ready(b, document)
    assert all(each["warnings"] == [] for each in ok(a.get("/api/documents"))["documents"])


def test_the_job_of_a_killed_worker_is_adopted(cluster, a, b):
    workers(cluster, 2)
    with cluster.holding() as holder:
        document = ok(upload(a, "lutra in the river"))
        (worker := holder()).kill()
        worker.wait()
    until_ready(b, document)
    assert found(b, "otters") == [document["id"]]


def test_a_worker_drains_on_sigterm_and_hands_over_the_rest(cluster, a, b):
    workers(cluster, 2)
    with cluster.holding() as holder:
        documents = [ok(upload(a, f"Crane number {n} flies south.")) for n in range(4)]
        worker = holder()
        with worker.api() as probes:
            ok(probes.get("/health/ready"))
            worker.terminate()
            eventually(lambda: "Finishing the jobs under way" in worker.said())
            assert problem(probes.get("/health/ready")) == (503, "not_ready")
            ok(probes.get("/health/live"))
    assert worker.wait(WAIT_SECONDS) == 0
    for document in documents:
        until_ready(b, document)
