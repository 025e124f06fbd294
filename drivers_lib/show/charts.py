"""Figures. Ranked bars are rows of HTML, and all others are pictures."""

import io
import math
import re
import sys
from base64 import b64encode
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from drivers_lib.show import theme
from drivers_lib.show.bars import bars_html
from drivers_lib.show.exhibit import Exhibit, Record, captioned
from drivers_lib.show.painters import axes_for, paint
from drivers_lib.show.spec import Chart

Drawing: TypeAlias = Axes | FigureBase
SMALLEST_TEXT = 11  # pixels. On a phone, a picture scrolls rather than shrink its text below this.
WIDE, NARROW = 6.8, 3.6  # inches: a Chart for a page, and for a phone
MOST_NARROW_COLUMNS, MOST_NARROW_LETTERS = 6, 300


@dataclass(eq=False)
class Figure(Exhibit):
    """A Chart, which is native on a slide, or else your own drawing, by its figure or its axes.

    Its alt text is the caption and the finding, unless one is given.
    """

    drawing: Chart | Drawing
    caption: str
    _: KW_ONLY
    alt: str = ""
    finding: str = ""
    note: str = ""
    base: str = ""  # who it rests on, if not those that the title names
    slide: bool = False

    @theme.applied()
    def render(self) -> tuple[Markup, Record]:
        alt = self.alt or f"{self.caption.rstrip('.')}. {self.finding}".strip()
        words = {key: getattr(self, key) for key in ("caption", "finding", "note", "base")}
        record: Record = {"kind": "figure", "alt": alt, **words, "slide": self.slide}
        if isinstance(self.drawing, Chart):
            body, record["chart"] = _chart(self.drawing, self.caption, alt)
        else:
            body = image_html(self.drawing, alt)
            if self.slide:
                record["png"] = b64encode(_encode(self.drawing, "png", dpi=170)).decode()
            # Or Jupyter would show one of pyplot's figures a second time.
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close(self.drawing.get_figure(root=True))
        return captioned("figure", body, **words), record


@theme.applied()
def image_html(drawing: Drawing, alt: str) -> Markup:
    """The bare picture, for a widget. `--least` is the width at which its text is legible."""
    svg, figure = _svg(drawing), drawing.get_figure(root=True)
    assert figure is not None
    sizes = re.findall(rb'style="[^"]*?font(?:-size)?: [^;"]*?([\d.]+)px', svg)
    smallest = min(map(float, sizes), default=SMALLEST_TEXT)
    least = math.ceil(72 * figure.get_figwidth() * SMALLEST_TEXT / smallest)
    return Markup('<img alt="{}" src="{}" style="--least:{}px">').format(alt, _address(svg), least)


@theme.applied()
def draw(spec: Chart, ax: Axes | None = None) -> Axes:
    """The chart on new axes or on yours, to add to."""
    ax = ax or axes_for(spec, theme.WIDTH)
    paint(spec, ax, final=False)
    return ax


def _chart(spec: Chart, caption: str, alt: str) -> tuple[Markup, Record]:
    native: Record = {key: value for key, value in vars(spec).items() if key != "data"}
    native["index"] = spec.data.index
    native["series"] = [{"name": str(name), "values": each} for name, each in spec.data.items()]
    if spec.kind == "bar":
        return bars_html(spec, caption, alt), native
    paint(spec, wide := axes_for(spec, WIDE))
    html = image_html(wide, alt)
    if _fits_a_phone(spec):
        paint(spec, narrow := axes_for(spec, NARROW))
        both = Markup('<picture><source media="screen and (max-width: 36rem)" srcset="{}">{}')
        html = both.format(_address(_svg(narrow)), html) + Markup("</picture>")
    return html, native


def _fits_a_phone(spec: Chart) -> bool:
    if spec.kind == "scatter":
        return sum(len(str(label)) for label in spec.data.index) <= MOST_NARROW_LETTERS
    if spec.kind == "column":
        return len(spec.data) <= MOST_NARROW_COLUMNS
    return spec.kind == "line"


def _svg(drawing: Drawing) -> bytes:
    metadata = dict.fromkeys(["Date", "Creator", "Type", "Format"])
    svg = _encode(drawing, "svg", metadata=metadata)
    # The page's own type, which is narrower than that of the layout, and so always fits.
    return svg.replace(b"'DejaVu Sans', 'Verdana'", b"'Helvetica Neue', Arial")


def _address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def _encode(drawing: Drawing, kind: str, **options: Any) -> bytes:
    buffer, figure = io.BytesIO(), drawing.get_figure(root=True)
    assert figure is not None
    theme.plain_log_ticks(figure)
    figure.savefig(buffer, format=kind, **options)
    return buffer.getvalue()
