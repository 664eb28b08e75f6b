"""Which process holds a run, and the idempotency keys that runs were started with."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("runs", sa.Column("holder", sa.String))
    op.add_column("runs", sa.Column("claim", sa.String))
    op.add_column("runs", sa.Column("followed", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "idempotency_keys",
        sa.Column("owner", sa.String, primary_key=True),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("fingerprint", sa.String, nullable=False),
        sa.Column("run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_index("idempotency_keys_by_run", "idempotency_keys", ["run_id"])
    op.create_index("idempotency_keys_by_age", "idempotency_keys", ["owner", "created_at"])
