"""Who shares a prediction: each column, or a group of columns that join and leave together."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Self

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data.codes import as_list
from drivers_lib.data.names import match_columns

Grouping = Mapping[str, Sequence]  # a group's name, and its columns or their patterns
TOGETHER = "taken together"  # the value of a group that has no single one


@dataclass(frozen=True)
class Players:
    names: pd.Index
    of_column: np.ndarray  # each column's place among the names
    groups: dict[str, list]
    one_hot: list[str]  # the groups that are one category, spread over 0/1 columns

    @classmethod
    def of(cls, X: pd.DataFrame, groups: Grouping | None, left_out: Collection[str] = ()) -> Self:
        if not groups:
            return cls(X.columns, np.arange(X.shape[1]), {}, [])
        spelled = {str(name): name for name in X.columns}
        owner: dict[str, str] = {}
        for group, patterns in groups.items():
            found = (match_columns(str(k), [*spelled, *left_out]) for k in as_list(patterns))
            for name in (spelled[k] for matches in found for k in matches if k in spelled):
                if owner.setdefault(name, group) != group:
                    raise DriversError(f"groups: {name!r} is in {owner[name]!r} and {group!r}.")
        if clashes := [group for group in groups if group in X.columns and group not in owner]:
            raise DriversError(f"groups: {clashes[0]!r} is also a predictor. Rename the group.")
        places, names = pd.Index([owner.get(name, name) for name in X.columns]).factorize()
        members = {group: list(X.columns[names[places] == group]) for group in owner.values()}
        one_hot = [group for group, own in members.items() if _is_one_hot(X[own])]
        return cls(pd.Index(names), places, members, one_hot)

    def table(self, X: pd.DataFrame, label: Callable[[str], str] = str) -> pd.DataFrame:
        """The rows with a column for each player. A one-hot group's holds the column that is 1."""
        if not self.groups:
            return X
        shown = {group: pd.Categorical([TOGETHER] * len(X)) for group in self.groups}
        for group in self.one_hot:
            flags, words = X[self.groups[group]].astype(float), list(map(label, self.groups[group]))
            stem = re.sub(r"[^_=:]*$", "", commonprefix(words))  # noqa: RUF071 (not paths)
            levels = np.array(["none of these", *(k.removeprefix(stem).strip() for k in words)])
            places = np.c_[np.full(len(X), 0.5), flags.fillna(0)].argmax(axis=1)
            answers = pd.Series(levels[places], X.index).where(flags.count(axis=1) > 0)
            shown[group] = pd.Categorical(answers)
        columns = {name: shown[name] if name in shown else X[name].array for name in self.names}
        return pd.DataFrame(columns, X.index)


def _is_one_hot(X: pd.DataFrame) -> bool:
    flags = X.shape[1] > 1 and (X.isin([0, 1]) | X.isna()).all(axis=None)
    return bool(flags and (X.astype(float).sum(axis=1) <= 1).all())
