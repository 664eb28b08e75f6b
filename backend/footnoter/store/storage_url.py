"""Reads FOOTNOTER_STORAGE_URL. No message repeats the URL, in case a key was put in it."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from footnoter.core.errors import FootnoterError
from footnoter.store.bucket import Access, Bucket
from footnoter.store.objects import Folder, Objects

_BUCKET = re.compile(r"s3://([A-Za-z0-9][\w.-]*)((?:/(?!\.\.?(?:/|$))[^/?#@\x00-\x1f]+)*)/*", re.ASCII)
_FOLDER = re.compile(r"file://(?:localhost)?(/[^\x00]*)")


def open_objects(url: str, access: Access) -> Objects:
    """Connects to nothing yet."""
    if folder := _FOLDER.fullmatch(url):
        from urllib.request import url2pathname

        return Folder(Path(url2pathname(folder[1])))
    if not (bucket := _BUCKET.fullmatch(url)):
        raise _invalid(
            "FOOTNOTER_STORAGE_URL must look like file:///shared/folder or s3://bucket/prefix. "
            "Unset it to keep files in the data folder."
        )
    if not (access.access_key_id and access.secret_access_key):
        raise _invalid(
            "S3 needs both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. "
            "Footnoter uses no profile, and no role of the machine."
        )
    # These go into headers.
    sent = (access.access_key_id, access.session_token, access.region)
    if not all(re.fullmatch("[!-~]*", value or "") for value in sent):
        raise _invalid("AWS_ACCESS_KEY_ID, AWS_SESSION_TOKEN or AWS_REGION has a space or a stray character.")
    if access.endpoint and not _is_endpoint(access.endpoint):
        raise _invalid("AWS_ENDPOINT_URL must look like https://host:port, with no user or password in it.")
    return Bucket(bucket[1], bucket[2].lstrip("/"), access)


def _is_endpoint(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return bool(
            re.fullmatch(r"https?://[\w.:/\[\]-]+", address, re.ASCII) and parts.hostname and parts.port != 0
        )
    except ValueError:
        return False


def _invalid(detail: str) -> FootnoterError:
    return FootnoterError("invalid_setting", detail)
