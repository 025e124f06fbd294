"""slides.pptx: a title slide, the findings, and a slide for each exhibit that asks for one."""

import io
from base64 import b64decode
from copy import deepcopy
from datetime import datetime
from itertools import takewhile

from pptx.enum.shapes import PP_PLACEHOLDER as Role
from pptx.shapes.autoshape import Shape
from pptx.slide import Slide, SlideLayout
from pptx.util import Inches, Pt

from drivers_lib.core.records import Shown, ShownFigure, ShownTable
from drivers_lib.export.description import Brand
from drivers_lib.export.slides.charts import MOST_BARS, add_chart
from drivers_lib.export.slides.shapes import Box, add_picture, add_text, fitting_size, paints, write
from drivers_lib.export.slides.tables import add_table, pages
from drivers_lib.export.slides.template import (
    BODIES,
    TITLES,
    find_layout,
    open_template,
    placeholders,
    rezipped,
)

CAPTION_HEIGHT, NOTE_HEIGHT, FOOT_HEIGHT = Inches(0.45), Inches(0.45), Inches(0.6)


def deck(title: str, subtitle: str, records: list[Shown], brand: Brand) -> bytes:
    slides = _Deck(brand)
    slides.add_cover(title, subtitle)
    story = [record for record in records if record["kind"] not in ("title", "attachment")]
    for place, record in enumerate(story):
        following = takewhile(lambda later: later["kind"] == "caution", story[place + 1 :])
        cautions = [each["words"] for each in following if each["kind"] == "caution"]
        if record["kind"] == "findings":
            slides.add_findings(record["headline"], record["points"] + cautions)
        elif (record["kind"] == "table" or record["kind"] == "figure") and record["slide"]:
            noted = record.copy()
            noted["note"] = " ".join([record["note"], *cautions]).strip()
            slides.add_exhibit(noted)
    properties = slides.presentation.core_properties
    properties.title, properties.author = title[:255], brand.author[:255]
    properties.modified = properties.created = datetime(2000, 1, 1)  # the same bytes on any day
    properties.last_modified_by = properties.comments = ""
    buffer = io.BytesIO()
    slides.presentation.save(buffer)
    return rezipped(buffer.getvalue())


class _Deck:
    def __init__(self, brand: Brand) -> None:
        self.brand, self.paints = brand, paints(brand)
        self.presentation = open_template(brand)

    def add_cover(self, title: str, subtitle: str) -> None:
        slide, box = self._add_slide(title, Role.SUBTITLE)
        words = "\n".join(filter(None, [subtitle, self.brand.credits]))
        write(_holder(slide, box, Role.SUBTITLE), words, 18)
        _drop_empty_placeholders(slide)

    def add_findings(self, headline: str, points: list[str]) -> None:
        slide, box = self._add_slide(headline, Role.OBJECT)
        holder = _holder(slide, box, *BODIES)
        holder.text = "\n".join(points)
        size = fitting_size(holder.text, holder.width * 0.9, holder.height * 0.8, largest=18)
        for paragraph in holder.text_frame.paragraphs:
            paragraph.font.size, paragraph.space_after = Pt(size), Pt(size / 3)
        _drop_empty_placeholders(slide)

    def add_exhibit(self, record: ShownTable | ShownFigure) -> None:
        if record["kind"] == "table":
            slide, box = self._frame(record)
            for page, rows in enumerate(pages(record["columns"], box)):
                slide, box = self._frame(record, " (continued)") if page else (slide, box)
                add_table(slide, box, record["columns"], rows, self.paints)
        elif chart := record.get("chart"):
            if chart["kind"] == "line" and isinstance(chart["index"][0], str):
                chart = chart | {"kind": "column"}
            cut = chart["kind"] == "bar" and len(chart["index"]) > MOST_BARS
            remark = f" (the first {MOST_BARS} of {len(chart['index'])})" if cut else ""
            add_chart(*self._frame(record, remark), chart, self.paints, record["alt"])
        else:
            add_picture(*self._frame(record), b64decode(record["png"]), record["alt"])

    def _frame(self, record: ShownTable | ShownFigure, remark: str = "") -> tuple[Slide, Box]:
        """A slide with an exhibit's finding, caption and note, and the room that is left for it."""
        slide, box = self._add_slide(record["finding"] or record["caption"])
        _drop_empty_placeholders(slide)
        caption = f"{record['number']}. {record['caption']}{remark}"
        add_text(slide, box._replace(height=CAPTION_HEIGHT), caption, 13)
        top, height = box.top + CAPTION_HEIGHT, box.height - CAPTION_HEIGHT
        if record["note"]:
            height -= NOTE_HEIGHT
            add_text(slide, box._replace(top=top + height, height=NOTE_HEIGHT), record["note"], 10)
        return slide, box._replace(top=top, height=height)

    def _add_slide(self, title: str, body: Role | None = None) -> tuple[Slide, Box]:
        layout = find_layout(self.presentation, body)
        slide = self.presentation.slides.add_slide(layout)
        holder = placeholders(slide, *TITLES)[0]
        write(holder, title, 36 if body == Role.SUBTITLE else 22)
        width, height = self.presentation.slide_width or 0, self.presentation.slide_height or 0
        foot = height - FOOT_HEIGHT
        self._add_furniture(slide, layout, Box(holder.left, foot, holder.width, FOOT_HEIGHT))
        if self.brand.logo:
            corner = Box(width - Inches(2.7), foot + Inches(0.08), Inches(1.4), Inches(0.4))
            cover = Box(holder.left + Inches(0.1), Inches(0.6), Inches(2.4), Inches(0.9))
            add_picture(slide, cover if body == Role.SUBTITLE else corner, self.brand.logo, "Logo")
        top = holder.top + holder.height
        # Exhibits end where the template's own text does, clear of any artwork below it.
        bodies = placeholders(find_layout(self.presentation, Role.OBJECT), *BODIES)
        end = bodies[0].top + bodies[0].height if bodies and bodies[0].height else foot
        end = min(end, foot) if end - top > (foot - top) / 2 else foot
        return slide, Box(holder.left, top, holder.width, end - top)

    def _add_furniture(self, slide: Slide, layout: SlideLayout, foot: Box) -> None:
        """A new slide gets neither its layout's number nor its footer unless they are copied."""
        for holder in placeholders(layout, Role.SLIDE_NUMBER) + placeholders(layout, Role.FOOTER):
            copy = deepcopy(holder.element)
            copy.xpath(".//p:cNvPr")[0].set("id", str(max(s.shape_id for s in slide.shapes) + 1))
            slide.shapes.element.insert_element_before(copy, "p:extLst")
        if self.brand.footer:
            footer = _holder(slide, foot, Role.FOOTER)
            footer.text = self.brand.footer
            footer.text_frame.paragraphs[0].font.size = Pt(10)


def _holder(slide: Slide, box: Box, *roles: Role) -> Shape:
    """The slide's placeholder, or a text box if the template has none."""
    return (placeholders(slide, *roles) or [add_text(slide, box, "", 18)])[0]


def _drop_empty_placeholders(slide: Slide) -> None:
    for holder in list(slide.placeholders):
        if not (holder.has_text_frame and holder.text):
            holder.element.getparent().remove(holder.element)
