"""What every deployment target is written from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.evidence import Evidence


@dataclass(frozen=True)
class Export:
    """For each variable, its bins and a number per bin.

    With a `total`, the numbers are added to `base` under that name; without, each is a column.
    """

    parts: Sequence[tuple[Bins, Sequence[float]]]
    total: str | None = None
    base: float = 0

    @classmethod
    def of_woe(cls, variables: Iterable[Evidence]) -> Self:
        return cls([(variable.bins, variable.woe.tolist()) for variable in variables])

    def woe_names(self) -> list[str]:
        """woe_NAME, or woe_woe_NAME where a variable already has one of those names."""
        names = [bins.name for bins, _ in self.parts]
        taken = {name.casefold() for name in names}
        while taken.intersection(name.casefold() for name in names):
            names = [f"woe_{name}" for name in names]
        return names
