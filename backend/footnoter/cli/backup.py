"""What `footnoter backup` and `footnoter restore` print."""

import signal
import sys
from datetime import UTC
from pathlib import Path

from footnoter.accounts.quotas import size_in_words
from footnoter.backup.restoring import restore
from footnoter.backup.saving import back_up
from footnoter.settings import load_settings


def write_backup(path: Path) -> None:
    _clear_up_when_stopped()
    saved = back_up(load_settings(), path)
    for name in saved.without_file:
        print(f"The file of {name!r} is gone, so the backup has only its text.", file=sys.stderr)
    count = f"{saved.documents:,} document{'s' * (saved.documents != 1)}"
    print(f"Wrote {path}: {count}, {size_in_words(path.stat().st_size)}.")


def restore_backup(path: Path) -> None:
    _clear_up_when_stopped()
    manifest = restore(load_settings(), path)
    print(f"Restored the library as it was at {manifest.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC.")


def _clear_up_when_stopped() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
