"""The structure of pages, the context of passages, and pages that wait for a slower reading."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("pending_pages", "layout_pages", "skipped_pages", "warnings"):
        op.add_column("documents", sa.Column(name, sa.JSON, nullable=False, server_default="[]"))
    for name in ("work_done", "work_left"):
        op.add_column("documents", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    for name in ("holds_vectors", "outdated"):
        op.add_column("documents", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("pages", sa.Column("structure", sa.JSON))
    op.add_column("pages", sa.Column("words", sa.JSON))
    op.add_column("passages", sa.Column("section", sa.Text, nullable=False, server_default=""))
    op.add_column("passages", sa.Column("context", sa.Text, nullable=False, server_default=""))
    op.add_column("passages", sa.Column("location", sa.Text))
    op.create_table(
        "page_drafts",
        sa.Column(
            "document_id", sa.String, sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("draft", sa.JSON, nullable=False),
    )
    op.execute("UPDATE documents SET outdated = true WHERE status IN ('searchable', 'ready')")
    # A scan that was refused for want of OCR gets another reading.
    op.execute(
        "UPDATE documents SET status = 'reading', error = NULL"
        " WHERE status = 'failed' AND CAST(error AS TEXT) LIKE '%\"no_text\"%'"
    )
