import random

from footnoter.orchestrator.planning.matching import NameIndex
from tests.support.library import MemoryLibrary

WORDS = ["italy", "japan", "kettle", "lease", "111"]
QUESTIONS = ["the italian kettle file", "japan-lease.pdf", "my lease", "the kettel report", "italy 111"]


def test_an_index_made_from_an_earlier_one_equals_a_new_one_and_leaves_that_alone():
    draw, library, documents, index = random.Random(0), MemoryLibrary(), {}, NameIndex({})

    def found(index):
        return [sorted((m.document.id, m.reason, m.certain) for m in index.match(q)) for q in QUESTIONS]

    for _ in range(60):
        documents, earlier, as_it_was = dict(documents), index, found(index)
        id = str(draw.randrange(6))
        status = draw.choice(["ready", "ready", "failed"])
        added = library.add(
            "-".join(draw.choices(WORDS, k=2)) + ".pdf", [], title=draw.choice(WORDS), status=status
        )
        documents[id] = added.model_copy(update={"id": id})
        documents.pop(str(draw.randrange(12)), None)
        index = NameIndex(documents, earlier)
        assert found(index) == found(NameIndex(documents))
        assert found(earlier) == as_it_was
    assert any(found(index))
