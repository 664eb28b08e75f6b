from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.quantities import figures_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("230 V or 230 volts", [("230", "V"), ("230", "V")]),
        ("5 mW, not 5 MW", [("5", "mW"), ("5", "MW")]),
        ("$1.2 billion and €3k", [("1200000000", "USD"), ("3000", "EUR")]),
        ("1,7 litres", [("1.7", "L")]),
        ("twenty-four months", [("24", "month")]),
        ("from -5 °C", [("-5", "°C")]),
        ("220-240 V", [("220", None), ("240", "V")]),
        ("1.234,5 kg and 1.250.000", [("1234.5", "kg"), ("1250000", None)]),
        ("two hundred and fifty square metres", [("250", "m2")]),
        ("half an hour, or one and a half days", [("0.5", "h"), ("1.5", "day")]),
        ("-$3 million at 3e-4", [("-3000000", "USD"), ("0.0003", None)]),
        ("電圧は100Vで、3万円です", [("100", "V"), ("30000", "JPY")]),
        ("one of them", []),
        ("no figures here", []),
    ],
)
def test_figures_keep_their_value_and_unit(text, expected):
    assert [(f.value, f.unit) for f in figures_in(text)[0]] == [(Decimal(v), unit) for v, unit in expected]


@given(st.decimals(-(10**12), 10**12, places=2))
def test_a_written_number_reads_back(number):
    assert [figure.value for figure in figures_in(f"It is {number:,} kg.")[0]] == [number]


@given(st.text("0123456789٣,.-−$€()%kmV one"))
def test_every_digit_is_taken_into_a_figure(text):
    assert not any(map(str.isdigit, figures_in(text)[1]))
