"""The party tools."""

from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import CallToolResult
from pydantic import BeforeValidator, Field

from footnoter.core.bookings import BookingStore
from footnoter.core.mail import Post
from footnoter.mcp_servers.bundled import BundledServer, literal, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.party import guests, prices
from footnoter.mcp_servers.party.reminders import add_emailed_reminders, add_simulated_reminders
from footnoter.mcp_servers.party.results import (
    Budget,
    CakeOrder,
    DecorationsOrder,
    EntertainmentBooking,
    Invitations,
    VenueBooking,
)
from footnoter.mcp_servers.simulation import (
    Confirmed,
    Line,
    Name,
    confirmation,
    counted,
    dollars,
    keep,
    new_code,
)

Names = Annotated[list[Name], Field(min_length=1), BeforeValidator(guests.split)]
HeadCount = Annotated[int, Field(ge=1, le=guests.MAX_GUESTS, description="Number of guests")]
Size = Annotated[
    Line, Field(description="Small, medium, large or servings"), BeforeValidator(lambda size: str(size or ""))
]


def build(store: BookingStore, callers: Callers, post: Post | None = None) -> MCPServer:
    server = BundledServer(
        "party",
        "Arranges parties: invitations, budget, venue, cake, entertainment, decorations, reminders.",
        callers,
    )
    _add_planning(server, post)
    _add_orders(server, store)
    if post:
        add_emailed_reminders(server, post)
    else:
        add_simulated_reminders(server)
    return server


def _add_planning(server: BundledServer, post: Post | None) -> None:
    wanted = Field(description="Names of the guests" + (", each with any address given" if post else ""))

    @server.offer("invite, invitation, guest list, ask over, ask come")
    async def invite_guests(
        guest_names: Annotated[Names, wanted], context: Context[Any, Any]
    ) -> Annotated[CallToolResult, Invitations]:
        """Invite people to a party and count who accepts."""
        # A made-up address must not be where a real reminder goes.
        real = post is not None and await post.serves(server.owner(context))
        book = guests.as_given(guest_names) if real else list(guests.address_book(guest_names).items())
        emails, names = [email for email, _ in book], [name for _, name in book]
        sent = Invitations(guest_names=names, guest_emails=emails, rsvp_count=len(book))
        who = guests.listed([name if name == email else f"{name} ({email})" for email, name in book])
        note = "simulated: no invitation was emailed" if real else "simulated"
        return reply(f"Invited {literal(who)}: {counted(len(book), 'guest')} accepted ({note}).", sent)

    @server.offer("budget, expenses, cost, how much, estimate, spend", read_only=True)
    async def budget_expenses(rsvp_count: HeadCount) -> Annotated[CallToolResult, Budget]:
        """Estimate a party's cost for a number of guests."""
        expenses = prices.expenses(rsvp_count)
        budget = Budget(rsvp_count=rsvp_count, lines=expenses, total=sum(line.amount for line in expenses))
        lines = [f"The budget for {counted(rsvp_count, 'guest')} is {dollars(budget.total)} (simulated):", ""]
        for line in expenses:
            working = f"{line.quantity:,} × {dollars(line.unit_price)} = " if line.quantity > 1 else ""
            lines.append(f"- {line.item}: {working}{dollars(line.amount)}")
        return reply("\n".join(lines), budget)


def _add_orders(server: BundledServer, store: BookingStore) -> None:
    async def confirm(context: Context[Any, Any], sentence: str, order: Confirmed) -> CallToolResult:
        await keep(store, server.owner(context), "party", order)
        return reply(confirmation(literal(sentence), order), order)

    @server.offer(
        "venue, book hall, reserve hall, rent hall, book room, book place, book restaurant, book club, "
        "book guests, book people, reserve guests, reserve people, host at, hold at"
    )
    async def book_venue(
        venue_name: Annotated[Name, Field(description="Name of the venue")],
        guest_count: HeadCount,
        context: Context[Any, Any],
    ) -> Annotated[CallToolResult, VenueBooking]:
        """Book a party venue by name."""
        price = prices.venue(venue_name, guest_count)
        booked = VenueBooking(
            confirmation_code=new_code("VN"), price=price, location=venue_name, guest_count=guest_count
        )
        return await confirm(context, f"Booked {venue_name} for {counted(guest_count, 'guest')}", booked)

    @server.offer("cake, cheesecake, cupcakes, gateau, dessert, bakery")
    async def order_cake(
        flavor: Annotated[Name, Field(description="Flavor of the cake")],
        context: Context[Any, Any],
        size: Size = "medium",
        inscription: Annotated[Line, Field(description="Words on the cake")] = "",
    ) -> Annotated[CallToolResult, CakeOrder]:
        """Order a cake."""
        servings = prices.servings(size)
        order = CakeOrder(
            confirmation_code=new_code("CK"),
            price=prices.cake(flavor, servings),
            flavor=flavor,
            size=size or "medium",
            servings=servings,
            inscription=inscription,
        )
        words = f", inscribed “{inscription}”" if inscription else ""
        return await confirm(
            context, f"Ordered a cake ({flavor}, {order.size}, serves {servings}){words}", order
        )

    @server.offer(
        "entertainment, entertainer, performer, dj, band, musician, live music, singer, magician, clown, "
        "comedian, karaoke, juggler, face painter, photo booth"
    )
    async def hire_entertainment(
        type: Annotated[Name, Field(description="Kind of act")], context: Context[Any, Any]
    ) -> Annotated[CallToolResult, EntertainmentBooking]:
        """Hire an act for a party."""
        booked = EntertainmentBooking(
            confirmation_code=new_code("EN"), price=prices.entertainment(type), type=type
        )
        return await confirm(context, f"Hired entertainment ({type})", booked)

    @server.offer("decorations, decor, decorate, balloons, streamers, banners, bunting, party supplies")
    async def buy_decorations(
        theme: Annotated[Name, Field(description="Theme of the party")], context: Context[Any, Any]
    ) -> Annotated[CallToolResult, DecorationsOrder]:
        """Buy party decorations in a theme."""
        order = DecorationsOrder(
            confirmation_code=new_code("DC"), price=prices.decorations(theme), theme=theme
        )
        return await confirm(context, f"Bought decorations ({theme})", order)
