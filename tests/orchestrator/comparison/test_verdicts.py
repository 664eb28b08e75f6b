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
