"""Files that tool results carry, as `attachments: [{filename, media_type, text}]`."""

from footnoter.core.errors import FootnoterError
from footnoter.core.results import Result

# Any other type, such as HTML from a third party's tool, is served as bytes.
_SERVED_TYPES = ("text/calendar", "text/csv", "text/markdown", "text/plain", "application/json")


def attachments_of(result: Result) -> dict[str, tuple[str, str]]:
    """Media type and text by file name. Of two with one name, the later stands."""
    found = {}
    for call in result.tool_calls:
        listed = call.data.get("attachments") if isinstance(call.data, dict) else None
        for item in listed if isinstance(listed, list) else ():
            if (
                isinstance(item, dict)
                and isinstance(item.get("filename"), str)
                and isinstance(item.get("text"), str)
            ):
                media_type = next(
                    (t for t in _SERVED_TYPES if t == item.get("media_type")), "application/octet-stream"
                )
                found[item["filename"]] = (media_type, item["text"])
    return found


def find_attachment(result: Result, filename: str) -> tuple[str, str]:
    attachments = attachments_of(result)
    if filename not in attachments:
        raise FootnoterError(
            "unknown_attachment",
            f"This run has no {filename!r}. It has: {', '.join(attachments) or 'no files'}.",
        )
    return attachments[filename]
