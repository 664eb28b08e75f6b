"""Invented prices. The same order always costs the same."""

import re

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.party.guests import MAX_GUESTS
from footnoter.mcp_servers.party.results import Expense
from footnoter.mcp_servers.simulation import classify, number

_VENUE_PER_GUEST = 8
_CAKE_PER_SERVING = 3
_PER_GUEST = {"Food": 22, "Drinks": 9, "Cake": _CAKE_PER_SERVING, "Seating": _VENUE_PER_GUEST}
_ONCE = {"Venue hire": 150, "Decorations": 60}
_SIZE_WORDS = {
    "extra large": "extra.?large|x+l|huge|giant|sheet",
    "large": r"large|big|l\b",
    "small": r"small|little|mini|tiny|s\b",
}
_SERVINGS = {"small": 8, "medium": 16, "large": 30, "extra large": 50}
_ACT_WORDS = {"band": "band|orchestra|quartet|trio|mariachi|live music", "DJ": "dj|disc|karaoke"}
_ACT_FEES = {"band": 600, "DJ": 300}
_SOLO_FEE = 180


def expenses(guests: int) -> list[Expense]:
    rows = [(item, guests, price) for item, price in _PER_GUEST.items()]
    rows += [(item, 1, price) for item, price in _ONCE.items()]
    return [
        Expense(item=item, quantity=count, unit_price=price, amount=count * price)
        for item, count, price in rows
    ]


def venue(name: str, guests: int) -> int:
    return number(100, 200, "venue", name) + _VENUE_PER_GUEST * guests


def servings(size: str) -> int:
    """From a word ("big"), a head count ("for 20") or a measure ("10 inch", "2 tiers", "1.5 kg")."""
    figure = re.search(r'(\d+(?:\.\d+)?)[ -]?(in\b|inch|"|cm|tier|layer|kg|kilo|lb|pound)?', size.lower())
    if not figure:
        return _SERVINGS[classify(size, _SIZE_WORDS) or "medium"]
    amount = float(figure[1])
    match figure[2]:
        case "in" | "inch" | '"':
            amount *= amount / 5
        case "cm":
            amount *= amount / 32
        case "tier" | "layer":
            amount *= 16
        case "kg" | "kilo":
            amount *= 10
        case "lb" | "pound":
            amount *= 4.5
    if not 1 <= amount <= MAX_GUESTS:
        raise FootnoterError(
            "invalid_size",
            f"No cake comes in size {size!r}. Give small, medium, large or 1 to {MAX_GUESTS:,} servings.",
        )
    return round(amount)


def cake(flavor: str, portions: int) -> int:
    return _CAKE_PER_SERVING * portions + number(0, 12, "cake", flavor)


def entertainment(act: str) -> int:
    return _ACT_FEES.get(classify(act, _ACT_WORDS) or "", _SOLO_FEE) + 5 * number(0, 16, "act", act)


def decorations(theme: str) -> int:
    return number(35, 85, "decorations", theme)
