from pathlib import Path

import pytest

from tests.support.library import MemoryLibrary
from tests.support.orchestration import ask

LINES = Path(__file__).with_name("verdicts.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.replace("\\n", "\n").replace("\\t", "\t").split(" | ") for line in LINES if line[0] != "#"]


@pytest.mark.parametrize(("rule", "statement", "right"), CASES)
async def test_one_rule_against_one_statement(rule, statement, right):
    library = MemoryLibrary({"rules.pdf": [rule], "spec.pdf": [f"Acme laptop\n\n{statement}"]})
    rows = (await ask("Does spec.pdf meet rules.pdf?", library=library)).result.comparison.rows
    assert rows[0].verdict in right.split(), rows


async def only_row(rule, document):
    library = MemoryLibrary({"rules.pdf": [rule], "spec.pdf": [document]})
    (row,) = (await ask("Does spec.pdf meet rules.pdf?", library=library)).result.comparison.rows
    return row


async def test_a_title_with_a_colon_and_a_model_number_still_names_the_product():
    document = "Halden Pumps: quotation for the DW-400\n\nFlow rate: 108 m³/h"
    assert (
        await only_row("The pump shall deliver a flow rate of at least 25 l/s.", document)
    ).verdict == "met"


async def test_a_rule_that_is_a_long_run_of_figures_is_not_paired_figure_by_figure():
    figures = "1 kg, " * 40
    row = await only_row(f"The weight must be {figures}", f"Acme laptop\n\nWeight: {figures}")
    assert row.verdict == "unclear"
    assert "too many figures" in row.reason
