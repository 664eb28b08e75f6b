"""How often a task makes exactly the expected tool calls: `python -m benchmarks.tools`."""

import argparse
import asyncio
import shelve
import shutil
import sys
import tempfile
import time
import uuid
from contextlib import asynccontextmanager, closing, nullcontext
from pathlib import Path
from statistics import mean, median

from benchmarks.all_servers import check_all_on, register_scripts, stand_ins
from benchmarks.harness import RememberingModel, add_model_arguments, load_cases, settings_for
from benchmarks.plain_react import plain_react
from footnoter.agents.caller import ModelCaller
from footnoter.agents.tooling.agent import ToolAgent
from footnoter.agents.tooling.task import DEFAULT_MAX_STEPS
from footnoter.core import events as ev
from footnoter.core.documents import NoDocuments
from footnoter.core.results import Request
from footnoter.custom_tools.service import CustomTools
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.party import server as party
from footnoter.mcp_servers.travel import server as travel
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.orchestrator import orchestrate
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.replay import result_so_far
from footnoter.runs.tool_access import ToolAccess
from footnoter.store.bookings import SqlBookingStore
from footnoter.store.database import LOCAL_OWNER
from footnoter.tool_servers import build_sandbox, build_tools, local_workspace, workspace_over_stdio
from footnoter.tools.config import ServerConfig
from footnoter.tools.hub import ToolHub
from footnoter.wiring import build_models, open_database, wait_for_intents

STRATEGIES = ["auto", "skill", "react", "rewoo", "plain"]
WIRINGS = ["in-process", "direct", "stdio"]


class Vague:
    """The same tools, carelessly listed: no keywords or examples, and descriptions that say nothing."""

    def __init__(self, toolset):
        self._toolset = toolset
        self.call = toolset.call

    def servers(self):
        return [self._blurred(server) for server in self._toolset.servers()]

    async def ready(self, server):
        return self._blurred(await self._toolset.ready(server))

    def _blurred(self, server):
        def blur(tool):
            properties = {
                name: {key: value for key, value in schema.items() if key != "description"}
                for name, schema in tool.parameters["properties"].items()
            }
            parameters = tool.parameters | {"properties": properties}
            return tool.model_copy(
                update={
                    "description": "Does a thing.",
                    "keywords": [],
                    "examples": [],
                    "parameters": parameters,
                }
            )

        return server.model_copy(update={"tools": [blur(tool) for tool in server.tools]})


@asynccontextmanager
async def hub_for(wiring, settings, folder):
    with closing(open_database(settings)) as database:
        if wiring == "stdio":
            command = ["-m", "footnoter.cli.main", "tool-server", "--transport", "stdio"]
            env = {"FOOTNOTER_DATA_DIR": str(settings.data_dir), "FOOTNOTER_TOOL_SECRET": "benchmark"}
            configs = [
                ServerConfig(
                    name,
                    command=sys.executable,
                    args=[*command, name],
                    env=env,
                    trusted=True,
                    secret="benchmark",
                )
                for name in ("travel", "party")
            ] + [workspace_over_stdio(folder)]
        else:
            store, direct = SqlBookingStore(database), wiring == "direct"
            configs = [
                ServerConfig(
                    name, factory=lambda b=build: b(store, Callers.trusting()), direct=direct, trusted=True
                )
                for name, build in (("travel", travel.build), ("party", party.build))
            ] + [local_workspace(lambda _: folder, direct)]
        hub = ToolHub(configs)
        hub.start()
        await hub.settled(120)
        try:
            yield hub
        finally:
            await hub.aclose()


@asynccontextmanager
async def toolsets(wiring, settings, folder, all_servers):
    """Gives a function that makes the tools of someone who has booked nothing yet."""
    if not all_servers:
        async with hub_for(wiring, settings, folder) as hub:
            yield lambda: ToolAccess(hub).toolset(uuid.uuid4().hex)
        return
    with closing(open_database(settings)) as database:
        sandbox = build_sandbox(settings)
        hub, _ = build_tools(settings, database, local_workspace(lambda _: folder), sandbox=sandbox)
        hub.start()
        try:
            await hub.settled(120)
            check_all_on(hub)
            await register_scripts(custom := CustomTools(database, sandbox, {}, ()))
            yield lambda: custom.added_to(hub.toolset(uuid.uuid4().hex), LOCAL_OWNER)
        finally:
            await hub.aclose()


def fits(call, wanted):
    """`values` must each be some argument. `mentions` must stand in one, and `omits` in none."""
    given = list(call.arguments.values())
    text = " ".join(map(str, given)).casefold()
    return (
        call.name == wanted["tool"]
        and all(same(call.arguments.get(name), value) for name, value in wanted.get("arguments", {}).items())
        and all(any(same(own, value) for own in given) for value in wanted.get("values", ()))
        and all(part.casefold() in text for part in wanted.get("mentions", ()))
        and not any(part.casefold() in text for part in wanted.get("omits", ()))
    )


def same(actual, expected):
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(same, actual, expected))
    if isinstance(expected, str):
        return str(actual).strip().casefold() == expected.strip().casefold()
    return actual == expected


def progress(calls, expected, read_only):
    """How many expected calls were made, in order; None once a call that succeeded has no place.

    Failed calls, and further calls of a read-only tool that the task expects, don't count against a run.
    """
    made = 0
    for call in calls:
        if call.is_error:
            continue
        wanted = expected[made] if made < len(expected) else None
        if wanted and fits(call, wanted):
            made += 1
        elif not (call.name in read_only and any(call.name == step["tool"] for step in expected)):
            return None
    return made


async def attempt(case, strategy, toolset, model, intents):
    events = []
    caller = ModelCaller(model, events.append)
    # A task that names no server goes to one agent with every tool, as in `footnoter run`.
    servers = [await toolset.ready(case["server"])] if "server" in case else toolset.servers()
    tools = [tool for server in servers for tool in server.tools]
    read_only = {tool.name for tool in tools if tool.read_only}

    def calls():
        return result_so_far(events).tool_calls

    async def call(name, arguments):
        tool = next(tool for tool in tools if tool.name == name)
        output = await toolset.call(tool, arguments)
        fields = {
            "result": output.text,
            "is_error": output.is_error,
            "server": tool.server,
            "milliseconds": 0,
        }
        events.append(ev.ToolReturned(name=name, arguments=arguments, **fields))
        return f"{'Error' if output.is_error else 'Result'}: {output.text}"

    def hopeless():
        made = [(call.name, call.arguments) for call in calls()]
        return (
            not case["expected"]
            or progress(calls(), case["expected"], read_only) is None
            or made.count(made[-1]) > 2
        )

    if strategy == "plain":
        answer = await plain_react(case["task"], tools, call, caller, DEFAULT_MAX_STEPS, hopeless)
    else:
        request = Request(query=case["task"], strategy=strategy)
        agent = ToolAgent(case.get("server", "tool"), toolset, servers, intents)
        job = Job(request, {agent.name: agent}, caller, NoDocuments(), {}, [], [], events.append, agent.name)
        while (outcome := await orchestrate(job, Planner(intents), list(events))).status == "needs_approval":
            # As the person would. Mail goes only to the benchmark's own server.
            waiting = result_so_far(events).approvals
            events += [ev.ApprovalDecided(approval_id=each.id, decision="approve") for each in waiting]
        answer = outcome.answer
    made_all = progress(calls(), case["expected"], read_only) == len(case["expected"])
    says = all(text.casefold() in answer.casefold() for text in case.get("answer_contains", ()))
    return made_all and says and bool(case["expected"] or not calls()), result_so_far(events), answer


async def measure(label, cases, strategy, make_toolset, model, intents, folder, verbose):
    passes, steps, tokens, seconds = {}, [], [], []
    for case in cases:
        for old in folder.iterdir():
            shutil.rmtree(old) if old.is_dir() else old.unlink()
        for name, text in case.get("files", {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        started = time.perf_counter() + model.seconds_saved
        passed, result, answer = await attempt(case, strategy, await make_toolset(), model, intents)
        seconds.append(time.perf_counter() + model.seconds_saved - started)
        passes.setdefault(case["kind"], []).append(passed)
        steps.append(len(result.tool_calls))
        tokens.append(result.usage.input_tokens + result.usage.output_tokens)
        if verbose and not passed:
            made = [(call.name, call.arguments, "error" * call.is_error) for call in result.tool_calls]
            print(f"  {case['id']} {case['task']!r}\n    {made}\n    {answer[:200]!r}")
            print(*(f"    {warning}\n" for warning in result.warnings), sep="", end="", flush=True)
    total = sum(map(sum, passes.values()))
    kinds = ", ".join(f"{kind} {sum(marks)}/{len(marks)}" for kind, marks in passes.items())
    means = f"{mean(steps):.1f} steps, {mean(tokens):.0f} tokens, {mean(seconds):.1f} s"
    print(
        f"{label}: {total}/{len(cases)} ({total / len(cases):.0%}); {kinds}; a task takes {means}", flush=True
    )


async def measure_hop(settings, folder):
    for wiring in WIRINGS:
        async with hub_for(wiring, settings, folder) as hub:
            toolset = hub.toolset("benchmark")
            calculator = next(
                tool for tool in (await toolset.ready("workspace")).tools if tool.name == "calculator"
            )
            times = []
            for _ in range(200):
                started = time.perf_counter()
                await toolset.call(calculator, {"expression": "17 * 23"})
                times.append(time.perf_counter() - started)
            print(f"one call, {wiring}: median {median(times) * 1000:.2f} ms", flush=True)


async def main(arguments, replies):
    cases = [case for name in arguments.cases for case in load_cases(name)]
    cases = [case for case in cases if not arguments.only or {case["id"], case["kind"]} & set(arguments.only)]
    if arguments.unpinned:
        cases = [{key: value for key, value in case.items() if key != "server"} for case in cases]
    with (
        tempfile.TemporaryDirectory() as data,
        tempfile.TemporaryDirectory() as work,
        stand_ins(with_inbox=True) if arguments.all_servers else nullcontext({}) as others,
    ):
        settings, folder = settings_for(arguments, data, **others), Path(work)
        if arguments.hop:
            return await measure_hop(settings, folder)
        intents = await wait_for_intents(settings)
        models = build_models(settings)
        model = RememberingModel(await (await models.choose()).load(lambda *_: None), replies)
        for wiring in arguments.wirings:
            async with toolsets(wiring, settings, folder, arguments.all_servers) as fresh:

                async def make_toolset(fresh=fresh):
                    toolset = await fresh()
                    return Vague(toolset) if arguments.vague else toolset

                for strategy in arguments.strategies:
                    label = f"{strategy}, {wiring}" + ", vague" * arguments.vague
                    await measure(
                        label, cases, strategy, make_toolset, model, intents, folder, arguments.verbose
                    )
        return await models.aclose()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategies", nargs="+", choices=STRATEGIES, default=STRATEGIES)
    parser.add_argument("--wirings", nargs="+", choices=WIRINGS, default=WIRINGS[:1])
    parser.add_argument("--cases", nargs="+", default=["tools"])
    parser.add_argument("--only", nargs="+", help="case ids or kinds")
    parser.add_argument(
        "--all-servers", action="store_true", help="with the standard servers and custom tools"
    )
    parser.add_argument(
        "--unpinned", action="store_true", help="give every task to one agent with all the tools"
    )
    parser.add_argument("--vague", action="store_true", help="blur every tool's description")
    parser.add_argument("--hop", action="store_true", help="time one call over each wiring, with no model")
    add_model_arguments(parser)
    parser.add_argument("--replies", help="a file that keeps the model's replies between runs")
    options = parser.parse_args()
    with shelve.open(options.replies) if options.replies else nullcontext({}) as remembered:
        asyncio.run(main(options, remembered))
