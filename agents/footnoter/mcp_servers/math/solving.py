"""Works a problem out. Each answer restates the problem as it was understood."""

from collections.abc import Sequence
from typing import Any

import sympy

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.math.formulas import build, with_decimal, written
from footnoter.mcp_servers.math.notation import unreadable
from footnoter.mcp_servers.math.wording import Problem


def work_out(problem: Problem) -> tuple[str, str]:
    """The words that lead up to the result, and the result."""
    # Equations may have complex roots. Elsewhere, people mean real variables.
    real = problem.operation != "solve"
    formulas = [build(source, real) for source in problem.formulas]
    symbols = sorted({symbol for formula in formulas for symbol in formula.free_symbols}, key=str)
    usual = next((s for name in "xytz" for s in symbols if s.name == name), symbols[0] if symbols else None)
    variable = build(problem.variable or str(usual or "x"), real)
    if not variable.is_Symbol:
        raise unreadable(f"{problem.variable} is a constant here; use another letter.")
    if problem.operation == "solve":
        relations = [f if f.is_Relational else sympy.Eq(f, 0, evaluate=False) for f in formulas]
        return f"Solving {' and '.join(map(written, relations))} gives", _solve(relations, symbols, variable)
    if (formula := formulas[0]).is_Relational:
        raise unreadable("That is an equation or an inequality, which can only be solved.")
    points = [build(point, real) for point in problem.points]
    match problem.operation:
        case "derivative":
            return _derivative(formula, variable, problem.order, points)
        case "integral":
            return _integral(formula, variable, points)
        case "limit":
            return _limit(formula, variable, points[0], problem.side)
        case "factor" if formula.is_Integer and formula > 1:
            powers = sorted(sympy.factorint(formula).items())
            return f"{formula} factors as", " · ".join(f"{p}^{n}" if n > 1 else str(p) for p, n in powers)
        case "factor":
            return f"{written(formula)} factors as", written(sympy.factor(formula))
        case "expand":
            return f"{written(formula)} expands to", written(sympy.expand(formula))
    simplest = sympy.simplify(formula)
    # SymPy collects like terms as it builds, which would leave nothing to restate.
    return f"{'It' if simplest == formula else written(formula)} simplifies to", with_decimal(simplest)


def _no_closed_form() -> FootnoterError:
    return FootnoterError("no_closed_form", "SymPy found no exact answer to that.")


def _derivative(formula: Any, variable: Any, order: int, points: Sequence[Any]) -> tuple[str, str]:
    result = sympy.diff(formula, variable, order)
    lead = (
        f"The derivative{f' of order {order}' * (order > 1)} of {written(formula)} with respect to {variable}"
    )
    if not points:
        return f"{lead} is", written(result)
    value = result.subs(variable, points[0])
    shown = "undefined" if value.has(sympy.zoo, sympy.nan) else with_decimal(value)
    return f"{lead} at {written(points[0])} is", shown


def _integral(formula: Any, variable: Any, bounds: Sequence[Any]) -> tuple[str, str]:
    result = sympy.integrate(formula, (variable, *bounds))
    lead = f"The integral of {written(formula)} with respect to {variable}"
    if not bounds:
        if result.has(sympy.Integral):
            raise _no_closed_form()
        return f"{lead} is", f"{written(result)} + C"
    lead += f" from {written(bounds[0])} to {written(bounds[1])} is"
    if result.has(sympy.nan, sympy.AccumBounds):
        return lead, "undefined, since it does not converge"
    if result.has(sympy.Integral):
        if not (value := result.evalf(8)).is_Float:
            raise _no_closed_form()
        return lead, f"about {value}"
    return lead, with_decimal(result)


def _limit(formula: Any, variable: Any, point: Any, side: str) -> tuple[str, str]:
    lead = f"The limit of {written(formula)} as {variable} approaches {written(point)}"
    lead += {"+": " from the right", "-": " from the left"}.get(side, "") + " is"
    values = [sympy.limit(formula, variable, point, each) for each in ("+" if point.is_infinite else side)]
    if any(value.has(sympy.Limit) for value in values):
        raise _no_closed_form()
    if any(value.has(sympy.AccumBounds, sympy.nan) for value in values):
        return lead, "undefined, since the values never settle"
    if values[0] != values[-1]:
        return lead, f"undefined: {written(values[1])} from the left, {written(values[0])} from the right"
    return lead, with_decimal(values[0])


def _solve(relations: Sequence[Any], symbols: Sequence[Any], variable: Any) -> str:
    if variable not in symbols:
        raise unreadable(f"There is no {variable} to solve for.")
    if not all(isinstance(relation, sympy.Eq) for relation in relations):
        if len(symbols) > 1:
            raise unreadable("An inequality may have only one variable.")
        sets = [sympy.solveset(relation, variable, sympy.Reals) for relation in relations]
        if any(relation.has(sympy.sin, sympy.cos, sympy.tan) for relation in relations):
            # SymPy would give one period's solutions as if they were all.
            raise _no_closed_form()
        return _described(sympy.Intersection(*sets), variable)
    zeros = [relation.lhs - relation.rhs for relation in relations]
    if len(zeros) == 1 and sympy.simplify(zeros[0]) == 0:
        return f"any {variable} for which both sides are defined"
    is_algebraic = all(zero.is_rational_function(*symbols) for zero in zeros)
    if len(zeros) == len(symbols) == 1 and not is_algebraic:
        found = sympy.solveset(zeros[0], variable, sympy.Reals)
        if not found.has(sympy.ConditionSet, sympy.Intersection, sympy.Complement):
            return _described(found, variable)
    try:
        # Given a list, SymPy leaves out the roots that have no formula.
        solutions = sympy.solve(*((zeros, symbols) if len(zeros) > 1 else (zeros[0], variable)), dict=True)
    except NotImplementedError:
        raise _no_closed_form() from None
    is_complete = is_algebraic and _has_formulas(zeros, symbols)
    if not solutions and not is_complete:
        raise _no_closed_form()
    listed = (", ".join(f"{name} = {_root(value)}" for name, value in each.items()) for each in solutions)
    caveat = "" if is_complete else " (there may be other solutions)"
    return (" or ".join(listed) or "no solution") + caveat


def _has_formulas(zeros: Sequence[Any], symbols: Sequence[Any]) -> bool:
    """Whether SymPy is sure to find every solution. It may miss those of degree five and more."""
    if len(zeros) == len(symbols) == 1:
        return True
    numerators = (sympy.together(zero).as_numer_denom()[0] for zero in zeros)
    return bool(sympy.prod(sympy.total_degree(top, *symbols) or 1 for top in numerators) < 5)


def _root(value: Any) -> str:
    """A root of a cubic or worse has a formula too long to be of use, or none."""
    if value.is_number and (value.has(sympy.CRootOf) or len(str(value)) > 60):
        return f"about {written(value.evalf(8, chop=True))}"
    return with_decimal(value)


def _described(found: Any, variable: Any) -> str:
    if found is sympy.EmptySet:
        return "no real solution"
    if isinstance(found, sympy.Union):
        return " or ".join(_described(part, variable) for part in found.args)
    if isinstance(found, sympy.FiniteSet):
        return " or ".join(f"{variable} = {_root(value)}" for value in found)
    if isinstance(found, sympy.ImageSet) and found.base_sets == (sympy.Integers,):
        count = sympy.Symbol("k" if variable.name == "n" else "n")
        return f"{variable} = {written(found.lamda(count))} for any whole {count}"
    if not isinstance(found, sympy.Interval):
        raise _no_closed_form()
    low = f"{written(found.start)} {'<' if found.left_open else '≤'} " * bool(found.start.is_finite)
    high = f" {'<' if found.right_open else '≤'} {written(found.end)}" * bool(found.end.is_finite)
    if low and not high:
        return f"{variable} {'>' if found.left_open else '≥'} {written(found.start)}"
    return f"{low}{variable}{high}" if high else f"any real {variable}"
