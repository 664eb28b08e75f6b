from html import escape

from hypothesis import given
from hypothesis import strategies as st


def test_only_what_a_browser_shows_is_read(read):
    page = read(
        """<html><head><title>Kettle guide</title><style>p { unseen: 1 }</style></head><body>
        <script>unseen()</script><!-- unseen --><template>unseen</template><p hidden>unseen</p>
        <h1>Power</h1><div style="DISPLAY: none">unseen</div><input type=hidden value=unseen>
        <p>Up to 10<sup>3</sup>&nbsp;W,
           <b>ne</b>ver more.<br>Was <del>$9</del> $7.
        <ol start=3 type=a><li><p>Fill<ul><li>Cold</ul><li>Boil</ol></body></html>After the end"""
    )
    assert page.lines == [
        *("Power", "Up to 10³ W, never more.", "Was [struck out: $9] $7."),
        *("c. Fill", "• Cold", "d. Boil", "After the end"),
    ]
    assert (page.title, page.place_of("Boil")) == ("Kettle guide", "Power")


def test_merged_cells_stand_in_every_row_and_column_they_cover(read):
    page = read(
        """<table><caption>Ratings</caption><thead><tr><th rowspan=2>Model<th colspan=2>Power
        <tr><th>Min<th>Max<tbody><tr><td rowspan=2>Brezza<td>1<td>2<tr><td colspan=2>3</table>"""
    )
    assert page.tables == [("Model\tPower Min\tPower Max", "Ratings")]
    assert page.lines[-2:] == ["Brezza\t1\t2", "Brezza\t3\t3"]


def test_a_page_that_leaves_out_its_body_tag_is_read(read):
    page = read("<!doctype html><meta charset=utf-8><title>Kettle guide</title><main><p>Keep it dry.</main>")
    assert (page.title, page.lines) == ("Kettle guide", ["Keep it dry."])


def test_a_carelessly_written_table_loses_nothing(read):
    page = read(
        """<table><tbody><form><tr><th>Item<th>Price</tr></form><div>Prices include tax.</div>
        <tr><font><td>Mug</td><td>2</td></font></tr><tr hidden><td>unseen<td>0</table>"""
    )
    assert page.lines == ["Prices include tax.", "Item\tPrice", "Mug\t2"]


def test_a_table_that_lays_out_the_page_is_not_one(read):
    page = read("<table><tr><td>Menu<td><h2>Care</h2>Keep it dry.</table>")
    assert (page.tables, page.place_of("dry")) == ([], "Care")


def test_entities_are_neither_expanded_nor_fetched(read, tmp_path):
    (secret := tmp_path / "secret").write_text("swordfish")
    page = read(f'<!DOCTYPE html [<!ENTITY x SYSTEM "{secret.as_uri()}">]><p>Hello &x;')
    assert "Hello &x;" in page.text and "swordfish" not in page.text


def test_deep_nesting_and_vast_tables_are_refused(read, refusal):
    assert read("<div>" * 200 + "Deep").text == "Deep"
    for nested in ("<div>" * 300, "<div hidden>" * 5000, "<table><tr><th>a<td>" * 300):
        assert "nested too deeply" in refusal(nested + "Deep")
    assert "nested too deeply" in refusal(">" * 500 + " Deep", "a.md")
    assert "cells" in refusal("<table><tr><td colspan=1000 rowspan=0>a<td>b" + "<tr><td>c" * 6000)


@given(
    st.lists(st.tuples(st.sampled_from(["p", "b", "li", "div", "h2", "pre"]), st.text("ab<&é ")), min_size=1)
)
def test_text_comes_out_once_and_in_order(read, parts):
    page = read("<html>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in parts))
    assert "".join(page.text.replace("•", "").split()) == "".join("".join(t for _, t in parts).split())
