"""Each owner's folder for the file tools."""

import posixpath
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from footnoter.store.objects import Objects, contents

WORKSPACES = "workspaces"


@dataclass(frozen=True)
class Workspaces:
    """Every method blocks."""

    objects: Objects

    def sizes(self, owner: str) -> dict[str, int]:
        return self.objects.sizes(f"{WORKSPACES}/{owner}")

    def read(self, owner: str, name: str) -> bytes | None:
        return contents(self.objects, f"{WORKSPACES}/{owner}/{name}")

    def copy(self, owner: str, heir: str) -> None:
        self.objects.copy(f"{WORKSPACES}/{owner}", f"{WORKSPACES}/{heir}")

    def remove(self, owner: str) -> None:
        self.objects.remove(f"{WORKSPACES}/{owner}")

    @contextmanager
    def visit(self, owner: str, path: str) -> Iterator[Path]:
        """A real folder in which to read or replace the one file `path`.

        For a bucket it is a stand-in that lasts for the visit: that file, and empty ones with the others' names.
        """
        if folder := self.objects.folder:
            yield folder / WORKSPACES / owner
            return
        sizes, name = self.sizes(owner), posixpath.normpath(path)
        with tempfile.TemporaryDirectory(prefix="footnoter-") as temporary:
            folder = Path(temporary)
            for each in sizes:
                # Put in the bucket by other means, a name may be one that no folder can hold.
                with suppress(OSError):
                    (folder / each).parent.mkdir(parents=True, exist_ok=True)
                    (folder / each).touch()
            if name in sizes:
                self._download(owner, name, folder / name)
            before = _version(folder, name)
            yield folder
            if _version(folder, name) != before:
                self.objects.put(f"{WORKSPACES}/{owner}/{name}", folder / name)

    def _download(self, owner: str, name: str, to: Path) -> None:
        with to.open("wb") as file:
            file.writelines(self.objects.chunks(f"{WORKSPACES}/{owner}/{name}") or ())


def _version(folder: Path, name: str) -> int | None:
    """A write replaces the file, and so its inode."""
    with suppress(OSError, ValueError):
        if not name.startswith(("/", "../")):
            return (folder / name).stat().st_ino
    return None
