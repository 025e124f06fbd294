"""slides.pptx: a title slide, the findings, and a slide for each exhibit that asks for one."""

import io
from base64 import b64decode
from copy import deepcopy
from datetime import datetime
from itertools import takewhile
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER as Role
from pptx.util import Inches, Pt

from drivers_lib.export.brand import Brand
from drivers_lib.export.slides.charts import MOST_BARS, add_chart
from drivers_lib.export.slides.shapes import Box, add_picture, add_text, fitting_size, paints
from drivers_lib.export.slides.tables import add_table, pages
from drivers_lib.export.slides.template import find_layout, open_template, rezipped

CAPTION_HEIGHT, NOTE_HEIGHT, FOOT_HEIGHT = Inches(0.45), Inches(0.45), Inches(0.6)


def deck(title: str, subtitle: str, records: list[dict[str, Any]], brand: Brand) -> bytes:
    slides = _Deck(brand)
    slides.add_cover(title, subtitle)
    for place, record in enumerate(records):
        following = takewhile(lambda later: later["kind"] == "caution", records[place + 1 :])
        cautions = [caution["words"] for caution in following]
        if record["kind"] == "findings":
            slides.add_findings(record | {"points": record["points"] + cautions})
        elif record.get("slide"):
            slides.add_exhibit(record | {"note": " ".join([record["note"], *cautions]).strip()})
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
        if holder := _placeholder(slide, Role.SUBTITLE):
            holder.text = words
            size = fitting_size(words, holder.width, holder.height, largest=18)
            for paragraph in holder.text_frame.paragraphs:
                paragraph.font.size = Pt(size)
        else:
            add_text(slide, box, words, 18)
        _drop_empty_placeholders(slide)

    def add_findings(self, record: dict[str, Any]) -> None:
        slide, box = self._add_slide(record["headline"], Role.OBJECT)
        holder = _placeholder(slide, Role.OBJECT, Role.BODY) or add_text(slide, box, "", 18)
        holder.text = "\n".join(record["points"])
        size = fitting_size(holder.text, holder.width * 0.9, holder.height * 0.8, largest=18)
        for paragraph in holder.text_frame.paragraphs:
            paragraph.font.size, paragraph.space_after = Pt(size), Pt(size / 3)
        _drop_empty_placeholders(slide)

    def add_exhibit(self, record: dict[str, Any]) -> None:
        if record["kind"] == "table":
            slide, box = self._frame(record)
            for page, rows in enumerate(pages(record["columns"], box)):
                slide, box = self._frame(record, " (continued)") if page else (slide, box)
                add_table(slide, box, record["columns"], rows, self.paints)
        elif chart := record.get("chart"):
            cut = chart["kind"] == "bar" and len(chart["index"]) > MOST_BARS
            remark = f" (the first {MOST_BARS} of {len(chart['index'])})" if cut else ""
            add_chart(*self._frame(record, remark), chart, self.paints, record["alt"])
        else:
            add_picture(*self._frame(record), b64decode(record["png"]), record["alt"])

    def _frame(self, record: dict[str, Any], remark: str = "") -> tuple[Any, Box]:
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

    def _add_slide(self, title: str, body: Role | None = None) -> tuple[Any, Box]:
        layout = find_layout(self.presentation, body)
        slide = self.presentation.slides.add_slide(layout)
        holder = slide.shapes.title
        holder.text = title
        largest = 36 if body == Role.SUBTITLE else 22
        size = fitting_size(title, holder.width, holder.height, largest=largest)
        holder.text_frame.paragraphs[0].font.size = Pt(size)
        width, foot = self.presentation.slide_width, self.presentation.slide_height - FOOT_HEIGHT
        self._add_furniture(slide, layout, Box(holder.left, foot, holder.width, FOOT_HEIGHT))
        if self.brand.logo:
            corner = Box(width - Inches(2.7), foot + Inches(0.08), Inches(1.4), Inches(0.4))
            cover = Box(holder.left + Inches(0.1), Inches(0.6), Inches(2.4), Inches(0.9))
            add_picture(slide, cover if body == Role.SUBTITLE else corner, self.brand.logo, "Logo")
        top = holder.top + holder.height
        # Exhibits end where the template's own text does, clear of any artwork below it.
        text = _placeholder(find_layout(self.presentation, Role.OBJECT), Role.OBJECT, Role.BODY)
        end = text.top + text.height if text and text.height else foot
        end = min(end, foot) if end - top > (foot - top) / 2 else foot
        return slide, Box(holder.left, top, holder.width, end - top)

    def _add_furniture(self, slide: Any, layout: Any, foot: Box) -> None:
        """A new slide gets neither its layout's number nor its footer unless they are copied."""
        for holder in filter(
            None, [_placeholder(layout, r) for r in (Role.SLIDE_NUMBER, Role.FOOTER)]
        ):
            copy = deepcopy(holder.element)
            copy.xpath(".//p:cNvPr")[0].set("id", str(max(s.shape_id for s in slide.shapes) + 1))
            slide.shapes.element.insert_element_before(copy, "p:extLst")
        if self.brand.footer:
            footer = _placeholder(slide, Role.FOOTER) or add_text(slide, foot, "", 10)
            footer.text = self.brand.footer
            footer.text_frame.paragraphs[0].font.size = Pt(10)


def _placeholder(slide: Any, *roles: Role) -> Any:
    return next((p for p in slide.placeholders if p.placeholder_format.type in roles), None)


def _drop_empty_placeholders(slide: Any) -> None:
    for holder in list(slide.placeholders):
        if not (holder.has_text_frame and holder.text):
            holder.element.getparent().remove(holder.element)
