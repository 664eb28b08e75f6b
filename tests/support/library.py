"""An in-memory `core.documents.Library`."""

import re
from datetime import UTC, datetime

from footnoter.core.documents import Document, Passage
from footnoter.core.words import terms

# Page texts of two small documents. A blank line ends a passage.
KETTLE = [
    "Brezza kettle specification\n\nRated voltage: 230 V\nRated power: 2200 W\nPlug: Type L, to CEI 23-50",
    "The kettle switches off within 15 seconds of boiling. The base is not suitable for immersion.",
    "The warranty lasts 24 months. Repairs are handled by the service centre in Bologna.",
]
COOKER = [
    "Hinata rice cooker specification\n\nRated voltage: 100 V\nRated power: 650 W\nPlug: Type A",
    "The cooker keeps rice warm for up to 12 hours. Repairs are handled by the service centre in Osaka.",
]
EXAMPLES = {"Italy-111.pdf": KETTLE, "japan-111.pdf": COOKER}
BOX = (0.1, 0.2, 0.9, 0.3)


class MemoryLibrary:
    """`files` maps file names to their pages' texts. Search counts shared words; there are no vectors."""

    def __init__(self, files=None):
        self._documents = {}
        self._passages = {}
        self.pages = {}
        for filename, pages in (files or {}).items():
            self.add(filename, pages)

    def add(self, filename, pages, **fields):
        id = f"doc-{len(self._documents) + 1}"
        sizes = {"pages": len(pages), "characters": sum(map(len, pages))}
        fields = {"status": "ready", "uploaded_at": datetime.now(UTC), **sizes, **fields}
        document = Document(id=id, filename=filename, **fields)
        # A new mapping, as from the real library: the planner keeps its index for as long as it is the same.
        self._documents = {**self._documents, id: document}
        self.pages[id] = list(pages)
        self._passages[id] = [
            Passage(id, filename, number, found.start(), found.end(), found.group())
            for number, text in enumerate(pages, 1)
            for found in re.finditer(r"\S.*?(?=\n\n|\Z)", text, re.DOTALL)
        ]
        return document

    def named(self, filename):
        (document,) = (each for each in self._documents.values() if each.filename == filename)
        return document

    async def documents(self):
        return self._documents

    async def search(self, query, document_ids=None, limit=10, rerank=False):
        asked = terms(query)
        passages = [passage for id in document_ids or self._passages for passage in self._passages[id]]
        scored = [(len(asked & terms(passage.text)), passage) for passage in passages]
        return [passage for score, passage in sorted(scored, key=lambda pair: -pair[0]) if score][:limit]

    async def passages(self, document_id):
        return list(self._passages[document_id])

    async def closeness(self, query, texts):
        return []

    async def relevance(self, query, texts):
        return []

    async def locate(self, document_id, page, start, end):
        return [BOX] if self.pages[document_id][page - 1][start:end] else []

    async def location(self, document_id, page, start):
        return None
