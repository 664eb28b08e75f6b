"""Model files from a local folder, the Hugging Face cache or the hub, in that order."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from footnoter.core.errors import FootnoterError
from footnoter.core.model import JsonObject

OnFraction = Callable[[float], None]


class ModelFiles:
    """The files of one model, named by a folder or by a hub name such as `owner/model`."""

    def __init__(self, name: str) -> None:
        self.name = name
        path = Path(name).expanduser()
        self.folder = path if os.path.isdir(path) else None  # noqa: PTH112 - never raises on odd names

    def on_disk(self, filename: str) -> Path | None:
        """The file if it is already here. Never uses the network."""
        if self.folder:
            path = self.folder / filename
            return path if path.is_file() else None
        from huggingface_hub import try_to_load_from_cache

        with self._explained():
            found = try_to_load_from_cache(self.name, filename)
        return Path(found) if isinstance(found, str) else None

    def listing(self) -> list[str]:
        if self.folder:
            return sorted(path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*"))
        from huggingface_hub import list_repo_files

        with self._explained():
            return sorted(list_repo_files(self.name))

    def fetch(self, filename: str, on_fraction: OnFraction = lambda _: None) -> Path:
        if path := self.on_disk(filename):
            return path
        if self.folder:
            raise unavailable(f"{self.folder} has no {filename}. Point to a complete model folder.")
        from huggingface_hub import hf_hub_download

        with self._explained():
            return Path(hf_hub_download(self.name, filename, tqdm_class=_reporting_bar(on_fraction)))

    def config(self, filename: str) -> JsonObject:
        """Empty unless the file is already here."""
        path = self.on_disk(filename)
        return json.loads(path.read_bytes()) if path else {}

    def tokenizer(self) -> Any:
        """One that neither pads nor truncates."""
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.fetch("tokenizer.json")))
        tokenizer.padding = None
        tokenizer.truncation = None
        return tokenizer.compile()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from huggingface_hub.errors import HFValidationError

        try:
            yield
        except HFValidationError as error:
            raise unavailable(
                f"{self.name} is neither an existing path nor a hub name like owner/model."
            ) from error
        # The hub client raises its own errors, its HTTP library's and the file system's.
        except Exception as error:
            raise unavailable(f"{self.name} could not be downloaded: {_cause_and_fix(error)}") from error


def unavailable(detail: str) -> FootnoterError:
    return FootnoterError("provider_unavailable", detail)


def _cause_and_fix(error: BaseException) -> str:
    for link in (error, error.__cause__):
        status = getattr(getattr(link, "response", None), "status_code", None)
        if status in (401, 403, 404):
            return (
                f"the hub answered {status}. Check the name, set HF_TOKEN if the model is gated, "
                "or give the path of a local copy."
            )
    reason = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
    return f"{reason}. Check the network and free disk space, or give the path of a local copy."


def _reporting_bar(on_fraction: OnFraction) -> Any:
    """A progress bar class for the hub client that reports instead of drawing."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]
            self._received = options.get("initial") or 0

        def update(self, n: float | None = 1) -> None:
            self._received += n or 0
            if self.total:
                on_fraction(min(1.0, self._received / self.total))

    return Bar
