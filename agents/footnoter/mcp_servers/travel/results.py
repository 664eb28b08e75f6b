"""The travel tools' structured results. A property is named after the parameter that it can fill."""

import datetime
from typing import Literal

from footnoter.core.schema import Schema
from footnoter.mcp_servers.simulation import Confirmed, Priced


class Flight(Schema):
    flight_id: str
    airline: str
    origin: str
    destination: str
    date: datetime.date
    departs: str
    price: int


class Flights(Priced):
    kind: Literal["flights"] = "flights"
    flights: list[Flight]


class Hotel(Schema):
    hotel_name: str
    city: str
    stars: int
    # For one night.
    price: int


class Hotels(Priced):
    kind: Literal["hotels"] = "hotels"
    city: str
    hotels: list[Hotel]


class _TravelBooking(Confirmed):
    city: str
    bookings: list[str]


class FlightBooking(_TravelBooking, Flight):
    kind: Literal["flight_booking"] = "flight_booking"


class HotelBooking(_TravelBooking):
    kind: Literal["hotel_booking"] = "hotel_booking"
    hotel_name: str
    nights: int


class CarBooking(_TravelBooking):
    kind: Literal["car_booking"] = "car_booking"
    car_type: str


class AttractionBooking(_TravelBooking):
    kind: Literal["attraction_booking"] = "attraction_booking"
    activity: str


TravelBooking = FlightBooking | HotelBooking | CarBooking | AttractionBooking


class Attachment(Schema):
    filename: str
    media_type: str
    text: str


class Itinerary(Priced):
    kind: Literal["itinerary"] = "itinerary"
    bookings: list[str]
    total: int
    markdown: str
    attachments: list[Attachment]
