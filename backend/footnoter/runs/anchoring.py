"""Keeps stored citations and evidence on their words when a page's text is replaced."""

import json
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from footnoter.library.respelling import find_again
from footnoter.store import runs as store


def anchor_quotes(db: Connection, document_id: str, pages: Mapping[int, str]) -> None:
    """`pages` holds the new text. Boxes stay as they are, and so does a quote that the page no longer has."""

    def anchored(item: dict[str, Any]) -> dict[str, Any]:
        key = "quote" if "quote" in item else "text"
        if item.get("document_id") == document_id and item.get("page") in pages and item.get(key):
            text = pages[item["page"]]
            if span := find_again(text, item[key], item.get("start", 0)):
                return item | {"start": span[0], key: text[span[0] : span[1]]}
        return item

    def rewritten(body: str) -> str:
        if document_id not in body:
            return body
        return json.dumps(json.loads(body, object_hook=anchored), ensure_ascii=False, separators=(",", ":"))

    for run in store.runs_quoting(db, document_id):
        store.rewrite_events(db, run.id, rewritten)
        if run.result:
            store.update_run(db, run.id, result=rewritten(run.result))
