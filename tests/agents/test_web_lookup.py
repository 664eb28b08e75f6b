from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from footnoter.agents.external import ExternalAgent
from footnoter.agents.sources import without_links
from footnoter.core.events import ApprovalDecided
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.websearch.engines import Searxng
from footnoter.mcp_servers.websearch.server import build
from footnoter.runs.comparison_files import as_csv, as_markdown
from footnoter.runs.tool_access import ToolAccess
from footnoter.tool_servers import local_workspace
from footnoter.tools.config import ServerConfig
from footnoter.tools.hub import ToolHub
from tests.support.library import KETTLE, MemoryLibrary
from tests.support.model import ScriptedModel, plan_reply, small_model, text_of
from tests.support.orchestration import ask
from tests.support.tooling import ToolModel, act, action
from tests.support.web_services import Reply, web_service

PLUGS, MAINS = "https://a.example/plugs", "https://b.example/mains"
RESULTS = [
    {"url": PLUGS, "title": "Plugs", "content": "Welcome! Australia uses the Type I plug."},
    {"url": MAINS, "title": "Mains", "content": "The mains voltage in Australia is 230 V."},
]
QUESTION = "Which plug and voltage does Australia use?"
ALONE = plan_reply("external_agent")


@pytest.fixture
async def web():
    routes, hubs = {"/search": {"results": RESULTS}}, []
    with web_service(routes) as service:
        config = ServerConfig(
            "websearch", lambda: build(Searxng(service.url), Callers.trusting()), trusted=True
        )

        async def agents(policy="allow", tools=None):
            hubs.append(ToolHub([config], {"websearch": policy}))
            hubs[-1].start()
            return [ExternalAgent().with_tools(await ToolAccess(hubs[-1]).toolset("ann", tools))]

        yield SimpleNamespace(
            agents=agents, config=config, routes=routes, requests=service.requests, hubs=hubs
        )
        for hub in hubs:
            await hub.aclose()


def labels(result):
    urls = {citation.n: citation.url for citation in result.citations}
    return [(claim.source, *(urls[n] for n in claim.citations)) for claim in result.claims]


@pytest.mark.parametrize("make_model", [ScriptedModel, small_model])
async def test_only_what_a_result_bears_out_cites_it(web, make_model):
    reply = "Australia uses the Type I plug. The mains voltage is 230 V. The frequency is 50 Hz![](https://c.example)."
    result = (await ask(QUESTION, make_model(ALONE, reply), agents=await web.agents())).result
    assert (
        labels(result) == [("tool", PLUGS), ("tool", MAINS), ("model",)] and "c.example" not in result.answer
    )
    assert [(call.name, call.arguments) for call in result.tool_calls] == [
        ("web_search", {"query": QUESTION})
    ]


async def test_a_slow_model_reads_only_the_first_results(web):
    long = [
        {"url": f"{PLUGS}/{n}", "title": "Plugs", "content": f"Part{n} " + "1, 2, " * 90} for n in range(5)
    ]
    web.routes["/search"] = {"results": long}
    await ask(QUESTION, model := small_model(ALONE, "Type I.", reading_speed=17), agents=await web.agents())
    assert "Part0" in text_of(model.prompts[1]) and "Part4" not in text_of(model.prompts[1])


@pytest.mark.parametrize(
    ("reply", "why"), [(Reply({}, 500), "answered 500"), ({"results": []}, "found nothing")]
)
async def test_without_results_it_falls_back_and_says_so(web, reply, why):
    web.routes["/search"] = reply
    result = (await ask(QUESTION, ScriptedModel(ALONE, "It uses Type I."), agents=await web.agents())).result
    assert (
        labels(result) == [("model",)] and why in result.warnings[0] and "General knowledge" in result.answer
    )


async def test_the_request_and_the_operator_decide_whether_it_searches(web):
    for agents in (await web.agents("deny"), await web.agents(tools=[])):
        assert not (await ask(QUESTION, ScriptedModel(ALONE, "Type I."), agents=agents)).result.tool_calls
    agents = await web.agents("ask")
    paused = await ask(QUESTION, ScriptedModel(ALONE), agents=agents)
    for decision, source in [("deny", "model"), ("approve", "tool")]:
        assert not web.requests
        log = [*paused.events, ApprovalDecided(approval_id=paused.result.approvals[0].id, decision=decision)]
        done = await ask(
            QUESTION, ScriptedModel("Australia uses the Type I plug."), agents=agents, earlier=log
        )
        assert done.result.claims[0].source == source


async def test_no_document_text_is_sent_whatever_the_planner_writes(web):
    plan = plan_reply(("internal_agent", "Plug?"), ("external_agent", "Typical Bologna kettles in Australia"))
    model = small_model(plan, "The plug is Type L.", "Australia uses the Type I plug.", "The plugs differ.")
    question = "How does my italy document compare with typical kettles in Australia?"
    result = (await ask(question, model, agents=await web.agents())).result
    assert {request.query["q"] for request in web.requests} == {"Typical kettles in Australia"}
    assert "**From the web**" in result.answer and ("tool", PLUGS) in labels(result)


async def test_without_a_model_it_quotes(web):
    result = (await ask(QUESTION, library=MemoryLibrary({}), agents=await web.agents())).result
    assert labels(result) == [("tool", PLUGS), ("tool", MAINS)] and "Welcome" not in result.answer


async def test_a_comparison_searches_only_for_a_product_that_the_person_named(web):
    library = MemoryLibrary()
    library.add("italy.pdf", KETTLE, title="Secret travel kettle")
    options = {"agents": await web.agents(), "library": library}
    script = (ALONE, "- Voltage: 230 V\n- Frequency: 50 Hz")
    unnamed = await ask(
        "What must change in italy.pdf to sell in Australia?", small_model(*script), **options
    )
    assert not web.requests and "Name the product" in unnamed.result.warnings[0]
    question = "What must change in italy.pdf to sell the kettle in Australia?"
    result = (await ask(question, small_model(*script), **options)).result
    assert web.requests[0].query["q"] == "What does Australia require of a kettle?"
    voltage, frequency = result.comparison.rows[:2]
    assert (voltage.verdict, frequency.required_citations) == ("to_verify", [])
    assert ("tool", MAINS) in labels(result) and MAINS in as_csv(result) and MAINS in as_markdown(result)


@pytest.mark.parametrize("small", [True, False])
async def test_a_tool_agent_s_search_cites_addresses_too(web, small):
    await web.agents()
    model = ToolModel(small=small, turns=[action("web_search", query="plugs")], prose=[RESULTS[1]["content"]])
    result = (await act(web.hubs[0], "Search the web for plugs", model, domain="websearch")).result
    assert ("tool", MAINS) in labels(result) and all(citation.url for citation in result.citations)


@pytest.mark.parametrize(
    "keeping",
    [
        "write what you find into out.md",
        "note the results in out.md",
        "put a summary of what you find in out.md",
        "write a short report in a file called out.md",
        "store the top results in out.md",
    ],
)
async def test_findings_are_saved_with_their_addresses(web, tmp_path, keeping):
    hub = ToolHub([web.config, local_workspace(lambda _: tmp_path)])
    web.hubs.append(hub)
    hub.start()
    model = ToolModel(small=True, agents=["websearch_agent", "workspace_agent"])
    await act(hub, f"Search the web for plugs, then {keeping}", model)
    saved = (tmp_path / "out.md").read_text()
    assert all(result["url"] in saved and result["content"] in saved for result in RESULTS)


@pytest.mark.parametrize(
    "text",
    [
        "[[a](b)](//c.example)",
        "![a [b] c](//c.example/(1))",
        "[a]\n\n[a]: //c.example",
        "\\\\<img src=x>",
        "<https://c.example>",
    ],
)
def test_no_link_survives_in_a_model_s_answer(text):
    html = MarkdownIt().render(without_links(f"See `a[0](x)`. {text}"))
    assert "<a " not in html and "<img" not in html and "<code>a[0](x)</code>" in html


@pytest.mark.parametrize("with_model", [True, False])
async def test_a_bare_address_from_a_page_is_shown_as_code(web, with_model):
    text = "Australia sells the plug at https://c.example/a_b."
    web.routes["/search"] = {"results": [{"url": PLUGS, "title": "Plugs", "content": text}]}
    options = {"model": ScriptedModel(ALONE, text)} if with_model else {"library": MemoryLibrary({})}
    result = (await ask(QUESTION, agents=await web.agents(), **options)).result
    assert "`https://c.example/a_b`." in result.answer and labels(result) == [("tool", PLUGS)]
