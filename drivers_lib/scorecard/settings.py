"""How one variable is to be binned."""

from typing import Literal

from pydantic import Field

from drivers_lib.core.documents import Record

Value = str | float
Treatment = Literal["auto", "interval", "ordinal", "nominal"]
Method = Literal["optimal", "equal_width", "equal_height", "winsorized", "manual"]
Measure = Literal["iv", "gini", "entropy", "chi_square"]
Trend = Literal["auto", "monotonic", "ascending", "descending", "peak", "valley", "none"]
Missing = Literal["separate", "nearest", "exclude"]


class BinSettings(Record):
    """docs/binning.md describes each setting."""

    max_bins: int = Field(default=10, ge=1, le=50)
    min_bin_share: float = Field(default=0.05, ge=0, le=0.5)
    min_bin_count: float = Field(default=0, ge=0)
    trend: Trend = "auto"
    treatment: Treatment = "auto"
    method: Method = "optimal"
    measure: Measure = "iv"
    fine_bins: int = Field(default=200, ge=4, le=500)
    min_category_count: float = Field(default=10, ge=0)
    missing: Missing = "separate"
    special_codes: tuple[Value, ...] = ()
    neighbour_p_value: float | None = Field(default=None, gt=0, lt=1)
    tail_share: float = Field(default=0.05, ge=0, lt=0.5)
    order: tuple[Value, ...] | None = None
    cuts: tuple[float, ...] | None = None
    groups: tuple[tuple[Value, ...], ...] | None = None

    @property
    def manual(self) -> bool:
        return self.method == "manual" or self.cuts is not None or self.groups is not None

    def floor(self, rows: float) -> float:
        """The least size of a bin, a hair lower so that rounding can't refuse an exact fit."""
        return max(self.min_bin_count, self.min_bin_share * rows) * (1 - 1e-12)
