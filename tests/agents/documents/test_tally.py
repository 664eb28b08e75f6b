import pytest

from tests.support.library import MemoryLibrary
from tests.support.model import plan_reply, small_model
from tests.support.orchestration import ask

PAGES = [
    "The pump was serviced. A spare PUMP is in store.\n\nTable 1: Spares",
    "Pumping stopped in May.\n\nTable 2: Stops\n\nSee Table 1 for the WHO list, who knows.",
    "The pump\nhouse was painted.\n\nFigure 1. The pump house",
]


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ('How many times does "pump" appear?', "appears 4 times, on 2 pages (1, 3)"),
        ("How often is the phrase 'pump house' mentioned?", "appears 2 times, on page 3"),
        ("How many times does WHO appear in the report?", "appears 1 time, on page 2"),
        ("Which pages mention the turbine?", "does not appear"),
        ("How many tables are there?", "2 numbered tables"),
        ("How many pages does the report have?", "3 pages"),
    ],
)
async def test_code_counts_over_every_page(question, said):
    library = MemoryLibrary({"log.pdf": PAGES})
    model = small_model(plan_reply("internal_agent"))
    result = (await ask(question, model, library=library, ticked=["log.pdf"])).result
    assert said in result.answer and result.coverage[0].complete
    assert result.claims[0].source == "tool"
