"""The verdicts on a scored scorecard: fit for use or not, over time, and in its decisions."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.core.estimate import Estimate, Z
from drivers_lib.data.spec import PERIOD
from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.alarms import FALSE_ALARMS, Check, Light
from drivers_lib.scorecard.decisions import Fairness, Incumbent
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.model import FirstTest
from drivers_lib.scorecard.periods import Timeline, by_period
from drivers_lib.scorecard.rows import joined
from drivers_lib.scorecard.scored import ScoredSamples, band_labels
from drivers_lib.scorecard.stability import Shifts

LEVEL = 0.05  # of the Jeffreys test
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
class Validation(ScoredSamples, Displayed):
    """What `validate` or `monitor` found. Its tables are DataFrames.

    >>> from drivers_lib import scorecard
    >>> scorecard.example().performance["sample"].tolist()
    ['Training', 'Hold-out']
    """

    _overview = "scorecard.sections.summary:of_result"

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
        honest = np.sqrt(max(gini.value**2 - 2 * bins * gini.error**2, 0))
        return Estimate.normal(honest, gini.error)

    @property
    def can_shift(self) -> bool:
        """A random hold-out is like the training sample by design."""
        return bool(self.model.variables and self.others) and not self.main.random

    @cached_property
    def cutoffs(self) -> pd.DataFrame:
        """What accepting every score from each cut-off upwards would do."""
        cutoffs = sorted(set(self.chosen_cutoffs)) or self.training.everyone.cuts(10)
        table = metrics.cutoff_table(self._outcomes(self.settled), cutoffs)
        return table.assign(probability=self.model.scaling.probability(np.array(cutoffs)))

    @cached_property
    def choices(self) -> pd.DataFrame:
        """Up to three `cutoffs` that do better than chance, if the scorecard is fit for use."""
        if not self.is_usable:
            return pd.DataFrame()
        table, known = self.cutoffs, self.settled.known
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
        grades = metrics.calibration(scores, scaling, cuts)[::-1]
        grades = grades.assign(grade=(len(cuts) + 1 - grades.index).astype(str))
        overall = metrics.calibration(scores, scaling, []).assign(grade="All", band="")
        table = pd.concat([grades.assign(band=band_labels(cuts)), overall], ignore_index=True)
        cases = [table["p_value"] < LEVEL, table["p_value"] > 1 - LEVEL]
        misses = [Forecast.TOO_LOW, Forecast.TOO_HIGH]
        return table.assign(verdict=np.select(cases, misses, Forecast.IN_LINE))

    @cached_property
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
        if self.samples:  # its indeterminate rows are in no sample
            return Timeline(*found, self.samples.undecided)
        shares = {p.name: np.isnan(p.events).mean() for p in parts}
        return Timeline(*found, {name: share for name, share in shares.items() if share < 1})

    @property
    def periods(self) -> pd.DataFrame:
        """Each period's rows, rates, Gini and PSI, with lights on those that were held out."""
        return self.timeline.table if self.timeline else pd.DataFrame()

    @property
    def young(self) -> list[str]:
        """The last periods, if their outcomes seem to be still coming in."""
        return self.timeline.young if self.timeline else []

    @cached_property
    def settled(self) -> Judged:
        """The rows behind any rate that is quoted: held-out ones, but none that are young."""
        held = self.rows[1:] if self.samples else self.rows
        parts = [
            s.part("", ~s.kept[PERIOD].isin(self.young).to_numpy())
            for s in held
            if PERIOD in s.kept
        ]
        parts = [part for part in parts if len(part.X)]
        if not (self.young and {0, 1} <= {event for p in parts for event in np.unique(p.events)}):
            return self.main
        return Judged.of(self.card, joined("Settled", parts), self.weight_kind)

    @cached_property
    def incumbent(self) -> Incumbent | None:
        """The comparison with `benchmark_score`."""
        if not (self.samples and self.samples.benchmark_score and self.can_rank):
            return None
        shares = [share for share in self.cutoffs["accepted"].unique() if 0 < share < 1]
        column = self.samples.benchmark_score
        return Incumbent.of(column, self.training, self.main, self.settled, shares)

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
