"""Which of an outcome's values are bad, which are good, and which are neither."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from drivers_lib.core.documents import Record
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.codes import as_list, holds
from drivers_lib.data.names import fold
from drivers_lib.data.selection import select_rows
from drivers_lib.data.study import Study
from drivers_lib.scorecard.values import as_text

MOST_STATUSES = 50
Class = bool | int | float | str


class Statuses(Record):
    bad: tuple[Class, ...]
    good: tuple[Class, ...]
    indeterminate: tuple[Class, ...] = ()

    @classmethod
    def of(cls, study: Study, bad: object, indeterminate: object) -> Self:
        """Whatever is not listed is good. A list may name a status that only other rows have."""
        values = sorted(study.y.unique().tolist())
        if len(values) > MOST_STATUSES:
            raise DriversError(f"The target has {len(values):,} values: too many to be statuses.")
        shown, chosen = listing(map(as_text, values), most=12), []
        column = pd.Series(values, dtype=study.y.dtype)
        # A filter that lists values says whose model this is, and others' words stay out of it.
        is_part = any(not isinstance(rule, Mapping) for rule in (study.spec.filter or {}).values())
        for setting, typed in (("target_category", bad), ("indeterminate", indeterminate)):
            meant = [study.target_value(value) for value in as_list(typed) if value is not None]
            absent = [value for value in meant if not holds(column, [value]).any()]
            elsewhere = [_in_file(study, value) for value in absent]
            if None in elsewhere:
                slip = absent[elsewhere.index(None)]
                raise DriversError(f"{setting} lists {slip!r}, but the target holds {shown}.")
            chosen.append(column[holds(column, meant)].tolist() + ([] if is_part else elsewhere))
        if both := [value for value in chosen[0] if value in chosen[1]]:
            raise DriversError(f"Both target_category and indeterminate list {both[0]!r}.")
        good = [value for value in values if value not in chosen[0] + chosen[1]]
        if not good or set(values).isdisjoint(chosen[0]):
            raise DriversError(f"The target holds {shown}: set target_category to the bad ones.")
        return cls(bad=tuple(chosen[0]), good=tuple(good), indeterminate=tuple(chosen[1]))

    @property
    def classes(self) -> list[Class]:
        """A name for the good ones, and one for the bad."""
        if len(self.good) == len(self.bad) == 1:
            return [*self.good, *self.bad]
        return [" or ".join(map(as_text, values)) for values in (self.good, self.bad)]

    def events(self, y: pd.Series, file: str) -> np.ndarray:
        """1 for bad, 0 for good, and NaN for a row that is neither or has no outcome."""
        y = y.astype(float) if y.dtype.kind in "biuf" else y.astype("category")
        good_name, bad_name = self.classes
        good, bad = holds(y, [*self.good, good_name]), holds(y, [*self.bad, bad_name])
        if len(strays := y[~good & ~bad & ~holds(y, list(self.indeterminate))].dropna()):
            known = listing(map(repr, [*self.good, *self.bad, *self.indeterminate]), most=12)
            raise DriversError(
                f"{file}, column {y.name!r} holds {strays.tolist()[0]!r}, but the model knows only "
                f"{known}. If it means no outcome, add it to missing_codes."
            )
        return np.where(good | bad, bad, np.nan)


def _in_file(study: Study, typed: object) -> Class | None:
    """The status with that value or label, in any row, whatever the filter."""
    found = select_rows(study.spec, [study.target])
    column, entry = found.frame[study.target].dropna().drop_duplicates(), found.book[study.target]
    labelled = [value for value in column if fold(entry.value_label(value)) == fold(typed)]
    return next(iter(column[holds(column, [typed, *labelled])]), None)
