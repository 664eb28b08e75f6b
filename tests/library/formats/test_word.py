import io
import zipfile

import docx
from PIL import Image

from tests.support.office import edited, make_docx, paragraph, run, saved, zipped


def test_changes_are_accepted_and_boxes_fields_and_notes_are_read(read):
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{t}"/></w:r>' for t in ("begin", "separate", "end")
    )
    body = f"""{paragraph("Power", '<w:pStyle w:val="Heading1"/>')}
        <w:p>{run("Rated ")}<w:del><w:r><w:delText>110</w:delText></w:r></w:del><w:ins>{run("230")}</w:ins>
          <w:moveFrom>{run("moved")}</w:moveFrom>{run("hidden", "<w:vanish/>")}{run(" V")}
          <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="7"/></w:r>
          <w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>
        </w:p>
        <w:sdt><w:sdtContent><w:p><w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>{run("10")}
          {run("3", '<w:vertAlign w:val="superscript"/>')}{run(", see ")}
          {begin}<w:r><w:instrText>REF x</w:instrText></w:r>{separate}{run("4.2")}{end}</w:p></w:sdtContent></w:sdt>
        <w:p><m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath></w:p>"""
    word = read(make_docx(body, footnotes=f'<w:footnote w:id="7">{paragraph("At 50 Hz.")}</w:footnote>'))
    assert word.lines == [
        *(
            "Power",
            "Rated 230 V [footnote 1]",
            "Footnote 1: At 50 Hz.",
            "In a box",
            "≤10³, see 4.2",
            "(1)/(2)",
        )
    ]
    assert (word.title, word.place_of("50 Hz")) == ("Power", "Power")


def test_lists_are_numbered_as_word_numbers_them(read):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (style, text) in enumerate(
            [("decimal", "%1."), ("lowerLetter", "%1(%2)"), ("upperRoman", "%3")]
        )
    )
    numbering = f"""<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
        <w:num w:numId="2"><w:abstractNumId w:val="0"/>
          <w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""

    def item(list_id, level, text="x", style=""):
        return paragraph(
            text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>{style}'
        )

    deleted = item(1, 0, "", "<w:rPr><w:del/></w:rPr>")
    body = [
        item(1, 0),
        item(1, 1),
        item(1, 1),
        item(1, 2),
        deleted,
        item(1, 0),
        item(1, 1),
        item(2, 0),
        item(2, 0),
    ]
    lines = read(make_docx("".join([*body, item(0, 0)]), numbering)).lines
    assert lines == ["1. x", "1(a) x", "1(b) x", "I x", "2. x", "2(a) x", "7. x", "8. x", "x"]


def test_tables_comments_headers_and_bold_headings(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Revision B"
    document.add_paragraph().add_run("Ratings").bold = True
    document.add_comment(document.add_paragraph("Checked.", "List Number").runs, "Not yet", author="Ada")
    document.add_paragraph("Table 1: Power (in watts)")
    table = document.add_table(3, 3)
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(2, 1).merge(table.cell(2, 2))
    for row, texts in enumerate([["Model", "Min", "Max"], ["Brezza", "1", "2"], ["Brezza", "3", "3"]]):
        for column, text in enumerate(texts):
            table.cell(row, column).text = text
    word = read(saved(document))
    assert word.lines[1:3] == ["1. Checked.", "Comment by Ada: Not yet"]
    assert word.lines[-3:] == ["Brezza\t1\t2", "Brezza\t3\t3", "Revision B"]
    assert word.tables == [("Model\tMin\tMax", "Ratings\nTable 1: Power (in watts)")]
    assert (word.place_of("Brezza"), word.place_of("Revision")) == ("Ratings", "Page header")


def test_a_template_reads_like_a_document(read):
    template = edited(make_docx(paragraph("Words")), "[Content_Types].xml", "document.main", "template.main")
    assert read(template).text == "Words"


def test_a_pasted_scan_gets_a_way_out(refusal):
    document, scan = docx.Document(), io.BytesIO()
    Image.new("L", (4, 4)).save(scan, "png")
    document.add_picture(scan)
    assert refusal(saved(document)).startswith("no_text: This file holds only pictures. Export it as a PDF")


def test_a_link_to_a_lost_picture_is_no_damage_but_a_lost_part_is(read, refusal):
    def linked(target):
        link = f'<Relationship Id="rId99" Type="urn:image" Target="{target}"/></Relationships>'
        with zipfile.ZipFile(io.BytesIO(make_docx(paragraph("Words")))) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        relations = "word/_rels/document.xml.rels"
        return zipped(parts | {relations: parts[relations].replace(b"</Relationships>", link.encode())})

    assert [read(linked(target)).text for target in ("../NULL", "#_top")] == ["Words"] * 2
    assert refusal(linked("lost.xml")).startswith("unreadable")
