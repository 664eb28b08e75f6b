import asyncio

from footnoter.llm.local.turns import TurnQueue


async def test_questions_overtake_background_work_and_cancelled_waiters_drop_out():
    queue, order = TurnQueue(), []

    async def call(name, background):
        async with queue.turn(background):
            order.append(name)

    async with queue.turn(False):
        waiting = [("upkeep", True), ("gone", False), ("gone late", False), ("a", False), ("b", False)]
        tasks = [asyncio.create_task(call(*item)) for item in waiting]
        await asyncio.sleep(0)
        tasks[1].cancel()
    tasks[2].cancel()
    await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 10)
    assert order == ["a", "b", "upkeep"]
