"""What every deployment target is written from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.evidence import Evidence

# A table's name as users type it: parts joined by dots, each bare or in any dialect's quotes.
PART = re.compile(
    r"""\s* (?: (?P<quoted> "(?:[^"]|"")+" | `(?:[^`]|``)+` | \[(?:[^\]]|\]\])+\] )
              | (?P<bare> [^.]*? ) )
        \s* \.""",
    re.VERBOSE,
)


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


def split_table_name(name: str) -> list[tuple[str, bool]]:
    """Each part and whether it was quoted. One in the middle may be empty, as in dwh..loans."""
    parts = [
        (quoted[1:-1].replace(quoted[-1] * 2, quoted[-1]), True) if quoted else (bare, False)
        for quoted, bare in PART.findall(f"{name}.")
    ]
    if not (parts[0][0] and parts[-1][0]):
        raise DriversError(f"{name!r} is not a table's name, such as risk.applicants.")
    return parts
