import pytest

from footnoter.agents.documents.languages import language_of
from tests.support.library import MemoryLibrary
from tests.support.model import plan_reply, small_model
from tests.support.orchestration import ask


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How long is the warranty?", "English"),
        ("Quanto dura la garanzia del bollitore?", "Italian"),
        ("Wie lange ist die Garantie?", "German"),
        ("保証期間はどのくらいですか", "Japanese"),
        ("Какой срок гарантии?", "Russian"),
        ("CEI 23-50", None),
        ("Non-GAAP earnings per share", None),
        ("When did Smith die?", None),
        ("Who founded Los Alamos?", None),
        ("", None),
    ],
)
def test_language_of(text, language):
    assert language_of(text) == language


async def test_a_question_finds_a_passage_in_another_language():
    library = MemoryLibrary(
        {"scheda.pdf": ["Il cavo è di gomma.", "La garanzia del bollitore dura 24 mesi."]}
    )
    model = small_model(plan_reply("internal_agent"), "Quanto dura la garanzia?")
    result = (await ask("How long is the warranty?", model, library=library, ticked=["scheda.pdf"])).result
    assert [citation.page for citation in result.citations] == [2]
