import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.results import Evidence
from footnoter.orchestrator.claims.answer import CheckedText
from footnoter.orchestrator.claims.support import Source, find_support

HEADER = "Balance sheet\n(in millions)\n\t2021\t2020"
ROWS = "Total current assets\t26,291\t22,400\nTotal assets\t61,005\t58,120\n"
ROWS += "Total current liabilities\t20,226\t19,870\nNet income (loss)\t$ (1,234)\t$ 310"


def source(text, context="", n=1):
    return Source(Evidence(n=n, text=text, context=context, document="a.pdf", document_id="a", page=1))


def quoted(claim, text, context=""):
    return [quote.text for quote in find_support(claim, [source(text, context)])]


@pytest.mark.parametrize(
    ("claim", "row"),
    [
        ("Total current assets, 2021: 26,291 (in millions)", 0),
        ("Current assets were $26.3 billion in 2021.", 0),
        ("Total assets rose from $58,120 million in 2020 to $61,005 million in 2021.", 1),
        ("Net income (loss), 2021: $ (1,234) (in millions)", 3),
        ("The net loss in 2021 was $1,234 million.", 3),
        ("Total current assets, 2020: 26,291 (in millions)", None),
        ("Total current assets, 2021: 26,291 (in thousands)", None),
        ("Total assets were $26,291 million in 2021.", None),
        ("Total assets fell to $61,005 million in 2021.", None),
        ("The net profit in 2021 was $1,234 million.", None),
    ],
)
@pytest.mark.parametrize("separator", ["\t", " "])
def test_a_figure_must_be_in_its_row_and_column(claim, row, separator):
    rows = ROWS.replace("\t", separator)
    expected = [] if row is None else [rows.split("\n")[row]]
    assert quoted(claim, rows, HEADER.replace("\t", separator)) == expected


@pytest.mark.parametrize(
    ("stated", "true", "false"),
    [
        ("The tank holds 1.234,5 L.", "The tank holds 1,234.5 litres.", "The tank holds 1,234.5 gallons."),
        ("The lease runs for 24 months.", "The lease runs for two years.", "The lease runs for two months."),
        ("It was signed on 14.05.2024.", "It was signed on May 14, 2024.", "It was signed on May 15, 2024."),
        ("Rent is €9 a day for bikes and €30 for cars.", "Cars rent for €30.", "Cars rent for €9."),
        ("Never store it above 25 °C.", "Store it at 25 °C at most.", "Store it at 25 °C at least."),
        ("The deck has lights but has no path.", "There is no path on the deck.", "The deck has a path."),
        ("Ann Roe leads sales, and Bob Lin leads design.", "Bob Lin leads design.", "Ann Roe leads design."),
        ("A third delay costs €40.", "Delaying three times costs €40.", "Delaying twice costs €40."),
        ("The glue bonds wood, but not glass.", "The glue does not bond glass.", "The glue bonds glass."),
        (
            "La garanzia del forno dura 24 mesi.",
            "The oven's warranty is 24 months.",
            "The oven's warranty is 12 months.",
        ),
        ("定格電圧は100Vです。", "The rated voltage is 100 volts.", "The rated voltage is 100 watts."),
    ],
)
def test_another_wording_is_kept_and_a_change_is_caught(stated, true, false):
    assert (quoted(true, stated), quoted(false, stated)) == ([stated], [])


@pytest.mark.parametrize(
    ("sentence", "label", "quotes"),
    [
        ("The current ratio in 2021 was 1.30 [1][2].", "tool", 3),
        ("Assets of $26,291 million cover liabilities 1.3 times, or 130% [2].", "tool", 2),
        ("The current ratio in 2021 was 1.4 [1][2].", "unsupported", 0),
        ("Total assets were 26,291 in 2021 [2].", "unsupported", 0),
    ],
)
def test_a_calculators_result_may_be_rounded(sentence, label, quotes):
    checked = CheckedText(
        [source(ROWS, HEADER), Source(Evidence(n=2, text="26291 / 20226 = 1.29986", tool="calculator"))]
    )
    checked.feed(sentence)
    assert [claim.source for claim in checked.close().claims] == [label]
    assert bool(checked.citations) == bool(quotes) and (quotes < 3 or len(checked.citations) == quotes)


PIECES = [
    "12",
    "1,5",
    "2021",
    "%",
    " kg",
    "$",
    "(",
    ")",
    "\t",
    "\n",
    " ",
    ", ",
    "; ",
    ". ",
    "-",
    "=",
    "電",
    "٣",
    "ﬁ",
]
PIECES += [
    " and ",
    " to ",
    " not ",
    "May",
    "A1",
    "Ann",
    " rose from ",
    " respectively",
    " at most ",
    "10:30",
    "0",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=24).map("".join)


@given(TEXTS, TEXTS, TEXTS)
def test_any_text_gives_verbatim_quotes_or_none(text, context, extra):
    for claim in (text[: len(text) // 2], text + extra):
        assert all(quote and quote in text for quote in quoted(claim, text, context))


def test_a_number_in_a_name_bears_out_nothing_else():
    text = "Marta Velo won the Tour de France 2026. Python 3.15 adds lazy imports."
    assert quoted("The Python 3.15 issue is closed.", text) == []
    assert quoted("The Tour de France 2026 route is dangerous.", text) == []
    assert quoted("Lazy imports are added in Python 3.15.", text) == ["Python 3.15 adds lazy imports."]
