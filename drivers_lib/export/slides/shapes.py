"""Text boxes, pictures and charts on a slide."""

import io
from typing import Any

from pptx.enum.text import MSO_AUTO_SIZE
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.slide import Slide
from pptx.util import Emu

from drivers_lib.export.office.boxes import Box
from drivers_lib.export.office.plot import Plot


def place(shape: BaseShape, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = box.lengths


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
    _describe(picture, alt)


def add_chart(slide: Slide, plot: Plot, alt: str) -> None:
    shapes: Any = slide.shapes  # python-pptx asks for chart data, of which a Plot has enough
    _describe(shapes.add_chart(None, *plot.box.lengths, plot), alt)


def _describe(shape: BaseShape, alt: str) -> None:
    shape.element.xpath(".//p:cNvPr")[0].set("descr", " ".join(alt.split()))
