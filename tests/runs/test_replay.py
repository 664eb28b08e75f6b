"""`format_1.jsonl` holds two runs as format 1 stored them. It never changes: every release must read it."""

from itertools import groupby
from pathlib import Path

from footnoter.runs.replay import read_event, result_so_far

LINES = Path(__file__).with_name("format_1.jsonl").read_text(encoding="utf-8").splitlines()


def test_runs_stored_in_format_1_replay_to_their_results():
    question, task = (list(run) for _, run in groupby(map(read_event, LINES), lambda event: event.run_id))
    for *events, finished in (question, task):
        replayed = result_so_far(events)
        assert (replayed.answer, replayed.tool_calls) == (finished.result.answer, finished.result.tool_calls)
    assert question[-1].result.citations[0].quote == "Warranty: 24 months"
    assert [event.decision for event in task if event.type == "approval_decided"] == ["approve"]
