"""Invented flights, hotels and prices. The same search always finds the same ones."""

import datetime
from contextlib import suppress

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.simulation import classify, key, number, pick, proper
from footnoter.mcp_servers.travel.results import Flight, Hotel

_AIRLINES = {"KS": "Kestrel Air", "MD": "Meridian", "NW": "Northwind", "PL": "Pelican Air", "ZP": "Zephyr"}
_DEPARTURE_HOURS = ((6, 10), (11, 16), (17, 22))
# Stars, the range of nightly prices, and names.
_HOTEL_CLASSES = (
    (2, (45, 75), ("Station Inn", "Garden Lodge", "Corner Rooms")),
    (3, (90, 145), ("Central Hotel", "Park Hotel", "Market House")),
    (5, (210, 380), ("Grand Palace", "Royal Suites", "Regent Court")),
)
_CAR_WORDS = {
    "luxury": "lux|premium|sport|convertible|cabrio|fancy",
    "van": "van|mini ?van|people|mpv|[789].seat",
    "SUV": "suv|4x4|4wd|jeep|off.?road|crossover",
    "electric": r"electric|ev\b|hybrid",
    "economy": "econom|cheap|budget|small|compact|mini",
}
_CAR_RATES = {"luxury": 140, "van": 85, "SUV": 75, "electric": 60, "economy": 30}
_STANDARD_CAR_RATE = 45
_WRITTEN_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def parse_date(text: str) -> datetime.date:
    for layout in _WRITTEN_DATES:
        with suppress(ValueError):
            return datetime.datetime.strptime(text.replace(",", ""), layout).date()
    raise FootnoterError(
        "invalid_date", f"{text!r} is not a date in the calendar. Give a real day, written as YYYY-MM-DD."
    )


def flights(origin: str, destination: str, date: datetime.date) -> list[Flight]:
    if key(origin) == key(destination):
        raise FootnoterError(
            "same_city", f"The origin and the destination are both {origin!r}. Give two different cities."
        )
    fare = number(120, 620, *sorted([key(origin), key(destination)]))
    found = []
    for slot, (earliest, latest) in enumerate(_DEPARTURE_HOURS):
        seeds = (origin, destination, date.isoformat(), str(slot))
        carrier = pick(list(_AIRLINES), "airline", *seeds)
        # Each slot has its own range of numbers, so one search never repeats an id.
        serial = 1000 + 3000 * slot + number(0, 2999, "serial", *seeds)
        found.append(
            Flight(
                flight_id=f"{carrier}{serial}",
                airline=_AIRLINES[carrier],
                origin=proper(origin),
                destination=proper(destination),
                date=date,
                departs=f"{number(earliest, latest, 'hour', *seeds):02}:{5 * number(0, 11, 'minute', *seeds):02}",
                price=fare + number(0, 180, "price", *seeds),
            )
        )
    return sorted(found, key=lambda flight: flight.price)


def hotels(city: str) -> list[Hotel]:
    """Cheapest first. A name includes its city, so that it identifies one hotel."""
    return [
        Hotel(
            hotel_name=f"{proper(city)} {pick(names, city, str(stars))}",
            city=proper(city),
            stars=stars,
            price=number(*prices, "price", city, str(stars)),
        )
        for stars, prices, names in _HOTEL_CLASSES
    ]


def car_rate(city: str, car_type: str) -> int:
    return _CAR_RATES.get(classify(car_type, _CAR_WORDS) or "", _STANDARD_CAR_RATE) + number(
        0, 14, "car", city
    )


def ticket_price(city: str, activity: str) -> int:
    return number(12, 85, "ticket", city, activity)
