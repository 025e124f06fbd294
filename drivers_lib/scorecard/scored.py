"""A scorecard with its samples scored, and the tables that measure it, each computed once."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import batch_column, common_values
from drivers_lib.core.errors import DriversError
from drivers_lib.data.codes import names_nobody
from drivers_lib.data.labels import Labels
from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.against_woe import against_woe
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.bins import BinFile, Bins
from drivers_lib.scorecard.clients import OwnBins
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.ladder import Ladder
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.rows import Sample
from drivers_lib.scorecard.samples import Samples
from drivers_lib.scorecard.settings import Value
from drivers_lib.scorecard.values import key

MOST_GRADES = 30
GRID = np.linspace(0, 1, 201)


@dataclass(frozen=True, repr=False)
class ScoredSamples:
    """It measures, and passes no verdict."""

    card: Scorecard
    training: Judged
    others: tuple[Judged, ...]  # held out, or monitored
    main: Judged  # the sample that the detail is about: training, if there is no other
    grades: int | Sequence[float]
    chosen_cutoffs: Sequence[float]
    _: KW_ONLY
    origin: str  # where the samples came from, in words
    labels: Labels = field(default_factory=lambda: Labels({}, {}))
    samples: Samples | None = None  # without them, the training figures are the model's own
    monitoring: bool = False
    conditions: tuple[str, ...] = ()  # of the filter that chose the rows, in words
    narrowed: tuple[str, ...] = ()  # by that filter, in the monitored rows but not in training
    rows: tuple[Sample, ...] = ()  # any that may have periods, each row once
    weight_kind: str | None = None

    def __post_init__(self) -> None:
        wanted = self.grades if isinstance(self.grades, int) else len(set(self.grades)) + 1
        if not 2 <= wanted <= MOST_GRADES:
            raise DriversError(f"grades must make 2 to {MOST_GRADES} grades, not {wanted}.")

    @property
    def model(self) -> Model:
        return self.card.model_

    @property
    def developed(self) -> bool:
        """Whether the training rows and every candidate's bins are at hand."""
        return self.samples is not None and hasattr(self.card, "binner_")

    @property
    def binner(self) -> WoEBinner:
        if not self.developed:
            raise DriversError("This needs validate(card, samples), with a card that was fitted.")
        return self.card.binner_

    @property
    def filtered(self) -> bool:
        """Whether a model of everyone is shown for only some rows, such as one client's."""
        return self.samples is None and bool(self.conditions or batch_column())

    @property
    def can_rank(self) -> bool:
        return bool(self.model.variables) and self.main.known.has_both_outcomes

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """Each sample's count, targets and mean score."""
        return pd.DataFrame([sample.totals() for sample in (self.training, *self.others)])

    @cached_property
    def performance(self) -> pd.DataFrame:
        """AUC, Gini and KS with their 95% intervals, for each sample that has both outcomes."""
        return pd.DataFrame(
            {"sample": sample.name}
            | metrics.as_fields("auc", metrics.auc(sample.known))
            | metrics.as_fields("gini", sample.gini)
            | metrics.as_fields("ks", metrics.ks(sample.known))
            for sample in (self.training, *self.others)
            if sample.known.has_both_outcomes
        )

    @cached_property
    def roc(self) -> pd.DataFrame:
        """The share of targets below a cut-off, by that of non-targets."""
        curves = {self.training.name: self.training.known, self.main.name: self._outcomes()}
        return pd.DataFrame({name: _on_grid(*each.curves) for name, each in curves.items()}, GRID)

    @cached_property
    def gains_curve(self) -> pd.Series:
        """The share of targets below a cut-off, by that of all cases."""
        (others, targets), rate = self._outcomes().curves, self.main.known.rate
        return pd.Series(_on_grid(rate * targets + (1 - rate) * others, targets), GRID)

    @cached_property
    def fifths(self) -> np.ndarray:
        """Each fifth's share of the targets, from the lowest scores up. Ties are shared out."""
        return np.diff(np.interp(np.linspace(0, 1, 6), GRID, self.gains_curve))

    @cached_property
    def gains(self) -> pd.DataFrame:
        """Rates and lift in bands that hold about equal shares of the training sample."""
        cuts = self.training.everyone.cuts(10)
        return metrics.gains(self._outcomes(), cuts).assign(band=band_labels(cuts))

    @cached_property
    def points(self) -> pd.DataFrame:
        """Every bin's points, with those of training's figures that may be shown."""
        table = shown_points(self.model)
        # Training's figures for a narrowed variable are other clients' too.
        for variable in (v for v in self.model.variables if v.name in self.narrowed):
            rows = table["variable"] == variable.name
            table.loc[rows, ["non_targets", "targets", "woe", "count", "rate"]] = np.nan
            own = table["number"].isin(variable.bins.assign(self.main.X[variable.name]))
            table = table[own | ~rows].copy()
        return table

    @cached_property
    def ladder(self) -> pd.DataFrame:
        """The main sample's Gini with each further variable, beyond `max_variables` too."""
        if not (self.developed and self.can_rank):
            return pd.DataFrame()
        ladder = Ladder(self.card.unlimited_, self.training.X, self.training.sampled.weights)
        known = self.main.known
        return ladder.ginis(self.model.names, self.main.X, known.events, known.weights)

    @cached_property
    def against_woe(self) -> pd.DataFrame:
        """The bins whose points run against their WoE, and the variable that takes the credit."""
        return against_woe(self.model, self.training.X, self.training.sampled.weights)

    @cached_property
    def bin_file(self) -> tuple[str, list[str]] | None:
        """The name of the bin file, if one was used, and the variables in it."""
        given = self.binner.bins
        path = given.source if isinstance(given, OwnBins) else given
        if not isinstance(path, str | Path):
            return None
        return Path(path).name, [bins.name for bins in BinFile.load(path).variables]

    def hidden(self, bins: Bins) -> set[Value]:
        """The categories that are rare, or other clients', and so are not to be named."""
        listed = [value for group in bins.groups or () for value in group]
        listed += [special.code for special in bins.special if not names_nobody(special.code)]
        # A saved model's names are no secret from whoever has the whole file.
        if not listed or not (self.samples or self.filtered):
            return set()
        own = self.training if self.samples else self.main
        common = set(map(key, common_values(own.X[bins.name], own.people).index))
        return {value for value in listed if key(value) not in common}

    def label(self, column: str) -> str:
        return self.model.labels.get(column, column)

    def _outcomes(self, sample: Judged | None = None, *, both: bool = True) -> metrics.Scores:
        known = (sample or self.main).known
        if not len(known.values) or (both and not known.has_both_outcomes):
            raise DriversError("The data lack one or both of the outcomes, which this table needs.")
        return known


def shown_points(model: Model) -> pd.DataFrame:
    """The model's points, without the counts of bins that few people fell in."""
    table, thin = model.points_table(), {v.name: v.thin for v in model.variables}
    few = [thin[name][number] for name, number in table[["variable", "number"]].to_numpy()]
    table.loc[np.array(few, dtype=bool), ["non_targets", "targets"]] = np.nan
    count = table["non_targets"] + table["targets"]
    return table.assign(count=count, rate=table["targets"] / count)


def band_labels(cuts: Sequence[float]) -> pd.Series:
    return pd.Series(Bins(name="score", cuts=tuple(cuts)).labels()[: len(cuts) + 1])


def _on_grid(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.r_[0, np.interp(GRID[1:], x, y)]
