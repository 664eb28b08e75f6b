import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from footnoter.core.pages import Heading, Page, Table
from footnoter.library.passages import cut_passages
from footnoter.library.search import Searcher
from footnoter.store import documents, keywords, vectors
from tests.support.embedder import WordEmbedder


class Reranker:
    """Likes the texts that say "indeed"."""

    def __init__(self, ready=True):
        self.ready, self.seen = ready, []

    def score(self, query, texts):
        self.seen += texts
        return [9.0 if "indeed" in text else -9.0 for text in texts]


class Shelf:
    def __init__(self, database):
        self.database, self.index = database, vectors.VectorIndex(database)
        self.embedder, self.reranker = WordEmbedder(), Reranker()
        self.searcher = Searcher(database, self.index, self.embedder, self.reranker)
        self._numbers = itertools.count()

    def add(self, *pages, owner="local", embedded=True):
        pages = [Page(page) if isinstance(page, str) else page for page in pages]
        name = f"d{next(self._numbers)}"
        row = documents.DocumentRow(name, owner, name, 1, "application/pdf", f"{name}.pdf", 0.0)
        cuts = cut_passages(pages)
        texts = [pages[cut.page - 1].text[cut.start : cut.end] for cut in cuts]
        with self.database.writing() as connection:
            documents.insert(connection, row)
            ids = documents.insert_text(connection, row, pages, cuts)
            keywords.add(connection, owner, zip(ids, cuts, texts, strict=True))
            if embedded:
                vectors.put(connection, owner, "words", ids, self.embedder.embed_queries(texts))
                documents.update(connection, name, embedding_model="words")
        self.index.invalidate(owner)
        return name

    def search(self, query, ids=None, limit=10, rerank=False):
        return self.searcher.search("local", query, ids, limit, rerank)

    def pages(self, query, **options):
        return list(dict.fromkeys(passage.page for passage in self.search(query, **options)))


@pytest.fixture
def shelf(database):
    return Shelf(database)


def test_a_code_beats_its_neighbours_whatever_the_reranker_likes(shelf):
    shelf.add(
        "CEI 23-16 indeed, 50", "CEI 50-23 indeed", "The plug of this kettle is sold under CEI 23-50 in shops"
    )
    assert shelf.pages("CEI 23-50", rerank=True)[0] == 3


def test_scripts_without_spaces_are_found(shelf):
    shelf.add("保証期間は二年です", "電源電圧は100ボルトです", "产品重量为两公斤", embedded=False)
    assert (shelf.pages("電圧は何ボルト？")[0], shelf.pages("重量")) == (2, [3])


def test_a_passage_is_found_by_its_section_and_its_table_header(shelf):
    rows = "Model\tWattage\n" + "\n".join(f"Kettle number {n}\t{n}" for n in range(90))
    shelf.add(
        Page("Warranty\nIt begins on the day of sale.", headings=[Heading(0, "Warranty")]),
        "It ends after two years.",
        Page(rows, headings=[Heading(0, "Range")], tables=[Table(0, len(rows), "Model\tWattage")]),
        embedded=False,
    )
    assert sorted(shelf.pages("warranty")) == [1, 2]
    assert any("number 89" in passage.text for passage in shelf.search("wattage"))


def test_a_running_header_says_nothing_inside_its_document_but_picks_it_from_others(shelf):
    topics = [
        "report of Acme Holdings Acme",
        *(f"notes on topic{c}" for c in "abcdefg"),
        "we employ many welders",
    ]
    shelf.add("we employ many welders")
    acme = shelf.add(*(f"Acme Holdings\n{topic}" for topic in topics))
    assert shelf.pages("Acme Holdings welders", ids=[acme])[0] == 9
    assert shelf.embedder.seen[-1] == "welders"
    for n in range(3):
        shelf.add(*(f"other matters {n}" for _ in range(9)))
    assert shelf.search("Acme Holdings welders")[0].document_id == acme


def test_a_page_is_named_by_position_or_by_label(shelf):
    shelf.add(
        Page("Preface, see page 3", "i"), Page("Thanks", "ii"), *(Page("Text", str(n)) for n in (1, 2, 3, 4))
    )
    assert shelf.pages("What is on page 3?")[:2] == [3, 5]
    assert (shelf.pages("page ii")[0], shelf.pages("the last page")[0]) == (2, 6)


def test_a_page_is_named_by_the_number_at_its_foot(shelf):
    shelf.add(
        "Cover", "Contents", "Prices\nrise by 2", "One\n1", "Two\n- 2 -", "Three\nPage 3 of 3", embedded=False
    )
    assert shelf.pages("page 2") == [2, 5]
    assert shelf.pages("page 40") == []


def test_a_page_is_turned_in_the_document_that_fits(shelf):
    shelf.add("Toasters", "Crumbs", embedded=False)
    kettles = shelf.add("Kettles", "Limescale", embedded=False)
    assert [(p.document_id, p.page) for p in shelf.search("kettles, page 2")] == [(kettles, 2), (kettles, 1)]


def test_a_caption_beats_a_mention(shelf):
    shelf.add(
        "Table 3 shows results, and what Fig. 2 and section 4.2 show",
        "Table 3.1: Results",
        "Some words\nTable 3: Weights",
        "Figure 2. A kettle",
        Page("4.2 Cleaning\nUse vinegar.", headings=[Heading(0, "4.2 Cleaning")]),
    )
    asked = ("What results does table 3 show?", "what does fig. 2 show", "What does section 4.2 show?")
    assert [shelf.pages(query)[0] for query in asked] == [3, 4, 5]


def test_the_glossary_finds_what_is_printed_in_other_words(shelf):
    sheet = "Balance Sheets\nTotal current assets 9\nTotal current liabilities 3"
    shelf.add("Research and development cost 4", sheet, "Our staff", embedded=False)
    assert (shelf.pages("R&D"), shelf.pages("What is the quick ratio?")) == ([1], [2])


def test_a_document_without_vectors_is_not_ranked_below_the_others(shelf):
    shelf.add("Otters swim", "Beavers build")
    new = shelf.add("Otters hold hands", embedded=False)
    best, second = shelf.search("otters hands")[:2]
    assert (best.document_id, best.similarity) == (new, None) and second.similarity > 0


def test_additions_deletions_and_owners_are_respected(shelf):
    theirs = shelf.add("Otters", owner="guest")
    assert shelf.search("otters") == shelf.search("otters page 1", [theirs]) == []
    first = shelf.add("Otters")
    assert [p.document_id for p in shelf.search("otters")] == [first]
    with shelf.database.writing() as connection:
        keywords.remove(connection, first)
        documents.delete(connection, first)
    second = shelf.add("Otters")
    assert [p.document_id for p in shelf.search("otters")] == [second]


def test_reranking_happens_only_when_asked_and_reads_only_the_best(shelf):
    shelf.add(*["Otters swim"] * 5, "Otters swim indeed", *["Otters swim in many other places"] * 40)
    assert shelf.pages("otters swim")[0] == 1 and not shelf.reranker.seen
    assert shelf.pages("otters swim", limit=1, rerank=True) == [6]
    assert len(shelf.reranker.seen) == 16
    assert shelf.searcher.relevance("otters", ["indeed", "no"]) == [9, -9]


@pytest.mark.parametrize("fault", [{"ready": False}, {"score": lambda *_: 1 / 0}, {"score": lambda *_: []}])
def test_search_keeps_its_order_when_the_reranker_has_no_answer(shelf, fault):
    shelf.add("Otters swim", "Otters swim indeed")
    vars(shelf.reranker).update(fault)
    assert shelf.search("otters swim", rerank=True) == shelf.search("otters swim")
    assert shelf.searcher.relevance("otters", ["indeed"]) == []


def test_no_query_is_syntax(shelf):
    shelf.add("Filler", "Table 1: page 2")

    @settings(suppress_health_check=[HealthCheck.too_slow])
    @given(st.text(st.characters()) | st.text('"*():^-+{} ANDORpage table12\x00\u0301'))
    def check(query):
        assert 1 in shelf.pages(f"filler {query}")

    check()
