"""Users' own tool scripts."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "custom_tools",
        sa.Column("owner", sa.String, primary_key=True),
        sa.Column("tool_id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("listing", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
