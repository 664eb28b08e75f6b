"""Units as documents write them. pint converts those of one kind."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

# By pint's name: symbols, which are case-sensitive (mW is not MW), and names, which are not and may be plural.
_UNITS = {
    "percent": ("%", "percent|per cent"), "ppm": ("", "ppm"), "ppb": ("", "ppb"),
    "V": ("V|VAC|VDC|Vac|Vdc|v", "volt"), "kV": ("kV", "kilovolt"), "mV": ("mV", "millivolt"),
    "A": ("A", "amp|ampere"), "mA": ("mA", "milliamp"), "uA": ("µA|μA|uA", "microamp"), "kA": ("kA", ""),
    "Hz": ("", "hz|hertz"), "kHz": ("", "khz"), "MHz": ("", "mhz"), "GHz": ("", "ghz"),
    "W": ("W", "watt"), "kW": ("", "kw|kilowatt"), "MW": ("MW", "megawatt"), "mW": ("mW", "milliwatt"),
    "hp": ("", "hp|horsepower"), "VA": ("VA", ""), "kVA": ("kVA", ""), "Wh": ("Wh", "watt-hour"),
    "kWh": ("", "kwh|kilowatt-hour"), "MWh": ("MWh", ""), "Ah": ("Ah", ""), "mAh": ("mAh", ""),
    "J": ("J", "joule"), "kJ": ("kJ", "kilojoule"), "MJ": ("MJ", ""), "kcal": ("", "kcal|calorie"),
    "ohm": ("Ω|Ω", "ohm"), "kohm": ("kΩ|kΩ", ""), "Mohm": ("MΩ|MΩ", "megohm"),
    "nm": ("nm", ""), "um": ("µm|μm|um", "micron|micrometre|micrometer"), "mm": ("mm", "millimetre|millimeter"),
    "cm": ("cm", "centimetre|centimeter"), "m": ("m", "metre|meter"), "km": ("km", "kilometre|kilometer"),
    "inch": ('"|″|”', "inch|inches"), "ft": ("ft", "foot|feet"), "yard": ("yd", "yard"), "mile": ("mi", "mile"),
    "m**2": ("sqm|sq m", "square metre|square meter"), "ft**2": ("sq ft", "square foot|square feet"),
    "m**3": ("", "cubic metre|cubic meter"), "hectare": ("ha", "hectare"), "acre": ("", "acre"),
    "ug": ("µg|μg|ug|mcg", "microgram"), "mg": ("mg", "milligram"), "g": ("g", "gram"),
    "kg": ("", "kg|kilogram|kilo"), "tonne": ("t", "tonne"), "lb": ("", "lb|pound"), "oz": ("oz", "ounce"),
    "mL": ("", "ml|millilitre|milliliter"), "cL": ("cl|cL", ""), "L": ("L|l", "litre|liter"),
    "gallon": ("gal", "gallon"), "floz": ("fl oz", "fluid ounce"),
    "degC": ("°C|° C|ºC|℃", "degrees celsius|degrees c|celsius"), "K": ("K", "kelvin"),
    "degF": ("°F|° F|ºF|℉", "degrees fahrenheit|degrees f|fahrenheit"), "degree": ("°", "degree"),
    "ms": ("ms", "millisecond"), "s": ("s", "second|sec"), "min": ("min|mins", "minute"), "h": ("h", "hour|hr"),
    "day": ("", "day|calendar day"), "week": ("", "week"), "month": ("", "month"), "year": ("", "year|yr"),
    "workday": ("", "business day|working day"), "kph": ("kph", ""), "mph": ("mph", ""), "rpm": ("", "rpm"),
    "N": ("N", "newton"), "kN": ("kN", ""), "N*m": ("Nm|N·m", ""), "Pa": ("Pa", "pascal"), "kPa": ("kPa", ""),
    "MPa": ("MPa", ""), "bar": ("", "bar"), "mbar": ("mbar", ""), "psi": ("", "psi"),
    "lm": ("lm", "lumen"), "lx": ("lx", "lux"), "cd": ("cd", ""), "nit": ("", "nit"),
    "kB": ("kB|KB", "kilobyte"), "MB": ("MB", "megabyte"), "GB": ("GB", "gigabyte"), "TB": ("TB", "terabyte"),
    "bit": ("", "bit"), "kbit/s": ("", "kbps|kbit/s"), "Mbit/s": ("Mbps|Mbit/s|Mb/s", ""),
    "Gbit/s": ("Gbps|Gbit/s|Gb/s", ""), "dB": ("dB|dBA|dB(A)", "decibel"), "dBm": ("dBm", ""),
    "dpi": ("", "dpi"), "fps": ("", "fps"), "megapixel": ("MP", "megapixel"), "cfu": ("", "cfu"),
}  # fmt: skip
CURRENCIES = {
    "US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "NZ$": "NZD", "$": "USD", "€": "EUR", "£": "GBP",
    "¥": "JPY", "₹": "INR", "dollar": "USD", "dollars": "USD", "euro": "EUR", "euros": "EUR", "yen": "JPY",
    **{code: code for code in "USD EUR GBP JPY AUD CAD NZD CHF CNY INR SEK NOK DKK".split()},  # noqa: SIM905
}  # fmt: skip
# pint would call these plain numbers, or doesn't know them.
_OWN_KINDS = {
    "degree": "angle", "workday": "second", **dict.fromkeys(("kB", "MB", "GB", "TB"), "data"),
    **{name: name for name in ("dB", "dBm", "dpi", "fps", "megapixel", "bit", "rpm")},
    **dict.fromkeys(("kbit/s", "Mbit/s", "Gbit/s"), "data rate"), **dict.fromkeys(CURRENCIES.values(), "money"),
}  # fmt: skip
_BY_SYMBOL = {s: unit for unit, (symbols, _) in _UNITS.items() for s in symbols.split("|") if s}
_BY_NAME = {name: unit for unit, (_, names) in _UNITS.items() for name in names.split("|") if name}
_POWERS = {"²": "**2", "2": "**2", "³": "**3", "3": "**3"}


def any_of(options: Iterable[str]) -> str:
    return "|".join(re.escape(option) for option in sorted(options, key=len, reverse=True))


_ATOM = rf"(?:(?i:{any_of(_BY_NAME)})s?|{any_of(_BY_SYMBOL)})(?:[²³]|(?<=m)[23])?"
_BELOW = rf"(?: ?/ ?| per (?=\d|[a-zA-Z]{{1,2}}\b|lit|kilo|squ|cub))\(?(?:100 ?)?{_ATOM}(?:·?K\)?)?"
CURRENCY = any_of(CURRENCIES)
UNIT = rf"(?-x:{CURRENCY}|{_ATOM}(?:{_BELOW})?|in(?=[.);]|$| (?:x|by|wide|long|tall|deep|thick)\b(?![ -][a-z])))(?!\w)"


@lru_cache(maxsize=2000)
def unit_named(written: str) -> str:
    """pint's expression for text that matches `UNIT`."""
    if known := CURRENCIES.get(written) or _atom(written):
        return known
    above, below = re.split(r" ?/ ?\(?| per ", written, maxsplit=1)
    _, hundred, below, kelvin, _ = re.split(r"^(100 ?)?(.+?)(·?K\)?)?$", below)
    return f"{_atom(above)}/({'100*' if hundred else ''}{_atom(below)}{'*K' if kelvin else ''})"


def _atom(written: str) -> str:
    name = written.lower()
    if found := _BY_SYMBOL.get(written) or _BY_NAME.get(name) or _BY_NAME.get(name.removesuffix("s")):
        return found
    if written[-1:] in _POWERS and (base := _atom(written[:-1])):
        return base + _POWERS[written[-1]]
    return "inch" if written == "in" else ""


@cache
def _registry() -> Any:
    # Importing pint and reading its definitions takes half a second, which only a comparison should pay.
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("ppb = 1e-9")
    registry.define("cfu = [colony]")
    return registry


@lru_cache(maxsize=2000)
def _one(unit: str) -> Any:
    """None for what pint can't express, such as degrees Celsius per minute."""
    try:
        return _registry().Quantity(1.0, unit) if unit.isalpha() else _registry().Quantity(unit)
    except Exception:  # pint raises many unrelated types.
        return None


@lru_cache(maxsize=2000)
def kind_of(unit: str) -> str:
    """The same for any two units that measure the same thing. A bare number is a "count"."""
    if not unit or unit in _OWN_KINDS:
        return _OWN_KINDS.get(unit, "count")
    one = _one(unit)
    return unit if one is None else str(one.to_base_units().units) or "share"


def convert(value: float, unit: str, target: str) -> float | None:
    """None when there is no fixed rate, as between currencies."""
    if unit == target or abs(value) == float("inf"):
        return value
    one, other = _one(unit), _one(target)
    if one is None or other is None or kind_of(unit) != kind_of(target):
        return None
    return float(
        _registry().Quantity(value * one.magnitude, one.units).to(other.units).magnitude / other.magnitude
    )
