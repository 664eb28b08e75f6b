"""Who a call is for. The owner travels in the request's `_meta`, where no model can write."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from footnoter.core.errors import FootnoterError

OWNER_KEY = "footnoter/owner"
SECRET_KEY = "footnoter/secret"
ANONYMOUS = "anonymous"


@dataclass(frozen=True)
class Callers:
    trusted: bool
    secret: str | None = field(default=None, repr=False)
    required: bool = False

    @classmethod
    def trusting(cls) -> Self:
        """For a server in this process, which only our own code can call."""
        return cls(trusted=True)

    @classmethod
    def with_secret(cls, secret: str | None, required: bool = False) -> Self:
        """For a standalone server. Unless the secret is required, callers without it share one anonymous owner."""
        return cls(trusted=False, secret=secret, required=required)

    def owner(self, meta: Mapping[str, object] | None) -> str:
        meta = meta or {}
        if not self.trusted:
            if not (presented := meta.get(SECRET_KEY)) and not self.required:
                return ANONYMOUS
            # Also when this server has none: a caller with a secret counts on owners being kept apart.
            if not (self.secret and presented) or not hmac.compare_digest(
                _bytes(presented), _bytes(self.secret)
            ):
                raise FootnoterError(
                    "wrong_tool_secret",
                    "The tool server refused the secret. Give both sides the same FOOTNOTER_TOOL_SECRET.",
                )
        owner = meta.get(OWNER_KEY)
        return owner if isinstance(owner, str) and owner else ANONYMOUS


def _bytes(secret: object) -> bytes:
    return str(secret).encode(errors="surrogatepass")
