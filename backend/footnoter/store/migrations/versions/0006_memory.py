"""What is remembered across conversations, and summaries of long ones."""

import sqlalchemy as sa
from alembic import op

from footnoter.store.migrations.word_index import create_word_index
from footnoter.store.vector_column import VECTOR

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "memories",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.String, nullable=False, unique=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("conversation_id", sa.String, nullable=False),
        sa.Column("run_id", sa.String, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("model", sa.String),
        sa.Column("vector", VECTOR),
        sqlite_autoincrement=True,
    )
    op.create_index("memories_by_owner", "memories", ["owner", "kind", "number"])
    op.create_table(
        "memory_uses",
        sa.Column("run_id", sa.String, primary_key=True),
        sa.Column("memory_id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
    )
    op.create_index("memory_uses_by_memory", "memory_uses", ["memory_id"])
    op.create_table(
        "summaries",
        sa.Column(
            "conversation_id",
            sa.String,
            sa.ForeignKey("conversations.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("lines", sa.JSON, nullable=False),
    )
    create_word_index("memory_words", owned=False)
