"""The library's limits."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class LibraryConfig:
    data_dir: Path
    max_upload_mb: float = 200
    max_pages: int = 5000
    max_unpacked_mb: float = 1000
    ocr: bool = True
    parse_timeout_seconds: float = 300
    parse_memory_mb: int = 1024
    parse_workers: int = 2
