"""Builds SymPy objects from a syntax tree, node by node, and writes them out. No text is ever evaluated."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.math.notation import CONSTANTS, FUNCTIONS, unreadable

MAX_DIGITS = 4_000

_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_RELATIONS: dict[type[ast.AST], Any] = {
    ast.Eq: sympy.Eq,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
}


def build(source: str, real: bool) -> Any:
    """An expression, or one relation between two."""
    try:
        match tree := ast.parse(source, mode="eval").body:
            case ast.Compare(left=left, ops=[relation], comparators=[right]) if type(relation) in _RELATIONS:
                return _RELATIONS[type(relation)](_term(left, real), _term(right, real), evaluate=False)
        return _term(tree, real)
    except (SyntaxError, TypeError, RecursionError):
        raise unreadable("Can't read the formula; check its signs and brackets.") from None


def _term(node: ast.expr, real: bool) -> Any:
    value = _unchecked(node, real)
    if value.has(sympy.zoo, sympy.nan):
        raise FootnoterError("invalid_expression", "Part of that has no value, as when dividing by zero.")
    return value


def _unchecked(node: ast.expr, real: bool) -> Any:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            # Through its digits, so that 0.1 is one tenth.
            return sympy.Rational(*Fraction(repr(number)).as_integer_ratio())
        case ast.Name(id=name) if name in CONSTANTS:
            return getattr(sympy, CONSTANTS[name])
        case ast.Name(id=name) if name not in FUNCTIONS:
            return sympy.Symbol(name, real=real or None)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -_term(operand, real) if isinstance(sign, ast.USub) else _term(operand, real)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return _power(_term(left, real), _term(right, real))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_term(left, real), _term(right, real))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            if len(arguments) == 1 or (name, len(arguments)) == ("log", 2):
                return getattr(sympy, FUNCTIONS[name])(*(_term(argument, real) for argument in arguments))
    raise SyntaxError


def _power(base: Any, exponent: Any) -> Any:
    """The process's limits would stop a huge power too, but only after seconds."""
    if base.is_Rational and exponent.is_Rational:
        bits = max(abs(base.p), base.q).bit_length() - 1
        if bits * abs(exponent) > MAX_DIGITS * 10 // 3:
            raise too_large()
    return base**exponent


def too_large() -> FootnoterError:
    return FootnoterError("invalid_expression", f"That is too large: the limit is {MAX_DIGITS:,} digits.")


def written(value: Any) -> str:
    """In school notation, which also has no asterisks for Markdown to act on."""
    if isinstance(value, sympy.Eq):
        return f"{written(value.lhs)} = {written(value.rhs)}"
    try:
        text = str(value).replace("**", "^")
    except ValueError:
        raise too_large() from None
    text = re.sub(r"(?<![\w^/.])(\d+)\*(?=[a-zA-Z]\b|\()", r"\1", text).replace("*", "·")
    names = {"log": "ln", "Abs": "abs", "E": "e", "I": "i", "oo": "∞"}
    return re.sub(r"(?<![a-zA-Z])(?:log|Abs|E|I|oo)\b", lambda match: names[match[0]], text)


def with_decimal(value: Any) -> str:
    """An exact number that is not whole is followed by its size."""
    if value.is_number and value.is_real and value.is_finite and not (value.is_Integer or value.is_Float):
        decimal = f"{float(value.evalf(15)):.8g}"
        is_exact = (
            value.is_Rational and "inf" not in decimal and Fraction(decimal) == Fraction(value.p, value.q)
        )
        return f"{written(value)} ({'about ' * (not is_exact)}{decimal})"
    return written(value)
