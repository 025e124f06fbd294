"""Places, text and pictures on a slide."""

import io
from typing import NamedTuple

from pptx.enum.text import MSO_AUTO_SIZE
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.slide import Slide
from pptx.text.text import TextFrame
from pptx.util import Emu, Pt

from drivers_lib.export.slides.theme import Paint, fill
from drivers_lib.export.slides.words import text_height

INSET = 7.2  # between a shape's sides and its text; above and below there is half of it


class Box(NamedTuple):
    """In points."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def of(cls, shape: BaseShape) -> "Box":
        lengths = (shape.left, shape.top, shape.width, shape.height)
        return cls(*(Emu(length or 0).pt for length in lengths))

    @property
    def lengths(self) -> tuple[Pt, Pt, Pt, Pt]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def less(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, width, height)

    def height_for(self, text: str, size: float) -> float:
        """Of a text box that is as wide as this."""
        return text_height(text, self.width - 2 * INSET, size) + INSET


def place(shape: BaseShape, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = box.lengths


def write(
    frame: TextFrame, text: str, size: float, paint: Paint | None = None, bold: bool | None = None
) -> None:
    """Add paragraphs. What is None is left to the template."""
    for line in text.split("\n"):
        paragraph = frame.add_paragraph() if frame.text else frame.paragraphs[0]
        paragraph.text = line
        paragraph._p.get_or_add_endParaRPr().set("sz", f"{size * 100:.0f}")  # if it is empty
        for run in paragraph.runs:
            run.font.size, run.font.bold = Pt(size), bold
            if paint:
                fill(run.font.fill, paint)


def add_box(slide: Slide, box: Box) -> Shape:
    shape = slide.shapes.add_textbox(*box.lengths)
    shape.text_frame.word_wrap, shape.text_frame.auto_size = True, MSO_AUTO_SIZE.NONE
    return shape


def add_picture(slide: Slide, box: Box, content: bytes, alt: str, align: float = 0.5) -> None:
    """`align` is the share of any spare width that lies to its left."""
    picture = slide.shapes.add_picture(io.BytesIO(content), Emu(0), Emu(0))
    own = Box.of(picture)
    scale = min(box.width / own.width, box.height / own.height)
    left = box.left + align * (box.width - own.width * scale)
    place(picture, Box(left, box.top, own.width * scale, own.height * scale))
    describe(picture, alt)


def describe(shape: BaseShape, alt: str) -> None:
    shape.element.xpath(".//p:cNvPr")[0].set("descr", " ".join(alt.split()))
