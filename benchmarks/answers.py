"""Right, wrong and not found with a real model, and where the citations point: `python -m benchmarks.answers`."""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.datasets import held_out_questions, tuning_questions
from benchmarks.grading import is_right
from benchmarks.harness import add_model_arguments, settings_for
from footnoter.agents.documents.absence import is_refusal
from footnoter.core.results import Request
from footnoter.store.database import LOCAL_OWNER
from footnoter.wiring import open_services


def read_replies(path):
    lines = path.read_text(encoding="utf-8").splitlines() if path and path.exists() else []
    return {reply["id"]: reply for reply in map(json.loads, lines)}


async def answer(app, case):
    with case["path"].open("rb") as file:
        document = await app.library.add(LOCAL_OWNER, case["document"], file, wait="ready")
    request = Request(query=case["question"], selected_documents=[document.id])
    started = time.perf_counter()
    result = await app.runs.wait(LOCAL_OWNER, await app.runs.start(LOCAL_OWNER, request))
    seconds = time.perf_counter() - started
    cited = [citation for citation in result.citations if citation.document_id]
    pages = [await app.library.page_text(LOCAL_OWNER, document.id, citation.page) for citation in cited]
    return {
        "id": case["id"],
        "answer": result.answer,
        "status": result.status,
        "seconds": seconds,
        "citations": [
            {"page": citation.page, "quote": citation.quote, "verbatim": citation.quote in text}
            for citation, text in zip(cited, pages, strict=True)
        ],
    }


def mark(case, reply):
    """The peer has no status, so its wording decides, by the test that Footnoter puts to its own model."""
    declined = reply["status"] == "not_found" if "status" in reply else is_refusal(reply["answer"])
    if declined:
        return "not_found"
    return (
        "right"
        if not case["unanswerable"] and is_right(reply["answer"], case["answer"], case["question"])
        else "wrong"
    )


def report(name, cases, replies, verbose):
    cases = [case for case in cases if case["id"] in replies]
    marks = {case["id"]: mark(case, replies[case["id"]]) for case in cases}
    for case in cases if verbose else ():
        print(f"{marks[case['id']]}: {case['id']} {case['question']}")
        print(f"  gold {case['pages']}: {case['answer']}\n  {name}: {replies[case['id']]['answer']!r}")
    for label, unanswerable in (("answerable", False), ("unanswerable", True)):
        counts = Counter(marks[case["id"]] for case in cases if case["unanswerable"] == unanswerable)
        tally = ", ".join(f"{counts[kind]} {kind}" for kind in ("right", "wrong", "not_found"))
        print(f"{name}, {counts.total()} {label}: {tally}")
    return [case for case in cases if marks[case["id"]] == "right"]


def report_citations(right, replies):
    cited = [replies[case["id"]]["citations"] for case in right]
    quotes = [citation["verbatim"] for citations in cited for citation in citations]
    on_gold = sum(
        any(c["page"] in case["pages"] for c in own) for case, own in zip(right, cited, strict=True)
    )
    print(
        f"right answers: {sum(quotes)}/{len(quotes)} quotes verbatim, {on_gold}/{len(right)} cite a gold page"
    )
    print(f"median {statistics.median(reply['seconds'] for reply in replies.values()):.1f} s a question")


async def main(arguments):
    cases = (tuning_questions if arguments.tuning else held_out_questions)(arguments.data)
    cases = [case for case in cases if not arguments.only or case["id"] in arguments.only]
    if waiting := [case for case in cases if case["id"] not in read_replies(arguments.out)]:
        with tempfile.TemporaryDirectory() as folder:
            async with open_services(settings_for(arguments, arguments.data_dir or folder)) as app:
                await (await app.models.choose()).load(lambda *_: None)
                for case in waiting:
                    reply = await answer(app, case)
                    with arguments.out.open("a", encoding="utf-8") as out:
                        print(json.dumps(reply), file=out)
    replies = read_replies(arguments.out)
    report_citations(report("Footnoter", cases, replies, arguments.verbose), replies)
    if arguments.plain:
        report("plain", cases, read_replies(arguments.plain), arguments.verbose)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--out", type=Path, required=True, help="JSONL; a run goes on from what it holds")
    parser.add_argument("--plain", type=Path, help="what benchmarks.plain_answers wrote")
    parser.add_argument("--data-dir", help="a library to fill, or to reuse; else a temporary one")
    parser.add_argument("--tuning", action="store_true", help="the questions about the other documents")
    parser.add_argument("--only", nargs="+", help="question ids")
    add_model_arguments(parser)
    asyncio.run(main(parser.parse_args()))
