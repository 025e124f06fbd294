"""A scorecard with its samples scored, and every table about it, each computed once."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, StrEnum, auto
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from drivers_lib.core.bundle import example_data
from drivers_lib.core.disclosure import batch_column, common_values
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.estimate import Z
from drivers_lib.data.codes import names_nobody
from drivers_lib.data.labels import Labels
from drivers_lib.data.study import load_study
from drivers_lib.scorecard import validation
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.bins import BinFile, Bins
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.rows import events_of, rows_of
from drivers_lib.scorecard.samples import Samples, split
from drivers_lib.scorecard.settings import Value
from drivers_lib.scorecard.setup import OwnBins, fit
from drivers_lib.scorecard.stability import Shifts
from drivers_lib.scorecard.values import key

MOST_GRADES = 30
LEVEL = 0.05  # of the Jeffreys test
GRID = np.linspace(0, 1, 201)
OFFERED = (0.7, 0.9, 0.5)  # the shares accepted by the cut-offs that are put to the reader


class Forecast(StrEnum):
    TOO_LOW = "too low"
    TOO_HIGH = "too high"
    IN_LINE = "in line"


class Fitness(Enum):
    """What the data say of a scorecard's use. The first that applies is the one."""

    NO_VARIABLES = auto()
    LEAKY = auto()  # one of its variables all but gives the outcome away
    UNJUDGED = auto()  # the rows lack one or both of the outcomes
    BACKWARDS = auto()
    CHANCE = auto()
    UNTESTED = auto()  # no rows were held out
    WEAKER = auto()  # on other cases than training's, by more than chance explains
    SOUND = auto()


@dataclass(frozen=True, repr=False)
class Validation(Displayed):
    """What `validate` or `monitor` found. Its tables are DataFrames.

    >>> from drivers_lib import scorecard
    >>> scorecard.example().performance["sample"].tolist()
    ['Training', 'Hold-out']
    """

    _overview = "scorecard.sections.summary:of_result"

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
    def fitness(self) -> Fitness:
        if not self.model.variables:
            return Fitness.NO_VARIABLES
        if any(each.leak and each.selected for each in self.model.selection):
            return Fitness.LEAKY
        if not self.can_rank:
            return Fitness.UNJUDGED
        if (gini := self.main.gini).low <= 0:
            return Fitness.BACKWARDS if gini.high < 0 else Fitness.CHANCE
        if not self.others:
            return Fitness.UNTESTED
        # In a random hold-out, a fall shows only that the training rows flatter it.
        return Fitness.WEAKER if self.can_shift and self.has_weakened else Fitness.SOUND

    @property
    def is_usable(self) -> bool:
        return self.fitness in (Fitness.WEAKER, Fitness.SOUND)

    @property
    def has_weakened(self) -> bool:
        """Whether Gini is below training's by more than chance explains."""
        before, after = self.training.gini, self.main.gini
        by_chance = np.hypot(before.value - before.low, after.high - after.value)
        # The training sample's Gini also ranks by any narrowed variables.
        return not self.narrowed and bool(before.value - after.value > by_chance)

    @property
    def can_shift(self) -> bool:
        """A random hold-out is like the training sample by design."""
        return bool(self.model.variables and self.others) and not self.main.random

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """Each sample's count, targets and mean score."""
        return pd.DataFrame([sample.totals() for sample in (self.training, *self.others)])

    @cached_property
    def performance(self) -> pd.DataFrame:
        """AUC, Gini and KS with their 95% intervals, for each sample that has both outcomes."""
        return pd.DataFrame(
            {"sample": sample.name}
            | validation.as_fields("auc", validation.auc(sample.known))
            | validation.as_fields("gini", sample.gini)
            | validation.as_fields("ks", validation.ks(sample.known))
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
        return validation.gains(self._outcomes(), cuts).assign(band=band_labels(cuts))

    @cached_property
    def cutoffs(self) -> pd.DataFrame:
        """What accepting every score from each cut-off upwards would do."""
        cutoffs = sorted(set(self.chosen_cutoffs)) or self.training.everyone.cuts(10)
        table = validation.cutoff_table(self._outcomes(), cutoffs)
        return table.assign(probability=self.model.scaling.probability(np.array(cutoffs)))

    @cached_property
    def choices(self) -> pd.DataFrame:
        """Up to three `cutoffs` that do better than chance, if the scorecard is fit for use."""
        if not self.is_usable:
            return pd.DataFrame()
        table, known = self.cutoffs, self.main.known
        errors = np.array([known.standard_error(1.0 * (known.values < c)) for c in table["cutoff"]])
        gaps = table["targets_rejected"] - table["non_targets_rejected"]
        # Cut-offs that accept the same cases are one choice.
        left = table.loc[gaps > Z * errors, "accepted"].drop_duplicates()
        picked: list[Hashable] = []
        for share in OFFERED[: len(left)]:
            picked.append((left.drop(picked) - share).abs().idxmin())
        return table[table.index.isin(picked)]

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Predicted and observed rates: the best grade first, and all of them together last."""
        scores, scaling = self._outcomes(both=False), self.model.scaling
        cuts = self.model.grade_starts(self.grades)
        grades = validation.calibration(scores, scaling, cuts)[::-1]
        grades = grades.assign(grade=(len(cuts) + 1 - grades.index).astype(str))
        overall = validation.calibration(scores, scaling, []).assign(grade="All", band="")
        table = pd.concat([grades.assign(band=band_labels(cuts)), overall], ignore_index=True)
        cases = [table["p_value"] < LEVEL, table["p_value"] > 1 - LEVEL]
        misses = [Forecast.TOO_LOW, Forecast.TOO_HIGH]
        return table.assign(verdict=np.select(cases, misses, Forecast.IN_LINE))

    @property
    def forecast(self) -> Forecast | None:
        """Whether the overall rate comes true. None where that says nothing of the scorecard."""
        one_outcome = self.fitness is Fitness.UNJUDGED and len(self.main.known.values)
        if self.is_usable or one_outcome:
            return Forecast(self.calibration["verdict"].iloc[-1])
        return None

    @property
    def missed_grades(self) -> list[str]:
        """Those whose prediction is wrong even allowing for how many grades are tested."""
        grades = self.calibration[:-1]
        tails = np.minimum(grades["p_value"], 1 - grades["p_value"])
        return grades["grade"][tails < LEVEL / len(grades)].tolist()

    @cached_property
    def shifts(self) -> Shifts:
        return Shifts(self.model, self.training, self.main, self.narrowed)

    @cached_property
    def score_stability(self) -> pd.DataFrame:
        """The PSI of each sample's scores against the training sample's."""
        each = (Shifts(self.model, self.training, other, self.narrowed) for other in self.others)
        return pd.DataFrame({"sample": s.after.name} | s.of_score.as_fields() for s in each)

    @property
    def variable_stability(self) -> pd.DataFrame:
        """Each variable's PSI, its effect on the mean score, and its missing and unseen values."""
        return self.shifts.variables

    @property
    def bin_stability(self) -> pd.DataFrame:
        """Each bin's share and target rate, in training and now."""
        return self.shifts.bins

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

    def _outcomes(self, *, both: bool = True) -> validation.Scores:
        known = self.main.known
        if not len(known.values) or (both and not known.has_both_outcomes):
            raise DriversError("The data lack one or both of the outcomes, which this table needs.")
        return known


def validate(
    card: Scorecard,
    data: Samples | pd.DataFrame,
    y: str | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    weight_kind: str | None = None,
    grades: int | Sequence[float] | None = None,
    cutoffs: Sequence[float] = (),
) -> Validation:
    """Judge a scorecard on the samples that it was fitted with, or on a DataFrame of held-out rows.

    For a DataFrame, `y` is the outcomes or their column, by default the model's target; and
    `weight_kind` and `grades` are by default those of the fit.

    >>> from drivers_lib import scorecard
    >>> card, rows = scorecard.example().card, scorecard.example().samples.main
    >>> scorecard.validate(card, rows.X, rows.y, cutoffs=[500, 520]).cutoffs["cutoff"].tolist()
    [500, 520]
    """
    check_is_fitted(card)
    model, grades = card.model_, card.grades if grades is None else grades
    if not isinstance(data, Samples):
        main = Judged.of(card, rows_of(model, data, y, sample_weight, "Hold-out"), weight_kind)
        if not main.known.has_both_outcomes:
            raise DriversError("validate needs both outcomes in y. Without them, use monitor.")
        origin = "The training sample's figures come from the model."
        training = Judged.of_training(model)
        return Validation(card, training, (main,), main, grades, cutoffs, origin=origin)
    if y is not None or sample_weight is not None or weight_kind:
        raise DriversError("Samples have their own y, sample_weight and weight_kind.")
    if (events_of(data.training.y, model.classes, "The study") != data.training.events).any():
        raise DriversError(f"Split the samples with target_category={model.target_category!r}.")
    judged = {s: Judged.of(card, s, data.weight_kind) for s in (data.training, *data.held_out)}
    (training, *others), main = judged.values(), judged[data.main or data.training]
    found = card, training, tuple(others), main, grades, cutoffs
    study = data.study
    rules = tuple(f"{study.label(c)} is {rule}" for c, rule in study.account.conditions.items())
    return Validation(
        *found, origin=data.origin, labels=study.labels, samples=data, conditions=rules
    )


@cache
def example() -> Validation:
    """A result to try things on: five predictors of the German credit data.

    >>> from drivers_lib import scorecard
    >>> scorecard.example().sizes["count"].tolist()
    [700.0, 300.0]
    """
    predictors = ["checking_account", "duration", "credit_history", "savings", "residence"]
    study = load_study(example_data("german_credit.csv.gz"), "risk", predictors, ratings=False)
    samples = split(study, "bad")
    return validate(fit(Scorecard(), samples), samples)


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
