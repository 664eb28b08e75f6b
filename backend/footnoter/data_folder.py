"""One process owns an embedded data folder. A server leaves its address there for the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from footnoter.core.errors import FootnoterError

_LOCK = ".lock"
_ADDRESS = ".server"


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / _LOCK, thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        holder = (
            f"the server at {address}" if (address := server_address(folder)) else "another Footnoter process"
        )
        raise FootnoterError(
            "data_folder_in_use", f"{folder} is in use by {holder}. Stop it, or set FOOTNOTER_DATA_DIR."
        ) from None
    except OSError as error:
        raise FootnoterError(
            "data_folder_unusable", f"Can't write to {folder} ({error.strerror}). Set FOOTNOTER_DATA_DIR."
        ) from error
    try:
        # A killed server leaves its address behind.
        (folder / _ADDRESS).unlink(missing_ok=True)
        yield
    finally:
        (folder / _ADDRESS).unlink(missing_ok=True)
        lock.release()


def announce_server(folder: Path, address: str) -> None:
    (folder / _ADDRESS).write_text(address)


def server_address(folder: Path) -> str | None:
    """Only meaningful while another process holds the folder."""
    try:
        return (folder / _ADDRESS).read_text() or None
    except OSError:
        return None
