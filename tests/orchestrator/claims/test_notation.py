import pytest

from benchmarks.claims import labels

TABLE = {"context": "Year\tRent (Rs.)", "evidence": "2019-20\t12,34,567\n2020-21\t14,00,250"}


@pytest.mark.parametrize(
    ("sentence", "label"),
    [
        ("The rent for 2019 to 2020 was 12,34,567 Rs.", "document"),
        ("The rent for 2019-20 was 1,234,567 Rs.", "document"),
        ("The rent for 2019 to 2020 was 14,00,250 Rs.", "unsupported"),
        ("The rent for 2017 to 2018 was 12,34,567 Rs.", "unsupported"),
    ],
)
def test_lakhs_and_shortened_years(sentence, label):
    assert labels(sentence, TABLE) == {label}
