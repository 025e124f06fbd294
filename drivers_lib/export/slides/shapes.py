"""Places, colours, text and pictures on a slide."""

import io
import math
from typing import NamedTuple

from pptx.dml.color import ColorFormat, RGBColor
from pptx.dml.fill import FillFormat
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.slide import Slide
from pptx.util import Emu, Pt

from drivers_lib.export.description import Brand

Paint = str | MSO_THEME_COLOR
LETTER_WIDTH, LINE_HEIGHT = 0.54, 1.22  # of a typical font, as shares of its size


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def lengths(self) -> tuple[Emu, Emu, Emu, Emu]:
        return Emu(self.left), Emu(self.top), Emu(self.width), Emu(self.height)


def paints(brand: Brand) -> list[Paint]:
    """The series' colours: the brand's first, then those of its template's theme, or else ours."""
    accents = [getattr(MSO_THEME_COLOR, f"ACCENT_{place}") for place in range(1, 7)]
    rest = [*accents, *brand.palette[6:]] if brand.template else brand.palette
    return [*brand.colors, *rest[len(brand.colors) :]]


def set_color(color: ColorFormat, paint: Paint) -> None:
    if isinstance(paint, str):
        color.rgb = RGBColor.from_string(paint[1:])
    else:
        color.theme_color = paint


def fill(inside: FillFormat, paint: Paint) -> None:
    inside.solid()
    set_color(inside.fore_color, paint)


def text_height(text: str, width: float, size: int) -> float:
    """An estimate, since only PowerPoint knows the template's font."""
    letters = max(1, (width - Pt(14)) // (Pt(size) * LETTER_WIDTH))
    lines = sum(math.ceil(max(1, len(line)) / letters) for line in text.split("\n"))
    return lines * Pt(size) * LINE_HEIGHT


def fitting_size(text: str, width: float, height: float, *, largest: int) -> int:
    return next((s for s in range(largest, 8, -1) if text_height(text, width, s) <= height), 8)


def write(shape: Shape, text: str, largest: int) -> None:
    """Fill a shape with text, at the largest size that fits."""
    shape.text = text
    for paragraph in shape.text_frame.paragraphs:
        paragraph.font.size = Pt(fitting_size(text, shape.width, shape.height, largest=largest))


def add_text(slide: Slide, box: Box, text: str, largest: int) -> Shape:
    shape = slide.shapes.add_textbox(*box.lengths)
    shape.text_frame.word_wrap = True
    write(shape, text, largest)
    return shape


def add_picture(slide: Slide, box: Box, content: bytes, alt: str) -> None:
    picture = slide.shapes.add_picture(io.BytesIO(content), Emu(box.left), Emu(box.top))
    scale = min(box.width / picture.width, box.height / picture.height)
    picture.width = Emu(int(picture.width * scale))
    picture.height = Emu(int(picture.height * scale))
    picture.left = Emu(box.left + (box.width - picture.width) // 2)
    describe(picture, alt)


def describe(shape: BaseShape, alt: str) -> None:
    shape.element.xpath(".//p:cNvPr")[0].set("descr", " ".join(alt.split()))
