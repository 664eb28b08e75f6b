import asyncio

from footnoter.core.pacing import wait_in_line


async def test_a_burst_goes_on_in_order_and_other_work_overtakes_it():
    done = []

    async def paced(number):
        await wait_in_line()
        done.append(number)

    burst = asyncio.gather(*map(paced, range(50)))
    for _ in range(5):
        await asyncio.sleep(0)
    assert 0 < len(done) <= 5
    await burst
    assert done == list(range(50))


async def test_one_that_is_cancelled_does_not_hold_up_the_line():
    waiting = [asyncio.create_task(wait_in_line()) for _ in range(4)]
    await asyncio.sleep(0)
    waiting[0].cancel()
    waiting[2].cancel()
    await asyncio.wait(waiting, timeout=10)
    assert [task.done() and not task.cancelled() for task in waiting] == [False, True, False, True]
