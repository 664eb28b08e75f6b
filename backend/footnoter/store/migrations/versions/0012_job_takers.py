"""The processes that take jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "job_takers",
        sa.Column("process", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("embedding_model", sa.String),
        sa.Column("since", sa.Double, nullable=False),
    )
