import pytest

from footnoter.core.errors import FootnoterError
from tests.support.model import text_of
from tests.support.tooling import FLIGHT, ToolModel, act, action, arguments, names, thoughts

TRIP = "I want to book a flight from New York to Paris on 2031-08-10 and generate my itinerary."
TRIP_STEPS = ["search_flights", "book_flight", "generate_travel_itinerary"]
STAY = "Book a flight from New York to Paris on 2031-08-10 and book a hotel."
STAY_STEPS = ["search_flights", "book_flight", "search_hotels", "book_hotel"]
either_size = pytest.mark.parametrize("small", [True, False], ids=["small", "capable"])


def found(call, kind, key):
    return [item[key] for item in call.data[kind]]


@either_size
async def test_a_flight_is_found_booked_and_put_in_an_itinerary(hub, small):
    steps = ["generate_travel_itinerary", "book_flight"]
    model = ToolModel(small=small, agents=["travel_agent"], steps=steps, values=FLIGHT)
    run = await act(hub, TRIP.replace("a flight", "the cheapest flight"), model)
    search, booking, itinerary = run.result.tool_calls
    assert (run.result.status, names(run)) == ("answered", TRIP_STEPS) and "skill" in thoughts(run)
    assert search.arguments == FLIGHT
    assert booking.arguments["flight_id"] in found(search, "flights", "flight_id")
    assert booking.data["confirmation_code"] in itinerary.result


@either_size
async def test_only_the_steps_asked_for_are_done(hub, small):
    steps = ["invite_guests", "budget_expenses", "book_venue"]
    values = {"guest_names": ["Bob", "Alice"], "venue_name": "Cozy Club"}
    request = "Invite Bob and Alice, compute the budget, and book venue Cozy Club for 15 guests."
    run = await act(hub, request, ToolModel(small=small, agents=["party_agent"], steps=steps, values=values))
    assert list(arguments(run).items()) == [
        ("invite_guests", {"guest_names": ["Bob", "Alice"]}),
        ("budget_expenses", {"rsvp_count": 2}),
        ("book_venue", {"venue_name": "Cozy Club", "guest_count": 15}),
    ]


async def test_a_choice_in_a_sentence_of_its_own_is_followed(hub):
    run = await act(
        hub, f"{TRIP} Take the second one.", ToolModel(small=True, values=FLIGHT), domain="travel"
    )
    search, booking, _ = run.result.tool_calls
    assert booking.arguments["flight_id"] == found(search, "flights", "flight_id")[1]


async def test_a_step_that_is_turned_down_is_not_done(hub):
    request = "Find flights from New York to Paris on 2031-08-10, but don't book a flight."
    run = await act(hub, request, ToolModel(small=True, values=FLIGHT), domain="travel")
    assert names(run) == ["search_flights"]


async def test_a_small_models_answer_is_the_tools_own_words_and_is_cited(hub):
    model = ToolModel(small=True, values={"flavor": "lemon"}, prose=["It costs $1."])
    result = (await act(hub, "Order a lemon cake", model, domain="party")).result
    assert result.tool_calls[0].data["confirmation_code"] in result.answer and "simulated" in result.answer
    assert {claim.source for claim in result.claims} == {"tool"} and result.citations[0].tool == "order_cake"


async def test_a_capable_models_answer_is_checked_and_said_to_be_simulated(hub):
    model = ToolModel(steps=["order_cake"], values={"flavor": "lemon"}, prose=["The cake costs $98,765."])
    result = (await act(hub, "Order a lemon cake", model, domain="party")).result
    assert [claim.source for claim in result.claims] == ["unsupported"] and "simulated" in str(
        result.warnings
    )


@either_size
async def test_an_identifier_that_no_result_gave_is_never_sent(hub, small):
    model = ToolModel(small=small, steps=TRIP_STEPS, values=FLIGHT | {"flight_id": "ZZ999"})
    run = await act(hub, TRIP, model, domain="travel")
    assert names(run)[0] == "search_flights" and "ZZ999" not in str(arguments(run))


@either_size
@pytest.mark.parametrize(
    ("request_", "missing"),
    [("Find flights to Paris on 2031-08-10", "origin"), ("Find flights from New York to Paris", "date")],
)
async def test_an_invented_value_becomes_a_question(hub, small, request_, missing):
    model = ToolModel(small=small, steps=["search_flights"], values=FLIGHT)
    result = (await act(hub, request_, model, domain="travel")).result
    assert (result.status, result.tool_calls) == ("needs_input", []) and missing in result.answer


async def test_places_that_the_model_swaps_are_put_right(hub):
    model = ToolModel(small=True, values={"origin": "Paris", "destination": "New York"})
    run = await act(hub, "Find flights to Paris from New York on 10 August 2031", model, domain="travel")
    assert arguments(run) == {"search_flights": FLIGHT}


async def stay_without_nights(hub, small):
    model = ToolModel(small=small, steps=STAY_STEPS, values=FLIGHT | {"city": "Paris"})
    asked = await act(hub, STAY.replace("a flight", "the cheapest flight"), model, domain="travel")
    assert (asked.result.status, names(asked)) == ("needs_input", STAY_STEPS[:3])
    return asked


@either_size
async def test_the_reply_to_a_question_carries_on_without_booking_again(hub, small):
    asked = await stay_without_nights(hub, small)
    assert asked.result.tool_calls[1].data["confirmation_code"] in asked.result.answer
    hotel = found(asked.result.tool_calls[2], "hotels", "hotel_name")[0]
    model = ToolModel(small=small, steps=STAY_STEPS, values={"hotel_name": hotel})
    run = await act(hub, "3 nights", model, after=[asked])
    assert arguments(run) == {"book_hotel": {"hotel_name": hotel, "nights": 3}}


async def test_a_reply_that_goes_to_react_does_not_book_again_either(hub):
    asked = await stay_without_nights(hub, small=False)
    booking = asked.result.tool_calls[1]
    model = ToolModel(turns=[action("book_flight", **booking.arguments)])
    run = await act(hub, "3 nights", model, after=[asked], strategy="react")
    assert [call.wiring for call in run.result.tool_calls] == [None]
    assert booking.data["confirmation_code"] in text_of(model.prompts[0])


async def test_an_impossible_date_stops_the_skill_before_any_booking(hub):
    model = ToolModel(small=True, values=FLIGHT)
    run = await act(hub, TRIP.replace("08-10", "02-30"), model, domain="travel")
    assert names(run) == ["search_flights"] and "No step succeeded" in run.result.answer


async def test_max_steps_holds_for_a_skill(hub):
    run = await act(hub, TRIP, ToolModel(small=True, values=FLIGHT), domain="travel", max_steps=1)
    assert names(run) == ["search_flights"] and "max_steps" in str(run.result.warnings)


@pytest.mark.parametrize(
    "message",
    [
        "Cancel my flight booking from New York to Paris on 2031-08-10",
        "How much would it cost to book a flight from New York to Paris on 2031-08-10?",
        "Did I book the flight from New York to Paris on 2031-08-10?",
        "I need a flight from New York to Paris on 2031-08-10. Don't book yet.",
        "Book the fourth flight from New York to Paris on 2031-08-10",
        "Book flight ZZ999 from New York to Paris on 2031-08-10",
    ],
)
async def test_nothing_is_booked_that_was_not_asked_for(hub, message):
    run = await act(hub, message, ToolModel(small=True, values=FLIGHT), domain="travel")
    assert not [call for call in run.result.tool_calls if call.name == "book_flight" and not call.is_error]


async def test_the_day_of_the_month_does_not_pick_the_flight(hub):
    request = "Book the cheapest flight for myself from New York to Paris on August 3rd 2031"
    run = await act(hub, request, ToolModel(small=True, values=FLIGHT), domain="travel")
    search, booking = run.result.tool_calls
    assert booking.data["price"] == min(found(search, "flights", "price"))


async def test_a_round_trip_books_both_legs(hub):
    request = "Book a flight from New York to Paris on 2031-08-10, returning on 2031-08-20"
    run = await act(hub, request, ToolModel(small=True, values=FLIGHT), domain="travel")
    assert names(run) == ["search_flights", "book_flight"] * 2
    assert run.result.tool_calls[2].arguments == {
        "origin": "Paris",
        "destination": "New York",
        "date": "2031-08-20",
    }


async def test_a_booking_is_reported_even_if_the_model_then_fails(hub):
    def fail():
        raise FootnoterError("rate_limited", "Too many requests.")

    model = ToolModel(steps=["order_cake"], values={"flavor": "lemon"})
    model._words = fail
    result = (await act(hub, "Order a lemon cake", model, domain="party")).result
    assert result.status == "answered" and result.tool_calls[0].data["confirmation_code"] in result.answer
    assert "Too many requests" in " ".join(result.warnings)


async def test_another_hotel_is_not_booked_in_place_of_the_one_named(hub):
    model = ToolModel(small=True, values={"city": "Paris"})
    run = await act(hub, "Book the Ritz hotel in Paris for 2 nights", model, domain="travel")
    assert (run.result.status, names(run)) == ("needs_input", ["search_hotels"])


async def test_a_list_of_names_that_the_model_cuts_short_is_completed(hub):
    model = ToolModel(small=True, values={"guest_names": ["Ann", "Bo"]})
    run = await act(hub, "Invite Ann, Bo, Wen and Di Lee, and compute the budget", model, domain="party")
    assert arguments(run)["invite_guests"] == {"guest_names": ["Ann", "Bo", "Wen", "Di Lee"]}


async def test_a_count_may_be_spelt_out(hub):
    model = ToolModel(small=True, values={"venue_name": "Cozy Club"})
    run = await act(hub, "Book venue Cozy Club for fifteen", model, domain="party")
    assert arguments(run)["book_venue"]["guest_count"] == 15
