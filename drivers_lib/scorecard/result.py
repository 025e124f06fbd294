"""A scorecard with its samples scored, and every table about it, each computed once."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, StrEnum, auto
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import batch_column, common_values
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.estimate import Estimate, Z
from drivers_lib.data.codes import names_nobody
from drivers_lib.data.labels import Labels
from drivers_lib.data.spec import PERIOD
from drivers_lib.scorecard import validation
from drivers_lib.scorecard.alarms import FALSE_ALARMS, Check, Light
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.bins import BinFile, Bins
from drivers_lib.scorecard.credit import against_woe
from drivers_lib.scorecard.decisions import Fairness, Incumbent
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.ladder import Ladder
from drivers_lib.scorecard.model import FirstTest, Model
from drivers_lib.scorecard.periods import Timeline, by_period
from drivers_lib.scorecard.rows import Sample, joined
from drivers_lib.scorecard.samples import Samples
from drivers_lib.scorecard.settings import Value
from drivers_lib.scorecard.setup import OwnBins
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
    WEAKER = auto()  # on later cases than it was first tested on, by more than chance explains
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
        return self.check.ranking in (Light.AMBER, Light.RED)

    @property
    def first_test(self) -> FirstTest | None:
        """The model's own held-out figures, unless they are the main sample's."""
        tested = self.model.held_out
        return None if self.samples and tested and tested.sample == self.main.name else tested

    @cached_property
    def expected_gini(self) -> Estimate:
        """That of the first test, or else training's, less what fitting that many bins adds."""
        if tested := self.first_test:
            return Estimate.normal(tested.gini, tested.error)
        gini, bins = self.training.gini, sum(v.seen.sum() - 1 for v in self.model.variables)
        return Estimate.normal(
            np.sqrt(max(gini.value**2 - 2 * bins * gini.error**2, 0)), gini.error
        )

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
        scores, scaling = self._outcomes(self.settled, both=False), self.model.scaling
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
        if not (self.is_usable or one_outcome):
            return None
        if not self.can_shift:
            return Forecast(self.calibration["verdict"].iloc[-1])
        check = Check(self._shifts(self.settled), self.expected_gini)
        if check.ratio is None or check.forecast is Light.GREEN:
            return Forecast.IN_LINE
        return Forecast.TOO_LOW if check.ratio.value > 1 else Forecast.TOO_HIGH

    @property
    def missed_grades(self) -> list[str]:
        """Those whose prediction is wrong even allowing for how many grades are tested."""
        grades = self.calibration[:-1]
        tails = np.minimum(grades["p_value"], 1 - grades["p_value"])
        return grades["grade"][tails < LEVEL / len(grades)].tolist()

    @cached_property
    def shifts(self) -> Shifts:
        return self._shifts(self.main)

    def _shifts(self, sample: Judged) -> Shifts:
        """Four tests share half of the false alarms; the periods have the other half."""
        return Shifts(self.model, self.training, sample, self.narrowed, FALSE_ALARMS / 2 / 4)

    @cached_property
    def check(self) -> Check:
        """The main sample's green, amber or red."""
        return Check(self.shifts, self.expected_gini, is_young=bool(self.young))

    @cached_property
    def timeline(self) -> Timeline | None:
        """None without periods."""
        parts = by_period(self.rows)
        if len(parts) < 2 or not self.model.variables:
            return None
        periods = [Judged.of(self.card, part, self.weight_kind) for part in parts]
        trained = [part.name for part in by_period(self.rows[:1])] if self.samples else []
        found = self.model, self.training, periods, trained, self.expected_gini, self.narrowed
        return Timeline(*found)

    @property
    def periods(self) -> pd.DataFrame:
        """Each period's rows, rates, Gini and PSI, with lights on those that were held out."""
        return self.timeline.table if self.timeline else pd.DataFrame()

    @property
    def young(self) -> list[str]:
        """The last periods, if their rate falls away, as that of young loans does."""
        return self.timeline.young if self.timeline else []

    @cached_property
    def settled(self) -> Judged:
        """The rows that predicted rates are judged on: held-out ones, but none that are young."""
        held = self.rows[1:] if self.samples else self.rows
        parts = [
            s.part("", ~s.kept[PERIOD].isin(self.young).to_numpy())
            for s in held
            if PERIOD in s.kept
        ]
        if not (self.young and any(np.isfinite(part.events).any() for part in parts)):
            return self.main
        return Judged.of(self.card, joined("Settled", parts), self.weight_kind)

    @cached_property
    def incumbent(self) -> Incumbent | None:
        """The comparison with `benchmark_score`."""
        if not (self.samples and self.samples.benchmark_score and self.can_rank):
            return None
        shares = self.cutoffs["accepted"] if self.chosen_cutoffs else np.arange(9, 0, -1) / 10
        return Incumbent.of(
            self.samples.benchmark_score, self.main, [s for s in shares if 0 < s < 1]
        )

    @cached_property
    def fairness(self) -> Fairness | None:
        """The screens for the `protected` columns."""
        if not (self.samples and self.samples.protected and self.can_rank):
            return None
        cutoffs = self.cutoffs if self.chosen_cutoffs or self.choices.empty else self.choices
        found = self.model, self.training, self.main, self.settled, self.samples.protected
        return Fairness(*found, cutoffs["cutoff"].tolist(), self.labels)

    @cached_property
    def score_stability(self) -> pd.DataFrame:
        """The PSI of each sample's scores against the training sample's."""
        each = map(self._shifts, self.others)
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

    def _outcomes(self, sample: Judged | None = None, *, both: bool = True) -> validation.Scores:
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
