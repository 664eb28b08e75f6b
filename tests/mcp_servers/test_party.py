import pytest

from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.party.server import build


@pytest.fixture
def ann(caller, store):
    return caller(build(store, Callers.trusting()))


@pytest.mark.parametrize(
    ("names", "emails"),
    [
        ("Bob and Sandy", ["bob@example.com", "sandy@example.com"]),
        (["Zoë Li", "Zoë Li"], ["zoe.li@example.com", "zoe.li2@example.com"]),
        (["Bo <Bo@work.test>", "bo@work.test", "明"], ["bo@work.test", "guest@example.com"]),
    ],
)
async def test_every_guest_accepts_and_can_be_reminded(ann, names, emails):
    invited = await ann.ok("invite_guests", guest_names=names)
    assert (invited["guest_emails"], invited["rsvp_count"]) == (emails, 2)
    reminded = await ann.ok("send_reminders", guest_emails=emails, location="Cozy Club")
    assert reminded["guest_emails"] == emails
    assert "no email was sent" in reminded["text"]


async def test_the_budget_adds_up(ann):
    budget = await ann.ok("budget_expenses", rsvp_count=15)
    assert budget["total"] == sum(line["quantity"] * line["unit_price"] for line in budget["lines"])
    assert all(f"${line['amount']}" in budget["text"] for line in budget["lines"])
    assert budget["total"] > (await ann.ok("budget_expenses", rsvp_count=2))["total"]


async def test_orders_are_kept_for_their_owner(ann, store):
    orders = [
        await ann.ok("book_venue", venue_name="Cozy Club", guest_count=15),
        await ann.ok("order_cake", flavor="lemon"),
        await ann.ok("hire_entertainment", type="DJ"),
        await ann.ok("buy_decorations", theme="space"),
    ]
    assert orders[0]["location"] == "Cozy Club"
    assert all("simulated" in order["text"] for order in orders)
    assert [row.code for row in await store.bookings("ann", "party")] == [
        o["confirmation_code"] for o in orders
    ]


@pytest.mark.parametrize(
    ("size", "servings"), [("Big", 30), ("for 20", 20), (12, 12), ("10-inch", 20), ("", 16)]
)
async def test_a_cake_size_is_read_as_people_say_it(ann, size, servings):
    assert (await ann.ok("order_cake", flavor="lemon", size=size))["servings"] == servings


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("invite_guests", {"guest_names": []}, "list between 1 and"),
        ("budget_expenses", {"rsvp_count": -1}, "rsvp_count"),
        ("book_venue", {"venue_name": "Hall"}, "guest_count: Field required"),
        ("order_cake", {"flavor": "lemon", "size": "0"}, "small, medium, large"),
        ("send_reminders", {"guest_emails": ["Bob"], "location": "Hall"}, "invite_guests"),
    ],
)
async def test_a_bad_call_says_how_to_fix_it(ann, tool, arguments, advice):
    assert advice in await ann.refused(tool, **arguments)
