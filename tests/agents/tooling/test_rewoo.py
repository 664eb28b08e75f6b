import threading

from tests.support.model import text_of
from tests.support.tooling import FLIGHT, ToolModel, act, action, arguments, names, thoughts

SUM = action("calculator", expression="17 * 23")


async def rewoo(hub, query, model, domain="workspace", **options):
    return await act(hub, query, model, domain=domain, strategy="rewoo", **options)


async def test_references_are_resolved_with_no_model_call_in_between(hub):
    plan = [
        action("search_flights", **FLIGHT),
        action("book_flight", flight_id="#1.flight_id"),
        action("generate_travel_itinerary", bookings=["#2"]),
    ]
    run = await rewoo(hub, "Book a flight and make my itinerary", ToolModel(plans=[plan]), "travel")
    search, booking, itinerary = run.result.tool_calls
    assert booking.arguments == {"flight_id": search.data["flights"][0]["flight_id"]}
    assert itinerary.arguments == {"bookings": [booking.data["confirmation_code"]]}
    order = [event.type for event in run.events if event.type in ("model_call", "tool_call")]
    assert order == ["model_call", *["tool_call"] * 3, "model_call"]


async def test_a_reference_works_inside_text(hub):
    run = await rewoo(hub, "Sums", ToolModel(plans=[[SUM, action("calculator", expression="#1 + 9")]]))
    assert run.result.tool_calls[1].data["result"] == "400"


async def test_the_persons_own_number_sign_is_no_reference(hub):
    plan = [
        action("invite_guests", guest_names=["Bob"]),
        action("order_cake", flavor="lime", inscription="#1 Dad"),
    ]
    run = await rewoo(
        hub, 'Invite Bob and order a lime cake that says "#1 Dad"', ToolModel(plans=[plan]), "party"
    )
    assert arguments(run)["order_cake"]["inscription"] == "#1 Dad"


async def test_a_faulty_plan_is_repaired_before_anything_is_called(hub):
    model = ToolModel(plans=[[SUM, action("multiply"), action("calculator", sum="1")], [SUM]])
    run = await rewoo(hub, "what is 17 * 23?", model)
    assert [(call.name, call.is_error) for call in run.result.tool_calls] == [("calculator", False)]
    assert all(word in model.prompts[1].messages[-1].content for word in ("multiply", "expression"))


async def test_it_repairs_only_once_and_then_says_that_no_step_succeeded(hub):
    model = ToolModel(plans=[[action("multiply")]] * 3, prose=["It is 391."])
    run = await rewoo(hub, "what is 17 * 23?", model)
    assert len(model.prompts) == 2 and run.result.answer.startswith("No step succeeded")


async def test_a_call_that_needs_a_failed_one_is_left_out(hub):
    plan = [action("calculator", expression="1 / 0"), action("write_file", path="a.txt", content="#1"), SUM]
    run = await rewoo(hub, "Sums", ToolModel(plans=[plan]))
    assert sorted(call.is_error for call in run.result.tool_calls) == [False, True]
    assert "write_file" not in names(run) and run.result.warnings


async def test_independent_read_only_calls_are_under_way_together(post, hub):
    together = threading.Barrier(3, timeout=20)
    post.answer = lambda *_: f"Caller {together.wait()}."
    plan = [action("read_inbox", box=box) for box in "abc"]
    run = await rewoo(hub, "Read three boxes", ToolModel(plans=[plan]), "post")
    assert sorted(call.result for call in run.result.tool_calls) == [f"Caller {n}." for n in range(3)]


async def test_a_read_never_overtakes_a_write(hub):
    plan = [action("write_file", path="a.txt", content="fresh"), action("read_file", path="a.txt")]
    run = await rewoo(hub, "Write a.txt and read it", ToolModel(plans=[plan]))
    assert run.result.tool_calls[1].result == "fresh"


async def test_refine_adds_one_polishing_call(hub):
    model = ToolModel(plans=[[SUM]], prose=["roughly 391", "17 * 23 = 391."])
    run = await rewoo(hub, "what is 17 * 23?", model, refine=True)
    assert run.result.answer.startswith("17 * 23 = 391.") and run.result.usage.llm_calls == 3
    assert "roughly 391" in text_of(model.prompts[2])


async def test_an_empty_plan_is_answered_without_tools(hub):
    run = await rewoo(hub, "Who wrote Emma?", ToolModel(plans=[[]], prose=["Jane Austen wrote it."]))
    assert names(run) == [] and "Jane Austen" in run.result.answer


async def test_max_steps_cuts_a_plan_short(hub):
    plan = [action("calculator", expression=f"{n} + 1") for n in range(5)]
    run = await rewoo(hub, "Sums", ToolModel(plans=[plan]), max_steps=2)
    assert len(names(run)) == 2 and "max_steps" in str(run.result.warnings)


TRIP = "from New York to Paris on 2031-08-10"
ENDS = action("search_flights", origin="New York", destination="Paris")


async def test_a_small_model_writes_only_the_open_values_and_cannot_end_the_plan_early(hub):
    model = ToolModel(small=True, plans=[[ENDS, action("search_hotels", city="Paris")]])
    query = f"Book a flight {TRIP}, book a hotel for 3 nights and make my itinerary"
    run = await rewoo(hub, query, model, "travel")
    _, flight, hotels, hotel, itinerary = run.result.tool_calls
    assert hotel.arguments == {"hotel_name": hotels.data["hotels"][0]["hotel_name"], "nights": 3}
    assert itinerary.arguments["bookings"] == [call.data["confirmation_code"] for call in (flight, hotel)]
    listed = model.prompts[0].schema["properties"]["calls"]
    assert listed["minItems"] == listed["maxItems"] == len(listed["prefixItems"]) == 2
    kinds = [event.type for event in run.events if event.type in ("model_call", "tool_call")]
    assert kinds[-5:] == ["tool_call"] * 5


async def test_a_small_models_invented_value_is_written_again_before_any_call(hub):
    plan = [action("search_flights", origin="Boston", destination="Paris")]
    model = ToolModel(small=True, plans=[plan], values=FLIGHT)
    run = await rewoo(hub, f"Book a flight {TRIP}", model, "travel")
    assert arguments(run)["search_flights"] == FLIGHT and "Reflection" in thoughts(run)


async def test_a_value_that_nobody_gave_is_asked_for_before_anything_is_booked(hub):
    model = ToolModel(small=True, plans=[[ENDS, action("search_hotels", city="Paris")]])
    run = await rewoo(hub, f"Book a flight {TRIP} and book a hotel", model, "travel")
    assert (run.result.status, names(run)) == ("needs_input", []) and "nights" in run.result.answer


async def test_a_count_is_passed_on_by_reference(hub):
    model = ToolModel(small=True, plans=[[action("invite_guests", guest_names=["Bob", "Alice"])]])
    run = await rewoo(hub, "Invite Bob and Alice, and compute the budget", model, "party")
    assert arguments(run)["budget_expenses"] == {"rsvp_count": 2}


async def test_a_return_leg_swaps_the_planned_ends(hub):
    model = ToolModel(small=True, plans=[[ENDS]])
    run = await rewoo(hub, f"Book a flight {TRIP}, returning on 2031-08-20", model, "travel")
    assert names(run) == ["search_flights", "book_flight"] * 2
    assert run.result.tool_calls[3].data["origin"] == "Paris"


async def test_an_option_that_is_not_listed_is_not_replaced_by_the_first(hub):
    model = ToolModel(plans=[[ENDS | {"arguments": FLIGHT}, action("book_flight", flight_id="#1")]])
    run = await rewoo(hub, f"Book flight option 9 {TRIP}", model, "travel")
    assert (run.result.status, names(run)) == ("needs_input", ["search_flights"])


async def test_a_value_that_needs_a_results_text_is_written_later_and_changes_nothing_else(hub):
    plan = [
        action("write_file", path="quote.txt", content="Price: 640"),
        action("read_file", path="quote.txt"),
        action("write_file", path="offer.txt", content="?#2"),
    ]
    model = ToolModel(plans=[plan], turns=[action("write_file", path="quote.txt", content="512")])
    run = await rewoo(hub, "Make an offer", model)
    assert run.result.tool_calls[2].arguments == {"path": "offer.txt", "content": "512"}
    assert "Result: Price: 640" in text_of(model.prompts[1])


async def test_a_small_model_is_offered_no_booking_for_a_general_question(hub):
    run = await rewoo(hub, "Why do people put candles on a cake?", ToolModel(small=True), "party")
    assert (run.result.status, names(run)) == ("answered", [])
