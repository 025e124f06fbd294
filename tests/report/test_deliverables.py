import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import zipfile
from base64 import b64decode
from html import escape
from typing import get_args

import nbformat
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE as Link
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches

from drivers_lib.core import records
from drivers_lib.export.description import Brand
from drivers_lib.export.excel import excel_format
from drivers_lib.export.slides.deck import deck

AWKWARD = ["<img src=x>", "$5 to $10", "=1+1", "{=1+1}", "_a & b"]
EXHIBITS = f"""
import warnings
warnings.warn("careful")
values = pd.DataFrame({{"=A1": [0.1, 0.2, 1 / 3, 0.15, 0.25]}}, index={AWKWARD})
both = values.assign(other=[5, 3, 4, 1, 2])
words = dict(finding="=2+2 <i>", slide=True)
show.title(title, "$1 and $2")
show.findings("<b>It</b> matters", ["A point"])
show.caution("Stand-in data")
show.heading("Charts <&>")
ends = dict(low=values["=A1"] / 2, high=values["=A1"] * 2)
show.chart(show.Chart("bar", values, **ends), "Bars", **words)
show.chart(show.Chart("column", both), "Columns", **words)
show.chart(show.Chart("line", both.reset_index(drop=True)), "Lines", **words)
show.chart(show.Chart("scatter", both, crosshair=(0.2, 3)), "Points", **words)
show.chart(show.Chart("pie", values), "Pie", **words)
show.figure(show.axes(), "Own", **words)
columns = {{"index": "=B2", "=A1": ("Share", ".1%")}}
show.table("shares", values.reset_index(), "Shares", columns, **words)
show.table("long", pd.DataFrame({{"n": range(25)}}), "Long", **words)
show.appendix()
show.text("Words")
show.bullets(["One"])
show.answer("Yes")
show.code("SELECT 1", "SQL")
show.Sliders("Mean", 1.0, ".1f", []).show()
show.attachment("model.sql", "SELECT 1")
both.reset_index(drop=True).style
"""


@pytest.fixture(scope="module")
def built(shared_study):
    study = shared_study
    study.notebook("all", EXHIBITS, "## Method\nThe sum $\\sum_j x_j < 1$.")
    Image.new("RGB", (90, 30), "navy").save(study.folder / "logo.png")
    brand = {
        "client": "Acme",
        "author": "Us",
        "footer": '"</style>',
        "colors": ["#123456"],
        "logo": "logo.png",
    }
    (study.folder / "brand.yml").write_text(json.dumps(brand))
    study.params(
        "a", notebook="all", data=str(study.folder / "data/survey.csv"), comments={"charts": "Ours"}
    )
    study.params("taught", notebook="all", show_code=True)
    assert "careful" in study.run("build")
    return study


def test_two_builds_give_the_same_bytes(built):
    built.run("build", "params/a.yml", "-o", "again", env=os.environ | {"NUMBA_NUM_THREADS": "1"})
    for file in (
        "report.html",
        "report.ipynb",
        "results.json",
        "tables.xlsx",
        "slides.pptx",
        "report.docx",
    ):
        assert (built.folder / "again/a" / file).read_bytes() == (
            built.reports / "a" / file
        ).read_bytes()


def test_the_report_states_its_provenance_and_no_path(built):
    html = built.read("a/report.html")
    for path in ("data/survey.csv", "params/a.yml", "notebooks/all.ipynb"):
        assert hashlib.sha256((built.folder / path).read_bytes()).hexdigest() in html
    assert "<dt>Seed</dt><dd>7</dd>" in html
    assert f"pandas {pd.__version__}" in html
    for file in ("report.html", "report.ipynb", "results.json"):
        assert built.folder.parent.name not in built.read(f"a/{file}")
        assert "Example" not in built.read(f"a/{file}")
    assert built.read("a/model.sql") == "SELECT 1"


def test_the_record_types_have_the_fields_that_show_writes(built):
    def check(record, kind):
        assert kind.__required_keys__ <= record.keys() <= kind.__annotations__.keys()

    types = get_args(records.Shown)
    kinds = {kind: each for each in types for kind in get_args(each.__annotations__["kind"])}
    cells = nbformat.read(built.reports / "a/report.ipynb", 4).cells
    bundles = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    shown = [bundle[records.MIME] for bundle in bundles if records.MIME in bundle]
    assert {record["kind"] for record in shown} == set(kinds)
    for record in shown:
        check(record, kinds[record["kind"]])
        for column in record.get("columns", []):
            check(column, records.ShownColumn)
        if "chart" in record:
            check(record["chart"], records.ShownChart)


def test_the_page_asks_for_nothing_and_shows_text_as_typed(built, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (built.reports / "a/report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert page.locator(".table td:first-child").all_inner_texts()[:5] == AWKWARD
    assert page.locator("nav a").all_inner_texts() == ["Charts <&>", "Method", "Provenance"]
    numbers = [f"Figure {n}." for n in range(1, 7)] + ["Table 1.", "Table 2."]
    assert page.locator("figcaption b").all_inner_texts() == numbers
    assert page.evaluate("[...document.images].every(image => image.alt && image.naturalWidth)")
    assert page.locator("math").count() == 1
    assert page.locator("footer").inner_text() == '"</style>'
    assert page.evaluate("getComputedStyle(document.querySelector('a')).color") == "rgb(18, 52, 86)"
    assert page.locator(".highlight").count() == 0
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.goto((built.reports / "taught/report.html").as_uri())
    assert "show.attachment" in page.inner_text("main")


def test_ordinary_outputs_appear_in_the_page(study):
    study.notebook(
        "means",
        "print('<printed>')",
        "'<last>'",
        "from IPython.display import Markdown\nMarkdown('**bold**')",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    study.params("a")
    study.run("build")
    html = study.read("a/report.html")
    for part in ("&lt;printed&gt;", "&lt;last&gt;", "<strong>bold</strong>", 'alt="A figure"'):
        assert part in html


def test_charts_hold_labels_as_typed_and_the_brands_colour(built):
    html = built.read("a/report.html")
    assert all(f"<div>{escape(label)}</div></th>" in html for label in AWKWARD)
    assert "background:#123456" in html
    svg = b64decode(re.search(r'src="data:image/svg\+xml;base64,([^"]+)', html)[1]).decode()
    assert all(f">{escape(label)}</text>" in svg for label in AWKWARD)
    assert "#123456" in svg


def test_the_workbook_has_real_numbers_and_no_formulas(built):
    book = openpyxl.load_workbook(built.reports / "a/tables.xlsx")
    assert book.sheetnames == ["Contents", "shares", "long"]
    sheet = book["shares"]
    assert [cell.value for cell in sheet["A"][4:9]] == AWKWARD
    assert (sheet["B7"].value, sheet["B7"].number_format) == (1 / 3, "0.0%")
    assert not any(cell.data_type == "f" for s in book for row in s.iter_rows() for cell in row)


@pytest.mark.parametrize(
    ("spec", "code"),
    [(",.0f", "#,##0"), ("+.2f", "+0.00;-0.00;0.00"), (".0%", "0%"), (".3g", "General")],
)
def test_number_formats(spec, code):
    assert excel_format(spec) == code


def test_slides_are_native_and_titled_with_findings(built):
    presentation = Presentation(built.reports / "a/slides.pptx")
    titles = [slide.shapes.title.text for slide in presentation.slides]
    assert titles == ["a = b # c", "<b>It</b> matters", *["=2+2 <i>"] * 9]
    shapes = [shape for slide in presentation.slides for shape in slide.shapes]
    charts = [shape.chart for shape in shapes if shape.has_chart]
    assert len(charts) == 5
    assert presentation.slides[1].placeholders[1].text == "A point\nStand-in data"
    assert list(charts[0].plots[0].categories) == AWKWARD
    assert charts[0].plots[0].series[0].format.fill.fore_color.theme_color.xml_value == "accent1"
    theme = presentation.slide_master.part.part_related_by(Link.THEME).blob
    assert b'<a:accent1><a:srgbClr val="123456"/>' in theme
    for chart in charts:
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
        assert not any(cell.data_type == "f" for row in sheet.iter_rows() for cell in row)
        # Editing the data must start from the numbers that are drawn.
        for series, cells in zip(
            chart.plots[0].series,
            re.findall(r"<c:(?:val|yVal)>.*?!(.*?)<", chart.part.blob.decode()),
            strict=True,
        ):
            assert [row[0].value for row in sheet[cells]] == pytest.approx(list(series.values))
    rows = [row for shape in shapes if shape.has_table for row in list(shape.table.rows)[1:]]
    assert [row.cells[0].text for row in rows] == AWKWARD + [str(n) for n in range(25)]
    assert all(shape.top + shape.height <= presentation.slide_height for shape in shapes)
    assert sum(shape.has_text_frame and shape.text == '"</style>' for shape in shapes) == 11


def test_a_template_is_honoured_without_its_own_slides():
    own = Presentation()
    own.slide_width = Inches(11)
    own.slide_layouts[0].name = "House cover"
    own.slides.add_slide(own.slide_layouts[1]).shapes.title.text = "Another client"
    own.core_properties.subject = "Another client"
    own.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(potx := io.BytesIO(), "w") as template:
        for name in source.namelist():
            template.writestr(
                name, source.read(name).replace(b"presentation.main", b"template.main")
            )
    made = io.BytesIO(deck("Title", "", [], Brand(template=potx.getvalue())))
    assert Presentation(made).slide_width == Inches(11)
    assert [slide.slide_layout.name for slide in Presentation(made).slides] == ["House cover"]
    with zipfile.ZipFile(made) as parts:
        assert not any("thumbnail" in name for name in parts.namelist())
        assert not any(b"Another client" in parts.read(name) for name in parts.namelist())


@pytest.mark.parametrize("named_in", ["custom show", "sections", "outline", "button", "comments"])
def test_old_slides_leave_no_trace_wherever_a_template_names_them(named_in):
    own = Presentation()
    old = own.slides.add_slide(own.slide_layouts[1])
    old.shapes.title.text = old.notes_slide.notes_text_frame.text = "Acme"
    spaces, key = nsdecls("p", "r"), own.slides._sldIdLst[0].rId
    if named_in == "custom show":
        show = f'<p:custShow name="Acme" id="0"><p:sldLst><p:sld r:id="{key}"/></p:sldLst>'
        own.element.append(
            parse_xml(f"<p:custShowLst {spaces}>{show}</p:custShow></p:custShowLst>")
        )
        shown = '<p:showPr><p:custShow id="0"/></p:showPr>'
        settings = own.part.part_related_by(Link.PRES_PROPS)
        settings.blob = f"<p:presentationPr {spaces}>{shown}</p:presentationPr>".encode()
    elif named_in == "sections":
        sections = '<sectionLst xmlns="p14"><section name="Acme"/></sectionLst>'
        own.element.append(parse_xml(f"<p:extLst {spaces}><p:ext>{sections}</p:ext></p:extLst>"))
    elif named_in == "outline":
        own.part.part_related_by(Link.VIEW_PROPS).relate_to(old.part, Link.SLIDE)
    elif named_in == "button":
        own.slide_layouts[0].shapes[0].click_action.target_slide = old
    else:
        authors = Part(PackURI("/ppt/commentAuthors.xml"), "text/xml", own.part.package, b"<Acme/>")
        own.part.relate_to(authors, Link.COMMENT_AUTHORS)
    own.save(template := io.BytesIO())
    made = io.BytesIO(deck("Title", "", [], Brand(template=template.getvalue())))
    assert len(Presentation(made).slides) == 1
    with zipfile.ZipFile(made) as parts:
        unpacked = b"".join(map(parts.read, parts.infolist()))
    assert not re.search(b"Acme|custShow|hlinksldjump", unpacked)


@pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("pdftotext")), reason="no browser"
)
def test_the_pdf_has_numbered_pages_and_whole_tables(built):
    assert "printed" in built.run("build", "params/a.yml", "--pdf")
    text = subprocess.check_output(
        ["pdftotext", "-layout", built.reports / "a/report.pdf", "-"], text=True, timeout=60
    )
    pages = text.split("\f")[:-1]
    assert all(
        f"{n}/{len(pages)}" in page.replace(" ", "") and "</style>" in page
        for n, page in enumerate(pages, 1)
    )
    assert re.search(r"\b24\n", next(page for page in pages if "Table 2." in page))


def test_without_a_browser_it_says_what_to_install(built):
    said = built.run("build", "--pdf", fails=True, env=os.environ | {"DRIVERS_BROWSER": "absent"})
    assert "Install one" in said
