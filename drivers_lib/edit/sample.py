"""A report's training rows, parted once more into rows to bin on and rows to validate on."""

from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts, count_column
from drivers_lib.scorecard.evidence import Evidence, weigh
from drivers_lib.scorecard.outcomes import Outcomes
from drivers_lib.scorecard.search import find_bins
from drivers_lib.scorecard.selection import Rules
from drivers_lib.scorecard.settings import BinSettings, Value
from drivers_lib.scorecard.values import Holds, as_text

Column = tuple[str, Holds, tuple[Value, ...]]  # its name, how it is read, and its missing codes
Rows = tuple[pd.DataFrame, pd.Series, np.ndarray | None]  # X, y and weights


@dataclass(frozen=True)
class Part:
    """Some rows. Each column is sorted once, after which any bins are counted without them."""

    frame: pd.DataFrame
    outcomes: Outcomes
    counters: dict[tuple, Counts] = field(default_factory=dict)

    def counts(self, name: str, holds: Holds, codes: tuple[Value, ...]) -> Counts:
        if (name, holds, codes) not in self.counters:
            counts = count_column(self.frame[name], self.outcomes, missing_codes=codes, holds=holds)
            self.counters[name, holds, codes] = counts
        return self.counters[name, holds, codes]

    def weigh(self, bins: Bins) -> Evidence:
        return weigh(self.counts(*column_of(bins)), bins)


class Sample:
    """`binner` and `rules` are the report's, and say what automatic means."""

    def __init__(self, training: Rows, validation: Rows, binner: WoEBinner, rules: Rules) -> None:
        self.training, self.validation = (
            Part(X, binner.outcomes(y, weights, len(X))) for X, y, weights in (training, validation)
        )
        self.binner, self.rules, self.names = binner, rules, list(self.training.frame.columns)
        y, events = training[1], self.training.outcomes.events
        self.classes = y.iloc[[events.argmax(), events.argmin()]].tolist()  # the target's first
        self.outcome = str(y.name), as_text(self.classes[0])
        self.automatic = cache(self._automatic)
        self.find = lru_cache(4096)(self._find)

    def _automatic(self, name: str) -> Bins:
        """The bins that the report's settings give, on the training part."""
        counts = self.binner.count(self.training.frame[name], self.training.outcomes)
        self.training.counters[name, counts.holds, counts.missing_codes] = counts
        return find_bins(counts, self.binner.settings_for(name))

    def _find(self, column: Column, settings: BinSettings) -> Evidence:
        name, holds, codes = column
        if settings.treatment == "interval":
            holds = "numbers"  # which digits kept as text can be
        try:
            self.validation.counts(name, holds, codes)
            counts = self.training.counts(name, holds, codes)
        except DriversError:
            raise DriversError("It holds text, so it can be nominal or ordinal.") from None
        return weigh(counts, find_bins(counts, settings))


def column_of(bins: Bins) -> Column:
    return bins.name, bins.holds, bins.missing_codes
