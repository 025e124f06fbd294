"""Colours. They name the theme's, so that they follow it into another file."""

import re
from dataclasses import dataclass

from pptx.dml.fill import FillFormat
from pptx.enum.dml import MSO_THEME_COLOR as Scheme
from pptx.opc.constants import RELATIONSHIP_TYPE as Link
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.slide import SlideMaster
from pptx.util import Pt

from drivers_lib.core.colors import AA, contrast, readable
from drivers_lib.export.description import Brand

Paint = str | Scheme
ACCENTS = [Scheme.from_xml(f"accent{place}") for place in range(1, 7)]
# Tints are see-through, so that they suit a dark template as well as a light one.
TINT, RULE = 0.12, 0.18
GREY = "grey"


@dataclass(frozen=True)
class Paints:
    series: list[Paint]
    ink: Paint
    strong: Paint  # for text that stands out: the main colour, where that can be read

    def nth(self, place: int) -> Paint:
        return self.series[place % len(self.series)]


def series_paints(brand: Brand, own: tuple[str, ...]) -> list[Paint]:
    """Some colours of the brand's `own`, then the theme's, and then the rest of the palette."""
    usual: list[Paint] = [*ACCENTS, *brand.palette[len(ACCENTS) :]]
    return [*own, *usual[len(own) :]]


def read_paints(master: SlideMaster, brand: Brand) -> Paints:
    # Without a template, the brand's colours are in the theme.
    series = series_paints(brand, brand.colors if brand.template else ())
    ink: Paint = Scheme.TEXT_1
    for color in master.element.xpath(".//p:bodyStyle/a:lvl1pPr/a:defRPr/a:solidFill/*[@val]"):
        if color.tag == qn("a:schemeClr"):
            ink = Scheme.from_xml(color.get("val"))
        elif color.tag == qn("a:srgbClr"):
            ink = "#" + color.get("val")
    text, paper, *mains = _as_rgb(master, [ink, Scheme.BACKGROUND_1, series[0], Scheme.TEXT_2])
    # If the template's text can't be read on its background colour, it lies on something else.
    if contrast(text, paper) >= AA:
        for paint, rgb in zip([series[0], Scheme.TEXT_2], mains, strict=True):
            if contrast(rgb, paper) >= AA:
                return Paints(series, ink, paint)
    return Paints(series, ink, ink)


def _as_rgb(master: SlideMaster, paints: list[Paint]) -> list[str]:
    theme = parse_xml(master.part.part_related_by(Link.THEME).blob)
    slots = next(theme.iter(qn("a:clrScheme")))
    roles = master.element.xpath("p:clrMap")[0]

    def rgb(paint: Scheme) -> str:
        color = slots.find(qn(f"a:{roles.get(paint.xml_value, paint.xml_value)}"))[0]
        value = color.get("lastClr") or color.get("val", "")
        return f"#{value}" if re.fullmatch("[0-9a-fA-F]{6}", value) else "#777777"

    return [rgb(paint) if isinstance(paint, Scheme) else paint for paint in paints]


def in_brand_colors(theme: bytes, brand: Brand) -> bytes:
    """A plain theme, with the brand's colours and our type."""
    colors = {"dk1": "#1f2933", "dk2": readable(brand.palette[0]), "lt2": "#f4f6f8"}
    colors |= {f"accent{n}": color for n, color in enumerate(brand.palette[: len(ACCENTS)], 1)}
    xml = theme.decode()
    for slot, color in colors.items():
        entry = f'<a:{slot}><a:srgbClr val="{color[1:].upper()}"/></a:{slot}>'
        xml = re.sub(f"<a:{slot}>.*?</a:{slot}>", entry, xml, flags=re.DOTALL)
    # Outside Office, Calibri gives way to a much wider font. Arial has a twin everywhere.
    return re.sub('<a:latin typeface="[^"]+"', '<a:latin typeface="Arial"', xml).encode()


def fill(inside: FillFormat, paint: Paint, opacity: float = 1) -> None:
    """Colour a shape, a line or letters."""
    inside.solid()
    inside._xPr.find(qn("a:solidFill"))[:] = [parse_xml(_color_xml(paint, opacity))]


def fill_xml(paint: Paint) -> str:
    return f"<a:solidFill>{_color_xml(paint)}</a:solidFill>"


def line_xml(tag: str, paint: Paint, width: float) -> str:
    """For the lines that python-pptx has no object for."""
    return f'<a:{tag} {nsdecls("a")} w="{Pt(width)}">{fill_xml(paint)}</a:{tag}>'


def _color_xml(paint: Paint, opacity: float = 1) -> str:
    changes = f'<a:alpha val="{opacity * 100_000:.0f}"/>' if opacity < 1 else ""
    if paint == GREY:  # the same on a light background and a dark one
        paint = Scheme.BACKGROUND_1
        changes = f'<a:satMod val="0"/><a:lumMod val="0"/><a:lumOff val="72000"/>{changes}'
    if isinstance(paint, Scheme):
        return f'<a:schemeClr {nsdecls("a")} val="{paint.xml_value}">{changes}</a:schemeClr>'
    return f'<a:srgbClr {nsdecls("a")} val="{paint[1:].upper()}">{changes}</a:srgbClr>'
