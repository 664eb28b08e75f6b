"""What is remembered across conversations, and summaries of long ones."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
