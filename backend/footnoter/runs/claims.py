"""The right to go on with a run. Every write to its log checks it, so a process that lost it is fenced."""

import uuid
from dataclasses import dataclass, field

# Notices, each with a run's id: it has new events, and it was let go by its holder or taken from it.
GREW = "run_grew"
MOVED = "run_moved"


@dataclass(frozen=True)
class Claim:
    owner: str
    run_id: str
    holder: str
    # New each time that a run is taken up, even by the same process.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def columns(self) -> dict[str, str]:
        return {"holder": self.holder, "claim": self.token}
