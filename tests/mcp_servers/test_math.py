from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.math.formulas import build as build_formula
from footnoter.mcp_servers.math.server import Limits, build
from footnoter.mcp_servers.math.solving import work_out
from footnoter.mcp_servers.math.wording import read_problem


def result_of(problem):
    return work_out(read_problem(problem))[1]


@pytest.mark.parametrize(
    ("problem", "result"),
    [
        ("Solve x^2 - 5x + 6 = 0", "x = 2 or x = 3"),
        ("find y if 1,000y = 250", "y = 1/4 (0.25)"),
        ("solve the system a + b = 12 and a - b = 2", "a = 7, b = 5"),
        ("solve for h: A = b h/2", "h = 2A/b"),
        ("x² + 1 = 0", "x = -i or x = i"),
        ("solve x + 1 = x + 2", "no solution"),
        ("solve 2(x + 1) = 2x + 2", "any x for which both sides are defined"),
        ("solve |x - 1| = 3", "x = -2 or x = 4"),
        ("solve x^2 ≥ 4", "x ≤ -2 or x ≥ 2"),
        ("solve tan x = 0", "x = pi·n for any whole n"),
        ("simplify (x^2 - 16)/(x + 4)", "x - 4"),
        ("simplify 1e3 x + .5x", "2001x/2"),
        ("factorise 4y^2 - 25", "(2y - 5)·(2y + 5)"),
        ("prime factors of 360", "2^3 · 3^2 · 5"),
        ("multiply out (x - 1)(x + 4)", "x^2 + 3x - 4"),
        ("What's the derivative of sin(x)*x?", "x·cos(x) + sin(x)"),
        ("second derivative of f(t) = t^4 at t = 1", "12"),
        ("d/dy xy^2", "2x·y"),
        ("diff(sin 2x, x)", "2·cos(2x)"),
        ("∫ 6x^2 dx", "2x^3 + C"),
        ("integrate x^2 from 0 to 1", "1/3 (about 0.33333333)"),
        ("limit of sin(x)/x as x approaches 0", "1"),
        ("lim x->0 1/x", "undefined: -∞ from the left, ∞ from the right"),
        ("limit of 1/x as x -> 0 from the left", "-∞"),
    ],
)
def test_problems_are_read_as_people_write_them(problem, result):
    assert result_of(problem) == result


def test_roots_without_a_formula_are_not_called_missing():
    assert result_of("solve x^5 - x + 1 = 0").startswith("x = about -1.1673040 or")
    with pytest.raises(FootnoterError, match="no exact answer"):
        result_of("solve x^5 - x + y = 0, y = 1")


@pytest.mark.parametrize(
    ("problem", "why"),
    [
        ("9**9**9", "too large"),
        ("simplify 1/(x - x)", "dividing by zero"),
        ("solve x/0 = 1", "dividing by zero"),
        ("solve 1,5x = 3", "1,5 is unclear"),
        ("__import__('os').getcwd()", "Can't read"),
        ("x.y", "the sign '.'"),
        ("solve my homework", "a variable is one letter"),
        ("factor (x + 1", "signs and brackets"),
        ("limit of 1/x", "where the limit is taken"),
        ("solve for y: x = 1", "no y"),
        ("", "Give one formula"),
        ("x+" * 300, "over 500 characters"),
    ],
)
def test_what_cannot_be_done_is_explained(problem, why):
    with pytest.raises(FootnoterError, match=why):
        result_of(problem)


@given(
    st.lists(st.sampled_from([*"x2.+-*/^()=<,|_'[]e ", "sin", "log", "if", "solve ", " and "]), max_size=9)
)
def test_any_text_is_a_formula_or_a_clear_refusal(pieces):
    with suppress(FootnoterError):
        for source in read_problem("".join(pieces)).formulas:
            assert all(len(symbol.name) <= 3 for symbol in build_formula(source, True).free_symbols)


async def test_a_problem_is_solved_in_a_process_that_is_killed_at_its_limits(caller):
    def tools(**limits):
        return caller(build(Limits(**limits), Callers.trusting()))

    solved = await tools().ok("solve_math", problem="factor x^2 - 9")
    assert solved["text"] == "x^2 - 9 factors as (x - 3)·(x + 3)."
    endless = "simplify factorial(10^10)"
    assert "limit of 1 s" in await tools(cpu_seconds=1).refused("solve_math", problem=endless)
    assert "was stopped" in await tools(seconds=0.01).refused("solve_math", problem=endless)
    assert "or 20 MB" in await tools(megabytes=20).refused("solve_math", problem="factor x^2 - 9")
