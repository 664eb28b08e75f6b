"""Time added to a run: /orchestrate less the same model calls made directly, with an instant mock model."""

import argparse
import json
import re
import statistics
import time
from typing import Any

import httpx

from benchmarks.server import running_server
from benchmarks.traffic import WORDINGS
from benchmarks.upload import add_filing_options, chosen_filing, upload
from tests.support.providers import chat_server

TOPICS = """revenue, net income, capital expenditure, dividends, long-term debt, goodwill, income taxes, employees,
legal proceedings, cash flow, share repurchases, pensions, leases, inventory, competition, interest rates,
acquisitions, depreciation, foreign currency, risk factors"""
WARM_UP_RUNS = 3


def reply(body: dict[str, Any]) -> str:
    """A plan, or three sentences from the prompt's sources, so that the claim check has real work."""
    if "response_format" in body:
        return json.dumps({"steps": [{"agent": "internal_agent", "task": ""}]})
    sources = " ".join(body["messages"][-1]["content"].split())
    return " ".join(re.findall(r"(?<=\. )[A-Z][^.\[\]<>]{60,240}\.", sources)[:3]) or "NOT_FOUND"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_filing_options(parser)
    filing = chosen_filing(parser, parser.parse_args())
    # No question is asked twice, since a repeat would find caches warm.
    questions = [wording.format(topic.strip()) for wording in WORDINGS for topic in TOPICS.split(",")]

    through, direct, cited = [], [], []
    with (
        chat_server(reply) as model,
        httpx.Client(trust_env=False) as peer,
        running_server(
            {"FOOTNOTER_PROVIDER": "compatible", "FOOTNOTER_COMPATIBLE_BASE_URL": model.base_url}
        ) as server,
    ):
        document = upload(server, filing, "ready")
        for question in questions:
            model.requests.clear()
            began = time.perf_counter()
            response = server.client.post(
                "/orchestrate", json={"query": question, "selected_documents": [document["id"]]}
            )
            through.append(1000 * (time.perf_counter() - began))
            cited.append(len(response.raise_for_status().json()["citations"]))
            calls = model.calls
            began = time.perf_counter()
            for body in calls:
                peer.post(f"{model.base_url}/chat/completions", json=body).raise_for_status()
            direct.append(1000 * (time.perf_counter() - began))

    through, direct, cited = through[WARM_UP_RUNS:], direct[WARM_UP_RUNS:], cited[WARM_UP_RUNS:]
    added = [whole - calls for whole, calls in zip(through, direct, strict=True)]
    print(f"{filing.name}, {document['pages']} pages; warnings: {document['warnings'] or 'none'}")
    print(f"{len(added)} runs, with {statistics.mean(cited):.1f} citations each")
    print(f"through /orchestrate  {statistics.median(through):6.1f} ms")
    print(f"model calls alone     {statistics.median(direct):6.1f} ms")
    print(f"added, median         {statistics.median(added):6.1f} ms (target under 50)")
    print(f"added, 90th centile   {statistics.quantiles(added, n=10)[-1]:6.1f} ms")


if __name__ == "__main__":
    main()
