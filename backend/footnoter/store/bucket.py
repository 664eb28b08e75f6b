"""Files in S3, or in storage that speaks its protocol."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from footnoter.store.objects import CHUNK_BYTES, StorageError, escaped, unescaped

if TYPE_CHECKING:
    from obstore.store import S3Store

_CONNECT_SECONDS = 3
_ANSWER_SECONDS = 5
# The wait for an answer includes the sending.
_SENDING_SECONDS = 120
_QUICKLY_SENT_BYTES = 2**17
_PARTS_AT_ONCE = 3
# After a call that ran out of time, others fail at once for this long, so that waits don't add up.
_REST_SECONDS = 3
_REFUSALS = (
    "AccessDenied",
    "AuthorizationHeaderMalformed",
    "ExpiredToken",
    "InvalidAccessKeyId",
    "InvalidToken",
    "SignatureDoesNotMatch",
)


@dataclass(frozen=True)
class Access:
    endpoint: str | None = None
    region: str | None = None
    access_key_id: str | None = field(default=None, repr=False)
    secret_access_key: str | None = field(default=None, repr=False)
    session_token: str | None = field(default=None, repr=False)


class Bucket:
    folder = None

    def __init__(self, bucket: str, prefix: str, access: Access) -> None:
        if not (access.access_key_id and access.secret_access_key):
            raise ValueError("Without both keys, the client would ask the instance metadata service.")
        self.name = f"s3://{bucket}/{prefix}".rstrip("/")
        self._bucket, self._prefix, self._access = bucket, prefix, access
        self._resting_until = 0.0

    def put(self, key: str, source: Path) -> None:
        with source.open("rb") as file, self._explained():
            client = self._quick if source.stat().st_size <= _QUICKLY_SENT_BYTES else self._patient
            client.put(escaped(key), file, max_concurrency=_PARTS_AT_ONCE)

    def chunks(self, key: str) -> Iterator[bytes] | None:
        with self._explained():
            try:
                return self._read(self._quick.get(escaped(key)).stream(CHUNK_BYTES))
            except FileNotFoundError as error:
                if _code(error) == "NoSuchBucket":
                    raise
                return None

    def sizes(self, prefix: str) -> dict[str, int]:
        start = len(escaped(prefix)) + 1
        with self._explained():
            listed = self._quick.list(escaped(prefix)).collect()
        return {unescaped(each["path"][start:]): each["size"] for each in listed}

    def copy(self, prefix: str, to: str) -> None:
        for name in self.sizes(prefix):
            with self._explained():
                self._patient.copy(escaped(f"{prefix}/{name}"), escaped(f"{to}/{name}"))

    def remove(self, prefix: str) -> None:
        if keys := [escaped(f"{prefix}/{name}") for name in self.sizes(prefix)]:
            with self._explained():
                self._patient.delete(keys)

    def _read(self, stream: Iterator[bytes]) -> Iterator[bytes]:
        with self._explained():
            yield from map(bytes, stream)

    @cached_property
    def _quick(self) -> "S3Store":
        return self._client(_ANSWER_SECONDS)

    @cached_property
    def _patient(self) -> "S3Store":
        return self._client(_SENDING_SECONDS)

    def _client(self, answer_seconds: float) -> "S3Store":
        from obstore.store import S3Store

        access: Any = {name: value for name, value in vars(self._access).items() if value}
        return S3Store(
            self._bucket,
            prefix=self._prefix or None,
            config=access,
            client_options={
                "allow_http": (self._access.endpoint or "").startswith("http://"),
                "connect_timeout": timedelta(seconds=_CONNECT_SECONDS),
                "read_timeout": timedelta(seconds=answer_seconds),
                # A large file may take long, so long as it keeps coming.
                "timeout": timedelta(hours=1),
            },
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=_CONNECT_SECONDS)},
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The client's own words are left out, since S3 repeats the key and the token in its refusals."""
        from obstore.exceptions import BaseError

        if time.monotonic() < self._resting_until:
            raise self._unreachable()
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            if "TimedOut" in str(error):
                self._resting_until = time.monotonic() + _REST_SECONDS
            raise self._fault(error) from None

    def _fault(self, error: Exception) -> StorageError:
        from obstore.exceptions import PermissionDeniedError, UnauthenticatedError

        code = _code(error)
        if code == "NoSuchBucket":
            fix = "Create it, or correct FOOTNOTER_STORAGE_URL."
            return StorageError(f"There is no bucket {self._bucket!r}. {fix}", may_pass=False)
        if isinstance(error, PermissionDeniedError | UnauthenticatedError) or code in _REFUSALS:
            fix = "Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and the bucket's policy."
            return StorageError(f"{self.name} refused access ({code or 'denied'}). {fix}", may_pass=False)
        if "redirect" in str(error).lower():
            return StorageError(f"{self.name} is in another region. Set AWS_REGION.", may_pass=False)
        if code:
            return StorageError(f"{self.name} failed with {code}. Check the storage, then try again.")
        return self._unreachable()

    def _unreachable(self) -> StorageError:
        return StorageError(f"{self.name} doesn't answer. Check that it is running, and AWS_ENDPOINT_URL.")


def _code(error: Exception) -> str | None:
    found = re.search(r"<Code>([A-Za-z.]{1,60})</Code>", str(error))
    return found[1] if found else None
