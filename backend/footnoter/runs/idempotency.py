"""A client's key for a request, so that sending it twice starts one run."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel
from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.store import idempotency as store


@dataclass(frozen=True)
class IdempotencyKey:
    text: str
    fingerprint: str

    @classmethod
    def of(cls, text: str | None, body: BaseModel) -> Self | None:
        if text is None:
            return None
        # Without defaults, so that a release that adds a field doesn't change it.
        canonical = json.dumps(body.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return cls(text, hashlib.sha256(canonical.encode()).hexdigest())

    def earlier_run(self, db: Connection, owner: str) -> str | None:
        if (used := store.find(db, owner, self.text)) is None:
            return None
        if used.fingerprint != self.fingerprint:
            raise FootnoterError(
                "idempotency_key_reused",
                f"This Idempotency-Key came with another body in the last {store.LIFETIME_HOURS} hours. "
                "Send that body again, or use a new key.",
            )
        return str(used.run_id)

    def keep(self, db: Connection, owner: str, run_id: str) -> None:
        store.add(db, owner, self.text, self.fingerprint, run_id)
