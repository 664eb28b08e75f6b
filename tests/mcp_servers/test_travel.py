import datetime

import pytest
from icalendar import Calendar

from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.travel.server import build

ROUTE = {"origin": "New York", "destination": "São Paulo", "date": "2099-08-10"}


@pytest.fixture
def ann(caller, store):
    return caller(build(store, Callers.trusting()))


async def book_flight(who):
    found = await who.ok("search_flights", **ROUTE)
    return await who.ok("book_flight", flight_id=found["flights"][0]["flight_id"])


async def book_hotel(who, city):
    found = await who.ok("search_hotels", city=city)
    return await who.ok("book_hotel", hotel_name=found["hotels"][0]["hotel_name"], nights=3)


async def test_flights_depend_on_the_search_and_come_cheapest_first(ann):
    found = await ann.ok("search_flights", **ROUTE)
    prices = [flight["price"] for flight in found["flights"]]
    assert prices == sorted(prices)
    assert "simulated" in found["text"] and "past" not in found["text"]
    assert found == await ann.ok("search_flights", **ROUTE | {"date": "August 10, 2099"})
    other = await ann.ok("search_flights", **ROUTE | {"destination": "東京"})
    assert [flight["price"] for flight in other["flights"]] != prices


async def test_a_past_date_draws_a_note(ann):
    assert "in the past" in (await ann.ok("search_flights", **ROUTE | {"date": "2020-01-01"}))["text"]


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"date": "2027-02-30"}, "YYYY-MM-DD"),
        ({"destination": "new york"}, "different cities"),
        ({"origin": " "}, "origin: give a name"),
        ({"origin": "x" * 201}, "at most 200"),
    ],
)
async def test_an_impossible_search_says_how_to_fix_it(ann, change, advice):
    assert advice in await ann.refused("search_flights", **ROUTE | change)


async def test_a_flight_can_be_booked_after_a_restart_by_whoever_searched(ann, caller, store):
    flight = (await ann.ok("search_flights", **ROUTE))["flights"][1]
    restarted = build(store, Callers.trusting())
    assert "search_flights first" in await caller(restarted, "bo").refused(
        "book_flight", flight_id=flight["flight_id"]
    )
    booked = await caller(restarted).ok("book_flight", flight_id=flight["flight_id"].lower())
    assert (booked["city"], booked["price"]) == ("São Paulo", flight["price"])
    assert booked["bookings"] == [booked["confirmation_code"]]
    assert "Nothing is booked" in await caller(restarted, "bo").refused("generate_travel_itinerary")


async def test_hotels_keep_to_the_budget_and_charge_by_the_night(ann):
    assert "search_hotels first" in await ann.refused("book_hotel", hotel_name="Ritz", nights=1)
    every = (await ann.ok("search_hotels", city="Rome", budget="whatever"))["hotels"]
    within = await ann.ok("search_hotels", city="Rome", budget=f"${every[1]['price']} a night")
    assert within["hotels"] == every[:2]
    assert str(every[0]["price"]) in await ann.refused("search_hotels", city="Rome", budget=5)
    await ann.ok("search_hotels", city="Oslo")
    booked = await ann.ok("book_hotel", hotel_name=every[2]["hotel_name"].upper(), nights=4)
    assert (booked["city"], booked["price"]) == ("Rome", 4 * every[2]["price"])


async def test_a_car_is_priced_by_its_kind(ann):
    plain = await ann.ok("rent_car", city="Rome")
    assert plain["price"] < (await ann.ok("rent_car", city="Rome", car_type="a convertible"))["price"]


async def test_the_itinerary_adds_up_and_its_calendar_parses(ann):
    hotel, flight = await book_hotel(ann, "Sao Paulo"), await book_flight(ann)
    visit = await ann.ok("book_attraction", city="Rome", activity="[Forum](x); tour\nEND:VTODO")
    plan = await ann.ok("generate_travel_itinerary")
    assert plan["bookings"] == flight["bookings"] + hotel["bookings"] + visit["bookings"]
    assert plan["total"] == flight["price"] + hotel["price"] + visit["price"]
    assert r"\[Forum\]" in plan["markdown"]
    calendar = Calendar.from_ical(plan["attachments"][0]["text"])
    departure, stay = calendar.events
    assert departure.start.isoformat() == f"2099-08-10T{flight['departs']}:00"
    assert (stay.start, stay.end) == (datetime.date(2099, 8, 10), datetime.date(2099, 8, 13))
    assert "[Forum](x); tour END:VTODO" in calendar.todos[0]["summary"]


async def test_the_itinerary_takes_codes_flight_ids_and_hotel_names(ann):
    flight, hotel = await book_flight(ann), await book_hotel(ann, "Rome")
    car = await ann.ok("rent_car", city="Rome")
    wanted = [flight["flight_id"], flight["confirmation_code"], hotel["hotel_name"]]
    plan = await ann.ok("generate_travel_itinerary", bookings=wanted)
    assert plan["bookings"] == flight["bookings"] + hotel["bookings"]
    assert car["confirmation_code"] in await ann.refused("generate_travel_itinerary", bookings=["nope"])
