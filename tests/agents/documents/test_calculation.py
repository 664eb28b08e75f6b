import pytest

from footnoter.agents.documents.formulas import formula_in
from tests.support.library import MemoryLibrary
from tests.support.model import Always, ScriptedModel, plan_reply, small_model, text_of
from tests.support.orchestration import ask

PLAN = plan_reply("internal_agent")


def accounts(revenue="1,250"):
    return [
        "Income statement (in millions)\n\t2024\t2023\n"
        f"Total revenue\t{revenue}\t1,000\nGross profit\t500\t380\nNet income\t(40)\t55",
        "Balance sheet (in millions)\n\t2024\t2023\n"
        "Total current assets\t300\t280\nTotal current liabilities\t120\t140",
    ]


async def answer(question, model, **files):
    library = MemoryLibrary({f"{name}.pdf": pages for name, pages in (files or {"acme": accounts()}).items()})
    ticked = [document.filename for document in (await library.documents()).values()]
    return (await ask(question, model, library=library, ticked=ticked)).result


@pytest.mark.parametrize(
    ("question", "said", "rows"),
    [
        ("What were Acme's net sales in FY2023?", "1,000 (in millions)", ["Total revenue"]),
        ("What is the current ratio for 2024?", "300 / 120 = 2.5", ["Total current a", "Total current l"]),
        ("What is the gross margin in 2023?", "= 38%", ["Gross profit", "Total revenue"]),
        ("By what percentage did revenue grow from 2023 to 2024?", "= 25%", ["Total revenue"]),
        ("What is the change in net income from 2023 to 2024?", "= -95 (in millions)", ["Net income"]),
        ("What is the average revenue for 2023 and 2024?", "= 1,125", ["Total revenue"]),
    ],
)
async def test_code_answers_for_a_small_model_and_cites_the_inputs(question, said, rows):
    result = await answer(question, small_model(PLAN))
    quotes = [citation.quote for citation in result.citations if citation.document]
    assert said in result.answer
    assert len(quotes) == len(rows) and all(map(str.startswith, quotes, rows))
    assert "unsupported" not in {claim.source for claim in result.claims}


async def test_each_document_gives_its_own_figure():
    result = await answer(
        "What was revenue in 2024?", small_model(PLAN), acme=accounts(), zeta=accounts("990")
    )
    assert "1,250" in result.answer and "990" in result.answer
    assert [citation.document for citation in result.citations] == ["acme.pdf", "zeta.pdf"]


async def test_a_year_that_no_column_has_is_not_guessed():
    result = await answer("What is the current ratio for 2019?", small_model(PLAN))
    assert result.status == "not_found" and "2019" in result.answer


async def test_a_capable_model_has_the_calculator_do_its_sums():
    model = ScriptedModel(PLAN, "CALCULATE: Cost of sales = 1,250 - 500", "Cost of sales was 750 [3].")
    result = await answer("How much did the goods cost to make in 2024?", model)
    assert "1,250 - 500 = 750" in text_of(model.prompts[-1]) and "CALCULATE" not in result.answer
    assert [c.tool or c.quote.split("\t")[0] for c in result.citations] == [
        "calculator",
        "Total revenue",
        "Gross profit",
    ]


async def test_an_input_that_no_source_holds_is_refused():
    model = ScriptedModel(PLAN, "CALCULATE: Cost = 1,250 - 777", "NOT_FOUND")
    result = await answer("How much did the goods cost to make in 2024?", model)
    assert "777 stands in no source" in text_of(model.prompts[-1]) and result.status == "not_found"


@pytest.mark.parametrize(
    "question",
    [
        "What was the gross margin in Q3 2024?",
        "What was the gross margin of the cloud segment in 2024?",
        "What is the non-GAAP operating margin for 2024?",
        "What was the change in revenue in Europe from 2023 to 2024?",
        "What drove the increase in revenue in 2024?",
        "Why was there an increase in revenue in 2024?",
        "What is the compound annual growth rate of revenue from 2020 to 2024?",
        "What is " + "1 a to " * 2800,
    ],
    ids=lambda question: question[:60],
)
def test_no_formula_drops_a_part_of_the_question(question):
    assert formula_in(question, "acme.pdf") is None


def test_the_documents_name_and_how_to_answer_narrow_nothing():
    question = (
        "What is Blue Lake's year-over-year change in cost of sales from FY2023 to FY2024 (in percent)?"
    )
    assert formula_in(question, "BLUELAKE_10K.pdf").name == "Change in cost of sales"


@pytest.mark.parametrize(
    ("question", "pages"),
    [
        ("What were other current assets in 2024?", accounts()),
        ("What was revenue in 2024?", ["Sales\n\tQ1 2024\tQ1 2023\nRevenue\t300\t280"]),
    ],
)
async def test_a_neighbouring_cell_is_not_the_answer(question, pages):
    result = await answer(question, small_model(PLAN, "It is not stated."), acme=pages)
    assert result.status == "not_found"


async def test_a_model_that_only_asks_for_the_sum_still_gives_it_once():
    model = ScriptedModel(PLAN, Always("CALCULATE: Cost of sales = 1,250 - 500"))
    result = await answer("How much did the goods cost to make in 2024?", model)
    assert result.answer.count("= 750") == 1
