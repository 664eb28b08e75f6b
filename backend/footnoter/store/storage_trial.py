"""Tries the storage as `footnoter doctor` does: it leaves nothing behind, and writes no row."""

import tempfile
import uuid
from pathlib import Path

from footnoter.store.objects import Objects, StorageError, contents


def try_out(objects: Objects) -> None:
    """Raises unless a file can be written, listed, read and deleted."""
    if objects.folder:
        objects.folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=objects.folder).close()
        return
    prefix = f"probes/{uuid.uuid4().hex}"
    # A read comes first, since some servers would make a missing bucket at a write.
    contents(objects, key := f"{prefix}/probe")
    with tempfile.TemporaryDirectory() as folder:
        (probe := Path(folder, "probe")).write_bytes(b"probe")
        objects.put(key, probe)
    read = contents(objects, key)
    objects.remove(prefix)
    if read != b"probe":
        raise StorageError(f"{objects.name} did not give back what was written. Check AWS_ENDPOINT_URL.")
