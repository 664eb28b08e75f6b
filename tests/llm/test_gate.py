import asyncio
import random

import pytest
from mcp.server.mcpserver import MCPServer

from footnoter.agents.caller import ModelCaller
from footnoter.core.errors import TryLater
from footnoter.core.model import Message, Prompt
from footnoter.core.run_model import lending, required_model
from footnoter.llm.config import LLMConfig
from footnoter.llm.gate import Gate
from footnoter.llm.ticket import GatedModel, Ticket
from footnoter.tools.config import ServerConfig
from tests.support.model import Always, ScriptedModel
from tests.support.providers import complete
from tests.tools.harness import call, running

HELLO = Prompt([Message("user", "Hello")])


def holding(gate, owner="holder", rank="new"):
    return gate.turn(owner, rank, lambda: None)


def is_idle(gate):
    counts = gate.counts()
    return (counts.running, counts.waiting, counts.runs) == (0, 0, 0) and not gate._owners


async def order_of(*calls):
    """The order in which these calls, each an owner and a rank, get a busy gate's one place."""
    gate, order = Gate("p", 1), []

    async def ask(owner, rank):
        async with holding(gate, owner, rank):
            order.append((owner, rank))

    async with holding(gate, "ann"):
        tasks = [asyncio.create_task(ask(*each)) for each in calls]
        await asyncio.sleep(0)
    await asyncio.gather(*tasks)
    assert is_idle(gate)
    return order


async def test_owners_take_turns_and_a_newcomer_goes_first():
    order = await order_of(*[("ann", "new")] * 100, ("bob", "new"), ("bob", "new"), ("cy", "new"))
    assert [owner for owner, _ in order[:5]] == ["bob", "cy", "ann", "bob", "ann"]


async def test_begun_runs_go_first_but_not_for_ever_and_upkeep_goes_last():
    order = await order_of(("cy", "background"), ("bob", "new"), *[("ann", "begun")] * 5)
    assert [rank for _, rank in order] == [*["begun"] * 3, "new", *["begun"] * 2, "background"]


async def test_no_mix_of_cancels_and_timeouts_exceeds_the_bound_or_loses_a_place():
    rng, gate, at_once = random.Random(1), Gate("p", 3, wait_seconds=0.001), []

    async def ask():
        async with holding(gate, rng.choice("abc"), rng.choice(["new", "begun", "background"])):
            at_once.append(gate.counts().running)
            for _ in range(rng.randrange(12)):
                await asyncio.sleep(0)

    tasks = []
    for _ in range(1000):
        tasks.append(asyncio.create_task(ask()))
        if rng.random() < 0.4:
            rng.choice(tasks[-20:]).cancel()
        await asyncio.sleep(0)
    ends = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 20)
    assert {type(end) for end in ends} <= {type(None), asyncio.CancelledError, TryLater}
    assert max(at_once) == 3 and is_idle(gate)


async def test_a_burst_is_refused_by_owner_and_then_by_server_until_runs_end():
    gate, over = Gate("p", 1, most_waiting=3, most_waiting_each=2), asyncio.Event()

    async def run(owner, begun=False):
        Ticket(gate).admit(owner, begun)
        await over.wait()

    runs = [*map(run, ["ann"] * 4 + ["bob"] * 2), run("ann", begun=True)]
    ending = asyncio.gather(*runs, return_exceptions=True)
    await asyncio.sleep(0)
    over.set()
    codes = [end and end.code for end in await ending]
    assert codes == [None, None, None, "rate_limited", None, "overloaded", None]
    assert gate.counts().refused == {"owner_full": 1, "server_full": 1} and is_idle(gate)


async def test_a_task_that_asks_again_and_again_counts_once():
    gate = Gate("p", 1, most_waiting=1)
    for _ in range(5):
        Ticket(gate).admit("ann", begun=False)
    assert gate.counts().runs == 1


async def test_only_a_new_run_gives_up_waiting_and_only_once():
    gate, said = Gate("p", 1, wait_seconds=0.01), []

    def model(begun):
        (ticket := Ticket(gate)).admit("ann", begun)
        return GatedModel(ScriptedModel(Always("Hi")), ticket, lambda message, _: said.append(message))

    new, begun = model(False), model(True)
    async with holding(gate):
        patient = asyncio.create_task(complete(begun, HELLO))
        for _ in range(2):
            with pytest.raises(TryLater, match=r"waited 0\.01 s"):
                await complete(new, HELLO)
    assert (await patient)[1].text == "Hi"
    assert [message.split()[0] for message in said] == ["Waiting", "Waiting", "scripted-model"]
    assert gate.counts().refused == {"timed_out": 1} and begun.seconds_queued > 0


async def test_a_tool_that_borrows_the_model_is_not_charged_for_the_wait():
    gate, server = Gate("p", 1), MCPServer("s")

    @server.tool()
    async def greet() -> str:
        return (await required_model("greet").ask("greet", HELLO)).text

    model = GatedModel(ScriptedModel("Hi"), Ticket(gate), lambda *_: None)
    async with running(ServerConfig("s", factory=lambda: server, direct=True, timeout_seconds=0.5)) as hub:
        async with holding(gate):
            with lending(ModelCaller(model, lambda _: None)):
                calling = asyncio.create_task(call(hub, "greet"))
            assert not (await asyncio.wait([calling], timeout=0.8))[0]
        assert "Hi" in (await calling).text


def test_a_lone_user_has_no_limit_of_their_own_unless_one_is_set(tmp_path):
    assert LLMConfig(cache_dir=tmp_path).queue_limits == (1000, 0, 0)
    assert LLMConfig(cache_dir=tmp_path, queue_seconds=5).queue_limits == (1000, 0, 5)
    assert LLMConfig(cache_dir=tmp_path, auth="accounts", queue_seconds=0).queue_limits == (1000, 100, 0)
