"""The names and sizes of common units. Pint takes half a second to load, which no answer should wait for."""

from decimal import Decimal

# For each dimension: "symbol size name|name". Symbols are case-sensitive (mW is not MW). Names are not, may be
# plural, and have "_" for a space.
_TABLE = {
    "share": "% 1 percent|per_cent|pct|percento|per_cento|prozent|por_ciento, ppm .0001 ppm|parts_per_million,"
    "ppb .0000001 ppb|parts_per_billion",
    "points": "pp 1 percentage_point, bp .01 basis_point",
    "voltage": "V 1 volt|vac|vdc, kV 1e3 kilovolt, mV .001 millivolt",
    "frequency": "Hz 1 hertz, kHz 1e3 kilohertz, MHz 1e6 megahertz, GHz 1e9 gigahertz",
    "power": "W 1 watt, kW 1e3 kilowatt, MW 1e6 megawatt, GW 1e9 gigawatt, mW .001 milliwatt, hp 745.7 horsepower",
    "energy": "Wh 1 watt_hour, kWh 1e3 kilowatt_hour, MWh 1e6 megawatt_hour, GWh 1e9 gigawatt_hour,"
    "TWh 1e12 terawatt_hour, kJ .277778 kilojoule, MJ 277.778 megajoule, kcal 1.16222 kilocalorie|calorie",
    "current": "A 1 amp|ampere, mA .001 milliamp|milliampere, kA 1e3 kiloamp,"
    "μA 1e-6 microamp|microampere, nA 1e-9 nanoamp",
    "charge": "Ah 1 amp_hour|ampere_hour, mAh .001 milliamp_hour",
    "capacitance": "pF 1e-6 picofarad, nF .001 nanofarad, μF 1 microfarad",
    "substance": "μmol 1 micromole, mmol 1e3 millimole, mol 1e6 mole",
    "light": "lm 1 lumen", "illuminance": "lx 1 lux",
    "resistance": "Ω 1 ohm, kΩ 1e3 kilohm, MΩ 1e6 megohm|megaohm",
    "length": "nm 1e-9 nanometre, μm 1e-6 micrometre|micron, mm .001 millimetre|毫米, cm .01 centimetre|厘米,"
    "m 1 metre|metri|米, km 1e3 kilometre|公里, inch .0254 inch|inches, ft .3048 foot|feet, yd .9144 yard,"
    "mi 1609.344 mile, nmi 1852 nautical_mile",
    "area": "mm2 1e-6 square_millimetre|mm², cm2 .0001 square_centimetre|cm², m2 1 square_metre|sq_m|sqm|m²,"
    "km2 1e6 square_kilometre|sq_km|km², ft2 .092903 square_foot|square_feet|sq_ft|ft², ha 1e4 hectare,"
    "acre 4046.86 acre, mi2 2589988 square_mile",
    "mass": "μg 1e-6 microgram|mcg, mg .001 milligram|毫克, g 1 gram|grammi|gramm|克, "
    "kg 1e3 kilogram|kilo|公斤|千克, lb 453.59237 pound|lbs, oz 28.3495 ounce, tonne 1e6 tonne|ton|metric_ton|吨",
    "volume": "μL 1e-6 microlitre|μl, mL .001 ml|millilitre|毫升, dL .1 dl|decilitre, "
    "L 1 l|litre|litri|litro|升|リットル, m3 1e3 cubic_metre|m³, gal 3.78541 gallon",
    "temperature": "°C 1 degrees_celsius|degree_celsius|degrees_c|°_c|celsius|ºc,"
    "°F 1 degrees_fahrenheit|degrees_f|°_f|fahrenheit",
    "time": "ns 1e-9 nanosecond, μs 1e-6 microsecond, ms .001 millisecond, s 1 second|sec|secondi|sekunden|秒,"
    "min 60 minute|mins|minuti|minuten|minuto|分钟|分, h 3600 hour|hr|ore|stunden|heure|hora|小时|時間,"
    "day 86400 day|calendar_day|giorni|tage|tagen|jour|día|天|日間, week 604800 week|settimane|wochen|semaine|semana,"
    "month 2628000 month|mesi|monate|monaten|mois|meses|个月|ヶ月|か月|カ月,"
    "year 31536000 year|yr|anni|jahre|jahren|ans|año|年間",
    "working time": "workday 1 business_day|working_day",
    "speed": "m/s 1 m/s, km/h .277778 kph|kmh, mph .44704 mph, kn .514444 knot",
    "sound": "dB 1 decibel|dba",
    "pressure": "Pa 1 pascal, hPa 100 hectopascal, kPa 1e3 kilopascal, MPa 1e6 megapascal, GPa 1e9 gigapascal,"
    "bar 1e5 bar, mbar 100 millibar, psi 6894.76 psi, mmHg 133.322 mm_hg",
    "force": "N 1 newton, kN 1e3 kilonewton",
    "torque": "Nm 1 newton_metre|n·m, lb-ft 1.35582 lb_ft|ft_lb|foot_pound|pound_feet",
    "rotation": "rpm 1 rpm|revolutions_per_minute",
    "data": "byte 1 byte, KB 1e3 kilobyte|kb, MB 1e6 megabyte, GB 1e9 gigabyte, TB 1e12 terabyte, PB 1e15 petabyte",
    "data rate": "kbps 1e3 kbps|kbit/s|kilobits_per_second, Mbps 1e6 mbps|mbit/s|megabits_per_second,"
    "Gbps 1e9 gbps|gbit/s|gigabits_per_second",
    "USD": "USD 1 dollar|usd|us_dollar|美元|ドル", "EUR": "EUR 1 euro|eur|€|欧元|ユーロ",
    "GBP": "GBP 1 gbp|pounds_sterling",
    "JPY": "JPY 1 yen|jpy|円", "AUD": "AUD 1 aud|australian_dollar", "CAD": "CAD 1 canadian_dollar",
    "CHF": "CHF 1 swiss_franc|franc", "CNY": "CNY 1 yuan|rmb|元", "INR": "INR 1 rupee", "NZD": "NZD 1 nzd",
    "SEK": "SEK 1 kronor", "NOK": "NOK 1 nok", "DKK": "DKK 1 dkk",
}  # fmt: skip
_ENTRIES = [(dimension, *entry.split()) for dimension, row in _TABLE.items() for entry in row.split(",")]
_SIZES = {symbol: (dimension, Decimal(size)) for dimension, symbol, size, _ in _ENTRIES}
_BY_NAME = {
    name.replace("_", " ").replace("tre", ending): symbol
    for _, symbol, _, names in _ENTRIES
    for name in names.split("|")
    for ending in ("tre", "ter")
}
MONEY = frozenset(dimension for dimension in _TABLE if dimension.isupper())


def unit_named(written: str) -> str | None:
    """The symbol for a symbol or name, as in "kW" for "kilowatts"."""
    written = written.replace("µ", "μ")
    if written in _SIZES:
        return written
    name = written.lower().replace("-", " ")
    return _BY_NAME.get(name) or (_BY_NAME.get(name.removesuffix("s")) if len(name) > 2 else None)


def dimension_of(unit: str | None) -> str | None:
    """What the unit measures. An unknown unit is its own dimension."""
    return "money" if unit in MONEY else _SIZES[unit][0] if unit in _SIZES else unit


def converted(value: Decimal, unit: str, target: str) -> Decimal | None:
    """None unless both units measure the same thing. Currencies are never converted."""
    if unit == target:
        return value
    if unit not in _SIZES or target not in _SIZES or _SIZES[unit][0] != _SIZES[target][0]:
        return None
    if _SIZES[unit][0] == "temperature":
        return value * 9 / 5 + 32 if target == "°F" else (value - 32) * 5 / 9
    return value * _SIZES[unit][1] / _SIZES[target][1]
