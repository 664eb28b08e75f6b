"""Takes the writers' lock back from a process that froze, or lost its network, while it held it."""

import sqlalchemy as sa

_SILENT_SECONDS = 60

# Postgres's own idle timeout never starts for a client that stops halfway through a batch of statements.
_END_SILENT = sa.text(
    """
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND application_name = current_setting('application_name')
      AND state = 'active' AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - make_interval(secs => :seconds)
      AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted)
    """
)


def end_frozen_writers(db: sa.Connection, seconds: float = _SILENT_SECONDS) -> int:
    """Returns how many transactions it rolled back."""
    return db.scalar(_END_SILENT, {"seconds": seconds}) or 0
