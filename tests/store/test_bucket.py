import io
from contextlib import closing

import pytest

from footnoter.accounts import adoption, removal, users
from footnoter.accounts.quotas import Quotas
from footnoter.cli.doctor import files_finding
from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.workspace import files
from footnoter.settings import load_settings
from footnoter.store.objects import StorageError
from footnoter.wiring import accounts_config, open_database, open_services
from tests.support.providers import Reply, serve
from tests.support.s3 import KEY, SECRET

ACCESS = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_ENDPOINT_URL": "http://127.0.0.1:9"}


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"FOOTNOTER_STORAGE_URL": f"s3://{KEY}:{SECRET}@bucket/files"}, "FOOTNOTER_STORAGE_URL"),
        ({"FOOTNOTER_STORAGE_URL": "s3://bucket/../other"}, "FOOTNOTER_STORAGE_URL"),
        ({"FOOTNOTER_STORAGE_URL": "file://relative/folder"}, "FOOTNOTER_STORAGE_URL"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "no role"),
        ({"AWS_SECRET_ACCESS_KEY": ""}, "AWS_SECRET_ACCESS_KEY"),
        ({"AWS_ACCESS_KEY_ID": f"{KEY}\n"}, "AWS_ACCESS_KEY_ID"),
        ({"AWS_ENDPOINT_URL": f"http://ann:{SECRET}@127.0.0.1:9"}, "AWS_ENDPOINT_URL"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1:9"}, "AWS_ENDPOINT_URL"),
    ],
)
def test_a_bad_setting_is_refused_before_any_client_is_made(data_dir, monkeypatch, variables, named):
    for name, value in ({"FOOTNOTER_STORAGE_URL": "s3://bucket"} | ACCESS | variables).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(FootnoterError, match=named) as raised:
        load_settings()
    assert SECRET not in str(raised.value)


def test_only_the_keys_are_used_whatever_role_the_machine_offers(on_s3, monkeypatch):
    asked = []
    with serve(lambda request: asked.append(request) or Reply(status=404)) as roles:
        for name in ("AWS_METADATA_ENDPOINT", "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_ENDPOINT_URL_STS"):
            monkeypatch.setenv(name, roles.url)
        assert files_finding(load_settings()).level == "ok"
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
        assert files_finding(load_settings()).level == "problem"
    assert asked == []


def test_doctor_names_each_fault_and_no_secret(on_s3, monkeypatch, dead_url):
    assert files_finding(load_settings()).level == "ok" and on_s3.sizes("probes") == {}
    echo = f"<Error><Code>InvalidToken</Code><Token>{SECRET}</Token></Error>"
    with serve(lambda _: Reply(echo.encode(), 400)) as echoing:
        for name, value, said in (
            ("AWS_SECRET_ACCESS_KEY", "not-the-secret", "refused access (SignatureDoesNotMatch)"),
            ("FOOTNOTER_STORAGE_URL", "s3://absent/files", "no bucket 'absent'"),
            ("AWS_ENDPOINT_URL", dead_url, "doesn't answer"),
            ("AWS_ENDPOINT_URL", echoing.url, "refused access (InvalidToken)"),
        ):
            with monkeypatch.context() as patch:
                patch.setenv(name, value)
                finding = files_finding(load_settings())
            assert finding.level == "problem" and said in finding.detail
            assert not any(secret in finding.detail for secret in (KEY, SECRET, "not-the-secret"))


def test_workspaces_quotas_adoption_and_removal(on_s3, monkeypatch):
    monkeypatch.setenv("FOOTNOTER_QUOTA_MB", "1")
    config, name = accounts_config(load_settings()), "trips/50% #1?\n.txt"

    def write(owner, path, text):
        with config.workspaces.visit(owner, path) as folder:
            return files.write(folder, path, text, room=lambda size: quotas.room(owner, size))

    def read(owner, path):
        with accounts_config(load_settings()).workspaces.visit(owner, path) as folder:
            return files.read(folder, path)

    with closing(open_database(load_settings())) as database:
        quotas = Quotas(config, database)
        with database.writing() as db:
            ann = users.add(db, "ann", "hash")
        assert [write(ann.owner, path, "x" * 600_000) for path in (name, f"./{name}")] == [False, True]
        write("local", "notes.txt", "mine")
        for action, arguments, said in (
            (write, (ann.owner, "more.txt", "x" * 600_000), "FOOTNOTER_QUOTA_MB"),
            (write, (ann.owner, "../local/notes.txt", "hers"), "outside"),
            (write, (ann.owner, "trips", "text"), "is a folder"),
            (read, (ann.owner, "notes.txt"), "no file"),
            (read, ("local", "ntoes.txt"), "Did you mean 'notes.txt'"),
        ):
            with pytest.raises(FootnoterError, match=said):
                action(*arguments)
        write(ann.owner, "notes.txt", "hers")
        with pytest.raises(FootnoterError, match=r"notes\.txt"), database.writing() as db:
            adoption.adopt(db, config, ann)
        write(ann.owner, "notes.txt", "mine")
        with database.writing() as db:
            adoption.adopt(db, config, ann)
        assert len(read("local", name)) == 600_000
        removal.erase(config, database, "local")
        assert (config.workspaces.sizes("local"), len(config.workspaces.sizes(ann.owner))) == ({}, 2)


async def test_an_outage_refuses_uploads_and_only_delays_reading(on_s3, monkeypatch):
    monkeypatch.setenv("FOOTNOTER_STORAGE_CACHE_MB", "0")
    chunks, outages = type(on_s3).chunks, {"documents": 2, "library-id": 0}

    def flaky(self, key):
        if outages[top := key.partition("/")[0]]:
            outages[top] -= 1
            raise StorageError("It is away.")
        return chunks(self, key)

    monkeypatch.setattr(type(on_s3), "chunks", flaky)
    async with open_services(load_settings()) as services:
        document = await services.library.add("local", "a.txt", io.BytesIO(b"Otters"), wait="ready")
        assert (document.status, outages["documents"]) == ("ready", 0)
        outages["library-id"] = 2
        assert await services.readiness.faults() == ["files"]
        with pytest.raises(StorageError):
            await services.library.add("local", "b.txt", io.BytesIO(b"Voles"))
        removal.erase(services.accounts.config, services.database, "local")
    assert on_s3.sizes("documents") == {}
