import os
import socket
from contextlib import ExitStack, closing

import pytest
from hypothesis import settings

from footnoter.settings import Settings, load_settings
from footnoter.store.database import Database
from footnoter.tool_servers import build_tools
from footnoter.wiring import open_database
from tests.support.app import Script, running_app
from tests.support.post_office import post_office
from tests.support.postgres import running_postgres
from tests.support.providers import Reply, chat_server, serve
from tests.support.s3 import running_s3

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")

_OUTSIDE_SETTINGS = ("FOOTNOTER_", "OPENAI_", "ANTHROPIC_", "OLLAMA_", "DBOS_", "LANGFUSE_", "OTEL_", "AWS_")


def pytest_addoption(parser):
    parser.addoption("--on-postgres", action="store_true", help="Start every test's app on Postgres.")


@pytest.fixture
def data_dir(tmp_path, monkeypatch):
    """Replaces the developer's settings and `.env`, here and in child processes. No model can be fetched."""
    shared_names = {field.validation_alias for field in Settings.model_fields.values()}
    for name in list(os.environ):
        ours = name.upper().startswith(_OUTSIDE_SETTINGS) or name.upper() in shared_names
        if ours and name != "FOOTNOTER_TESTS_MAY_NOT_SKIP":
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    with serve(lambda _: Reply({"models": []})) as ollama_without_models:
        for name, value in {
            "FOOTNOTER_DATA_DIR": tmp_path / "data",
            "FOOTNOTER_CACHE_DIR": tmp_path / "cache",
            "FOOTNOTER_PROVIDER": "extractive",
            "FOOTNOTER_EMBEDDING_MODEL": "none",
            "FOOTNOTER_RERANKER_MODEL": "none",
            "FOOTNOTER_LOCAL_MODEL": tmp_path / "absent.gguf",
            # No test may start a container on the developer's machine.
            "FOOTNOTER_SANDBOX": "bubblewrap",
            "FOOTNOTER_MAX_RETRIES": 0,
            "OLLAMA_HOST": ollama_without_models.url,
            "no_proxy": "127.0.0.1,localhost",
        }.items():
            monkeypatch.setenv(name, str(value))
        yield tmp_path / "data"


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def on_postgres(postgres, data_dir, monkeypatch):
    """Points the settings at an empty Postgres database, and gives its URL. Name it before `api`."""
    with postgres.database() as url:
        monkeypatch.setenv("FOOTNOTER_DATABASE_URL", url)
        yield url


@pytest.fixture(scope="session")
def s3():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("no_proxy", "NO_PROXY"):
            patch.setenv(name, "127.0.0.1,localhost")
        with running_s3() as server:
            yield server


@pytest.fixture
def on_s3(s3, data_dir, monkeypatch):
    """Points the settings at an empty prefix of a bucket, and gives its Objects. Name it before `api`."""
    for name, value in s3.variables().items():
        monkeypatch.setenv(name, value)
    return load_settings().storage()


@pytest.fixture(scope="session")
def postgres_with_tables(postgres):
    """Options that make a new database a copy of a migrated one, which is quicker than migrating it."""
    with postgres.database() as url:
        with closing(Database(url)) as database:
            database.migrate()
        yield f"TEMPLATE {url.rpartition('/')[2]} STRATEGY FILE_COPY"


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Runs the test on each database, and gives what `Database` takes."""
    if request.param == "sqlite":
        yield tmp_path / "footnoter.db"
        return
    with request.getfixturevalue("postgres").database(request.getfixturevalue("postgres_with_tables")) as url:
        yield url


@pytest.fixture
def database(location):
    with closing(Database(location)) as database:
        database.migrate()
        yield database


@pytest.fixture
def llm(data_dir, monkeypatch, request):
    """The Script behind the default provider. The test fails on an extra call or an unused reply."""
    if request.config.getoption("--on-postgres"):
        request.getfixturevalue("on_postgres")
    script = Script()
    with chat_server(script, models=("test-model", "other-model")) as server:
        monkeypatch.setenv("FOOTNOTER_PROVIDER", "compatible")
        monkeypatch.setenv("FOOTNOTER_COMPATIBLE_BASE_URL", server.base_url)
        yield script
    assert not script.unscripted, f"unscripted calls to the model: {script.unscripted}"
    assert not script.replies, f"unused replies: {list(script.replies)}"


@pytest.fixture
def open_app(llm, monkeypatch):
    """`open_app(NAME=value)` starts the app with those variables, after stopping the one before."""
    with ExitStack() as stack:

        def opened(**variables):
            stack.close()
            for name, value in variables.items():
                monkeypatch.setenv(name, str(value))
            return stack.enter_context(running_app())

        yield opened


@pytest.fixture
def api(open_app):
    """An httpx client of the running app, with `upload`, `ask`, `asking` and `events`."""
    return open_app()


@pytest.fixture
def post(data_dir, tmp_path, monkeypatch):
    """A third-party tool server called `post`. Name this fixture before `api` or `hub`."""
    monkeypatch.setenv("FOOTNOTER_MCP_CONFIG", str(tmp_path / "mcp.json"))
    with post_office(tmp_path / "mcp.json") as office:
        yield office


@pytest.fixture
def dead_url():
    """A loopback port that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/mcp"


@pytest.fixture
async def hub(data_dir):
    """The bundled tool servers, wired as the app wires them."""
    settings = load_settings()
    with closing(open_database(settings)) as database:
        hub, _ = build_tools(settings, database)
        hub.start()
        await hub.settled(60)
        yield hub
        await hub.aclose()
