"""The structure of pages, the context of passages, and pages that wait for a slower reading."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("documents", sa.Column("pending_pages", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("documents", sa.Column("warnings", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("pages", sa.Column("structure", sa.JSON))
    op.add_column("passages", sa.Column("section", sa.Text, nullable=False, server_default=""))
    op.add_column("passages", sa.Column("context", sa.Text, nullable=False, server_default=""))
    op.add_column("passages", sa.Column("location", sa.Text))
