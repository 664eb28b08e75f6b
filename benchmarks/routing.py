"""How often a message reaches exactly the right agents: `python -m benchmarks.routing`."""

import argparse
import asyncio
import io
import statistics
import tempfile
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from benchmarks.all_servers import check_all_on, register_scripts, stand_ins
from benchmarks.harness import add_model_arguments, load_cases, settings_for
from footnoter.agents.caller import ModelCaller
from footnoter.agents.intents import Intents
from footnoter.core.errors import FootnoterError
from footnoter.core.results import Request
from footnoter.orchestrator.planning.analysis import Briefing, analyse
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.admission import Admission
from footnoter.store.database import LOCAL_OWNER
from footnoter.wiring import open_services, wait_for_intents
from tests.support.model import small_model
from tests.support.pdfs import make_pdf

CASES = ["routing", "routing_more", *(f"routing_round_{n}" for n in range(1, 6))]
EXAMPLES = Path(__file__).parent.parent / "examples"
CONFERENCE = """Invitation: International Robotics Conference 2027
You are invited to the conference in Lisbon on 12-14 May 2027.
Venue: Centro de Congressos, Lisbon
Registration fee: 450 euros, or 200 euros for students.
Programme: keynotes on 12 May, workshops on 13 May and a poster session on 14 May.
Travel: you fly from Berlin to Lisbon on 11 May 2027 and stay 3 nights."""


class FailingPlan(ModelCaller):
    """Makes the analysis pass fail, so that the fallback plans."""

    async def ask(self, purpose, prompt, on_text=None):
        raise FootnoterError("provider_unavailable", "switched off")


async def product(planner, job):
    return [step.agent for step in (await planner.plan(job)).plan.steps]


async def fallback(planner, job):
    return await product(planner, replace(job, model=FailingPlan(small_model(), job.emit)))


async def llm_only(_, job):
    """The same prompt and examples, with the file names but no hints, shortlist or checks."""
    briefing = Briefing(
        job.request.query,
        [],
        list(job.agents.values()),
        list(job.agents),
        [],
        [],
        list(job.documents.values()),
    )
    analysis = await analyse(briefing, job.model)
    return [step.agent for step in analysis.steps] if analysis else []


METHODS = {"product": product, "fallback": fallback, "llm-only": llm_only}


async def main(arguments):
    if arguments.methods == ["fallback"]:
        # No call would reach the model, so it need not be loaded.
        arguments.provider, arguments.model = "extractive", None
    with (
        tempfile.TemporaryDirectory() as folder,
        stand_ins() if arguments.all_servers else nullcontext({}) as others,
    ):
        settings = settings_for(arguments, folder, **others)
        async with open_services(settings) as app:
            files = {name: (EXAMPLES / name).read_bytes() for name in ("Italy-111.pdf", "japan-111.pdf")}
            for name, content in (files | {"conference.pdf": make_pdf(CONFERENCE)}).items():
                await app.library.add(LOCAL_OWNER, name, io.BytesIO(content), wait="ready")
            await app.tools.settled(300)
            if arguments.all_servers:
                check_all_on(app.tools)
                await register_scripts(app.custom_tools)
            intents = Intents() if arguments.keywords_only else await wait_for_intents(settings)
            planner = Planner(intents)
            admission = Admission(
                None, app.library, app.models, app.discovery.agents, app.tool_access, intents
            )

            async def job_for(message):
                return await (await admission.admit(LOCAL_OWNER, Request(query=message))).job(lambda _: None)

            for method in arguments.methods:
                await METHODS[method](planner, await job_for("Warm up the prompt cache"))
                for cases in arguments.cases:
                    await measure(method, cases, planner, job_for, arguments)


async def measure(method, cases, planner, job_for, arguments):
    right, seconds = {}, []
    for case in load_cases(cases):
        if arguments.only and not {case["id"], case["kind"]} & set(arguments.only):
            continue
        job = await job_for(case["message"])
        started = time.perf_counter()
        agents = await METHODS[method](planner, job)
        seconds.append(time.perf_counter() - started)
        passed = {agent.removeprefix("custom_") for agent in agents} == set(case["agents"])
        right.setdefault(case["kind"], []).append(passed)
        if arguments.verbose and not passed:
            print(f"  {case['message']!r}: {agents}, expected {case['agents']}", flush=True)
    if not seconds:
        return
    total = sum(map(sum, right.values()))
    kinds = ", ".join(f"{kind} {sum(marks)}/{len(marks)}" for kind, marks in right.items())
    share = f"{total}/{len(seconds)} ({total / len(seconds):.0%})"
    print(
        f"{method} on {cases}: {share}; {kinds}; median {statistics.median(seconds):.3f} s a plan", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--cases", nargs="+", default=CASES)
    parser.add_argument("--only", nargs="+", help="case ids or kinds")
    parser.add_argument(
        "--all-servers", action="store_true", help="with the standard servers and custom tools"
    )
    parser.add_argument("--keywords-only", action="store_true", help="route as if there were no embeddings")
    add_model_arguments(parser)
    asyncio.run(main(parser.parse_args()))
