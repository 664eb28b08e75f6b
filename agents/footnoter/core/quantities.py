"""Reads figures, with their scale and unit, out of text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

_SCALES = {
    "thousand": 10**3, "million": 10**6, "mn": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12,
}  # fmt: skip
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_CURRENCY_SIGNS = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY"}
CURRENCIES = frozenset({*_CURRENCY_SIGNS.values(), "AUD"})
# Symbols are case-sensitive (mW is not MW); spelt-out names are not, and may be plural.
_UNITS = {
    "%": "percent|per cent|pct", "V": "volt|VAC", "kV": "kilovolt", "mV": "millivolt", "Hz": "hertz",
    "kHz": "kilohertz", "MHz": "megahertz", "GHz": "gigahertz", "W": "watt", "kW": "kilowatt",
    "MW": "megawatt", "mW": "milliwatt", "Wh": "watt-hour", "kWh": "kilowatt-hour", "A": "amp|ampere",
    "mA": "milliamp", "mAh": "milliamp-hour", "mm": "millimetre|millimeter", "cm": "centimetre|centimeter",
    "m": "metre|meter", "km": "kilometre|kilometer", "inch": "inch|inches", "ft": "foot|feet", "mi": "mile",
    "mg": "milligram", "g": "gram", "kg": "kilogram|kilo", "lb": "pound|lbs", "oz": "ounce",
    "tonne": "tonne|ton", "mL": "ml|millilitre|milliliter", "L": "l|litre|liter", "gal": "gallon",
    "°C": "degrees celsius|degrees c|° c", "°F": "degrees fahrenheit|degrees f|° f", "ms": "millisecond",
    "s": "second|sec", "min": "minute|mins", "h": "hour|hr", "day": "day", "week": "week", "month": "month",
    "year": "year|yr", "dB": "decibel", "bar": "bar", "kPa": "kilopascal", "psi": "psi", "rpm": "rpm",
    "KB": "kilobyte", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte", "USD": "dollar|usd",
    "EUR": "euro|eur|€", "GBP": "gbp", "JPY": "yen|jpy", "AUD": "aud", "ppm": "ppm",
}  # fmt: skip
_UNIT_BY_NAME = {name.lower(): unit for unit, names in _UNITS.items() for name in names.split("|")}
_SMALL_NUMBERS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SMALL_NUMBERS += [f"{start}teen" for start in ("thir", "four", "fif", "six", "seven", "eigh", "nine")]
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_SPELT = {word: n + 2 for n, word in enumerate(_SMALL_NUMBERS)} | {
    w: 20 + 10 * n for n, w in enumerate(_TENS)
}
_SPELT |= {
    f"{ten}-{w}": _SPELT[ten] + n + 1 for ten in _TENS for n, w in enumerate(["one", *_SMALL_NUMBERS[:8]])
}
_SPELT |= {"zero": 0, "dozen": 12, "hundred": 100}


def _any_of(options: Iterable[str]) -> str:
    return "|".join(re.escape(option) for option in sorted(options, key=len, reverse=True))


_FIGURE = re.compile(
    rf"""(?:(?P<currency>[$€£¥]|\b(?:USD|EUR|GBP|JPY|AUD))\ ?\(?)?
    (?P<minus>(?<![\w)%°])(?<!\d\ )[-−](?=\d))?
    (?P<number>\d{{1,3}}(?:,\d{{3}}){{1,8}}(?:\.\d{{1,12}})?(?!\d)|\d{{1,24}}(?:\.\d{{1,12}}|,\d{{1,2}}(?![\d,]))?
        |(?<![\w.])\.\d{{1,12}}|\b(?i:{_any_of(_SPELT)}
            |(?:(?<=has\ )|(?<=have\ )|(?<=only\ ))one(?!\ of)
            |one(?=[ -](?:{_any_of([*_UNIT_BY_NAME, *_SCALES])})\b))\b)
    (?:st|nd|rd|th)?
    (?:\ ?(?P<scale>(?i:{_any_of(_SCALES)})|(?(currency)[kKmMbB]|(?!)))\b)?
    (?:\)?[\ -]?(?:(?P<name>(?i:{_any_of(_UNIT_BY_NAME)}))s?|(?P<symbol>{_any_of(_UNITS)}))(?!\w))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Figure:
    number: Decimal
    scale: int = 1
    unit: str | None = None

    @property
    def value(self) -> Decimal:
        return self.number * self.scale

    @property
    def is_year(self) -> bool:
        return self.unit is None and self.scale == 1 and self.number % 1 == 0 and 1900 <= self.number <= 2100


def figures_in(text: str) -> tuple[list[Figure], str]:
    """The figures, and the text without them."""
    return [_figure(match) for match in _FIGURE.finditer(text)], _FIGURE.sub(" ", text)


def _figure(match: re.Match[str]) -> Figure:
    written = match["number"].lower()
    if written[0].isalpha():
        number = Decimal(_SPELT.get(written, 1))
    else:
        # One or two digits after a comma can only be decimals.
        number = Decimal(re.sub(r",(?=\d{1,2}$)", ".", written).replace(",", ""))
    scale = (_SCALES | _MONEY_SCALES).get((match["scale"] or "").lower(), 1)
    unit = match["symbol"] or _UNIT_BY_NAME.get((match["name"] or "").lower())
    currency = _CURRENCY_SIGNS.get(match["currency"], match["currency"])
    return Figure(-number if match["minus"] else number, scale, currency or unit)
