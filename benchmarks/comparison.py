"""How often the comparison table's verdicts are right: `python -m benchmarks.comparison`.

A case is a question, two documents and the model-labelled verdicts. An expected line names a requirement by a few
of its words, then the verdicts that count as right.
"""

import argparse
import asyncio
import io
import re
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.harness import add_model_arguments, settings_for
from footnoter.core.results import Request
from footnoter.store.database import LOCAL_OWNER
from footnoter.wiring import open_services, wait_for_intents

CASES = Path(__file__).with_name("cases")
OUTCOMES = ("right", "wrongly met", "wrongly not met", "wrongly not stated", "needlessly unclear", "missed")


def load_case(path):
    question, *parts = re.split(r"^=== (\S+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    expected = dict(line.rsplit(": ", 1) for line in files.pop("expected").strip().splitlines())
    return question.strip(), files, {key: verdicts.split() for key, verdicts in expected.items()}


def outcomes(result, expected):
    """Yields the key, the outcome and the row for each expected requirement, then each row that nothing expects."""
    rows = list(result.comparison.rows) if result.comparison else []
    quotes = {citation.n: citation.quote for citation in result.citations}
    for key, verdicts in expected.items():
        pattern = re.compile(rf"(?<![\w.]){re.escape(key)}", re.IGNORECASE)
        named = [row for row in rows if pattern.search(f"{row.requirement} {row.required}")]
        named += [row for row in rows if any(pattern.search(quotes[n]) for n in row.required_citations)]
        if not named:
            yield key, "missed", None
            continue
        row = rows.pop(rows.index(named[0]))
        wrong = (
            "needlessly unclear" if row.verdict == "unclear" else f"wrongly {row.verdict.replace('_', ' ')}"
        )
        yield key, "right" if row.verdict in verdicts else wrong, row
    for row in rows:
        yield row.requirement, "extra", row


async def run_case(app, path, verbose):
    question, files, expected = load_case(path)
    for name, text in files.items():
        await app.library.add(LOCAL_OWNER, f"{name}.txt", io.BytesIO(text.encode()), wait="ready")
    ticked = [f"{name}.txt" for name in files] if "ticked" in question else None
    request = Request(query=question.removesuffix(" (ticked)"), selected_documents=ticked)
    result = await app.runs.wait(LOCAL_OWNER, await app.runs.start(LOCAL_OWNER, request))
    counts = Counter()
    for key, outcome, row in outcomes(result, expected):
        counts[outcome] += 1
        if verbose and outcome != "right":
            print(
                f"  {path.stem}, {key}: {outcome}", row and (row.required, row.stated, row.reason), flush=True
            )
    return counts


async def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        settings = settings_for(arguments, folder)
        async with open_services(settings) as app:
            await wait_for_intents(settings)
            for name in arguments.cases:
                total = Counter()
                for path in sorted((CASES / name).glob("*.txt")):
                    total += await run_case(app, path, arguments.verbose)
                count = sum(total[outcome] for outcome in OUTCOMES)
                rest = ", ".join(f"{total[outcome]} {outcome}" for outcome in OUTCOMES[1:])
                share = f"{total['right']}/{count} right ({total['right'] / count:.0%})"
                print(f"{name}: {share}; {rest}; {total['extra']} extra rows", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", default=sorted(path.name for path in CASES.glob("comparison*")))
    add_model_arguments(parser)
    asyncio.run(main(parser.parse_args()))
