import pytest
from PIL import Image
from pypdf.annotations import FreeText, Text
from pypdf.generic import NameObject, NumberObject, RectangleObject, TextStringObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from tests.support.sheets import HEIGHT, WIDTH, edited, finished, quick, remapped

PROSE = "\n".join(
    f"Clause {word} says that the heater is tested before it leaves the works." for word in "ABCDEF"
)


def test_plain_prose_needs_no_second_reading(sheet):
    sheet.put(60, 100, PROSE)
    [page] = quick(sheet.finish())
    assert (page.text, page.needs, page.headings, page.label) == (PROSE, None, [], "")


def test_headings_come_from_type_and_point_at_their_lines(sheet):
    sheet.put(60, 80, "2 Safety", "Helvetica-Bold", 16)
    sheet.put(60, 110, PROSE)
    sheet.put(60, 200, "2.1 Earthing", "Helvetica-Bold")
    sheet.put(60, 220, PROSE.replace("heater", "cable"))
    [page] = quick(sheet.finish())
    assert [(h.title, h.level) for h in page.headings] == [("2 Safety", 2), ("2.1 Earthing", 3)]
    assert all(page.text.startswith(h.title, h.start) for h in page.headings)


def test_the_outline_and_page_labels_are_read(sheet):
    for number, title in enumerate(["Preface", "Scope", "Limits"]):
        sheet.put(60, 100, f"{PROSE}\n{title}\nMore follows.")
        sheet.bookmarkPage(title)
        sheet.addOutlineEntry(title, title, level=number // 2)
        sheet.showPage()
    pages = quick(edited(sheet.finish(), lambda writer: writer.set_page_label(0, 1, style="/r")))
    assert [page.label for page in pages[:2]] == ["i", "ii"]
    headings = [(h.title, h.level, h.start) for page in pages for h in page.headings]
    assert headings == [
        (t, level, len(PROSE) + 1) for t, level in (("Preface", 1), ("Scope", 1), ("Limits", 2))
    ]


def test_a_scan_with_a_stamp_needs_ocr_and_a_blank_page_does_not(sheet):
    sheet.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 0, 0, WIDTH, HEIGHT)
    sheet.put(60, 20, "Scanned on 3 May")
    sheet.showPage()
    sheet.showPage()
    assert [(page.needs, page.text) for page in quick(sheet.finish())] == [
        ("ocr", "Scanned on 3 May"),
        (None, ""),
    ]


def test_text_drawn_as_curves_needs_ocr(sheet):
    for x in range(60, 300, 12):
        sheet.roundRect(x, 400, 8, 10, 2, stroke=0, fill=1)
    assert quick(sheet.finish())[0].needs == "ocr"


@pytest.mark.parametrize("shift", [-64, 0xE000], ids=["signs", "private use"])
def test_a_garbage_layer_needs_ocr_and_only_sound_fonts_are_kept(sheet, shift):
    sheet.put(60, 60, "A sound title", "Times-Roman")
    sheet.put(60, 100, PROSE)
    [page] = quick(remapped(sheet.finish(), {chr(code): chr(code + shift) for code in range(97, 123)}))
    assert (page.needs, page.text) == ("ocr", "A sound title")


@pytest.mark.parametrize("shift", [-29, 1])
def test_letters_that_are_reported_as_other_letters_need_ocr(sheet, shift):
    sheet.put(60, 100, PROSE)
    [page] = quick(remapped(sheet.finish(), {chr(code): chr(code + shift) for code in range(97, 122)}))
    assert (page.needs, page.text) == ("ocr", "")


@pytest.mark.parametrize("font", ["Helvetica", "Times-Italic", "Courier"])
@pytest.mark.parametrize(
    "line",
    [
        "The Zqxjvkwombat digs.",
        "GGCCGCGGTCCGGCGTTGCC CCGGTGCGCTGGCCGTCGGC",
        "ggccgcggtc cggcgttgcc ccggtgcgct ggccgtcggc",
        "Strc prst skrz krk, smrz pln skvrn zvlhl z mlh",
        "Mae'r cwmwl dros Cwmtwrch, bwrdd crwn, cwrw",
        "BRKT-HNDL-0042 SCRW-MTRC-0815 WSHR-FLNG-2210",
        "q8Zk+Lw3XpT0bNvR7cGh2MdKs9FxWj4Y+tBn6HrQe1Vz",
        "if(a<b){x=y*z;n+=k;p=q|r;}",
        "E=mc2",
    ],
)
def test_text_that_only_reads_oddly_is_kept(sheet, font, line):
    sheet.put(60, 100, line, font)
    sheet.showPage()
    sheet.rotate(90)
    sheet.put(60, HEIGHT + 100, line, font)
    assert [(page.needs == "ocr", page.text) for page in quick(sheet.finish())] == [(False, line)] * 2


@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
@pytest.mark.parametrize("shown", [0, 90, 180])
def test_the_pieces_of_a_line_keep_their_order_however_it_is_turned(sheet, drawn, shown):
    sheet.translate(300, 400)
    sheet.rotate(drawn)
    sheet.setFont("Helvetica", 10)
    for y, (start, end) in ((0, ("The plug has ", "three pins")), (-12, ("and the cable ", "two cores"))):
        sheet.drawString(0, y, start)
        sheet.drawString(sheet.stringWidth(start), y, end)
    [page] = quick(edited(sheet.finish(), lambda writer: writer.pages[0].rotate(shown)))
    assert page.text == "The plug has three pins\nand the cable two cores"


def test_an_accent_drawn_apart_joins_its_letter_and_one_beside_a_letter_stays(sheet):
    sheet.put(60, 100, "Dr Muller wrote")
    sheet.put(61 + sheet.stringWidth("Dr M"), 100, "¨")
    sheet.put(60, 120, "it´s `a`")
    assert quick(sheet.finish())[0].text == "Dr Müller wrote\nit´s `a`"


@pytest.mark.parametrize(
    ("font", "codes", "read"),
    [("/SymbolMT", "\uf0a3\uf057", "≤ 5 Ω"), ("/Wingdings", "\uf0fe\uf0a8", "☑ 5 ☐")],
)
def test_symbol_fonts_are_read_as_they_look(sheet, font, codes, read):
    sheet.put(60, 100, "a 5 b")
    assert quick(remapped(sheet.finish(), dict(zip("ab", codes, strict=True)), font))[0].text == read


def test_letter_spacing_is_closed_up(sheet):
    x = 60
    for letter in "SAFETY NOTICE FOR USERS":
        sheet.put(x, 100, letter.strip())
        x += sheet.stringWidth(letter) + 3
    assert finished(sheet.finish())[0].text == "SAFETY NOTICE FOR USERS"


def test_a_row_of_single_letters_is_left_alone(sheet):
    sheet.put(60, 100, "A B C D")
    assert finished(sheet.finish())[0].text == "A B C D"


@pytest.mark.parametrize("by_letter", [False, True])
def test_overprinted_text_is_read_once(sheet, by_letter):
    x = 60
    for piece in "Warning" if by_letter else ["Warning"]:
        sheet.put(x, 100, piece, size=20)
        sheet.put(x + 1.8, 100, piece, "Helvetica-Oblique", size=20)
        x += sheet.stringWidth(piece)
    assert finished(sheet.finish())[0].text == "Warning"


def test_right_to_left_text_keeps_its_figures_and_foreign_words(sheet):
    sheet.put(60, 100, "-4.5 ab ISO 9001 cdbe")
    path = remapped(sheet.finish(), dict(zip("abcde", "םחלוש", strict=True)))
    assert finished(path)[0].text == "שחול ISO 9001 חם -4.5"


def test_the_letters_of_an_arabic_ligature_keep_their_order(sheet):
    sheet.put(60, 100, "abc")
    assert finished(remapped(sheet.finish(), {"a": "م", "b": "لا", "c": "س"}))[0].text == "سلام"


@pytest.mark.parametrize("vertical", [False, True])
def test_japanese_is_read_across_the_ends_of_lines(sheet, vertical):
    font = UnicodeCIDFont("HeiseiKakuGo-W5" if vertical else "HeiseiMin-W3", isVertical=vertical)
    pdfmetrics.registerFont(font)
    lines = ["注意。この製品は国内でのみ使用できる電", "気製品であり海外では使用できません。"]
    for number, line in enumerate(lines):
        sheet.put(*((300 - number * 14, 100) if vertical else (60, 100 + number * 14)), line, font.fontName)
    assert finished(sheet.finish())[0].text == "".join(lines)


def test_text_that_is_cropped_away_is_left_out(sheet):
    sheet.put(60, 20, "Printer's mark")
    sheet.put(60, 200, "The page itself")
    path = edited(sheet.finish(), lambda w: setattr(w.pages[0], "cropbox", RectangleObject((0, 0, 600, 700))))
    assert finished(path)[0].text == "The page itself"


def test_form_values_stand_by_their_labels_and_passwords_are_left_out(sheet):
    form = sheet.acroForm
    for y, label in ((100, "Name"), (130, "Country"), (160, "PIN")):
        sheet.put(60, y, label)
    sheet.put(80, 190, "Earthed")
    form.textfield(name="n", value="Ada Rossi", x=120, y=HEIGHT - 104, height=16)
    form.choice(
        name="c", value="it", options=[("Italy", "it"), ("Peru", "pe")], x=120, y=HEIGHT - 134, height=16
    )
    form.textfield(name="p", value="4711", fieldFlags="password", x=120, y=HEIGHT - 164, height=16)
    form.checkbox(name="e", checked=True, x=60, y=HEIGHT - 192, size=12)
    sheet.showPage()
    assert quick(sheet.finish())[0].text == "Name Ada Rossi\nCountry Italy\nPIN\n[x] Earthed"


def test_comments_follow_the_text_and_hidden_ones_are_left_out(sheet):
    sheet.put(60, 100, "Voltage:")

    def annotate(writer):
        hidden, rich = Text(rect=(9, 9, 20, 20), text="Hidden"), Text(rect=(9, 9, 20, 20), text="")
        hidden[NameObject("/F")] = NumberObject(2)
        rich[NameObject("/RC")] = TextStringObject("<body><p>R&amp;D <b>agrees</b></p></body>")
        typed = FreeText(text="230 V", rect=(110, 696, 160, 710))
        for annotation in (Text(rect=(300, 700, 320, 720), text="Check this"), hidden, rich, typed):
            writer.add_annotation(0, annotation)

    [page] = quick(edited(sheet.finish(), annotate))
    assert page.text == "Voltage: 230 V\nComment: Check this\nComment: R&D agrees"
