"""What `show` and `export` agree on: how a cell's output carries its data.

Showing anything also stores a JSON record under MIME. Every file that a build writes is read from
those records. In them, a missing or infinite number is None.
"""

import os
from typing import Literal, NotRequired, TypedDict

MIME = "application/vnd.drivers.record+json"
LIGHTS = {"green": "#a6dfb1", "amber": "#ffd166", "red": "#ff9a91"}  # behind a cell's dark text
INJECTED = "injected-parameters"  # the tag of the cell in which papermill sets the values

# Set in the kernel of a build, where nobody can move a widget.
BUILDING = "DRIVERS_BUILDING"
# In a batch, the column whose values the reports are for.
FOR_EACH = "DRIVERS_FOR_EACH"
# And the private folder that those reports share.
BATCH_FOLDER = "DRIVERS_BATCH_FOLDER"
# A brand's colours, comma-separated, which take the first places of the palette.
BRAND_COLORS = "DRIVERS_COLORS"

# After Okabe and Ito: distinct under the common kinds of colour blindness.
COLORS = ("#0b6aa2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#6b5b95", "#7f7f7f")


def palette() -> list[str]:
    brand = list(filter(None, os.environ.get(BRAND_COLORS, "").split(",")))
    return [*brand, *COLORS[len(brand) :]]


class ShownTitle(TypedDict):
    kind: Literal["title"]
    title: str
    subtitle: str
    base: str
    question: str


class ShownFindings(TypedDict):
    kind: Literal["findings"]
    headline: str
    points: list[str]
    level: dict[Literal["value", "unit", "label"], str] | None
    actions: list[dict[Literal["words", "worth", "range"], str]]


class ShownHeading(TypedDict):
    kind: Literal["heading"]
    words: str
    level: int
    name: str


class ShownAppendix(TypedDict):
    kind: Literal["appendix"]
    words: str


class ShownWords(TypedDict):
    """A comment is the analyst's. A build puts it straight after a heading or the findings."""

    kind: Literal["text", "caution", "answer", "comment"]
    words: str


class ShownBullets(TypedDict):
    kind: Literal["bullets"]
    points: list[str]


class ShownCode(TypedDict):
    kind: Literal["code"]
    source: str
    summary: str


class ShownAttachment(TypedDict):
    kind: Literal["attachment"]
    filename: str
    content: str


class _Captioned(TypedDict):
    caption: str
    finding: str
    note: str
    base: str
    slide: bool | Literal["appendix"]
    number: NotRequired[str]  # such as "Table 2", which the export adds


class ShownColumn(TypedDict):
    field: str
    header: str
    format: str
    numeric: bool
    cells: list[str]
    marked: list[bool | str]  # a text names one of LIGHTS


class ShownTable(_Captioned):
    kind: Literal["table"]
    name: str
    folded: bool
    columns: list[ShownColumn]
    rows: list[dict[str, object]]


class ShownSeries(TypedDict):
    name: str
    values: list[float | None]


class ShownChart(TypedDict):
    """The fields of a `show.Chart`, with its data as `index` and `series`."""

    kind: Literal["bar", "column", "line", "scatter", "pie"]
    index: list[object]
    series: list[ShownSeries]
    x_label: str
    y_label: str
    format: str
    x_format: str
    low: list[float | None] | None
    high: list[float | None] | None
    accented: list[bool] | None
    crosshair: list[float] | None
    quadrants: list[str]
    muted: list[bool] | None


class ShownFigure(_Captioned):
    kind: Literal["figure"]
    alt: str
    chart: NotRequired[ShownChart]
    png: NotRequired[str]  # in base 64, for the slide of any other drawing


class ShownSliders(TypedDict):
    """The fields of a `show.Sliders`. An infinite threshold is the largest float of its sign."""

    kind: Literal["sliders"]
    label: str
    now: float
    format: str
    sliders: list[dict[str, str | float]]
    response: dict[str, float | list[float]] | None


Shown = (
    ShownTitle
    | ShownHeading
    | ShownAppendix
    | ShownFindings
    | ShownWords
    | ShownBullets
    | ShownCode
    | ShownAttachment
    | ShownTable
    | ShownFigure
    | ShownSliders
)


class Provenance(TypedDict):
    """What a report was made from. Each text is a SHA-256."""

    inputs: list[dict[Literal["file", "sha256"], str]]
    params: str
    notebook: str
    brand: str | None
    library: str
    seed: object
    packages: dict[str, str]  # their versions
