"""Evaluates arithmetic by walking its syntax tree. Exact where it can be, and bounded at every step."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from footnoter.core.errors import FootnoterError

MAX_CHARACTERS = 500
MAX_DIGITS = 1000
_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))
_SIGNIFICANT_DIGITS = 15

# A float marks a value that is no longer exact.
Number = Fraction | float

_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)"
_REWRITES = (
    (r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)", lambda match: match[0].replace(",", "")),
    (r"[$€£¥]|[=?\s]+$", ""),
    (r"\^|\bto the power of\b", "**"),
    (r"[×·]|\btimes\b|\bmultiplied by\b|(?<=[\d)]) ?x ?(?=[\d(])", "*"),
    (r"÷|\bdivided by\b", "/"),
    (r"[−–]|\bminus\b", "-"),
    (r"\bplus\b", "+"),
    (r"²|\bsquared\b", "**2"),
    (r"³|\bcubed\b", "**3"),
    (r"π", "pi"),
    (r"\bmath\.", ""),
    (rf"(?:√|\bsquare root of) ?({_NUMBER})", r"sqrt(\1)"),
    (r"√", "sqrt"),
    (r"(\d+)!", r"factorial(\1)"),
    # A % that has an operand after it is the remainder.
    (rf"({_NUMBER}) ?(?:%|per ?cent\b)(?= ?(?:of\b|[-+*/),]|$))", r"percent(\1)"),
    (r"\bof\b", "*"),
    (r"\bmod\b", "%"),
    (r"(?<![\w.])0+(?=\d)", ""),
)
_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_CONSTANTS = {"pi": math.pi, "e": math.e}


def calculate(expression: str) -> str:
    """The value, written out: whole numbers in full, and others to 15 significant digits."""
    if len(expression) > MAX_CHARACTERS:
        raise _refusal(f"The expression is over {MAX_CHARACTERS} characters. Work it out in parts.")
    source = " ".join(expression.lower().split())
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    try:
        # Python would drop the rest as a comment, or warn about a string's escapes.
        if re.search(r"[#'\"\\]|\d(?!e[-+]?\d)[a-z]", source):
            raise SyntaxError
        return _written(_value(ast.parse(source.strip(), mode="eval").body))
    except ZeroDivisionError:
        raise _refusal("That divides by zero, so it has no value.") from None
    except OverflowError:
        raise _refusal(
            f"A number is too large or too tiny: the limit is {MAX_DIGITS:,} digits. Scale it first."
        ) from None
    except ValueError:
        raise _refusal(
            "That has no real value. Check what goes into each root, logarithm and factorial."
        ) from None
    except (SyntaxError, TypeError, RecursionError):
        raise _refusal(
            f"Can't read {expression!r}. Use only numbers, + - * / ^ %, brackets, "
            "and sqrt, abs, round, floor, ceil, exp, ln, log, sin, cos, tan or factorial."
        ) from None


def _refusal(detail: str) -> FootnoterError:
    return FootnoterError("invalid_expression", detail)


def _value(node: ast.expr) -> Number:
    value = _unchecked(node)
    if isinstance(value, complex):
        raise ValueError
    if isinstance(value, float):
        if not math.isfinite(value):
            raise OverflowError
        return value
    exact = Fraction(value)
    return exact if _bits(exact) <= _MAX_BITS else _approximate(exact)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _approximate(value: Fraction | Decimal) -> float:
    """For a value that is not zero, and must not be reported as zero."""
    if not (rounded := float(value)):
        raise OverflowError
    return rounded


def _unchecked(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int(whole)):
            return whole
        case ast.Constant(value=float(written)):
            # Through its digits, so that 0.1 is one tenth.
            return Fraction(repr(written)) if math.isfinite(written) else written
        case ast.Name(id=name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return _power(_value(left), _value(right))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            first, second = _value(left), _value(right)
            # As on a pocket calculator, 80 + 15% is 92.
            if isinstance(op, ast.Add | ast.Sub) and _is_percentage(right) and not _is_percentage(left):
                second *= first
            return _OPERATORS[type(op)](first, second)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(_value, arguments))
    raise SyntaxError


def _is_percentage(node: ast.expr) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="percent")):
            return True
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right):
            return _is_percentage(left) and _is_percentage(right)
    return False


def _power(base: Number, exponent: Number) -> Any:
    if isinstance(base, float) or (_bits(base) - 1) * math.fabs(exponent) <= _MAX_BITS:
        return base**exponent
    # Too long to hold exactly. A float base would lose digits, as in compound interest.
    context = Context(prec=3 * _SIGNIFICANT_DIGITS, traps=[])
    power = context.power(_decimal(base, context), _decimal(exponent, context))
    if power.is_nan():
        raise ValueError
    return _approximate(power)


def _decimal(value: Number, context: Context) -> Decimal:
    top, bottom = value.as_integer_ratio()
    return context.divide(Decimal(top), Decimal(bottom))


def _factorial(value: Number) -> int:
    if value != int(value):
        raise ValueError
    if value > MAX_DIGITS:
        raise OverflowError
    return math.factorial(int(value))


def _round(value: Number, places: Number = 0) -> Fraction:
    """Halves go away from zero, as at school; Python's go to the even neighbour."""
    if math.fabs(places) > MAX_DIGITS:
        raise OverflowError
    scale = Fraction(10) ** int(places)
    rounded = math.floor(abs(Fraction(value)) * scale + Fraction(1, 2)) / scale
    return -rounded if value < 0 else rounded


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "percent": lambda value: value / 100,
    "sqrt": math.sqrt,
    "abs": abs,
    "round": _round,
    "floor": math.floor,
    "ceil": math.ceil,
    "exp": math.exp,
    "ln": math.log,
    "log": lambda value, base=10: math.log(value, base),
    "log10": math.log10,
    "log2": math.log2,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "pow": _power,
    "factorial": _factorial,
}


def _written(value: Number) -> str:
    if isinstance(value, Fraction) and value.denominator == 1:
        return str(value.numerator)
    context = Context(prec=_SIGNIFICANT_DIGITS)
    rounded = _decimal(value, context).normalize(context)
    return f"{rounded:f}" if abs(rounded.adjusted()) < _SIGNIFICANT_DIGITS else f"{rounded:e}"
