"""The groups of rows whose scores are compared: waves, brands, segments or teams."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data.codebook import Kind
from drivers_lib.data.names import words_of
from drivers_lib.data.study import Study
from drivers_lib.data.time_order import in_time_order

ALL = "All"
_TIMES = frozenset(
    ["wave", "welle", "vague", "round", "period", "year", "quarter", "month", "week"]
)


@dataclass(frozen=True)
class Groups:
    """The last name is that of the whole, which holds every row in `scope`."""

    column: str
    codes: np.ndarray  # each row's group, or -1
    names: list[str]
    scope: np.ndarray
    pairs: list[tuple[int, int]]  # a group, and the one that it is compared with
    planned: list[tuple[int, int]]  # the pairs that the summary speaks of
    focus: str = ""  # the group that is set against each of the others, if one is

    @classmethod
    def of_one(cls, scope: np.ndarray) -> Self:
        return cls("", np.full(len(scope), -1), [ALL], scope, [], [])

    @classmethod
    def against_the_whole(
        cls, column: str, codes: np.ndarray, names: list[str], scope: np.ndarray
    ) -> Self:
        pairs = [(group, len(names) - 1) for group in range(len(names) - 1)]
        return cls(column, codes, names, scope, pairs, pairs)

    @property
    def whole(self) -> int:
        return len(self.names) - 1

    @property
    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """Groups and rows, side by side: a row is in its group, and in the whole."""
        own, every = np.flatnonzero(self.scope & (self.codes >= 0)), np.flatnonzero(self.scope)
        return np.append(self.codes[own], np.full(len(every), self.whole)), np.append(own, every)

    def heads(self, respondents: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each group: the people in it who answered, and those who answered outside it."""
        rows, size = self.scope & given, len(self.names)
        places = np.where(self.codes < 0, self.whole, self.codes)[rows]
        people, groups = np.divmod(np.unique(respondents[rows] * size + places), size)
        memberships = np.bincount(people)
        inside, everyone = np.bincount(groups, minlength=size), np.count_nonzero(memberships)
        outside = everyone - np.bincount(groups[memberships[people] == 1], minlength=size)
        inside[-1], outside[-1] = everyone, 0
        return inside, outside


def coded(study: Study, column: str, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the column's values, and their names, followed by the whole's."""
    values = pd.Categorical(study.kept[column].iloc[rows])
    if order := _as_times(study, column):
        values = values.set_categories(order)
    values = values.remove_unused_categories()
    names = [study.value_label(column, value) for value in values.categories]
    # A bare code says nothing without its column: "Wave 2".
    bare = [not any(map(str.isalpha, name)) and len(name) < 4 for name in names]
    names = [f"{study.label(column)} {k}" if b else k for k, b in zip(names, bare, strict=True)]
    alike = pd.Index([*names, ALL]).duplicated(keep=False)
    names = [f"{k} ({n + 1})" if alike[n] else k for n, k in enumerate(names)]
    return values.codes.astype(int), [*names, ALL]


def time_column(study: Study, segment: str | None) -> str | None:
    """What `date` or several files made, or else a segment that is plainly a time."""
    for name in study.spec.times:
        if study.kept[name].nunique() > 1:
            return name
    if segment is None or study.kept[segment].nunique() < 2:
        return None
    return segment if _as_times(study, segment) else None


def check_asked_together(study: Study, time: str) -> None:
    """One statement may have taken another's place, and then nothing relates the two."""
    asked = study.X.notna().groupby(study.kept[time].to_numpy()).any().astype(int)
    asked = asked.loc[:, asked.any()]
    if len(apart := np.argwhere((asked.T @ asked).to_numpy() == 0)):
        one, other = asked.columns[apart[0]]
        raise DriversError(
            f"{one!r} and {other!r} were asked in different waves, so nobody answered both: "
            "leave one of them out of predictors."
        )


def _as_times(study: Study, column: str) -> list | None:
    """A column's values from the earliest on, if they are times. The rows' order proves nothing."""
    name = str(study.kept[column].name)
    words, entry = words_of(name), study.codebook.get(name)
    named = not _TIMES.isdisjoint(words[-1:]) and len(words) < 3
    if not named and not (entry and entry.kind is Kind.DATE):
        return None
    values = pd.Categorical(study.kept[column]).remove_unused_categories()
    typed = name in (study.spec.derive or {})  # a map's values are in the order typed
    if values.ordered or typed or values.categories.dtype.kind in "iufM":
        return list(values.categories)
    return in_time_order(list(values.categories))
