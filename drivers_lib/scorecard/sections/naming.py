"""What a scorecard's report says about categories, under the rules of `core.disclosure`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE, common_values
from drivers_lib.data.codes import names_nobody
from drivers_lib.data.labels import Labels
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.settings import Value
from drivers_lib.show.numbers import count

MOST_LISTED = 12


@dataclass(frozen=True)
class Naming:
    labels: Labels
    X: pd.DataFrame  # the report's own rows
    people: np.ndarray | None  # in each row, if not one
    names_all: bool = False  # for a saved model on a whole file, whose names are no secret

    def bins(self, bins: Bins, most: int | None = MOST_LISTED) -> list[str]:
        """Each bin's name, in which rare categories and other clients' are only counted."""
        hidden = self.hidden(bins)
        return bins.labels(lambda group: self._group(bins, group, hidden, most))

    def for_scoring(self, bins: Bins) -> list[str]:
        """Each bin's name with every category, so that a reader can score any case."""
        return bins.labels(lambda group: self._group(bins, group, set(), None))

    def hidden(self, bins: Bins) -> set[Value]:
        listed = [value for group in bins.groups or () for value in group]
        listed += [special.code for special in bins.special if not names_nobody(special.code)]
        if self.names_all or not listed:
            return set()
        common = set(map(raw.key, common_values(self.X[bins.name], self.people).index))
        return {value for value in listed if raw.key(value) not in common}

    def thin(self, bins: Bins) -> np.ndarray:
        """Flags the bins of categories whose counts would be those of a few people."""
        return bins.thin(self.X[bins.name], self.people)

    def _group(
        self, bins: Bins, group: Sequence[Value], hidden: set[Value], most: int | None
    ) -> str:
        named = [self.labels.of_value(bins.name, v) for v in group if v not in hidden]
        if most and len(named) > most:
            named = named[: most - 2]
        words = raw.joined(named)
        if not (others := len(group) - len(named)):
            return words
        if named:
            return f"{words} and {count(others, 'other')}"
        return f"{count(others, 'category', 'categories')} of under {FEWEST_PEOPLE} cases here"
