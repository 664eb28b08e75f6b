import csv

import pytest

from footnoter.cli.display import Display
from footnoter.core.results import Result
from tests.support.app import files_holding, ok, problem, streamed_answer

SPEC = "Plug: =Type L quokkamark [bold]\nWeight: 1731 g"
RULES = "The plug must be Type I.\nThe weight must not exceed 2.917 kg.\nThe wombatmark must be fitted."


@pytest.fixture
def result(api):
    api.upload("spec.pdf", SPEC)
    api.upload("rules.pdf", RULES)
    return api.ask("Does spec.pdf meet rules.pdf?", provider="extractive")


def test_the_table_exports_with_its_quotes_and_prints(api, result, capsys, monkeypatch):
    path = f"/runs/{result['run_id']}/comparison"
    plug, weight, _ = csv.DictReader(api.get(f"{path}.csv").content.decode("utf-8-sig").splitlines())
    assert plug["Stated"].startswith("'=Type L") and plug["Verdict"] == "Not met"
    assert (weight["Stated quote"], weight["Required in"]) == ("Weight: 1731 g", "rules.pdf")
    markdown = api.get(f"{path}.md").text
    assert result["answer"] in markdown and "“The plug must be Type I.”" in markdown

    Display().result(Result(**result))
    assert result["answer"] in capsys.readouterr().out
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "200")
    Display().result(Result(**result))
    drawn = capsys.readouterr().out
    assert "quokkamark [bold] [1]" in drawn and "Not met" in drawn and "| ---" not in drawn

    other = api.ask("What is the weight?", provider="extractive")
    assert problem(api.get(f"/runs/{other['run_id']}/comparison.csv"))[1] == "no_comparison"


def test_a_delete_empties_that_documents_cells_and_keeps_the_verdicts(api, result, data_dir):
    verdicts = [row["verdict"] for row in result["comparison"]["rows"]]
    for name, gone, kept in [
        ("spec.pdf", "quokkamark", "Wombatmark"),
        ("rules.pdf", "wombatmark", "Not met"),
    ]:
        ok(api.delete(f"/api/documents/{name}"))
        after = ok(api.get(f"/runs/{result['run_id']}"))
        assert not files_holding(gone, data_dir) and kept in after["answer"] and "1731 g" not in str(after)
        assert [row["verdict"] for row in after["comparison"]["rows"]] == verdicts
        assert all(after["answer"][c["start"] : c["end"]] == c["text"] for c in after["claims"])
        assert streamed_answer(api.events(after["run_id"])) == after["answer"]
