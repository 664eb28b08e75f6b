"""Reads and writes text files, never outside one folder."""

import codecs
import difflib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from pathlib import Path

from footnoter.core.errors import FootnoterError

MAX_BYTES = 1_000_000
MAX_PATH_CHARACTERS = 1000
_NAMES_SEARCHED = 5000
_FOLDERS_SEARCHED = 500
_NAMES_LISTED = 15


def read(folder: Path, path: str) -> str:
    with _explained("read", path):
        root = folder.resolve()
        file = _inside(root, path)
        if file.name.lower().split(".")[:2] == ["", "env"]:
            raise FootnoterError(
                "hidden_file", f"{path!r} may hold secrets, so tools can't read it. Open it yourself."
            )
        if file.is_dir():
            raise FootnoterError("not_a_file", f"{path!r} is a folder. {_listing(_names(root, file))}")
        if not file.exists():
            raise FootnoterError("file_not_found", f"There is no file {path!r}. {_suggestion(root, file)}")
        _require_regular(file, path)
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise FootnoterError(
            "file_too_large",
            f"{path!r} is over {MAX_BYTES:,} bytes. Upload it as a document and ask about it.",
        )
    text = _decode(data)
    if "\0" in text or text.startswith("%PDF-"):
        raise FootnoterError(
            "not_text", f"{path!r} is not a text file. Upload it as a document and ask about it."
        )
    return text


def lines_held(folder: Path, path: str) -> str:
    """The file's text, ready for another line. Empty if there is no such file."""
    try:
        text = read(folder, path)
    except FootnoterError as error:
        if error.code == "file_not_found":
            return ""
        raise
    return text if not text or text.endswith("\n") else f"{text}\n"


def write(
    folder: Path,
    path: str,
    content: str,
    protected: Sequence[Path] = (),
    room: Callable[[int], AbstractContextManager[object]] = nullcontext,
) -> bool:
    """Returns whether it replaced a file. `protected` are files and folders inside `folder` to leave alone.

    `room` is told by how many bytes the folder grows, and surrounds the writing.
    """
    data = content.encode(errors="replace")
    if len(data) > MAX_BYTES:
        raise FootnoterError(
            "file_too_large", f"The content is over {MAX_BYTES:,} bytes. Split it into several files."
        )
    with _explained("write", path):
        root = folder.resolve()
        file = _inside(root, path)
        # Both as asked for and as resolved, since a link can lead to a hidden file or be one.
        asked = Path(os.path.relpath(root / path, root)).parts if (root / path).is_relative_to(root) else ()
        if any(part.startswith(".") and part != ".." for part in (*asked, *file.relative_to(root).parts)):
            raise FootnoterError(
                "hidden_file",
                f"{path!r} is hidden, so tools can't write it. Use a name without a leading dot.",
            )
        for kept in map(Path.resolve, protected):
            if file.is_relative_to(kept) and not root.is_relative_to(kept):
                raise FootnoterError(
                    "protected_file",
                    f"{path!r} is part of Footnoter's set-up or data, so tools can't write it. Use another name.",
                )
        if file == root or file.is_dir():
            raise FootnoterError("not_a_file", f"{path!r} is a folder. Give a file's name.")
        if existed := file.exists():
            _require_regular(file, path)
            if not os.access(file, os.W_OK):
                raise FootnoterError("file_read_only", f"{path!r} is read-only. Use another name.")
        with room(len(data) - (file.stat().st_size if existed else 0)):
            _put(file, data, existed)
    return existed


def _put(file: Path, data: bytes, existed: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    # A failed write leaves the old file whole.
    draft = file.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(data)
        if existed:
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(verb: str, path: str) -> Iterator[None]:
    try:
        yield
    # Before Python 3.13, a loop of links raises RuntimeError.
    except (OSError, RuntimeError, UnicodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not a usable path"
        raise FootnoterError("file_unusable", f"Can't {verb} {path!r}: {reason}. Try another path.") from None


def _inside(root: Path, path: str) -> Path:
    if not path.strip() or "\0" in path or len(path) > MAX_PATH_CHARACTERS:
        raise FootnoterError(
            "invalid_path",
            f"Give a file's name, such as 'notes.txt', in at most {MAX_PATH_CHARACTERS:,} characters.",
        )
    file = (root / path).resolve()
    # Resolving stops early at a loop of links, and may leave a later link unfollowed.
    unresolved = file != file.resolve()
    if unresolved or not file.is_relative_to(root) or path.startswith("~/"):
        raise FootnoterError(
            "outside_folder",
            f"{path!r} is outside the working folder. Give a path inside it, such as 'notes.txt'.",
        )
    return file


def _require_regular(file: Path, path: str) -> None:
    if not file.is_file():
        raise FootnoterError("not_a_file", f"{path!r} is not an ordinary file. Name a text file.")


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    # UTF-16 without a mark shows in Latin text as a zero in every other byte.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4 and min(even, odd) <= len(data) / 50:
        return data.decode("utf-16-le" if odd > even else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _names(root: Path, start: Path) -> list[str]:
    """Visible files, nearest first, without following links to folders."""
    names: list[str] = []
    folders = [start]
    for folder in islice(folders, _FOLDERS_SEARCHED):
        _, inner, files = next(os.walk(folder), ("", [], []))
        names += [(folder / name).relative_to(root).as_posix() for name in sorted(files) if name[0] != "."]
        folders += [
            folder / name for name in sorted(inner) if name[0] != "." and not (folder / name).is_symlink()
        ]
        if len(names) >= _NAMES_SEARCHED:
            break
    return names[:_NAMES_SEARCHED]


def _suggestion(root: Path, missing: Path) -> str:
    names = _names(root, root)

    def likeness(name: str) -> float:
        # Mostly by stem, or every .txt file would resemble every other.
        candidate = Path(name.lower())
        stems = difflib.SequenceMatcher(None, missing.stem.lower(), candidate.stem).ratio()
        return stems + 0.05 * (candidate.suffix == missing.suffix.lower())

    scores = {name: score for name in names if (score := likeness(name)) >= 0.65}
    if not scores:
        return _listing(names)
    ranked = sorted(scores, key=lambda name: -scores[name])
    closest = [name for name in ranked[:3] if scores[name] >= scores[ranked[0]] - 0.1]
    return f"Did you mean {' or '.join(map(repr, closest))}?"


def _listing(names: list[str]) -> str:
    if not names:
        return "The folder has no files."
    more = " and more" if len(names) > _NAMES_LISTED else ""
    return f"The folder holds {', '.join(map(repr, names[:_NAMES_LISTED]))}{more}."
