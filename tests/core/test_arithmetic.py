import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.arithmetic import calculate
from footnoter.core.errors import FootnoterError


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("17 x 23 =", "391"),
        ("2^64", "18446744073709551616"),
        ("$1,200.50 × 2 ÷ 4", "600.25"),
        ("15% of 80", "12"),
        ("15% of 1,000", "150"),
        ("640 - 20%", "512"),
        ("10% + 5% + 5%", "0.2"),
        ("10 % 3", "1"),
        ("0.1 + 0.2", "0.3"),
        ("1/3", "0.333333333333333"),
        ("-2^2 + 007", "3"),
        ("√144 + 5!", "132"),
        ("round(2.665, 2)", "2.67"),
        ("log(1000)", "3"),
        ("1000 * 1.0001^3650", "1440.48772076092"),
        ("1.5e3 + 1", "1501"),
    ],
)
def test_it_reads_arithmetic_as_people_write_it(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("1/0", "zero"),
        ("9^9^9", "too large"),
        ("10^999 * 10^999", "too large"),
        ("0.5^99999", "too large"),
        ("1e999", "too large"),
        ("99999!", "too large"),
        ("round(1, 10^9)", "too large"),
        ("sqrt(-1)", "no real value"),
        ("(-8)^0.5", "no real value"),
        ("1+" * 300 + "1", "500 characters"),
        ("(" * 240 + "1" + ")" * 240, "Use only"),
        ("print(1)", "Use only"),
        ("1,5 + 2", "Use only"),
        ("2 # 3", "Use only"),
        ("", "Use only"),
    ],
)
def test_it_refuses_what_it_cannot_answer(expression, advice):
    with pytest.raises(FootnoterError, match=advice):
        calculate(expression)


@given(st.integers(), st.integers(), st.integers())
def test_whole_numbers_are_exact(a, b, c):
    assert calculate(f"{a:,} × {b:,} - {c}") == str(a * b - c)


@given(
    st.lists(st.sampled_from([*"0129.,+-*/^%()!e ", "sqrt(", "round(", "log(", " of "])).map("".join)
    | st.text()
)
def test_any_text_gets_a_number_or_a_clear_error(expression):
    try:
        assert calculate(expression)[-1].isdigit()
    except FootnoterError as error:
        assert error.code == "invalid_expression"
