"""Shows a number or a date as its Excel format does, in English, since the file does not store a locale."""

import math
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from openpyxl.utils.datetime import WINDOWS_EPOCH

_TOKEN = re.compile(r'(?is)"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DATE_PART = re.compile(r"(?i)y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]")
_DIGITS = ("0", "#", "?")
# Excel shows these in the reader's own order of day and month, so they get the one that can't be misread.
_LOCAL_FORMATS = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_LONGEST_CODE = 255
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def displayed(number: float, code: str, epoch: datetime = WINDOWS_EPOCH) -> str:
    if not math.isfinite(number):
        return "#NUM!"
    if code == "General" or len(code) > _LONGEST_CODE:
        return _general(number)
    tokens, signed = _section(number, _sections(_LOCAL_FORMATS.get(code, code)))
    if any(map(_DATE_PART.fullmatch, tokens)):
        try:
            return _moment(number, tokens, epoch).strip()
        except OverflowError:
            return _general(number)
    text = _figure(Decimal(_general(abs(number))), tokens).strip()
    return f"-{text}" if signed and number < 0 and re.search("[1-9]", text) else text


def _general(number: float) -> str:
    """Excel keeps 15 digits, which hides the noise of binary fractions."""
    text = f"{number + 0.0:.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(number) < 1e21 else text.upper()


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [section for section in sections[:3] if "@" not in section and code] or [["General"]]


def _section(number: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The section for this number, and whether it leaves the minus sign to us."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _COMPARISONS.get(condition[1], operator.ne)(number, float(condition[2])):
                return section, not {"-", "(", "\\-", "\\("} & set(section)
        return ["General"], True
    if number < 0 and len(sections) > 1:
        # Where only a colour tells it from a positive number, text needs the sign.
        plain = ["".join(map(_literal, section)).strip() for section in sections[:2]]
        return sections[1], plain[0] == plain[1]
    return sections[2 if number == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _figure(number: Decimal, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(_general(float(number)) if t.lower() == "general" else _literal(t) for t in tokens)
    number = number.scaleb(2 * tokens.count("%"))
    if "/" in tokens[places[0] :] and re.search(r"[?#]/[?#\d]", "".join(tokens)):
        return _fraction(number, tokens, places[0])
    exponent = ""
    mark = next((index for index, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    if mark is not None:
        tokens, after = tokens[:mark], tokens[mark + 1 :]
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = sum(token in _DIGITS for token in tokens[point:])
    if mark is not None:
        step = max(1, sum(token in _DIGITS for token in tokens[:point]))
        power = (
            Context(decimals + step, ROUND_HALF_UP).plus(number).adjusted() // step * step if number else 0
        )
        number, exponent = (
            number.scaleb(-power),
            f"E{'-' if power < 0 else '+'}{_whole(str(abs(power)), after)}",
        )
    # A comma between digits groups them. One after the last digit divides by a thousand.
    shape = "".join("0" if token in _DIGITS else token if token in ",." else " " for token in tokens)
    number = number.scaleb(-3 * sum(map(len, re.findall(r"(?<=0),+(?![,0])", shape))))
    whole, _, fraction = f"{number.quantize(Decimal(1).scaleb(-decimals), context=_EXACT):f}".partition(".")
    text = _whole(whole.lstrip("0"), tokens[:point], grouped="0,0" in shape)
    return text + _decimals(fraction, tokens[point:]) + exponent


def _whole(digits: str, tokens: list[str], grouped: bool = False) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    digits = digits.zfill(sum(index >= tokens.index("0") for index in places) if "0" in tokens else 0)
    shown = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    if not places:
        return "".join(shown) + digits
    if grouped:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    else:
        for index in reversed(places[1:]):
            digits, shown[index] = digits[:-1], digits[-1:]
    shown[places[0]] = digits
    return "".join(shown)


def _decimals(digits: str, tokens: list[str]) -> str:
    needed = "".join(token for token in tokens if token in _DIGITS).rfind("0") + 1
    digits = digits.rstrip("0").ljust(needed, "0")
    remaining = iter(digits)
    shown = (next(remaining, "") if t in _DIGITS else "" if t == "," else _literal(t) for t in tokens[1:])
    return ("." if digits else "") + "".join(shown)


def _fraction(number: Decimal, tokens: list[str], first: int) -> str:
    slash = tokens.index("/", first)
    end = next((n for n in range(slash + 1, len(tokens)) if tokens[n] not in "?#0123456789"), len(tokens))
    stated = "".join(tokens[slash + 1 : end])[:9]
    is_mixed = any(token not in _DIGITS for token in tokens[first:slash])
    if stated.isdigit() and int(stated):
        numerator, denominator = round(Fraction(number) * int(stated)), int(stated)
    else:
        nearest = Fraction(number).limit_denominator(max(1, 10 ** len(stated) - 1))
        numerator, denominator = nearest.as_integer_ratio()
    whole, numerator = divmod(numerator, denominator) if is_mixed else (0, numerator)
    text = f"{whole or ''} {numerator}/{denominator}".strip() if numerator else str(whole)
    return "".join(map(_literal, tokens[:first])) + text + "".join(map(_literal, tokens[end:]))


def _moment(serial: float, tokens: list[str], epoch: datetime) -> str:
    codes = [token.lower() for token in tokens]
    decimals = min(codes.count("0"), 3)
    seconds = round(abs(serial) * 86400, decimals)
    # Excel counts a 29 February 1900 that never was.
    moment = epoch + timedelta(days=int(epoch == WINDOWS_EPOCH and serial < 60), seconds=seconds)
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour
    parts = [(index, code.strip("[]")[0]) for index, code in enumerate(codes) if _DATE_PART.fullmatch(code)]
    shown = list(map(_literal, tokens))
    for position, (index, letter) in enumerate(parts):
        code = codes[index]
        after_hours = position > 0 and parts[position - 1][1] == "h"
        before_seconds = position + 1 < len(parts) and parts[position + 1][1] == "s"
        month = moment.minute if after_hours or before_seconds else moment.month
        if code.startswith("["):
            shown[index] = f"{int(seconds // {'h': 3600, 'm': 60, 's': 1}[letter]):0{len(code) - 2}}"
        elif letter == "y":
            shown[index] = str(moment.year)[-2 if len(code) <= 2 else 0 :]
        elif letter in "md" and len(code) > 2:
            shown[index] = moment.strftime("%B" if letter == "m" else "%A")[: 3 if len(code) == 3 else None]
        else:
            count = {"m": month, "d": moment.day, "h": hour, "s": moment.second}[letter]
            shown[index] = f"{count:0{min(len(code), 2)}}"
    fraction = iter(f"{moment.microsecond:06}")
    for index, code in enumerate(codes):
        if code in ("am/pm", "a/p"):
            shown[index] = "AM" if moment.hour < 12 else "PM"
        elif code == "0":
            shown[index] = next(fraction, "0")
    return ("-" if serial < 0 else "") + "".join(shown)
