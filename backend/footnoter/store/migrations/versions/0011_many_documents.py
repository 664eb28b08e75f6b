"""Indexes that list one owner's passages, and those with vectors, without reading their rows."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_index("passages_by_owner", "passages", ["owner", "document_id", "id"])
    op.create_index("documents_by_model", "documents", ["owner", "embedding_model", "id"])
