import pytest

from footnoter.agents.documents.focus import plainest_sentences
from footnoter.core.documents import Passage
from footnoter.core.words import subject_terms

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
