"""Native charts. Each is made as for a slide, and then scaled down."""

import re

from docx.shared import Emu, Pt
from pptx.enum.dml import MSO_THEME_COLOR

from drivers_lib.core.records import ShownChart
from drivers_lib.export.description import Brand
from drivers_lib.export.office.boxes import Box
from drivers_lib.export.office.charts import native_chart
from drivers_lib.export.office.paints import Paints, series_paints
from drivers_lib.export.office.plot import AXIS_TITLE, LEGEND, TICKS
from drivers_lib.export.office.words import all_legible
from drivers_lib.export.word.drawings import Drawings

SCALE = 0.7  # of a slide's lengths and type
HEIGHTS = {"column": 290, "line": 290, "scatter": 470, "pie": 290}  # points, before scaling
# Word frames a chart, with round corners, unless it is told not to.
SQUARE = b'<c:roundedCorners val="0"/>'
NO_FRAME = b"<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>"


def chart_run(drawings: Drawings, brand: Brand, spec: ShownChart, alt: str) -> tuple[str, str]:
    """The run that shows it, and the key to any names that it had to shorten."""
    ink = MSO_THEME_COLOR.TEXT_1
    paints = Paints(series_paints(brand, brand.colors), ink, ink)
    width, most = Emu(drawings.width).pt / SCALE, Emu(drawings.height).pt / SCALE
    room = Box(0, 0, width, min(most, _height(spec)))
    plot = native_chart(all_legible(spec), room, paints)
    plot.root.get_or_add_externalData().rId = "rId1"  # its only link
    size = Pt(SCALE * plot.box.width), Pt(SCALE * plot.box.height)
    run = drawings.chart(_for_word(plot.xml_bytes()), plot.xlsx_blob, size, alt)
    return run, "; ".join(plot.note.splitlines())


def _height(spec: ShownChart) -> float:
    if spec["kind"] != "bar":
        return HEIGHTS[spec["kind"]]
    wraps = any(len(str(name)) > 44 for name in spec["index"])
    row = max(32 if wraps or spec["low"] else 24, 8 + 14 * len(spec["series"]))
    legend = LEGEND if len(spec["series"]) > 1 else 0
    return row * len(spec["index"]) + legend + TICKS + AXIS_TITLE


def _for_word(xml: bytes) -> bytes:
    def scaled(found: re.Match[bytes]) -> bytes:
        return b"%s%d" % (found[1], 50 * round(int(found[2]) * SCALE / 50))

    xml = re.sub(rb'(<a:(?:\w*[rR]Pr\b[^<>]*? sz|ln\b[^<>]*? w)=")(\d+)', scaled, xml)
    if SQUARE not in xml:
        xml = re.sub(rb"<mc:AlternateContent|<c:chart>", SQUARE + rb"\g<0>", xml, count=1)
    return xml.replace(b"</c:chart>", b"</c:chart>" + NO_FRAME, 1)
