"""How many true sentences the claim check keeps, and how many changed ones it catches.

`python -m benchmarks.claims`. The cases are model-labelled. No model takes part in the check.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

from footnoter.core.results import Evidence
from footnoter.orchestrator.claims.answer import CheckedText
from footnoter.orchestrator.claims.support import Source

CASES = Path(__file__).parent / "cases"
FIGURE_KINDS = ("number", "unit", "code", "wrong_row", "wrong_column")
KINDS = (*FIGURE_KINDS, "negation", "entity", "min_max")


def labels(sentence: str, case: dict) -> set[str]:
    """The labels of the sentence's clauses, when an answer consists of it."""
    evidence = Evidence(
        n=1,
        text=case["evidence"],
        context=case.get("context") or "",
        document="a.pdf",
        document_id="a",
        page=1,
    )
    checked = CheckedText([Source(evidence)])
    checked.feed(sentence)
    return {claim.source for claim in checked.close().claims}


def report(name: str, outcomes: list[bool], note: str = "") -> None:
    if outcomes:
        print(f"{name:30}{sum(outcomes):4} of {len(outcomes):<4} {sum(outcomes) / len(outcomes):6.1%}{note}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", default="claims", help="a file in benchmarks/cases, or a path")
    parser.add_argument("--verbose", action="store_true", help="print every miss")
    arguments = parser.parse_args()
    path = CASES / f"{arguments.cases.removesuffix('.jsonl')}.jsonl"
    if not path.is_file() and not (path := Path(arguments.cases)).is_file():
        parser.error(f"No such cases. Choose from: {', '.join(p.stem for p in CASES.glob('claims*.jsonl'))}.")
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]

    right: dict[str, list[bool]] = defaultdict(list)
    began = time.process_time()
    for case in cases:
        for kind, sentence in {"true": case["true"], **case["changed"]}.items():
            # A sentence that gets no label at all is neither kept nor caught.
            found = labels(sentence, case)
            right[kind].append(found == {"document"} if kind == "true" else "unsupported" in found)
            if arguments.verbose and not right[kind][-1]:
                print(f"{case['id']} {kind}: {sentence}")
    seconds = time.process_time() - began

    report("true, kept", right["true"], " (target 90%)")
    report("changed figures, caught", [ok for kind in FIGURE_KINDS for ok in right[kind]], " (target 95%)")
    report("all changes, caught", [ok for kind in right if kind != "true" for ok in right[kind]])
    for kind in KINDS:
        report(f"  {kind}", right[kind])
    print(f"{1000 * seconds / max(1, sum(map(len, right.values()))):.1f} ms of CPU a sentence")


if __name__ == "__main__":
    main()
