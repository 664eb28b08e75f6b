"""How often people may sign in, register and start runs."""

import ipaddress
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.credentials import digest
from footnoter.core.errors import TryLater
from footnoter.store import rates
from footnoter.store.database import NOBODY, Database
from footnoter.store.rates import Rate

_MINUTE = 60
_HOUR = 3600
# As multiples of what one address may try on one name. One stranger can't use up a name's allowance, and an
# office can share an address.
_FOR_A_NAME = 3
_FOR_AN_ADDRESS = 6


@dataclass(frozen=True)
class Limits:
    config: AccountsConfig
    database: Database
    clock: Callable[[Connection], float] = rates.clock

    async def count_login(self, username: str, address: str) -> None:
        """Counted before the password is checked, so that guesses sent together can't all get through."""
        count = self.config.logins_per_minute * _FOR_AN_ADDRESS
        anyone = _anonymous(f"logins from {_network(address)}", count, _MINUTE)
        await self._take("sign-in attempts", [anyone, *self._guesses(username, address)], tidy=True)

    def excuse_login(self, db: Connection, username: str, address: str) -> None:
        """The right password was no guess."""
        for rate in self._guesses(username, address):
            if rate.count:
                rates.give_back(db, rate)

    async def count_registration(self, username: str, address: str) -> None:
        count = self.config.registrations_per_hour
        by_address = _anonymous(f"registrations from {_network(address)}", count, _HOUR)
        by_name = _anonymous(f"registrations of {username}", count, _MINUTE)
        await self._take("registrations", [by_address, by_name], tidy=True)

    async def count_run(self, owner: str) -> None:
        await self._take(self._runs_allowed, [self._runs(owner)])

    def count_run_in(self, db: Connection, owner: str) -> None:
        """As part of the transaction that stores the run."""
        rate = self._runs(owner)
        if rate.count and not rates.take(db, rate, self.clock(db)):
            raise _too_many(self._runs_allowed, self._wait(db, [rate]))

    async def check_run(self, owner: str) -> None:
        """Refuses as `count_run` would, but counts nothing."""
        rate = self._runs(owner)
        if rate.count and (wait := await self.database.read(lambda db: self._wait(db, [rate]))):
            raise _too_many(self._runs_allowed, wait)

    @property
    def _runs_allowed(self) -> str:
        return f"requests: the limit is {self.config.run_limit} a minute (FOOTNOTER_RUNS_PER_MINUTE)"

    def _runs(self, owner: str) -> Rate:
        return Rate(owner, "runs", self.config.run_limit, _MINUTE)

    def _guesses(self, username: str, address: str) -> list[Rate]:
        count = self.config.logins_per_minute
        return [
            _anonymous(f"guesses from {_network(address)} at {username}", count, _MINUTE),
            _anonymous(f"guesses at {username}", count * _FOR_A_NAME, _MINUTE),
        ]

    def _wait(self, db: Connection, limits: Sequence[Rate]) -> float:
        return max(rates.seconds_to_wait(db, rate, self.clock(db)) for rate in limits)

    async def _take(self, what: str, limits: Sequence[Rate], tidy: bool = False) -> None:
        """All or none, so a refused attempt doesn't lengthen anyone's wait."""
        limits = [rate for rate in limits if rate.count]

        def take(db: Connection) -> None:
            now = self.clock(db)
            for position, rate in enumerate(limits):
                if not rates.take(db, rate, now):
                    raise _too_many(what, self._wait(db, limits[position:]))
            if tidy:
                rates.drop_rested(db, now)

        if limits:
            await self.database.write(take, only=f"rates of {limits[0].owner}")


def _anonymous(name: str, count: int, seconds: float) -> Rate:
    # Hashed, since people type passwords into the username field.
    return Rate(NOBODY, digest(name), count, seconds)


def _network(address: str) -> str:
    """One IPv6 customer has a whole /64."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, ipaddress.IPv4Address):
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def _too_many(what: str, seconds: float) -> TryLater:
    return TryLater("rate_limited", f"Too many {what}. Try again in {max(1, math.ceil(seconds))} s.", seconds)
