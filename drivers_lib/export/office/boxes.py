"""Places on a slide or in a chart, and the text in them."""

from typing import NamedTuple

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.base import BaseShape
from pptx.text.text import TextFrame
from pptx.util import Emu, Pt

from drivers_lib.export.office.paints import Paint, fill_xml
from drivers_lib.export.office.words import text_height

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


def write(
    frame: TextFrame, text: str, size: int, paint: Paint | None = None, bold: bool | None = None
) -> None:
    """Add paragraphs. What is None is left to the template."""
    weight = "" if bold is None else f' b="{bold:d}"'
    color = fill_xml(paint) if paint else ""
    # Much quicker than setting each through python-pptx.
    look = f'<a:rPr {nsdecls("a")} sz="{100 * size}"{weight}>{color}</a:rPr>'
    for line in text.split("\n"):
        paragraph = frame.add_paragraph() if frame.text else frame.paragraphs[0]
        paragraph.text = line
        paragraph._p.get_or_add_endParaRPr().set("sz", str(100 * size))  # if it is empty
        for run in paragraph._p.r_lst:
            run.insert(0, parse_xml(look))
