import asyncio

from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.credentials import HashingPool
from footnoter.accounts.limits import Limits
from footnoter.core.errors import TryLater


async def waits(*attempts):
    """0 for each attempt that was let through."""
    outcomes = await asyncio.gather(*attempts, return_exceptions=True)
    assert all(outcome is None or isinstance(outcome, TryLater) for outcome in outcomes), outcomes
    return sorted(outcome.seconds if outcome else 0 for outcome in outcomes)


async def test_runs_sent_together_get_exactly_the_allowance_and_the_wait_is_true(database, tmp_path):
    now = 1_800_000_000.0
    limits = Limits(AccountsConfig(tmp_path, runs_per_minute=7), database, lambda _: now)
    *passed, wait, _ = await waits(*(limits.count_run("ann") for _ in range(9)))
    assert passed == [0] * 7 and 8 < wait < 9
    assert await waits(limits.count_run("bob")) == [0]
    now += wait - 0.1
    assert await waits(limits.count_run("ann")) != [0]
    now += 0.2
    assert (await waits(limits.count_run("ann"), limits.count_run("ann"))).count(0) == 1


async def test_one_stranger_cannot_lock_a_name_and_many_only_briefly(database, tmp_path):
    limits = Limits(AccountsConfig(tmp_path), database, lambda _: 0.0)
    one_network = (limits.count_login("ann", f"2001:db8::{n}") for n in range(40))
    assert (await waits(*one_network)).count(0) == 10
    assert await waits(limits.count_login("ann", "192.0.2.200")) == [0]
    many = await waits(*(limits.count_login("ann", f"192.0.2.{n}") for n in range(30)))
    assert many.count(0) == 19 and many[-1] <= 2


async def test_one_address_is_limited_whatever_the_names(database, tmp_path):
    config = AccountsConfig(tmp_path, logins_per_minute=1, registrations_per_hour=2)
    limits = Limits(config, database, lambda _: 0.0)
    for count, allowed in ((limits.count_login, 6), (limits.count_registration, 2)):
        assert (await waits(*(count(f"user{n}", "192.0.2.1") for n in range(8)))).count(0) == allowed


def test_without_accounts_nothing_is_limited_unless_asked(tmp_path):
    for config in (AccountsConfig(tmp_path, "none"), AccountsConfig(tmp_path, runs_per_minute=0, quota_mb=0)):
        assert (config.run_limit, config.quota_bytes) == (0, None)
    asked = AccountsConfig(tmp_path, "none", runs_per_minute=5, quota_mb=1)
    assert (asked.run_limit, asked.quota_bytes) == (5, 2**20)


async def test_hashing_refuses_a_flood_instead_of_queueing_it():
    pool = HashingPool()
    assert (await waits(*(pool.run(lambda: None) for _ in range(70)))).count(0) == 64
    pool.close()
