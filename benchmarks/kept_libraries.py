"""Libraries of small documents, built once and copied for each trial.

Rows and files are written as an upload writes them, but without its jobs. Vectors take most of the time, so
they are kept apart: after a change to the schema, a library is built again from them.
"""

import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from benchmarks.small_documents import small
from footnoter import store
from footnoter.core.model import Vectors
from footnoter.core.pages import Page
from footnoter.library.passages import cut_passages
from footnoter.llm.embeddings import OnnxEmbedder
from footnoter.store import documents, keywords, vectors
from footnoter.store.database import LOCAL_OWNER, Database
from footnoter.store.files import ORIGINAL, key_of
from footnoter.wiring import DATABASE_FILE
from tests.support.postgres import running_postgres

_BATCH = 250
_DUMP = "postgres.dump"


@contextmanager
def copy_of(size: int, database: str, kept: Path, model: str) -> Iterator[dict[str, str]]:
    """Gives the settings of the copy."""
    library = library_of(size, database, kept, model)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=kept))) / "data"
        shutil.copytree(library, folder)
        settings = {"FOOTNOTER_DATA_DIR": str(folder)}
        if database == "postgres":
            postgres = stack.enter_context(running_postgres())
            _run("pg_restore", "--dbname", postgres.url(), library / _DUMP)
            # Postgres does this by itself within a minute.
            postgres.execute("VACUUM ANALYZE")
            settings["FOOTNOTER_DATABASE_URL"] = postgres.url()
        yield settings


def library_of(size: int, database: str, kept: Path, model: str) -> Path:
    migrations = sorted((Path(store.__file__).parent / "migrations").rglob("*.py"))
    sources = [model, *(path.read_text("utf-8") for path in migrations), *(small(n).text for n in range(100))]
    name = f"{size}-{database}"
    if (folder := kept / f"{name}-{_digest(sources)}").exists():
        return folder
    print(f"Building {size:,} documents on {database} in {kept}", flush=True)
    for outdated in kept.glob(f"{name}-*"):
        shutil.rmtree(outdated)
    (unfinished := kept / f"{name}-unfinished").mkdir(parents=True)
    with ExitStack() as stack:
        url = stack.enter_context(running_postgres()).url() if database == "postgres" else None
        with closing(Database(url or unfinished / DATABASE_FILE)) as rows:
            rows.migrate()
            for start in range(0, size, _BATCH):
                with rows.writing() as db:
                    _store(db, unfinished, range(size)[start : start + _BATCH], kept, model)
        if url:
            _run("pg_dump", "--format=custom", "--compress=0", "--file", unfinished / _DUMP, url)
    return unfinished.rename(folder)


def _run(program: str, *arguments: str | Path) -> None:
    """The one beside the server's programs, since another version would refuse."""
    subprocess.run([Path(shutil.which("initdb") or "").resolve().with_name(program), *arguments], check=True)


def _store(db: Connection, folder: Path, numbers: range, kept: Path, model: str) -> None:
    ids, texts = [], []
    for number in numbers:
        made = small(number)
        row = documents.DocumentRow(
            id=str(uuid.uuid4()),
            owner=LOCAL_OWNER,
            sha256=sha256(made.text.encode()).hexdigest(),
            size=len(made.text),
            media_type="text/plain",
            filename=made.filename,
            uploaded_at=1.7e9 + number,
            title=made.text.partition("\n")[0],
            pages=1,
            characters=len(made.text),
            status="ready",
            embedding_model=model,
        )
        (original := folder / key_of(row.id, ORIGINAL)).parent.mkdir(parents=True)
        original.write_text(made.text, "utf-8")
        cuts = cut_passages(pages := [Page(made.text)])
        documents.insert(db, row)
        new_ids = documents.insert_text(db, row, pages, cuts)
        new_texts = [made.text[cut.start : cut.end] for cut in cuts]
        keywords.add(db, LOCAL_OWNER, zip(new_ids, cuts, new_texts, strict=True))
        ids += new_ids
        texts += new_texts
    vectors.put(db, LOCAL_OWNER, model, ids, _vectors_of(texts, kept, model))


def _vectors_of(texts: Sequence[str], kept: Path, model: str) -> Vectors:
    path = kept / "vectors" / f"{_digest([model, *texts])}.npy"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        np.save(path, _embedder(model).embed_passages(texts))
    return np.load(path)


@cache
def _embedder(model: str) -> OnnxEmbedder:
    embedder = OnnxEmbedder(model)
    embedder.start()
    if not embedder.wait(600):
        raise SystemExit(embedder.problem)
    return embedder


def _digest(texts: Sequence[str]) -> str:
    return sha256("\0".join(texts).encode()).hexdigest()[:12]
