def test_markdown_reads_as_it_is_shown(read):
    page = read(
        "---\ntitle: Kettle guide\n---\n# Care\n\nKeep **it** [dry](care.html).[^1]\n"
        "Run `<b>` as <user>, in a <script> tag.\n\n"
        "<script>unseen()</script>\n\n## Power\n\n1. Fill\n1. Boil\n\n"
        "| Model | W |\n|---|---|\n| A | 2200 |\n\n[^1]: Always",
        "a.md",
    )
    assert page.lines[1:] == [
        *("Care", "Keep it dry.[^1]", "Run <b> as <user>, in a <script> tag.", "Power", "1. Fill", "2. Boil"),
        *("Model\tW", "A\t2200", "[^1]: Always"),
    ]
    assert (page.title, page.place_of("2200"), page.tables) == (
        "Kettle guide",
        "Power",
        [("Model\tW", "Power")],
    )
    assert [heading.level for heading in page.pages[0].headings] == [1, 2]


def test_plain_text_keeps_its_lines_and_markup(read):
    page = read("Notes\n=====\nKeep *it* <b>dry</b>.\n\tIndented.\n\nOne more line.\n\nItem\tPrice\nMug\t3\n")
    assert page.lines == [
        "Notes",
        "Keep *it* <b>dry</b>.",
        "    Indented.",
        "One more line.",
        "Item\tPrice",
        "Mug\t3",
    ]
    assert (page.place_of("dry"), page.tables) == ("Notes", [("Item\tPrice", "Notes")])


def test_stars_between_figures_are_not_emphasis(read):
    assert read("A *small* box, 2*3*4 cm, *12* in all", "a.md").text == "A small box, 2*3*4 cm, 12 in all"
