"""report.docx: all that the page shows, in the page's order."""

from base64 import b64decode

from docx.opc.constants import RELATIONSHIP_TYPE as Link
from docx.oxml import parse_xml
from nbformat import NotebookNode

from drivers_lib.core.records import (
    MIME,
    Provenance,
    ShownFigure,
    ShownFindings,
    ShownTable,
)
from drivers_lib.export.blocks import PageBlock, page_blocks
from drivers_lib.export.description import Brand, ReportDescription
from drivers_lib.export.html import said_once
from drivers_lib.export.office.bars import MOST_BARS
from drivers_lib.export.office.files import saved
from drivers_lib.export.own_words import paragraphs_of
from drivers_lib.export.word.bar_rows import bar_rows
from drivers_lib.export.word.body import Body
from drivers_lib.export.word.charts import chart_run
from drivers_lib.export.word.from_html import add_html, picture_in
from drivers_lib.export.word.styles import W, in_list
from drivers_lib.export.word.tables import table, text_column
from drivers_lib.export.word.template import margins, open_document
from drivers_lib.export.word.text import (
    BOLD,
    KEEP_WITH_NEXT,
    character_style,
    field,
    listing,
    paragraph,
    run,
)

LOGO_HEIGHT = 500_000  # EMU: 14 mm
HASHED = ("params", "notebook", "brand", "library")
MOST_ROWS = 50  # of a folded table in the appendix, as in print.css
# With more charts and formulas than this, LibreOffice stretches every chart out of shape.
MOST_OBJECTS = 20
STYLES = {"text": "Body Text", "caution": "Caution"}


def report_docx(notebook: NotebookNode, title: str, about: ReportDescription) -> bytes:
    document = open_document(about.brand, title)
    blocks = list(said_once(page_blocks(notebook, about.show_code)))
    formulas = sum(block.html.count("<math") for block in blocks)
    writer = _Writer(Body(document, about.brand), about.brand, _attached(notebook), formulas)
    records = (block.record for block in blocks if block.record)
    writer.opening(title, next((r["subtitle"] for r in records if r["kind"] == "title"), ""))
    for block in blocks:
        writer.write(block)
    writer.provenance(about.provenance)
    writer.footers(about.brand.footer or ("" if about.brand.word_template else title))
    writer.body.add_contents(after=writer.findings_at)
    writer.body.finish()
    return saved(document, title, about.brand.author)


def _attached(notebook: NotebookNode) -> set[str]:
    """The texts of the files that lie beside the report."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    records = filter(None, (output.get("data", {}).get(MIME) for output in outputs))
    return {record["content"].strip() for record in records if record["kind"] == "attachment"}


class _Writer:
    def __init__(self, body: Body, brand: Brand, attached: set[str], formulas: int) -> None:
        self.body, self.brand, self.attached = body, brand, attached
        self.findings_at, self.objects = 0, formulas

    def opening(self, title: str, subtitle: str) -> None:
        if self.brand.logo:
            logo = self.body.drawings.picture(self.brand.logo, "Logo", LOGO_HEIGHT)
            self.body.add(paragraph(logo))
        self.body.add(paragraph(run(title), "Title"))
        self.body.add(*(paragraph(run(w), "Subtitle") for w in (subtitle, self.brand.credits)))

    def write(self, block: PageBlock) -> None:
        body, record = self.body, block.record
        if record is None:
            add_html(body, block.html)
        elif record["kind"] == "findings":
            self._findings(record)
        elif record["kind"] == "heading":
            body.heading(record["words"], record["level"])
        elif record["kind"] == "appendix":
            body.start_appendix(record["words"])
        elif record["kind"] == "text" or record["kind"] == "caution":
            body.add(paragraph(run(record["words"]), STYLES[record["kind"]]))
        elif record["kind"] == "code" and record["source"].strip() in self.attached:
            self._bullets([record["summary"]])
        elif record["kind"] == "comment":
            body.add(
                *(paragraph(run(w), "Analyst Comment") for w in paragraphs_of(record["words"]))
            )
        elif record["kind"] == "answer":
            body.add(paragraph(run("Answer. ", BOLD) + run(record["words"])))
        elif record["kind"] == "bullets":
            self._bullets(record["points"])
        elif record["kind"] == "code":
            body.add(paragraph(run(record["summary"]), "Finding"), listing(record["source"]))
        elif record["kind"] == "table" or record["kind"] == "figure":
            self._exhibit(record, block.html)

    def provenance(self, made: Provenance) -> None:
        rows = [(each["file"], each["sha256"]) for each in made["inputs"]]
        rows += [(part.capitalize(), str(made.get(part))) for part in HASHED if made.get(part)]
        rows += [] if made["seed"] is None else [("Seed", str(made["seed"]))]
        rows += [("Software", ", ".join(map(" ".join, made["packages"].items())))]
        columns = list(map(text_column, ["Made from", "Value"], zip(*rows, strict=True)))
        self.body.heading("Provenance", 2)
        words = "The same inputs and software give this report again. Hashes are SHA-256."
        self.body.add(table(columns, self.body.room, words))

    def footers(self, words: str) -> None:
        """Each footer gets the words and a page number, unless the template's has them."""
        document = self.body.document
        document.sections[-1].footer.is_linked_to_previous = False  # which makes one, if need be
        heads = margins(document, Link.HEADER)
        for footer in margins(document, Link.FOOTER):
            fields = (
                each.xpath(".//w:instrText/text() | .//@w:instr") for each in [footer, *heads]
            )
            runs = "" if words in "".join(footer.xpath(".//w:t/text()")) else run(words)
            if not any("PAGE" in code.upper().split() for codes in fields for code in codes):
                runs += run("\t") + field("PAGE", "1")
            if runs:
                if not footer.xpath(".//w:r"):
                    footer[:] = []
                line = paragraph(runs, "footer", self._right_tab())
                footer.extend(parse_xml(f"<w:ftr {W}>{self.body.styles.resolve(line)}</w:ftr>"))

    def _right_tab(self) -> str:
        stops = self.body.styles.sheet.xpath("w:style[w:name/@w:val='footer']//w:tab/@w:pos")
        others = (stop for stop in stops if stop != str(self.body.room))
        cleared = "".join(f'<w:tab w:val="clear" w:pos="{int(stop)}"/>' for stop in others)
        return f'<w:tabs>{cleared}<w:tab w:val="right" w:pos="{self.body.room}"/></w:tabs>'

    def _findings(self, findings: ShownFindings) -> None:
        body = self.body
        self.findings_at = self.findings_at or len(body.blocks)
        body.add(paragraph(run(findings["headline"]), "Headline"))
        if level := findings["level"]:
            words = " " + " · ".join(filter(None, [level["unit"], level["label"]]))
            figure = run(level["value"], character_style("Key Number"))
            body.add(paragraph(figure + run(words), "Key Figure"))
        numbered = in_list(body.styles.new_list(numbered=True))
        for action in findings["actions"]:
            runs = run(action["words"]) + run(action["worth"] and ": ") + run(action["worth"], BOLD)
            runs += run(action["range"] and f" (likely {action['range']})")
            body.add(paragraph(runs, "List Number", numbered))
        self._bullets(findings["points"])

    def _bullets(self, points: list[str]) -> None:
        bulleted = in_list(self.body.styles.bullets)
        self.body.add(*(paragraph(run(point), "List Bullet", bulleted) for point in points))

    def _exhibit(self, record: ShownTable | ShownFigure, html: str) -> None:
        if '<p class="finding">' in html:  # the page drops one that has just been said
            self.body.add(paragraph(run(record["finding"]), "Finding"))
        label, number = record["number"].split()
        caption = run(f"{label} ") + field(rf"SEQ {label} \* ARABIC", number)
        self.body.add(paragraph(caption + run(f". {record['caption']}"), "caption", KEEP_WITH_NEXT))
        note = " ".join(filter(None, [record["note"], record["base"]]))
        if record["kind"] == "figure":
            self._figure(record, html, note)
        elif record["folded"] and self.body.in_appendix and len(record["rows"]) > MOST_ROWS:
            self.body.add(paragraph(run("This long table is in tables.xlsx."), "Exhibit Note"))
        else:
            self.body.add(table(record["columns"], self.body.room, note))

    def _figure(self, figure: ShownFigure, html: str, note: str) -> None:
        body, chart, is_full = self.body, figure.get("chart"), self.objects >= MOST_OBJECTS
        drawing = key = ""
        if chart and not (chart["index"] and chart["series"]):
            pass  # there is nothing to draw
        elif chart and chart["kind"] == "bar" and (is_full or len(chart["index"]) > MOST_BARS):
            body.add(bar_rows(chart, self.brand.palette, body.room))
            key = chart["x_label"] or " "  # a paragraph must follow a table
        elif chart and not is_full:
            self.objects += 1
            drawing, key = chart_run(body.drawings, self.brand, chart, figure["alt"])
        else:
            _, svg = picture_in(html[html.index("<img") :]) or ("", b"")  # not the one for phones
            drawing = body.drawings.svg(svg, figure["alt"], b64decode(figure.get("png", "")))
        body.add(paragraph(drawing, "Figure", KEEP_WITH_NEXT if note or key else ""))
        body.add(paragraph(run(key), "Exhibit Note"), paragraph(run(note), "Exhibit Note"))
