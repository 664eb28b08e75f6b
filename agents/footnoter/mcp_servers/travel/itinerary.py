"""Turns an owner's bookings into Markdown and a calendar file."""

import datetime
from collections.abc import Sequence

from icalendar import Calendar, Component, Event, Todo

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.bundled import literal
from footnoter.mcp_servers.simulation import counted, dollars, key
from footnoter.mcp_servers.travel.results import (
    Attachment,
    AttractionBooking,
    CarBooking,
    FlightBooking,
    HotelBooking,
    Itinerary,
    TravelBooking,
)

_CODES_IN_ERROR = 5


def describe(booking: TravelBooking) -> str:
    match booking:
        case FlightBooking():
            route = f"from {booking.origin} to {booking.destination}"
            return f"flight {booking.flight_id} {route} on {booking.date} at {booking.departs}"
        case HotelBooking():
            return f"{counted(booking.nights, 'night')} at {booking.hotel_name}"
        case CarBooking():
            return f"a rental car ({booking.car_type}) in {booking.city} for one day"
        case AttractionBooking():
            return f"a ticket for {booking.activity} in {booking.city}"


def select(held: Sequence[TravelBooking], wanted: Sequence[str]) -> list[TravelBooking]:
    """A flight id or hotel name stands for its latest booking, and nothing for everything."""
    if not held:
        raise FootnoterError(
            "no_bookings", "Nothing is booked yet. Book a flight, hotel, car or attraction first."
        )
    known = {key(booking.confirmation_code): booking for booking in held}
    known |= {key(booking.flight_id): booking for booking in held if isinstance(booking, FlightBooking)}
    known |= {key(booking.hotel_name): booking for booking in held if isinstance(booking, HotelBooking)}
    chosen = {}
    for name in filter(key, wanted):
        if (booking := known.get(key(name))) is None:
            codes = ", ".join(booking.confirmation_code for booking in held[-_CODES_IN_ERROR:])
            raise FootnoterError(
                "unknown_booking",
                f"No booking matches {name!r}. Use confirmation codes ({codes}), or an empty list for all.",
            )
        chosen[booking.confirmation_code] = booking
    return list(chosen.values() or held)


def compose(bookings: Sequence[TravelBooking]) -> Itinerary:
    dated = [(_day(booking, bookings), booking) for booking in bookings]
    dated.sort(key=lambda pair: (pair[0] or datetime.date.max, not isinstance(pair[1], FlightBooking)))
    calendar = Calendar()
    calendar.add("prodid", "-//Footnoter//Simulated travel//EN")
    calendar.add("version", "2.0")
    lines = ["**Itinerary (simulated)**", ""]
    for day, booking in dated:
        text = describe(booking)
        title = text[0].upper() + text[1:]
        when = f", on arrival on {day}" if day and not isinstance(booking, FlightBooking) else ""
        lines.append(
            f"- {literal(title)}{when}: {dollars(booking.price)}, confirmation {booking.confirmation_code}"
        )
        calendar.add_component(_entry(booking, title, day))
    total = sum(booking.price for booking in bookings)
    return Itinerary(
        bookings=[booking.confirmation_code for _, booking in dated],
        total=total,
        markdown="\n".join([*lines, "", f"Total: {dollars(total)}."]),
        attachments=[
            Attachment(filename="itinerary.ics", media_type="text/calendar", text=calendar.to_ical().decode())
        ],
    )


def _day(booking: TravelBooking, trip: Sequence[TravelBooking]) -> datetime.date | None:
    """Only flights are booked for a date. The rest start with the last flight booked to their city."""
    if isinstance(booking, FlightBooking):
        return booking.date
    flights = [other for other in trip if isinstance(other, FlightBooking)]
    return next((flight.date for flight in reversed(flights) if key(flight.city) == key(booking.city)), None)


def _entry(booking: TravelBooking, title: str, day: datetime.date | None) -> Component:
    # An event must have a date, and a to-do need not.
    entry = Event() if day else Todo()
    entry.add("uid", f"{booking.confirmation_code}@footnoter.invalid")
    entry.add("dtstamp", datetime.datetime.now(datetime.UTC))
    entry.add("summary", f"{title} (simulated)")
    entry.add(
        "description",
        f"Confirmation {booking.confirmation_code}, {dollars(booking.price)}. Not a real booking.",
    )
    if isinstance(booking, FlightBooking):
        entry.add("location", booking.origin)
        entry.add(
            "dtstart", datetime.datetime.combine(booking.date, datetime.time.fromisoformat(booking.departs))
        )
        return entry
    entry.add("location", booking.city)
    if day:
        entry.add("dtstart", day)
        entry.add(
            "duration", datetime.timedelta(days=booking.nights if isinstance(booking, HotelBooking) else 1)
        )
    return entry
