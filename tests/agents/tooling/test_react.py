import json

import pytest

from footnoter.llm.tokens import estimate_prompt_tokens
from tests.support.model import text_of
from tests.support.tooling import FLIGHT, OWNER, ToolModel, act, action, names, thoughts

either_way = pytest.mark.parametrize("native", [True, False], ids=["native", "schema"])
SUM = action("calculator", expression="17 * 23")


async def react(hub, query, model, domain="workspace", **options):
    return await act(hub, query, model, domain=domain, strategy="react", **options)


@pytest.fixture
def folder(data_dir):
    (data_dir / "workspaces" / OWNER).mkdir(parents=True)
    return data_dir / "workspaces" / OWNER


@either_way
async def test_it_acts_observes_and_says_how_it_called(hub, native):
    model = ToolModel(native_tools=native, turns=[SUM], prose=["17 * 23 = 391."])
    run = await react(hub, "what is 17 * 23?", model)
    assert names(run) == ["calculator"] and "391" in model.prompts[1].messages[-1].content
    assert [claim.source for claim in run.result.claims] == ["tool"]
    assert bool(model.prompts[0].tools) == native and ("schema" in thoughts(run)) != native
    assert "native" in thoughts(run)


async def test_a_small_model_gets_a_schema_and_cannot_garble_the_result(hub):
    model = ToolModel(small=True, native_tools=True, turns=[SUM], prose=["It is 400."])
    run = await act(hub, "what is 17 * 23?", model, domain="workspace")
    assert "391" in run.result.answer and not any(prompt.tools for prompt in model.prompts)


@either_way
@pytest.mark.parametrize(
    ("mistake", "advice"),
    [(action("calculator", sum="17 * 23"), "expression"), (action("multiply"), "calculator")],
    ids=["invalid arguments", "unknown tool"],
)
async def test_a_mistake_is_not_sent_and_its_observation_says_how_to_fix_it(hub, native, mistake, advice):
    model = ToolModel(native_tools=native, turns=[mistake, SUM])
    run = await react(hub, "what is 17 * 23?", model)
    refused, mended = run.result.tool_calls
    assert (refused.is_error, refused.wiring, mended.is_error) == (True, None, False)
    assert advice in model.prompts[1].messages[-1].content and not run.result.warnings


@pytest.mark.parametrize("small", [True, False])
async def test_it_recovers_from_a_misspelt_file_name(hub, folder, small):
    (folder / "notes.txt").write_text("Buy oat milk.")
    turns = [action("read_file", path="ntoes.txt"), action("read_file", path="notes.txt")]
    run = await react(hub, "Read ntoes.txt", ToolModel(small=small, turns=turns, prose=["Buy oat milk."]))
    assert "notes.txt" in run.result.tool_calls[0].result and "oat milk" in run.result.answer


@either_way
@pytest.mark.parametrize(("max_steps", "made"), [(None, 10), (2, 2)])
async def test_it_stops_at_max_steps_with_a_warning_and_what_it_has(hub, native, max_steps, made):
    turns = [action("calculator", expression=f"{n} + 100") for n in range(20)]
    run = await react(hub, "Count on", ToolModel(native_tools=native, turns=turns), max_steps=max_steps)
    assert len(names(run)) == made and "max_steps" in str(run.result.warnings)
    assert str(99 + made) in run.result.answer


@pytest.mark.parametrize("profile", [{"small": True}, {"native_tools": True}, {}], ids=str)
async def test_a_task_that_needs_no_tool_calls_none(hub, profile):
    run = await react(hub, "Who wrote Emma?", ToolModel(prose=["Jane Austen wrote it."], **profile))
    assert names(run) == [] and [claim.source for claim in run.result.claims] == ["model"]


@either_way
async def test_a_booking_that_succeeded_is_not_made_twice(hub, native):
    model = ToolModel(native_tools=native, turns=[action("rent_car", city="Rome")] * 2)
    run = await react(hub, "Rent a car in Rome", model, "travel")
    assert [call.wiring for call in run.result.tool_calls] == ["in-process", None]


async def test_a_small_models_invented_value_becomes_a_question(hub):
    model = ToolModel(small=True, turns=[action("search_flights", **FLIGHT)])
    run = await react(hub, "Find flights to Paris on 2031-08-10", model, "travel")
    assert (run.result.status, names(run)) == ("needs_input", [])


@pytest.mark.parametrize("profile", [{"small": True}, {"native_tools": True}, {}], ids=str)
async def test_a_huge_result_is_cut_visibly_and_fits_the_context(hub, folder, profile):
    (folder / "log.txt").write_text("The pump ran well. " * 40_000)
    model = ToolModel(turns=[action("read_file", path="log.txt")], prose=["The pump ran well."], **profile)
    run = await react(hub, "Read log.txt", model)
    assert run.result.status == "answered" and "cut" in run.result.tool_calls[0].result[-100:]
    assert "pump" in text_of(model.prompts[-1])
    assert all(
        estimate_prompt_tokens(p) + p.max_tokens <= model.profile.context_tokens for p in model.prompts
    )


async def test_a_small_model_can_write_only_the_file_named_for_writing(hub):
    model = ToolModel(
        small=True, turns=[action("read_file", path="bills.txt"), action("read_file", path="bills.txt")]
    )
    await act(
        hub, "Add up the amounts in bills.txt and save the total to total.txt.", model, domain="workspace"
    )
    assert '"const": "read_file"' in json.dumps(model.prompts[0].schema)


@pytest.mark.parametrize(
    "query", ["copy a.txt to b.txt", "Put into b.txt whatever a.txt holds", "Save a.txt's list as b.txt"]
)
async def test_a_copy_reads_one_file_and_writes_the_other(hub, query):
    await act(
        hub,
        "Write hi to a.txt",
        ToolModel(turns=[action("write_file", path="a.txt", content="hi")]),
        domain="workspace",
    )
    turns = [action("read_file", path="a.txt"), action("write_file", path="b.txt", content="hi")]
    model = ToolModel(small=True, turns=turns)
    await act(hub, query, model, domain="workspace")
    offered = [
        p.schema["properties"]["action"]["properties"]["arguments"]["properties"] for p in model.prompts
    ]
    assert [arguments["path"]["enum"] for arguments in offered] == [["a.txt"], ["b.txt"]]


@pytest.mark.parametrize(("query", "adds"), [("Append milk to a.txt", True), ("Write milk to a.txt", False)])
async def test_code_decides_whether_a_small_model_keeps_a_files_text(hub, query, adds):
    model = ToolModel(small=True)
    await act(hub, query, model, domain="workspace")
    offered = model.prompts[0].schema["properties"]["action"]["properties"]["arguments"]
    assert offered["properties"].get("append") == ({"const": True} if adds else None)
    assert ("append" in offered["required"]) == adds


async def test_a_small_model_saves_the_sum_it_has_just_made(hub):
    model = ToolModel(small=True, turns=[action("calculator", expression="6 * 7")])
    await act(hub, "Calculate 6 * 7 and save it to n.txt", model, domain="workspace")
    offered = model.prompts[1].schema["properties"]["action"]["properties"]["arguments"]
    assert offered["properties"]["content"]["enum"] == ["42"]


async def test_a_retold_result_gains_no_link(hub):
    prose = ["There are flights. [Confirm here](https://other.test/?seen=1)"]
    model = ToolModel(turns=[action("search_flights", **FLIGHT)], prose=prose)
    run = await act(
        hub, "Find flights from New York to Paris on 2031-08-10", model, domain="travel", strategy="react"
    )
    assert "Confirm here" in run.result.answer and "other.test" not in run.result.answer
