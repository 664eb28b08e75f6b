import pytest

from footnoter.agents.documents.focus import named_rows, plainest_sentences
from footnoter.core.documents import Passage
from footnoter.core.words import subject_terms, terms

PAGE = "Guests must sign the book on arrival. The kiln is fired on Thursdays. It reaches 1260 degrees.\nKiln 12 14"
PASSAGE = Passage("id", "rules.pdf", 1, 100, 100 + len(PAGE), PAGE)


class Near:
    def __init__(self, phrase):
        self.phrase = phrase

    async def closeness(self, query, texts):
        return [0.8 * (self.phrase in text) for text in texts] if self.phrase else []


async def focus(question, phrase):
    return await plainest_sentences(question, subject_terms(question), [PASSAGE], Near(phrase))


async def test_a_pointed_question_gets_its_sentence_with_the_one_that_it_refers_to():
    [sentence] = await focus("How hot does the kiln get?", "1260")
    assert sentence.text == "The kiln is fired on Thursdays. It reaches 1260 degrees."
    assert PAGE[sentence.start - 100 : sentence.end - 100] == sentence.text


@pytest.mark.parametrize(
    ("question", "phrase"),
    [
        ("List all the kiln rules", "1260"),
        ("How many kiln firings?", "Kiln 12"),
        ("How hot does it get?", None),
    ],
    ids=["a broad question", "a table row", "no embeddings"],
)
async def test_whole_passages_are_read_otherwise(question, phrase):
    assert await focus(question, phrase) == []


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("What is the depth of Lake Iseo?", ["Iseo"]),
        ("Which lake is deepest?", ["Lake"]),
        ("What is the mean?", ["Lake"]),
    ],
)
def test_only_the_named_row_is_read_and_it_keeps_its_header(question, labels):
    text = "Lake\tDepth (m)\nComo\t425\nIseo\t251\nGarda\t346"
    read = named_rows(question, terms(question), Passage("d", "lakes.pdf", 1, 0, len(text), text))
    assert [part.text.split("\t")[0] for part in read] == labels
    assert all("Depth (m)" in part.context + part.text for part in read)
