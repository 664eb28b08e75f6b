"""The travel tools."""

import datetime
import re
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import CallToolResult
from pydantic import BeforeValidator, Field, TypeAdapter

from footnoter.core.bookings import BookingStore
from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.bundled import BundledServer, literal, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.simulation import Line, Name, confirmation, dollars, keep, key, new_code, proper
from footnoter.mcp_servers.travel import inventory, itinerary
from footnoter.mcp_servers.travel.results import (
    AttractionBooking,
    CarBooking,
    Flight,
    FlightBooking,
    Flights,
    Hotel,
    HotelBooking,
    Hotels,
    Itinerary,
    TravelBooking,
)

MAX_NIGHTS = 365


def _amount(budget: object) -> object:
    """Reads "$1,200 a night" as 1200, and words without a figure ("cheap") as no limit."""
    if not isinstance(budget, str):
        return budget or 0
    figure = re.search(r"-?\d+(?:\.\d+)?", budget.replace(",", ""))
    return figure[0] if figure else 0


def _codes(bookings: object) -> object:
    return bookings.split(",") if isinstance(bookings, str) else bookings or []


Budget = Annotated[float, Field(ge=0, description="Nightly limit, 0 for none"), BeforeValidator(_amount)]
Codes = Annotated[list[Line], Field(description="Confirmation codes, empty for all"), BeforeValidator(_codes)]


def build(store: BookingStore, callers: Callers) -> MCPServer:
    server = BundledServer(
        "travel",
        "Finds and books flights, hotels, rental cars and attractions, and makes itineraries.",
        callers,
    )
    _add_flights(server, store)
    _add_hotels(server, store)
    _add_ground(server, store)
    _add_itinerary(server, store)
    return server


async def _confirm(store: BookingStore, owner: str, booked: TravelBooking, note: str = "") -> CallToolResult:
    await keep(store, owner, "travel", booked)
    return reply(confirmation(f"Booked {literal(itinerary.describe(booked))}", booked) + note, booked)


def _identity(prefix: str) -> dict[str, Any]:
    code = new_code(prefix)
    return {"confirmation_code": code, "bookings": [code]}


def _past_note(date: datetime.date) -> str:
    return f"\n\nNote: {date} is in the past." if date < datetime.date.today() else ""


def _add_flights(server: BundledServer, store: BookingStore) -> None:
    @server.offer(
        "find flight, look flight, show flight, list flight, check flight, any flight, what flight, which flight, "
        "available flight, flight options, flight price, compare flight, airfare, fares, cost fly, much fly",
        read_only=True,
    )
    async def search_flights(
        origin: Annotated[Name, Field(description="Departure city")],
        destination: Annotated[Name, Field(description="Arrival city")],
        date: Annotated[Line, Field(description="Day as YYYY-MM-DD", json_schema_extra={"format": "date"})],
        context: Context[Any, Any],
    ) -> Annotated[CallToolResult, Flights]:
        """List flights between two cities on a date."""
        day = inventory.parse_date(date)
        found = inventory.flights(origin, destination, day)
        offers = {key(flight.flight_id): flight.model_dump(mode="json") for flight in found}
        await store.remember_offers(server.owner(context), "flight", offers)
        heading = (
            f"Flights from {literal(proper(origin))} to {literal(proper(destination))} on {day} (simulated):"
        )
        lines = [f"- {f.flight_id}, {f.airline}, departs {f.departs}: {dollars(f.price)}" for f in found]
        return reply("\n".join([heading, "", *lines]) + _past_note(day), Flights(flights=found))

    @server.offer(
        "reserve flight, buy flight, purchase flight, get me flight, plane ticket, air ticket, airline ticket, "
        "fly me, book plane, book seat, reserve seat, book fly"
    )
    async def book_flight(
        flight_id: Annotated[Name, Field(description="Id from search_flights")], context: Context[Any, Any]
    ) -> Annotated[CallToolResult, FlightBooking]:
        """Book a flight that search_flights listed."""
        owner = server.owner(context)
        offer = (await store.offers(owner, "flight")).get(key(flight_id).removeprefix("flight"))
        if offer is None:
            raise FootnoterError(
                "unknown_flight",
                f"Unknown flight {flight_id!r}. Call search_flights first, then book a flight_id that it lists.",
            )
        flight = Flight.model_validate(offer)
        booked = FlightBooking(**flight.model_dump(), city=flight.destination, **_identity("FL"))
        return await _confirm(store, owner, booked, _past_note(flight.date))


def _add_hotels(server: BundledServer, store: BookingStore) -> None:
    @server.offer(
        "find hotel, look hotel, show hotel, list hotel, check hotel, any hotel, what hotel, which hotel, "
        "hotel options, hotel price, compare hotel, where stay, place stay, somewhere stay, find room, "
        "accommodation, lodging, hostel",
        read_only=True,
    )
    async def search_hotels(
        city: Annotated[Name, Field(description="City to stay in")],
        context: Context[Any, Any],
        budget: Budget = 0,
    ) -> Annotated[CallToolResult, Hotels]:
        """List hotels in a city."""
        every = inventory.hotels(city)
        found = [hotel for hotel in every if not budget or hotel.price <= budget]
        if not found:
            raise FootnoterError(
                "budget_too_low",
                f"No hotel in {proper(city)} costs {dollars(budget)} a night or less (simulated). "
                f"The cheapest needs a budget of {every[0].price}.",
            )
        offers = {key(hotel.hotel_name): hotel.model_dump(mode="json") for hotel in found}
        await store.remember_offers(server.owner(context), "hotel", offers)
        lines = [f"- {literal(h.hotel_name)}, {h.stars} stars: {dollars(h.price)} a night" for h in found]
        text = "\n".join([f"Hotels in {literal(proper(city))} (simulated):", "", *lines])
        return reply(text, Hotels(city=proper(city), hotels=found))

    @server.offer(
        "reserve hotel, get me hotel, book room, reserve room, book stay, book accommodation, book lodging, "
        "book nights, reserve nights, stay nights, hotel nights, room nights"
    )
    async def book_hotel(
        hotel_name: Annotated[Name, Field(description="Name from search_hotels")],
        nights: Annotated[int, Field(ge=1, le=MAX_NIGHTS, description="Number of nights")],
        context: Context[Any, Any],
    ) -> Annotated[CallToolResult, HotelBooking]:
        """Book a hotel that search_hotels listed."""
        owner = server.owner(context)
        offers = await store.offers(owner, "hotel")
        offer = offers.get(key(hotel_name)) or offers.get(key(hotel_name).removeprefix("the"))
        if offer is None:
            raise FootnoterError(
                "unknown_hotel",
                f"Unknown hotel {hotel_name!r}. Call search_hotels first, then book a hotel_name that it lists.",
            )
        hotel = Hotel.model_validate(offer)
        booked = HotelBooking(
            hotel_name=hotel.hotel_name,
            city=hotel.city,
            nights=nights,
            price=hotel.price * nights,
            **_identity("HT"),
        )
        return await _confirm(store, owner, booked)


def _add_ground(server: BundledServer, store: BookingStore) -> None:
    @server.offer("car, rental, vehicle, suv, van, minivan, sedan, convertible, jeep")
    async def rent_car(
        city: Annotated[Name, Field(description="Pick-up city")],
        context: Context[Any, Any],
        car_type: Annotated[Line, Field(description="Kind of car")] = "economy",
    ) -> Annotated[CallToolResult, CarBooking]:
        """Rent a car in a city."""
        car_type = car_type or "economy"
        price = inventory.car_rate(city, car_type)
        booked = CarBooking(city=proper(city), car_type=car_type, price=price, **_identity("CR"))
        return await _confirm(store, server.owner(context), booked)

    @server.offer(
        "attraction, activity, tour, museum, gallery, sightseeing, excursion, cruise, admission, "
        "entry ticket, ticket show, ticket match, "
        "book visit, book class, zoo, aquarium, theme park, concert, tasting"
    )
    async def book_attraction(
        city: Annotated[Name, Field(description="City of the activity")],
        activity: Annotated[Name, Field(description="Sight, tour or activity")],
        context: Context[Any, Any],
    ) -> Annotated[CallToolResult, AttractionBooking]:
        """Book a ticket for a sight, tour or activity."""
        price = inventory.ticket_price(city, activity)
        booked = AttractionBooking(city=proper(city), activity=activity, price=price, **_identity("AT"))
        return await _confirm(store, server.owner(context), booked)


def _add_itinerary(server: BundledServer, store: BookingStore) -> None:
    stored: TypeAdapter[TravelBooking] = TypeAdapter(Annotated[TravelBooking, Field(discriminator="kind")])

    @server.offer(
        "itinerary, calendar, ics, trip summary, trip schedule, travel schedule, my bookings, my reservations",
        read_only=True,
    )
    async def generate_travel_itinerary(
        context: Context[Any, Any],
        bookings: Codes = [],  # noqa: B006 (pydantic copies it, and the schema shows it)
    ) -> Annotated[CallToolResult, Itinerary]:
        """Make an itinerary and calendar file from bookings."""
        held = [
            stored.validate_python(row.details)
            for row in await store.bookings(server.owner(context), "travel")
        ]
        plan = itinerary.compose(itinerary.select(held, bookings))
        return reply(plan.markdown, plan)
