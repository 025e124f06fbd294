"""What a notebook shows. These are the blocks; each method's module assembles them."""

from drivers_lib.show.charts import Chart, chart, figure
from drivers_lib.show.prose import (
    answer,
    attachment,
    bullets,
    caution,
    code,
    findings,
    heading,
    live,
    text,
    title,
)
from drivers_lib.show.tables import table
from drivers_lib.show.theme import axes

__all__ = [
    "Chart",
    "answer",
    "attachment",
    "axes",
    "bullets",
    "caution",
    "chart",
    "code",
    "figure",
    "findings",
    "heading",
    "live",
    "table",
    "text",
    "title",
]
