"""A study's scores by wave, brand or segment, with the differences tested and explained."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.data.codebook import Codebook
from drivers_lib.key_drivers.effects import Effects
from drivers_lib.key_drivers.gaps import explain_gaps
from drivers_lib.key_drivers.grouping import ALL, Groups
from drivers_lib.key_drivers.tallies import Variable, score, tested


@dataclass(frozen=True, repr=False)
class Breakdown(Displayed):
    _overview = "key_drivers.sections.scores:breakdown_overview"

    groups: Groups
    variables: list[Variable]  # the outcome first
    effects: Effects
    codebook: Codebook
    min_base: int
    strict: bool  # whether a hidden score must not follow from the others
    explains: bool  # whether the model can account for the gaps

    @cached_property
    def _tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        design = self.effects.design
        return score(design, self.variables, self.groups, self.min_base, strict=self.strict)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each group and variable, with its `value`, interval and `base`."""
        return self._tables[0]

    @cached_property
    def untested(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The differences and gaps, for a caller that tests a part of them at a time."""
        names, differences = self.groups.names, self._tables[1]
        outcome = differences[differences["variable"] == self.variables[0].name]
        shown = set(zip(outcome["group"], outcome["against"], strict=True))
        pairs = [(a, b) for a, b in self.groups.pairs if (names[a], names[b]) in shown]
        pairs = pairs if self.explains else []
        gaps = explain_gaps(self.effects, self.groups, self.codebook, self.min_base, pairs)
        return differences, gaps

    @cached_property
    def _tested(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return tested(*self.untested)

    @property
    def differences(self) -> pd.DataFrame:
        """A row for each comparison. `verdict` is 1 if clearly better, and -1 if clearly worse."""
        return self._tested[0]

    @property
    def gaps(self) -> pd.DataFrame:
        """Each driver's `contribution` to each difference in the outcome, the largest first."""
        return self._tested[1]

    @property
    def outcome_scores(self) -> pd.DataFrame:
        """The outcome's rows of `scores`, by group, without the whole."""
        table = self.scores[self.scores["variable"] == self.variables[0].name]
        return table[table["group"] != ALL].set_index("group")

    @property
    def outcome_differences(self) -> pd.DataFrame:
        return self.differences[self.differences["variable"] == self.variables[0].name]

    @property
    def people(self) -> int:
        return len(np.unique(self.effects.design.respondents[self.groups.scope]))

    def people_in(self, *names: str) -> int:
        chosen = np.isin(self.groups.codes, [self.groups.names.index(name) for name in names])
        return len(np.unique(self.effects.design.respondents[chosen & self.groups.scope]))

    @property
    def directions(self) -> pd.DataFrame:
        """Variables by groups: 1 or -1 where a score is clearly above or below its counterpart.

        That is the wave before, the brand in focus, or the whole.
        """
        table = self.differences.assign(way=lambda t: np.sign(t["difference"]) * t["clear"])
        if self.groups.focus:
            table = table.assign(group=table["against"], way=-table["way"])
        first = table.drop_duplicates(["variable", "group"])
        return first.pivot(index="variable", columns="group", values="way")

    def between(self, group: str, against: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """One pair's rows of `differences`, by variable, and of `gaps`, by predictor."""
        ours, gaps = (
            table[(table["group"] == group) & (table["against"] == against)]
            for table in (self.differences, self.gaps)
        )
        return ours.set_index("variable", drop=False), gaps.set_index("predictor", drop=False)
