import openpyxl
import pytest

from footnoter.agents.documents.listing import states_the_count
from footnoter.agents.documents.scope import counted_things
from footnoter.agents.documents.tally import can_tally, tally
from footnoter.core.documents import Passage
from footnoter.library.formats import media_types
from footnoter.library.formats.reader import read
from footnoter.library.passages import cut_passages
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


@pytest.mark.parametrize(
    "question",
    [
        "How often does the fault occur?",
        "How many times did an outage occur in 2023?",
        'How many times does "pump" appear on page 3?',
        "How many times does the report mention pumps in section 2?",
        "How many tables are in the appendix?",
        "How many tables does the restaurant have?",
    ],
)
def test_events_and_parts_are_not_counted_as_words_of_the_whole(question):
    assert not can_tally(question)


async def test_a_subject_in_other_words_is_not_called_absent():
    library = MemoryLibrary({"log.pdf": PAGES})
    log = library.named("log.pdf")
    assert tally("Which pages mention servicing of pumps?", log, await library.passages(log.id)) is None


@pytest.mark.parametrize("text", ["Employees: 250", "Employees\t250\t240", "We have thirty (30) employees."])
async def test_a_stated_number_is_not_counted_as_one_item(text):
    assert states_the_count("employees", await MemoryLibrary({"a.pdf": [text]}).passages("doc-1"))


def test_a_measure_is_not_a_count():
    assert not counted_things("How many days are in the notice period?")


async def counted(question, path, media_type):
    pages = read(str(path), media_type, path.name, 100, 10)["pages"]
    library = MemoryLibrary()
    id = library.add(path.name, [page.text for page in pages], media_type=media_type).id
    library._passages[id] = [
        Passage(
            id,
            path.name,
            c.page,
            c.start,
            c.end,
            pages[c.page - 1].text[c.start : c.end],
            c.context,
            location=c.location,
        )
        for c in cut_passages(pages)
    ]
    return (await ask(question, library=library, ticked=[path.name])).result.answer


@pytest.mark.parametrize("rows", [3, 900])
async def test_a_csvs_rows_are_counted_with_their_repeats(tmp_path, rows):
    (path := tmp_path / "sales.csv").write_text("Sales\nItem,Price\n" + "Copper kettle,40\n" * rows)
    assert f"has {rows} rows" in await counted("How many rows are in sales.csv?", path, media_types.CSV)
    assert "no fixed pages" in await counted("How many pages are there?", path, media_types.CSV)


async def test_each_sheet_has_its_own_count(tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, 200), (book.create_sheet("Returns"), 2)):
        for row in [("Item", "Price"), *((f"Kettle {n}", 40) for n in range(rows))]:
            sheet.append(row)
    book.save(path := tmp_path / "sales.xlsx")
    said = await counted("How many rows does the spreadsheet have?", path, media_types.XLSX)
    assert "Sheet has 200 rows" in said and "Returns has 2 rows" in said
