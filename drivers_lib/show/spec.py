"""A common chart as a small record, which the page, matplotlib and PowerPoint can each draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from drivers_lib.core.records import palette
from drivers_lib.show.theme import GREY

Values: TypeAlias = Sequence[float] | np.ndarray | pd.Series


@dataclass(frozen=True)
class Chart:
    """`data` has a column for each series. Its index holds the categories, or a line's x values.

    A scatter's two columns are x and y, and its index labels the points.
    """

    kind: Literal["bar", "column", "line", "scatter", "pie"]
    data: pd.DataFrame
    x_label: str = ""  # the horizontal axis, which carries a bar's value
    y_label: str = ""
    format: str = ""  # of the values; a scatter's y
    x_format: str = ""  # of a line's or a scatter's x
    low: Values | None = None  # intervals, for a single series of bars or columns, or a line
    high: Values | None = None
    accented: Values | None = None  # flags the bars or columns that take the second colour
    crosshair: tuple[float, float] | None = None  # divides a scatter into quadrants
    quadrants: Sequence[str] = ()  # their names: upper left and right, then lower left and right
    muted: Values | None = None  # flags the bars or points that are grey, so that others stand out

    def colors(self, series: int = 0) -> list[str]:
        """The colour of each bar or point in a series."""
        choices = palette()
        colors = np.full(len(self.data), choices[series % len(choices)], dtype=object)
        for flags, color in ((self.accented, choices[1]), (self.muted, GREY)):
            if flags is not None:
                colors[np.asarray(flags, bool)] = color
        return list(colors)

    def intervals(self) -> np.ndarray:
        """Each row's low and high, which are NaN unless it has both."""
        if self.low is None or self.high is None:
            return np.full((len(self.data), 2), np.nan)
        ends = np.column_stack([np.asarray(self.low, float), np.asarray(self.high, float)])
        return np.where(np.isfinite(ends).all(axis=1, keepdims=True), ends, np.nan)
