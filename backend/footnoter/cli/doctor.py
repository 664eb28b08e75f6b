"""`footnoter doctor`. It takes no lock and starts no job, so it is safe beside a server."""

import asyncio
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from alembic.migration import MigrationContext
from rich.console import Console
from rich.table import Table
from rich.text import Text
from sqlalchemy import inspect
from sqlalchemy.exc import DatabaseError

from footnoter.accounts import users
from footnoter.core.errors import FootnoterError
from footnoter.library.config import LibraryConfig
from footnoter.library.slow_pages import ocr_workers
from footnoter.orchestrator.discovery import discover_agents
from footnoter.settings import Settings, load_settings
from footnoter.store import placement
from footnoter.store.database import Database, revisions
from footnoter.store.files import FileStore
from footnoter.store.postgres import Postgres
from footnoter.store.storage_trial import try_out
from footnoter.tool_servers import build_sandbox, build_tools
from footnoter.wiring import DATABASE_FILE, build_embedder, build_models, build_reranker

_LEAST_FREE_GIGABYTES = 1
_EMBEDDER_SECONDS = 60
_TOOL_SERVER_SECONDS = 60
_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@dataclass(frozen=True)
class Finding:
    subject: str
    # A note is something optional that is missing; a problem stops the configured set-up from working.
    level: Literal["ok", "note", "problem"]
    detail: str


def examine() -> bool:
    """Prints the findings. False if any is a problem."""
    settings = load_settings()
    findings = [
        *library_findings(settings),
        *asyncio.run(_models(settings)),
        _embeddings(settings),
        _reranker(settings),
        _ocr(settings),
        asyncio.run(_sandbox(settings)),
        *_agents(),
        *asyncio.run(_tool_servers(settings)),
    ]
    table = Table(box=None, show_header=False)
    for finding in findings:
        table.add_row(
            Text(finding.level, _COLOURS[finding.level]), Text(finding.subject), Text(finding.detail)
        )
    table.columns[2].overflow = "fold"
    Console().print(table)
    return all(finding.level != "problem" for finding in findings)


def library_findings(settings: Settings) -> list[Finding]:
    findings = list(_storage(settings))
    readable = all(finding.level != "problem" for finding in findings)
    findings.append(files_finding(settings, readable))
    if readable:
        return [*findings, *(list(_contents(settings)) or [_accounts(settings)])]
    return [*findings, Finding("accounts", "note", "Not checked, since the database can't be read.")]


@contextmanager
def _existing(settings: Settings) -> Iterator[Database | None]:
    """Opening a SQLite file that is not there would make it."""
    path = settings.data_dir / DATABASE_FILE
    if settings.database_url or path.exists():
        with closing(Database(settings.database_url or path)) as database:
            yield database
    else:
        yield None


def _contents(settings: Settings) -> Iterator[Finding]:
    """What would stop a start, although the database is sound."""
    with _existing(settings) as database:
        if database is None:
            return
        with database.reading() as db:
            if MigrationContext.configure(db).get_current_revision() not in (None, *revisions()):
                yield Finding("library", "problem", "A newer Footnoter wrote it. Upgrade to open it.")
            elif inspect(db).has_table(placement.storage_facts.name):
                try:
                    placement.require_restored(db)
                except FootnoterError as error:
                    yield Finding("library", "problem", error.detail)


def _storage(settings: Settings) -> Iterator[Finding]:
    folder = settings.data_dir
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        yield Finding(
            "storage", "problem", f"Can't write to {folder}: {error.strerror}. Set FOOTNOTER_DATA_DIR."
        )
        return
    free = shutil.disk_usage(folder).free / 1e9
    low = free < _LEAST_FREE_GIGABYTES
    yield Finding(
        "storage", "note" if low else "ok", f"{folder}, {free:.1f} GB free." + " Free some space." * low
    )
    yield _postgres(settings.database_url) if settings.database_url else _sqlite(settings)


def _postgres(url: str) -> Finding:
    try:
        with closing(Postgres(url)) as postgres:
            return Finding("database", "ok", postgres.examine())
    except FootnoterError as error:
        return Finding("database", "problem", error.detail)


def _sqlite(settings: Settings) -> Finding:
    path = settings.data_dir / DATABASE_FILE
    try:
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.Error:
        return Finding(
            "database", "problem", "This Python's SQLite lacks FTS5. Use a python.org or system build."
        )
    if not path.exists():
        return Finding("database", "ok", "It will be made at the first start.")
    try:
        with closing(sqlite3.connect(path)) as database:
            verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        return Finding(
            "database", "problem", f"{path} is damaged ({verdict}). Use `footnoter restore` in a new folder."
        )
    return Finding("database", "ok", "It passes SQLite's integrity check.")


def files_finding(settings: Settings, ask_database: bool = True) -> Finding:
    files = FileStore(settings.data_dir, settings.storage())
    name = files.objects.name
    try:
        try_out(files.objects)
        # A database that has no tables yet has no record of its files.
        with suppress(DatabaseError), _existing(settings) as database:
            if database and ask_database:
                placement.check(database, files)
    except OSError as error:
        return Finding(
            "files", "problem", f"Can't use {name}: {error.strerror}. Check FOOTNOTER_STORAGE_URL."
        )
    except FootnoterError as error:
        return Finding("files", "problem", error.detail)
    if settings.database_url and not settings.storage_url:
        fix = "A process on another machine needs them too: set FOOTNOTER_STORAGE_URL."
        return Finding("files", "note", f"The database is shared, but the files are in {name}. {fix}")
    return Finding("files", "ok", f"Documents and workspaces are kept in {name}.")


def _accounts(settings: Settings) -> Finding:
    if settings.auth == "none":
        return Finding(
            "accounts", "ok", "Off: one user, on loopback only. FOOTNOTER_AUTH=accounts turns them on."
        )
    # A database from before accounts has no admin.
    with suppress(DatabaseError), _existing(settings) as database:
        if database:
            with database.reading() as db:
                if users.has_admin(db):
                    return Finding("accounts", "ok", f"On, and sign-up is {settings.signup}.")
    return Finding("accounts", "problem", users.NO_ADMIN)


async def _models(settings: Settings) -> list[Finding]:
    models = build_models(settings)
    try:
        providers = await models.providers()
    finally:
        await models.aclose()
    findings = []
    for provider in providers:
        default = provider.name == settings.provider.lower()
        subject = f"provider {provider.name}" + " (default)" * default
        findings.append(
            Finding(
                subject, "ok" if provider.available else "problem" if default else "note", provider.detail
            )
        )
    return findings


def _embeddings(settings: Settings) -> Finding:
    embedder = build_embedder(settings)
    if embedder is None:
        return Finding(
            "embeddings", "note", "Off, so search uses keywords. FOOTNOTER_EMBEDDING_MODEL turns them on."
        )
    embedder.start()
    if embedder.wait(_EMBEDDER_SECONDS):
        return Finding("embeddings", "ok", embedder.name)
    return Finding(
        "embeddings", "note", f"Search uses keywords alone. {embedder.problem or 'Still downloading.'}"
    )


def _reranker(settings: Settings) -> Finding:
    reranker = build_reranker(settings)
    if reranker is None:
        return Finding("reranker", "note", "Off. FOOTNOTER_RERANKER_MODEL turns it on.")
    if reranker.wait(_EMBEDDER_SECONDS):
        return Finding("reranker", "ok", reranker.name)
    return Finding("reranker", "note", f"Search goes without it. {reranker.problem or 'Still downloading.'}")


def _ocr(settings: Settings) -> Finding:
    if not settings.ocr:
        return Finding(
            "ocr", "note", "Off, so scans and images are not read. FOOTNOTER_OCR=true turns it on."
        )
    config = LibraryConfig(
        settings.data_dir,
        parse_timeout_seconds=settings.parse_timeout_seconds,
        parse_memory_mb=settings.parse_memory_mb,
    )
    with closing(ocr_workers(config)) as workers:
        try:
            workers.call("ocr.reader.check")
        except FootnoterError as error:
            return Finding("ocr", "problem", f"A sample image was not read. {error.detail}")
    return Finding("ocr", "ok", "RapidOCR read a sample image.")


async def _sandbox(settings: Settings) -> Finding:
    status = await build_sandbox(settings).status()
    if status.available:
        return Finding("sandbox", "ok", status.detail)
    level: Literal["note", "problem"] = "note" if settings.sandbox in ("auto", "off") else "problem"
    return Finding("sandbox", level, f"Custom tools and code_executor are refused. {status.detail}")


def _agents() -> Iterator[Finding]:
    discovery = discover_agents()
    yield Finding("agents", "ok", ", ".join(discovery.agents))
    for problem in discovery.problems:
        yield Finding("agents", "problem", f"{problem}. Fix or remove it.")


async def _tool_servers(settings: Settings) -> list[Finding]:
    # Listing tools makes no booking, so the database is never opened.
    hub, problems = build_tools(settings, Database(settings.data_dir / DATABASE_FILE))
    hub.start()
    try:
        await hub.settled(_TOOL_SERVER_SECONDS)
        servers = hub.servers()
    finally:
        await hub.aclose()
    findings = [Finding("tools", "problem", problem) for problem in problems]
    for server in servers:
        if server.state == "ready":
            count = f"{len(server.tools)} tool{'s' * (len(server.tools) != 1)}"
            findings.append(Finding(f"tools {server.name}", "ok", f"{count}, {server.wiring}."))
        elif server.state in ("off", "unavailable"):
            findings.append(
                Finding(f"tools {server.name}", "note", f"{server.state.capitalize()}. {server.detail}")
            )
        else:
            findings.append(
                Finding(f"tools {server.name}", "problem", server.detail or "It has not answered yet.")
            )
    return findings
