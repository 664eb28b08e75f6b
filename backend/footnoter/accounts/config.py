"""The settings that concern accounts."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from footnoter.store.objects import Folder, Objects
from footnoter.store.workspaces import Workspaces

_RUNS_PER_MINUTE = 120
_QUOTA_MB = 2000


@dataclass(frozen=True)
class AccountsConfig:
    """A limit of 0 is no limit. One that is None has its default with accounts, and is off without."""

    data_dir: Path
    auth: Literal["none", "accounts"] = "accounts"
    signup: Literal["closed", "open"] = "closed"
    jwt_secret_key: str | None = field(default=None, repr=False)
    jwt_expire_minutes: float = 1440
    logins_per_minute: int = 10
    registrations_per_hour: int = 30
    runs_per_minute: int | None = None
    quota_mb: float | None = None
    # None is the data folder.
    objects: Objects | None = None

    @property
    def on(self) -> bool:
        return self.auth == "accounts"

    @property
    def run_limit(self) -> int:
        return _RUNS_PER_MINUTE * self.on if self.runs_per_minute is None else self.runs_per_minute

    @property
    def quota_bytes(self) -> int | None:
        megabytes = _QUOTA_MB * self.on if self.quota_mb is None else self.quota_mb
        return round(megabytes * 2**20) if megabytes else None

    @property
    def workspaces(self) -> Workspaces:
        return Workspaces(self.objects or Folder(self.data_dir))

    def standalone_databases(self) -> list[Path]:
        """Those of `footnoter tool-server`, where it shares this data folder."""
        return sorted((self.data_dir / "tool-servers").glob("*.db"))
