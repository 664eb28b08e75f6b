"""Documents, their pages and passages, and the search indexes."""

import sqlalchemy as sa
from alembic import op

from footnoter.store.migrations.word_index import create_word_index
from footnoter.store.vector_column import VECTOR

revision = "0002"
down_revision = "0001"


def _document_id(*, primary_key: bool = False) -> sa.Column[str]:
    parent = sa.ForeignKey("documents.id", ondelete="CASCADE")
    return sa.Column("document_id", sa.String, parent, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("media_type", sa.String, nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("pages", sa.Integer, nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("uploaded_at", sa.Double, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("unreadable_pages", sa.JSON, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("embedding_model", sa.String),
        sa.Column("embedding_problem", sa.Text),
    )
    op.create_index("documents_by_content", "documents", ["owner", "sha256"], unique=True)
    op.create_index("documents_by_owner", "documents", ["owner", "uploaded_at", "id"])
    op.create_index("documents_by_status", "documents", ["status", "characters"])
    op.create_table(
        "pages",
        _document_id(primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "passages",
        sa.Column("id", sa.Integer, primary_key=True),
        _document_id(),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("page", sa.Integer, nullable=False),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("stop", sa.Integer, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("passages_by_document", "passages", ["document_id"])
    op.create_table(
        "passage_vectors",
        sa.Column(
            "passage_id", sa.Integer, sa.ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("vector", VECTOR, nullable=False),
    )
    create_word_index("passage_words", owned=True)
