"""A chart's record becomes a native chart, whose XML both PowerPoint and Word read."""

from drivers_lib.core.records import ShownChart
from drivers_lib.export.office.bars import bars, pie
from drivers_lib.export.office.boxes import Box
from drivers_lib.export.office.lines import lines
from drivers_lib.export.office.paints import Paints
from drivers_lib.export.office.plot import Plot
from drivers_lib.export.office.scatter import scatter

KINDS = {"bar": bars, "column": bars, "line": lines, "scatter": scatter, "pie": pie}


def native_chart(spec: ShownChart, room: Box, paints: Paints) -> Plot:
    return KINDS[spec["kind"]](spec, room, paints)
