"""A study as numbers: which columns make each driver, and which drivers make each group."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from drivers_lib.core.crowds import Condensed, Crowds
from drivers_lib.core.errors import DriversError, suggestion
from drivers_lib.core.inputs import effective_size
from drivers_lib.core.moments import Moments, fill_gaps

MOST_LEVELS = 50
MOST_COLUMNS = 500
ColumnKey = str | int  # a name or a position


@dataclass(frozen=True)
class Layout:
    """Drivers come first and controls after. A categorical one has a column per level but one."""

    drivers: list[str]
    controls: list[str]
    levels: dict[str, list[object]]  # of the categorical variables
    blocks: list[np.ndarray]  # each driver's columns
    groups: dict[str, np.ndarray]  # each group's drivers; a driver in no group is its own

    @property
    def width(self) -> int:
        """How many columns the drivers take."""
        return int(self.blocks[-1][-1]) + 1

    @cached_property
    def starts(self) -> np.ndarray:
        """Each driver's first column, which is a numeric driver's only one."""
        return np.array([block[0] for block in self.blocks])

    @property
    def columns(self) -> list[tuple[str, object]]:
        """Each column's variable, and its level or None."""
        return [
            (name, level)
            for name in (*self.drivers, *self.controls)
            for level in _coded(self.levels.get(name, [None]))
        ]

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """The columns as floats. A category that the fit never saw is a gap."""
        frame = frame[[*self.drivers, *self.controls]]
        parts = [column for _, column in frame.items()] if self.levels else [frame]
        values = np.column_stack([self._encode(part) for part in parts])
        if np.isinf(values).any():
            name, _ = self.columns[np.isinf(values).any(axis=0).argmax()]
            raise DriversError(f"{name!r} holds infinity: add it to missing_codes.")
        return values

    def _encode(self, part: pd.Series | pd.DataFrame) -> np.ndarray:
        if isinstance(part, pd.DataFrame) or part.name not in self.levels:
            try:
                return part.to_numpy(float, na_value=np.nan)
            except ValueError as error:
                raise DriversError(
                    f"The model was fitted on numbers, and {error}. If load_study read its rows, "
                    "read these with it too."
                ) from None
        levels = self.levels[str(part.name)]
        codes = pd.Index(levels, dtype=object).get_indexer(pd.Index(part, dtype=object))[:, None]
        return np.where(codes < 0, np.nan, codes == _coded(range(len(levels))))

    def by_group(self, values: np.ndarray) -> np.ndarray:
        """Add up (..., drivers) into (..., groups)."""
        members = list(self.groups.values())
        starts = np.cumsum([0, *map(len, members[:-1])])
        return np.add.reduceat(values[..., np.concatenate(members)], starts, axis=-1)


@dataclass(frozen=True)
class Design:
    layout: Layout
    values: np.ndarray  # (n, columns + 1): the outcome last, NaN for a gap
    weights: np.ndarray  # all above zero
    positions: np.ndarray  # each row's place in the data that were given
    respondents: np.ndarray  # each row's respondent, counting from 0
    population: int  # the respondents of the whole study, even in a part of it

    @property
    def outcome(self) -> np.ndarray:
        return self.values[:, -1]

    @property
    def mean_outcome(self) -> float:
        return float(np.average(self.outcome, weights=self.weights))

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @property
    def people(self) -> int:
        return len(np.unique(self.respondents))

    @property
    def effective_size(self) -> float:
        return effective_size(np.bincount(self.respondents, self.weights))

    @property
    def is_small(self) -> bool:
        return self.values.size < 15_000 and self.values.shape[1] < 30

    @property
    def default_resamples(self) -> int:
        heavy = self.has_gaps or self.values.shape[1] > 50 or self.values.size > 1e6
        return 200 if heavy else 1000

    def filled(self, moments: Moments) -> np.ndarray:
        return fill_gaps(self.values[:, :-1], moments)

    def part(self, rows: np.ndarray) -> "Design":
        fields = ("values", "weights", "positions", "respondents")
        return replace(self, **{field: getattr(self, field)[rows] for field in fields})

    def without(self, controls: list[str]) -> "Design":
        kept = [name not in controls for name, _ in self.layout.columns]
        layout = replace(
            self.layout, controls=[k for k in self.layout.controls if k not in controls]
        )
        return replace(self, layout=layout, values=self.values[:, [*kept, True]])

    def draw_counts(self, seed: int, number: int) -> np.ndarray:
        """How often each row is in a resample. Parts of one study get the same respondents."""
        rng, people = np.random.default_rng([seed, number, 1]), self.population
        return np.bincount(rng.integers(people, size=people), minlength=people)[self.respondents]

    def resample(self, seed: int, number: int) -> Condensed:
        """Rows with the moments of that resample, and with nothing else of it."""
        counts = self.draw_counts(seed, number)
        if self.has_gaps:
            return self._crowds.condensed(self.weights, counts)
        drawn = counts > 0
        return Condensed(self.values[drawn], (self.weights * counts)[drawn], counts[drawn])

    @cached_property
    def _crowds(self) -> Crowds:
        return Crowds(self.values)


def lay_out(
    frame: pd.DataFrame,
    groups: Mapping[str, Sequence[ColumnKey]] | None,
    controls: Sequence[ColumnKey] | None,
) -> Layout:
    held = find_columns([] if controls is None else controls, list(frame.columns), "controls")
    drivers = [name for name in frame.columns if name not in held]
    if not drivers:
        raise DriversError("Every predictor is among the controls, which leaves no drivers.")
    levels = {str(k): _levels(frame[k]) for k, t in frame.dtypes.items() if t.kind not in "biuf"}
    widths = [len(_coded(levels.get(name, [None]))) for name in (*drivers, *held)]
    if sum(widths) > MOST_COLUMNS:
        raise DriversError(
            f"The predictors take {sum(widths):,} columns, and the limit is {MOST_COLUMNS}: "
            "list fewer, or use CCR (the ccr_vs_pls notebook)."
        )
    ends = np.cumsum(widths[: len(drivers)])
    blocks = [np.arange(end - width, end) for end, width in zip(ends, widths, strict=False)]
    named = {
        group: find_columns(members, list(frame.columns), f"The group {group!r}")
        for group, members in (groups or {}).items()
    }
    return Layout(drivers, held, levels, blocks, _partition(drivers, named))


def find_columns(wanted: Iterable[ColumnKey], names: list[str], setting: str) -> list[str]:
    """The columns that a setting gives by name or by position, each once."""
    found = []
    for entry in [wanted] if isinstance(wanted, str) else wanted:
        if isinstance(entry, int | np.integer) and 0 <= entry < len(names):
            entry = names[entry]
        if entry not in names:
            raise DriversError(
                f"{setting} names {entry!r}, which is no predictor. {suggestion(entry, names)}"
            )
        found.append(str(entry))
    return list(dict.fromkeys(found))


def _coded(levels: Sequence[object]) -> list[object]:
    """The first level is the baseline; a lone one keeps a constant column."""
    return list(levels[1:] or levels)


def _levels(column: pd.Series) -> list[object]:
    levels = list(pd.Categorical(column).remove_unused_categories().categories)
    if not levels:
        raise DriversError(f"{column.name!r} holds no answers: leave it out of predictors.")
    if len(levels) > MOST_LEVELS:
        raise DriversError(
            f"{column.name!r} has {len(levels):,} categories, and the limit is {MOST_LEVELS}: "
            "merge some, or leave it out of predictors."
        )
    return levels


def _partition(drivers: list[str], named: dict[str, list[str]]) -> dict[str, np.ndarray]:
    free = {name: place for place, name in enumerate(drivers)}
    groups = {}
    for group, members in named.items():
        if not members:
            raise DriversError(f"The group {group!r} has no drivers: remove it from groups.")
        if taken := [name for name in members if name not in free]:
            other = "another group" if taken[0] in drivers else "controls"
            raise DriversError(f"{taken[0]!r} is in the group {group!r} and in {other}: pick one.")
        groups[group] = np.array([free.pop(name) for name in members])
    if clashes := [group for group in groups if group in free]:
        raise DriversError(f"The group {clashes[0]!r} has the name of a driver: rename it.")
    return groups | {name: np.array([place]) for name, place in free.items()}
