"""What the client asks, beyond what matters, and which rows answer each question."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.data.study import Study
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.grouping import Groups, coded
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.tallies import SMALL

MOST_WAVES_APART = 4  # more are compared as an earlier half and a later one


@dataclass(frozen=True)
class Questions:
    """The columns are among those that the study keeps. Rows are those of the design."""

    study: Study
    design: Design
    metric: Metric
    ratings: Measure  # how the drivers' ratings are scored
    segment: str | None
    time: str | None
    brand: str | None
    brand_in_focus: object  # a value of `brand`, or None
    within: list[str]  # the controls that were added: importance is within brands and waves
    stated_base: int | None

    @property
    def min_base(self) -> int:
        return self.stated_base or FEWEST_PEOPLE

    @property
    def everyone(self) -> np.ndarray:
        return np.ones(len(self.design.weights), bool)

    @cached_property
    def in_focus(self) -> np.ndarray:
        if self.brand is None or self.brand_in_focus is None:
            return self.everyone
        chosen = (self.study.kept[self.brand] == self.brand_in_focus).to_numpy()
        return chosen[self.design.positions]

    @property
    def in_latest(self) -> np.ndarray:
        return self.everyone if self.waves is None else self.waves.codes == self._full_waves[-1]

    @cached_property
    def waves(self) -> Groups | None:
        """Each wave against the one before, and the latest against the first too."""
        if self.time is None or len(full := self._full_waves) < 2:
            return None
        pairs = list(zip(full[1:], full, strict=False))
        overall = [(full[-1], full[0])] if len(full) > 2 else []
        found = self._coded(self.time)
        return Groups(self.time, *found, self.in_focus, [*pairs, *overall], [pairs[-1], *overall])

    @cached_property
    def brands(self) -> Groups | None:
        """The brand in focus against each rival, or else each brand against them all."""
        if self.brand is None:
            return None
        codes, names = self._coded(self.brand)
        if self.brand_in_focus is None:
            return Groups.against_the_whole(self.brand, codes, names, self.in_latest)
        focus = int(codes[self.in_focus][0])
        pairs = [(focus, rival) for rival in range(len(names) - 1) if rival != focus]
        return Groups(self.brand, codes, names, self.in_latest, pairs, pairs, names[focus])

    @cached_property
    def segments(self) -> Groups | None:
        if self.segment is None or self.segment in (self.time, self.brand):
            return None
        scope = self.in_focus & self.in_latest
        return Groups.against_the_whole(self.segment, *self._coded(self.segment), scope)

    @property
    def spans(self) -> pd.Series | None:
        """For each row of the study, the stretch of waves whose shares it counts toward."""
        if self.waves is None:
            return None
        full, names = self._full_waves, self.waves.names
        parts = np.array_split(full, len(full) if len(full) <= MOST_WAVES_APART else 2)
        spans = [" to ".join(dict.fromkeys([names[part[0]], names[part[-1]]])) for part in parts]
        places = np.full(len(self.study.X), -1)
        for place, part in enumerate(parts):
            places[self.design.positions[np.isin(self.waves.codes, part)]] = place
        return pd.Series(pd.Categorical.from_codes(places, pd.Index(spans)))

    @cached_property
    def _full_waves(self) -> list[int]:
        """A period that the fieldwork barely touched is compared with no other."""
        codes = self._coded(str(self.time))[0]
        own = self.in_focus & (codes >= 0)
        people = pd.Series(self.design.respondents[own]).groupby(codes[own]).nunique()
        return people.index[people >= max(self.min_base, min(SMALL, people.median() / 2))].tolist()

    def _coded(self, column: str) -> tuple[np.ndarray, list[str]]:
        return coded(self.study, column, self.design.positions)
