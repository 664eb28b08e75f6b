"""Tools known only by a name, a description and a schema, with a small model that is never needed."""

from dataclasses import replace

import pytest

from footnoter.agents.intents import Intents
from footnoter.core.tools import Tool, ToolOutput, ToolServer
from footnoter.orchestrator.orchestrator import orchestrate
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.tool_access import agents_of
from tests.support.embedder import WordEmbedder
from tests.support.orchestration import ask as run
from tests.support.orchestration import make_job
from tests.support.tooling import ToolModel

TEXT, WHOLE, REAL = {"type": "string"}, {"type": "integer"}, {"type": "number"}
BODY = TEXT | {"description": "What to tell them, as a full sentence"}
ADDRESSES = {"type": "array", "items": TEXT | {"format": "email"}}


def tool(name, description, required=None, optional=None, **fields):
    schema = {"properties": (required or {}) | (optional or {}), "required": list(required or ())}
    fields = {"read_only": True, "wiring": "sandbox", "policy": "allow"} | fields
    return Tool(name=name, server=name, description=description, parameters=schema, **fields)


TOOLS = [
    tool("roll_dice", "Roll dice.", optional={"sides": WHOLE, "count": WHOLE}),
    tool("split_bill", "Split a bill between people.", {"total": REAL, "people": WHOLE}),
    tool("reverse_text", "Reverse a text.", {"text": TEXT}),
    tool("draw_cards", "Draw playing cards.", optional={"count": WHOLE, "jokers": {"type": "boolean"}}),
    tool("web_search", "", {"query": TEXT}, {"max_results": WHOLE}, keywords=["search web"]),
    tool("translate", "", {"text": TEXT, "language": TEXT}, keywords=["translate"]),
    tool(
        "send_email", "", {"to": ADDRESSES, "subject": TEXT, "body": BODY}, keywords=["mail"], read_only=False
    ),
]


class Tools:
    def __init__(self):
        self.calls = []

    def servers(self):
        return [
            ToolServer(name=t.name, description=t.description, state="ready", wiring=t.wiring, tools=[t])
            for t in TOOLS
        ]

    async def ready(self, name):
        return next(server for server in self.servers() if server.name == name)

    async def call(self, tool, arguments):
        self.calls.append((tool.name, arguments))
        return ToolOutput(f"What {tool.name} gave.")


async def ask(message, intents=None, values=None, **request):
    tools, intents = Tools(), intents or Intents()
    model = ToolModel(small=True, agents=["external_agent"], values=values)
    job = await make_job(message, model, agents=agents_of(tools, intents).values())
    job = replace(job, request=job.request.model_copy(update=request))
    return tools.calls, await orchestrate(job, Planner(intents)), model


@pytest.mark.parametrize(
    ("message", "name", "arguments"),
    [
        ("roll a 20 sided die", "roll_dice", {"sides": 20}),
        ("Roll two eight-sided dice", "roll_dice", {"sides": 8, "count": 2}),
        ("3d10", "roll_dice", {"sides": 10, "count": 3}),
        ("split between 4 people a bill of $86.50", "split_bill", {"total": 86.5, "people": 4}),
        (
            "reverse this text: roll a die and draw cards",
            "reverse_text",
            {"text": "roll a die and draw cards"},
        ),
        ("draw 5 cards without jokers", "draw_cards", {"count": 5, "jokers": False}),
        (
            "Search the web for Apollo 11 photos and maps",
            "web_search",
            {"query": "Apollo 11 photos and maps"},
        ),
        (
            "Search the web for two recent otter videos",
            "web_search",
            {"query": "two recent otter videos", "max_results": 2},
        ),
        (
            "translate good night from English to Czech",
            "translate",
            {"text": "good night", "language": "Czech"},
        ),
        (
            "Email bo@example.org saying don't roll the dice. I'm late",
            "send_email",
            {
                "to": ["bo@example.org"],
                "subject": "Don't roll the dice",
                "body": "Don't roll the dice. I'm late",
            },
        ),
    ],
)
async def test_the_request_reaches_its_tool_with_its_own_values(message, name, arguments):
    calls, _, model = await ask(message)
    assert calls == [(name, arguments)] and len(model.prompts) == 1


@pytest.mark.parametrize("strategy", ["react", "rewoo"])
async def test_the_other_strategies_keep_those_values(strategy):
    tools = Tools()
    model = ToolModel(small=True, turns=[{"tool": "roll_dice", "arguments": {"sides": 6}}])
    job = await make_job("roll a d20", model, agents=agents_of(tools).values())
    request = job.request.model_copy(update={"strategy": strategy})
    await orchestrate(replace(job, request=request, pinned="roll_dice_agent"), Planner(Intents()))
    assert tools.calls == [("roll_dice", {"sides": 20})]


@pytest.mark.parametrize(
    "message", ["Where were dice invented?", "how do I make a spring roll", "Who is Bill?"]
)
async def test_a_shared_word_calls_nothing(message):
    assert (await ask(message))[0] == []


async def test_a_missing_number_is_asked_for():
    calls, outcome, _ = await ask("split the bill between 3 people")
    assert not calls and outcome.status == "needs_input" and "total" in outcome.answer


async def test_it_stands_for_the_question_before_it():
    calls, _, _ = await ask("Who won the cup? Search the web for it")
    assert calls == [("web_search", {"query": "Who won the cup"})]


async def test_a_description_that_the_model_copies_out_is_not_sent():
    values = {"subject": "Hello", "body": "What to tell them, in a full sentence."}
    calls, outcome, _ = await ask("Mail bo@example.org", values=values)
    assert not calls and outcome.status == "needs_input" and "body" in outcome.answer


async def test_a_question_can_be_the_body_that_was_asked_for():
    tools, model = Tools(), ToolModel(small=True, agents=["external_agent"])
    agents = agents_of(tools).values()
    first = await run("Mail bo@example.org", model, agents=agents)
    await run("Are you free on Monday?", model, agents=agents, after=[first])
    assert [arguments["body"] for _, arguments in tools.calls] == ["Are you free on Monday?"]


async def test_a_list_and_a_follow_up_each_get_their_calls():
    tools, model = Tools(), ToolModel(small=True, agents=["external_agent"])
    agents = agents_of(tools).values()
    first = await run('Translate "good night" into Czech and Dutch', model, agents=agents)
    assert [arguments["language"] for _, arguments in tools.calls] == ["Czech", "Dutch"]
    single = await run('Translate "good night" into Czech', model, agents=agents, after=[first])
    await run("And in Greek?", model, agents=agents, after=[single])
    assert tools.calls[3:] == [("translate", {"text": "good night", "language": "Greek"})]


async def test_one_agents_result_is_the_next_ones_text():
    calls, _, _ = await ask("Search the web for otters and email it to bo@example.org")
    assert [name for name, _ in calls] == ["web_search", "send_email"]
    assert calls[0][1] == {"query": "otters"} and calls[1][1]["body"] == "What web_search gave."


async def test_a_users_tools_reach_neither_the_stored_vectors_nor_a_small_models_prompt():
    embedder, stored = WordEmbedder(), []

    def store(texts):
        stored.extend(texts)
        return embedder.embed_queries(texts)

    calls, _, model = await ask("roll a d4", Intents(embedder, store))
    assert calls and stored and not any("playing cards" in text for text in stored)
    assert "draw_cards" not in model.prompts[0].messages[0].content
