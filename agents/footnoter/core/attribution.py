"""How a tool's structured result says where its text came from: which web pages, and which parts a model wrote."""

import re
from contextlib import suppress
from typing import Annotated
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field, ValidationError

from footnoter.core.schema import Schema

MAX_URL_CHARACTERS = 2_000
# Markdown makes a link of a bare address, whatever is escaped in it.
BARE_ADDRESS = re.compile(r"(?i)((?:https?(?::|&[#\w]+;)|www\.|[\w.+-]{1,64}@)[^\s`]+)")


def web_address(text: str) -> str | None:
    """`text` as an http(s) URL that can stand in Markdown, or None if it is anything else."""
    text = text.strip()
    with suppress(ValueError):
        parts = urlsplit(text)
        # A user name before the host makes an address look like another site's.
        is_plain = parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc
        if is_plain and text.isprintable() and len(text) <= MAX_URL_CHARACTERS:
            return quote(text, safe="%/:?#@!$&'+,;=")
    return None


def _checked(text: str) -> str:
    if (address := web_address(text)) is None:
        raise ValueError("must be an http or https address")
    return address


class WebSource(Schema):
    url: Annotated[str, AfterValidator(_checked)]
    title: str = ""
    text: str = Field(description="What the result's text takes from that page, word for word.")


class Attributed(Schema):
    """The base of a result whose text draws on web pages, or was partly written by a model."""

    sources: list[WebSource] = []
    model_written: list[str] = Field(default=[], description="The passages of the text that a model wrote.")


def attribution_of(data: object) -> Attributed:
    """Empty for a result that says nothing of the kind, or uses these names for something else."""
    if isinstance(data, dict):
        with suppress(ValidationError):
            return Attributed.model_validate({k: data[k] for k in Attributed.model_fields if k in data})
    return Attributed()
