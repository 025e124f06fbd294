"""How far a sample's scores and variables have moved from the training sample's."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.model import Characteristic, Model
from drivers_lib.scorecard.stability import Shift, shift
from drivers_lib.scorecard.validation import Scores


@dataclass(frozen=True)
class Shifts:
    model: Model
    before: Judged
    after: Judged
    narrowed: tuple[str, ...]  # set aside, since a filter made them differ

    @cached_property
    def compared(self) -> dict[str, Characteristic]:
        """With missing values apart, so that a rise in them can't hide inside a regular bin."""
        variables = (v for v in self.model.variables if v.name not in self.narrowed)
        return {variable.name: variable.with_missing_apart() for variable in variables}

    @cached_property
    def scores(self) -> Scores:
        """The sample's, with the points of each narrowed variable spread as in training."""
        narrowed = [v.with_missing_apart() for v in self.model.variables if v.name in self.narrowed]
        scores, X = self.after.everyone, self.after.X
        values = scores.values - sum(v.points[v.bins.assign(X[v.name])] for v in narrowed)
        weights = scores.weights
        for variable in narrowed:
            values, places = np.unique(values.round(2), return_inverse=True)
            sizes = self.before.bin_sizes(variable.name)
            weights = np.outer(np.bincount(places, weights), sizes / sizes.sum()).ravel()
            values = np.add.outer(values, variable.points).ravel()
        return Scores.of(values, np.full(len(values), np.nan), weights)

    @cached_property
    def cuts(self) -> list[float]:
        """Ten bands of whole scores, which are what a saved model knows of its training rows."""
        return _whole(self.before.everyone).cuts(10)

    @cached_property
    def of_score(self) -> Shift:
        both = map(_whole, (self.before.everyone, self.scores))
        return self._shift(*(scores.in_bands(self.cuts, scores.weights) for scores in both))

    @cached_property
    def variables(self) -> pd.DataFrame:
        """By falling PSI. The largest move is in a bin that is not thin."""
        rows = []
        for name, variable in self.compared.items():
            moved, thin = self._of_bins(variable)
            moves = moved.after - moved.before
            top = int(np.where(thin, -1, np.abs(moves).round(12)).argmax())
            rows.append(
                {
                    "variable": name,
                    "label": variable.label,
                    **moved.as_fields(),
                    "shifted": moved.matters,
                    "points": moves @ variable.points,
                    "largest_move": top,
                    "missing_in_training": moved.before[variable.bins.missing],
                    "missing": moved.after[variable.bins.missing],
                    "unseen": self.after.counts[name][~variable.seen].sum(),
                }
            )
        table = pd.DataFrame(rows)
        return table.sort_values("psi", ascending=False, kind="stable") if rows else table

    @cached_property
    def bins(self) -> pd.DataFrame:
        """Every bin that holds anyone and is not thin, indexed by its number in its variable."""
        tables = []
        for name, variable in self.compared.items():
            moved, thin = self._of_bins(variable)
            table = pd.DataFrame({"bin": variable.bins.labels()})
            table = table.assign(variable=name, label=variable.label, psi=moved.parts)
            for field, sample in (("training_rate", self.before), ("rate", self.after)):
                others, targets = (sample.counts[name][:, :2] * sample.factors).T
                table[field] = pd.Series(targets) / (others + targets)
            table = table.assign(training_share=moved.before, share=moved.after)
            tables.append(table[(moved.before + moved.after > 0) & ~thin])
        return pd.concat(tables) if tables else pd.DataFrame()

    def of_variable(self, name: str) -> Shift:
        return self._shift(self.before.bin_sizes(name), self.after.bin_sizes(name))

    def _of_bins(self, variable: Characteristic) -> tuple[Shift, np.ndarray]:
        """And flags on the bins whose figures, in either sample, would be those of a few people."""
        return self.of_variable(variable.name), variable.thin | self.after.thin(variable.bins)

    def _shift(self, before: np.ndarray, after: np.ndarray) -> Shift:
        return shift(before, after, (self.before.everyone.size, self.after.everyone.size))


def _whole(scores: Scores) -> Scores:
    return replace(scores, values=scores.values.round())
