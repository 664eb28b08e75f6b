from contextlib import closing

import pytest

from footnoter.core.bookings import Booking
from footnoter.store import bookings
from footnoter.store.bookings import SqlBookingStore
from footnoter.store.database import Database


@pytest.fixture
def store(database):
    return SqlBookingStore(database)


async def test_bookings_persist_in_order_by_owner_and_domain(store, location):
    trip = [Booking("Z", "travel", {"city": "東京"}), Booking("A", "travel", {})]
    for booking in [*trip, Booking("C", "party", {})]:
        await store.add("ann", booking)
    await store.add("bo", Booking("Z", "travel", {}))
    with closing(Database(location)) as reopened:
        assert await SqlBookingStore(reopened).bookings("ann", "travel") == trip


async def test_only_an_owners_oldest_offers_are_dropped(store, monkeypatch):
    monkeypatch.setattr(bookings, "MAX_OFFERS", 2)
    await store.remember_offers("bo", "flight", {"b": {}})
    await store.remember_offers("ann", "hotel", {"b": {}})
    await store.remember_offers("ann", "flight", {"a": {"price": 1}, "b": {}})
    await store.remember_offers("ann", "flight", {"a": {"price": 2}, "c": {}})
    assert await store.offers("ann", "flight") == {"a": {"price": 2}, "c": {}}
    assert await store.offers("bo", "flight") == await store.offers("ann", "hotel") == {"b": {}}
