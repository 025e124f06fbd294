"""Each unit's priorities: from its own means, on the model and the resamples of the whole."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import shown_range
from drivers_lib.data.codebook import Codebook
from drivers_lib.key_drivers.effects import Effects, Resample
from drivers_lib.key_drivers.result import KeyDrivers


class Adviser:
    """It goes over the whole once. After that, a unit costs only as much as its own rows."""

    def __init__(self, result: KeyDrivers, min_base: int) -> None:
        self.effects = result.effects
        self.resamples = [  # in a third of the memory
            replace(each, weights=each.weights.astype(np.float32), bins=each.bins.astype(np.uint8))
            for each in result.effects.resamples()
        ]
        self.advice = replace(result.advice, codebook=_with_ends(result), min_base=min_base)

    def what_if(self, rows: np.ndarray) -> pd.DataFrame:
        """For the rows at these places in the design."""
        part = _Part(self.effects, self.resamples, rows)
        table = replace(self.advice, effects=part, rows=np.ones(len(rows), bool)).what_if
        return table.drop(columns=["worst", "best"])  # an open number's are people's answers


class _Part(Effects):
    """The whole's models, with only some of its rows."""

    def __init__(self, whole: Effects, resamples: list[Resample], rows: np.ndarray) -> None:
        self.design, self.metric, self.linear = whole.design.part(rows), whole.metric, whole.linear
        self.matters = whole.matters
        self.whole, *self._resamples = (
            replace(each, weights=each.weights[rows], bins=each.bins[rows])
            for each in (whole.whole, *resamples)
        )

    def resamples(self) -> Iterator[Resample]:
        return iter(self._resamples)


def _with_ends(result: KeyDrivers) -> Codebook:
    """An open number's best is the whole's good decile, unless that is one of its extremes."""
    book, values = Codebook(result.study.codebook), result.effects.design.values
    for row in replace(result.advice, min_base=1).standings.to_dict("records"):
        if not (entry := book[row["predictor"]]).ends:
            limits = shown_range(pd.Series(values[:, row["column"]]))
            ends = np.clip(sorted([row["worst"], row["best"]]), *limits)
            book[entry.name] = replace(entry, ends=tuple(ends))
    return book
