"""The public documents and questions in the folder that `--data` names."""

import json
from pathlib import Path

SETS = ("financebench", "mmlongbench")


def load_questions(data):
    """Each has `id`, `question`, `answer`, `pages`, `unanswerable`, `document`, and now `set` and `path`."""
    questions = []
    for name in SETS:
        for line in Path(data, name, "questions.jsonl").read_text(encoding="utf-8").splitlines():
            case = json.loads(line)
            questions.append(case | {"set": name, "path": Path(data, name, "pdfs", case["document"])})
    return questions


def held_out_questions(data):
    """The unanswerable questions, and the first 30 answerable ones about the same documents.

    The plain baseline takes minutes to read each further document on a CPU.
    """
    questions = load_questions(data)
    unanswerable = [case for case in questions if case["unanswerable"]]
    documents = {case["document"] for case in unanswerable}
    answerable = [case for case in questions if case["document"] in documents and not case["unanswerable"]]
    return answerable[:30] + unanswerable


def tuning_questions(data):
    """Those about any other document."""
    held_out = {case["document"] for case in held_out_questions(data)}
    return [case for case in load_questions(data) if case["document"] not in held_out]
