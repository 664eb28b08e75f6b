import pytest

from footnoter.agents.documents.absence import names_and_years, never_mentioned
from tests.support.library import MemoryLibrary


@pytest.mark.parametrize(
    ("question", "absent"),
    [
        ("What were the Italian sales in January? Reply in English.", []),
        ("What Is The Overall Turnover?", []),
        ("What were the sales in Norway in 2019?", ["Norway", "2019"]),
    ],
)
async def test_only_a_subject_that_is_missing_is_called_absent(question, absent):
    passages = await MemoryLibrary({"a.pdf": ["Sales in Italy were 40 in Jan 2024."]}).passages("doc-1")
    assert never_mentioned(names_and_years(question), passages, "a.pdf") == absent
