"""Uploads and deletes under way, which storage the files are in, and which runs came from a backup."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("runs", sa.Column("restored", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "file_changes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("process", sa.String, nullable=False),
        sa.Column("document_id", sa.String, nullable=False),
        sa.Column("content", sa.String, nullable=False),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.Column("announced", sa.Boolean, nullable=False),
    )
    op.create_table(
        "storage_facts",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("value", sa.String, nullable=False),
    )
