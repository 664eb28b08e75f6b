import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from tests.support.office import make_pptx, saved


def at(top):
    return Inches(1), Inches(top), Inches(4), Inches(0.5)


def test_groups_tables_charts_and_notes_are_read_from_top_to_bottom(read):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).element.set("show", "0")
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    data = CategoryChartData(number_format="0.0%")
    data.categories = ["Italy", "Japan"]
    data.add_series("Share", [0.25, 0.125])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.PIE, *at(5), data).chart
    chart.chart_title.text_frame.text = "Markets"
    table = slide.shapes.add_table(2, 2, *at(3)).table
    for cell, text in zip(table.iter_cells(), ["Model", "W", "Brezza", "2200"], strict=True):
        cell.text = text
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*at(2)).text = "In a group."
    slide.shapes.title.text = "Results"
    slide.notes_slide.notes_text_frame.text = "Speak slowly."
    slides = read(saved(deck))
    assert slides.lines == [
        *("Results", "In a group.", "Model\tW", "Brezza\t2200", "Chart: Markets", "\tShare"),
        *("Italy\t25.0%", "Japan\t12.5%", "Notes: Speak slowly."),
    ]
    assert slides.tables == [("Model\tW", "Results"), ("\tShare", "Chart: Markets")]
    assert (len(slides.pages), slides.place_of("Speak")) == (2, "Slide 2")
    assert [warning[:24] for warning in slides.warnings] == [
        "Hidden slides were read ",
        "Slides without text: 1. ",
    ]


def test_columns_stay_with_their_headings(read):
    deck = pptx.Presentation()
    texts = ["Voltages", "Italy", "230 V", "Japan", "100 V"]
    for shape, text in zip(deck.slides.add_slide(deck.slide_layouts[4]).placeholders, texts, strict=True):
        shape.text = text
    assert read(saved(deck)).lines == texts


def test_too_many_slides_are_refused(refusal):
    assert "FOOTNOTER_MAX_PAGES" in refusal(make_pptx("One", "Two"), max_pages=1)
