"""A measured value, with how far it may be off."""

from dataclasses import dataclass
from typing import Self

Z = 1.959963984540054  # standard errors on each side of a 95% interval


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # the standard error
    low: float  # the 95% interval, which need not be symmetric
    high: float

    @classmethod
    def normal(cls, value: float, error: float) -> Self:
        return cls(float(value), float(error), float(value - Z * error), float(value + Z * error))
