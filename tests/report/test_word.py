import io
import re
import shutil
import subprocess
import zipfile
from base64 import b64encode

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE as Link
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt
from lxml import etree
from PIL import Image

from drivers_lib import DriversError, show
from drivers_lib.export.description import Brand

AWKWARD = ["<w:p> & co", "=1+1", '"><w:pStyle w:val="x', "bell\a\x00", "満足"]
SHOWN = [*AWKWARD[:3], "bell␇␀", "満足"]
SHARES = pd.DataFrame({"share": [0.1, 0.2, 0.3, 0.15, 0.25]}, index=AWKWARD)


def png():
    Image.new("RGB", (90, 30), "navy").save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def story():
    ax = show.axes()
    ax.set_title("Own drawing")
    table = {"columns": {"index": "Name", "share": ("Share", ".0%")}, "note": "A note."}
    table["marks"] = {"share": [0, 1, 0, 0, 0]}
    level, action = show.Level("7.2", "out of 10", "Overall"), show.Action("Act", "+1", "0 to 2")
    return [
        show.Title("The title", "400 people"),
        show.Findings("The answer.", ["A point"], level=level, actions=[action]),
        show.Caution("Take care"),
        show.Heading("Price leads", name="price"),
        show.Figure(show.Chart("bar", SHARES), "Bars", finding="Price leads.", base="Base: 9."),
        show.Table("shares", SHARES.reset_index(), "Shares", finding="Two is marked.", **table),
        show.Appendix(),
        show.Heading("Detail"),
        show.Figure(ax, "Drawn", alt="An empty frame"),
        show.Text("One\ttab\nand\x1b more"),
        show.Bullets(["First"]),
        show.Answer("Yes"),
        show.Code("SELECT 1\n  FROM t", "SQL"),
    ]


def opened(built):
    return docx.Document(io.BytesIO(built.files["report.docx"]))


def parts(built):
    with zipfile.ZipFile(io.BytesIO(built.files["report.docx"])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def styled(document):
    return [(each.style.name, each.text) for each in document.paragraphs if each.text.strip()]


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def charts(built):
    return [etree.fromstring(xml) for name, xml in parts(built).items() if "charts/chart" in name]


def values(chart, path):
    return chart.xpath(path, namespaces={"c": chart.nsmap["c"]})


def test_every_exhibit_is_there_in_a_real_style(export):
    document = opened(export(story(), brand=Brand(client="Acme")))
    assert styled(document)[:-1] == [
        ("Title", "The title"),
        ("Subtitle", "400 people"),
        ("Subtitle", "Prepared for Acme"),
        ("Headline", "The answer."),
        ("Key Figure", "7.2 out of 10 · Overall"),
        ("List Number", "Act: +1 (likely 0 to 2)"),
        ("List Bullet", "A point"),
        ("Caution", "Take care"),
        ("TOC Heading", "Contents"),
        ("toc 1", "Price leads"),
        ("toc 1", "Technical appendix"),
        ("toc 2", "Detail"),
        ("toc 2", "Provenance"),
        ("Heading 1", "Price leads"),
        ("Caption", "Figure 1. Bars"),
        ("Exhibit Note", "Base: 9."),
        ("Finding", "Two is marked."),
        ("Caption", "Table 1. Shares"),
        ("Exhibit Note", "A note."),
        ("Heading 1", "Technical appendix"),
        ("Heading 2", "Detail"),
        ("Caption", "Figure 2. Drawn"),
        ("Body Text", "One\ttab\nand␛ more"),
        ("List Bullet", "First"),
        ("Body Text", "Answer. Yes"),
        ("Finding", "SQL"),
        ("Code", "SELECT 1"),
        ("Code", "  FROM t"),
        ("Heading 2", "Provenance"),
    ]
    find = document.element.xpath
    assert find("//w:p[w:pPr/w:pageBreakBefore]//w:t/text()") == ["Contents", "Technical appendix"]
    sequences = [code.split()[1] for code in find("//w:instrText/text()") if "SEQ" in code]
    assert sequences == ["Figure", "Table", "Figure"]
    assert set(find("//wp:docPr/@descr")) == {"Bars. Price leads.", "An empty frame"}
    assert find("//w:hyperlink/@w:anchor") == find("//w:bookmarkStart/@w:name")
    assert ["a.csv", "1" * 64] in cells(document.tables[-1])


def test_a_table_has_a_repeated_header_aligned_numbers_and_marks(export):
    table = opened(export(story())).tables[0]
    assert [row[0] for row in cells(table)] == ["Name", *SHOWN]
    assert table._tbl.xpath("w:tr[w:trPr/w:tblHeader]//w:t/text()") == ["Name", "Share"]
    assert table._tbl.xpath(".//w:tc[w:tcPr/w:shd]//w:t/text()") == ["20%"]
    sides = [cell.paragraphs[0].style.paragraph_format.alignment for cell in table.rows[1].cells]
    assert sides == [None, WD_ALIGN_PARAGRAPH.RIGHT]


def test_a_wide_table_goes_on_in_parts_that_fit_and_name_their_rows(export):
    frame = pd.DataFrame([np.arange(70) + 0.125]).rename(columns="Column {}".format)
    document = opened(export([show.Table("wide", frame, "Wide")]))
    tables, page = document.tables[:-1], document.sections[0]
    assert {cells(table)[0][0] for table in tables} == {"Column 0"}
    assert [name for table in tables for name in cells(table)[0][1:]] == list(frame)[1:]
    room = page.page_width - page.left_margin - page.right_margin
    assert all(sum(column.width for column in table.columns) <= room for table in tables)


def test_charts_are_native_with_their_data_as_text_and_drawings_are_the_pages(export):
    found = parts(built := export(story()))
    [chart] = charts(built)
    assert values(chart, "//c:cat//c:v/text()") == SHOWN
    [book] = (content for name, content in found.items() if name.endswith(".xlsx"))
    sheet = openpyxl.load_workbook(io.BytesIO(book)).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(s, "s") for s in SHOWN]
    [svg] = (content for name, content in found.items() if name.endswith(".svg"))
    assert b"Own drawing" in svg


def test_many_bars_are_all_shown_on_one_scale(export):
    frame = pd.DataFrame({"size": range(60, 0, -1)}, index=[f"Bar {n}" for n in range(60)])
    spec = show.Chart("bar", frame, low=frame["size"] - 1, high=frame["size"] + 1)
    rows = opened(export([show.Figure(spec, "Many")])).tables[0]
    assert [(name, value) for name, _, value in cells(rows)] == [
        (name, f"{size} ({size - 1} to {size + 1})") for name, size in frame["size"].items()
    ]
    gaps = [row.cells[1].paragraphs[0].paragraph_format.right_indent.twips for row in rows.rows]
    assert np.diff(gaps) == pytest.approx(gaps[0], abs=1)


@pytest.mark.parametrize("kind", ["bar", "column", "line", "scatter"])
@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": [1, None, 3], "y": [np.inf, 5, 6]}, index=[*"abc"]),
        pd.DataFrame({"x": [1.0, 2], "y": [4.0, 4]}, index=pd.to_datetime(["2020-01", "2020-02"])),
        pd.DataFrame({"x": [0.0], "y": [0.0]}),
        pd.DataFrame({"x": [np.nan], "y": [np.nan]}),
    ],
    ids=["missing", "dates", "zero", "unknown"],
)
def test_a_chart_with_odd_data_gets_into_word(export, kind, frame):
    assert len(charts(export([show.Figure(show.Chart(kind, frame), "Odd")]))) == 1


@pytest.mark.parametrize("kind", ["column", "line"])
def test_whole_numbers_may_be_stored_as_floats(export, kind):
    frame = pd.DataFrame({"a": [1.0, 2], "b": [3.0, 4]}, index=["x", "y"])
    spec = show.Chart(kind, frame, format=",d", low=frame["a"] - 1, high=frame["a"] + 1)
    assert len(charts(export([show.Figure(spec, "Counts")]))) == 1


def test_past_twenty_charts_and_formulas_bars_are_rows_and_others_are_the_pages(export):
    moves = pd.DataFrame({"move": [3, -1, np.nan, -0.001, 0]}, index=AWKWARD)
    ends = {"low": [2, *[np.nan] * 4], "high": [3] * 5}
    last = [show.Chart("bar", moves, "Move", format="+.1f", **ends), show.Chart("line", SHARES[:3])]
    specs = [show.Chart("bar", SHARES)] * 18 + last
    built = export("$x$ and $y$", [show.Figure(spec, "One") for spec in specs])
    assert len(charts(built)) == 18
    rows = opened(built).tables[0]
    assert [(name, value) for name, _, value in cells(rows)] == list(
        zip(SHOWN, ["+3.0 (+2.0 to +3.0)", "−1.0", "–", "0.0", "0.0"], strict=True)
    )
    up, down = (rows.cell(row, 1).paragraphs[0].paragraph_format for row in (0, 1))
    assert up.right_indent == down.left_indent == 0
    assert down.right_indent / up.left_indent == pytest.approx(3, rel=0.01)
    [svg] = (content for name, content in parts(built).items() if name.endswith(".svg"))
    assert b'width="489.6pt"' in svg  # not the phone's


def test_markdown_keeps_its_structure_and_formulas_are_equations(export):
    markdown = (
        "## Method\nSee **bold** [it](https://example.org/?a&b) for $x_j^2$.\n\n"
        "$$\\sum_S \\frac{a}{b} \\left[\\sqrt{c}\\right] \\bar x$$\n\n### Steps\n"
        "1. One\n   - Inner\n2. Two\n\n> Quoted\n\n| a | b |\n| - | - |\n| x | 1.5 |\n\n"
        "![Far away](https://example.org/a.png)"
    )
    document = opened(export(markdown))
    assert styled(document)[5:-2] == [
        ("Heading 1", "Method"),
        ("Body Text", "See bold it for ."),
        ("Heading 2", "Steps"),
        ("List Number", "One"),
        ("List Bullet", "Inner"),
        ("List Number", "Two"),
        ("Quote", "Quoted"),
        ("Body Text", "Far away"),
    ]
    find = document.element.xpath
    assert find("//w:numPr/w:ilvl/@w:val") == ["0", "1", "0"]
    assert find("//w:p/m:oMath/m:sSubSup/*//m:t/text()") == ["x", "j", "2"]
    assert find("//m:oMathPara//m:nary[m:sub//m:t='S']/m:e/m:f/m:den//m:t/text()") == ["b"]
    assert find("//m:d/m:e/m:rad//m:t/text() | //m:acc//m:t/text()") == ["c", "x"]
    assert cells(document.tables[0]) == [["a", "b"], ["x", "1.5"]]
    assert [link.url for p in document.paragraphs for link in p.hyperlinks if link.url] == [
        "https://example.org/?a&b"
    ]


def test_a_cells_own_outputs_come_through(export):
    frame = pd.DataFrame({"g": ["a", "a"], "k": ["x", "y"], "v": [1.5, 2]}).set_index(["g", "k"])
    outputs = [{"text/html": frame._repr_html_()}, {"text/plain": "<a>\n  \x1b[31mb\x1b[0m"}]
    outputs += [{"image/png": b64encode(png()).decode()}, {"image/png": "AAAA"}]
    outputs += [{"image/svg+xml": '<svg viewBox="0 0 20 10"><rect width="9" height="9"/></svg>'}]
    built = export(*outputs, {"text/html": "<table><tr><td>No heading</td></tr></table>"})
    document = opened(built)
    assert cells(document.tables[0]) == [["g", "k", "v"], ["a", "x", "1.5"], ["a", "y", "2.0"]]
    assert cells(document.tables[1]) == [["No heading"]]
    assert not document.tables[1]._tbl.xpath(".//w:tblHeader")
    assert [text for style, text in styled(document) if style == "Code"] == ["<a>", "  b"]
    assert png() in parts(built).values()
    assert any(b'viewBox="0 0 20 10"' in content for content in parts(built).values())
    assert ("Code", "x = 1") in styled(opened(export([show.Text("Hi")], source="x = 1")))


def test_the_brand_is_there_and_no_date_is(export):
    brand = Brand("Acme", "Us", "Secret <1>", ("#ffee00",), png())
    built = export(story(), brand=brand)
    document = opened(built)
    footer = document.sections[0].footer
    assert [each.text for each in footer.paragraphs] == ["Secret <1>\t1"]
    assert footer._element.xpath(".//w:instrText/text()") == [" PAGE "]
    assert png() in parts(built).values()
    assert b"FFEE00" in etree.tostring(charts(built)[0])
    assert str(document.styles["Heading 1"].font.color.rgb) != "FFEE00"  # it couldn't be read
    assert (document.core_properties.author, document.core_properties.modified.year) == ("Us", 2000)
    with zipfile.ZipFile(io.BytesIO(built.files["report.docx"])) as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


def saved(document, *changes):
    document.save(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            for old, new in changes:
                content = content.replace(old, new)
            copy.writestr(name, content)
    return result.getvalue()


def house():
    own = docx.Document()
    own.styles["Heading 1"].font.size = Pt(31)
    own.sections[0].header.paragraphs[0].text = "House header"
    own.sections[0].footer.paragraphs[0].text = "House footer"
    own.add_section().left_margin = Inches(2)  # it inherits those two
    return own


def test_a_template_gives_its_styles_page_header_and_footer(export):
    in_german = (b'"Heading1"', b'"berschrift1"')
    template = saved(house(), in_german, (b"document.main", b"template.main"))
    document = opened(export(story(), brand=Brand(footer="Secret", word_template=template)))
    [page] = document.sections
    assert page.left_margin == Inches(2) and page.header.paragraphs[0].text == "House header"
    assert [each.text for each in page.footer.paragraphs] == ["House footer", "Secret\t1"]
    heading = next(each for each in document.paragraphs if each.style.name == "Heading 1")
    assert (heading.style.style_id, heading.style.font.size) == ("berschrift1", Pt(31))


def test_a_template_with_no_styles_lists_or_theme_still_works(export):
    own = docx.Document()
    own.styles.element[:] = []
    for key, link in list(own.part.rels.items()):
        if link.reltype != Link.STYLES:
            del own.part.rels[key]
    built = export(story(), brand=Brand(word_template=saved(own)))
    assert styled(opened(built)) == styled(opened(export(story())))
    assert "word/theme/theme1.xml" in parts(built)


def test_a_templates_old_text_leaves_no_trace(export):
    own, w = house(), nsdecls("w")
    own.add_paragraph("Rival body")
    own.add_picture(io.BytesIO(png()))
    own.part.relate_to("https://rival.example", Link.HYPERLINK, is_external=True)
    own.core_properties.subject = own.core_properties.last_modified_by = "Rival"
    own.sections[0].first_page_header.paragraphs[0].text = "Rival, on no page"
    for name, link in {"comments": Link.COMMENTS, "footnotes": Link.FOOTNOTES}.items():
        part = Part(PackURI(f"/word/{name}.xml"), "text/xml", b"<Rival/>", own.part.package)
        own.part.relate_to(part, link)
    own.settings.element.append(parse_xml(f'<w:docVars {w}><w:docVar w:val="Rival"/></w:docVars>'))
    own.part.part_related_by(Link.SETTINGS).relate_to(
        "file:///Rival.dotx", Link.HYPERLINK, is_external=True
    )
    old, mark = "<w:r><w:t>Rival</w:t></w:r>", '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    header = (
        f'<w:p {w}><w:del w:author="Rival">{old}</w:del><w:ins w:author="Rival"><w:r><w:t>New '
        f'</w:t></w:r></w:ins><w:fldSimple w:instr="DOCPROPERTY Client">{old}</w:fldSimple>'
        f"{mark('begin')}<w:r><w:instrText>TITLE</w:instrText></w:r>{mark('separate')}{old}"
        f'{mark("end")}<w:sdt><w:sdtPr><w:dataBinding w:xpath="/ns0:Properties[1]/ns0:Company[1]"/>'
        f"</w:sdtPr><w:sdtContent>{old}</w:sdtContent></w:sdt></w:p>"
    )
    own.sections[0].header._element.append(parse_xml(header))
    built = export(story(), brand=Brand(word_template=saved(own)))
    assert not [name for name, content in parts(built).items() if re.search(b"(?i)rival", content)]
    assert png() not in parts(built).values() and "docProps/thumbnail.jpeg" not in parts(built)
    assert opened(built).sections[0].header.paragraphs[1].text == "New The title"


def test_a_template_that_is_no_word_file_gets_one_line(export):
    for content in (b"words", export(story()).files["tables.xlsx"]):
        with pytest.raises(DriversError, match="word_template is not a Word file"):
            export(story(), brand=Brand(word_template=content))


def test_a_brand_file_names_the_template(study):
    (study.folder / "house.docx").write_bytes(saved(house()))
    (study.folder / "brand.yml").write_text("word_template: house.docx")
    study.params("a")
    study.run("build")
    header = docx.Document(study.reports / "a/report.docx").sections[0].header
    assert header.paragraphs[0].text == "House header"


def in_libreoffice(built, folder, *options):
    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        pytest.skip("no Office")
    (folder / "a.docx").write_bytes(built.files["report.docx"])
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "a.docx"]
    subprocess.run(command, cwd=folder, check=True, timeout=300)
    command = ["pdftotext", *options, folder / "a.pdf", "-"]
    return subprocess.check_output(command, text=True, timeout=60)


def test_libreoffice_neither_stretches_many_charts_nor_breaks_their_values(export, tmp_path):
    errors = pd.DataFrame({"error": [33618, 56294]}, index=["Model", "Guess"])
    figure = show.Figure(show.Chart("bar", errors, "Miss", format=",.0f"), "Errors")
    text = in_libreoffice(export([figure] * 21), tmp_path, "-bbox")
    boxes = re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">33,618<', text)
    assert len(boxes) == 21 and all(float(bottom) - float(top) > 8 for top, bottom in boxes)


def test_libreoffice_shows_the_text_the_chart_and_the_drawing(export, tmp_path):
    text = in_libreoffice(export(story()), tmp_path)
    _, findings, appendix = text.split("\f")[:3]
    assert findings.count("=1+1") == 2 and "Own drawing" in appendix


def test_long_reference_tables_and_attached_code_are_left_to_their_files(export):
    long = pd.DataFrame({"n": range(51)})
    exhibits = [show.Table("points", long, "Points", folded=True), show.Appendix()]
    exhibits += [show.Table("scores", long, "Scores", folded=True), show.Table("own", long, "Own")]
    exhibits += [show.Code("SELECT 1", "model.sql"), show.Attachment("model.sql", "SELECT 1\n")]
    document = opened(export(exhibits))
    assert [len(table.rows) for table in document.tables[:-1]] == [52, 52]
    texts = [text for _, text in styled(document)]
    assert {"This long table is in tables.xlsx.", "model.sql"} <= set(texts)
    assert "SELECT 1" not in texts
