"""A scorecard period by period: its figures, the young loans, and whether bins keep their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.estimate import Estimate
from drivers_lib.data.spec import PERIOD
from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.alarms import FALSE_ALARMS, Check
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.rows import Sample, joined
from drivers_lib.scorecard.stability import Shifts

FALLEN = 0.9  # of the usual ratio of observed to predicted rates
FALLEN_AWAY = 0.75  # in the last period
MORE_UNDECIDED = 0.2  # than the earlier periods' share
CLEAR = 2.5  # standard errors


def by_period(samples: Sequence[Sample]) -> list[Sample]:
    """Each period's rows, from all the samples. One of a few people is left out."""
    parts: dict[str, list[Sample]] = {}
    for sample in (sample for sample in samples if PERIOD in sample.kept):
        periods = sample.kept[PERIOD]
        for name in periods.cat.categories:
            # A later sample's periods come last, whatever the earlier ones listed.
            found = parts.pop(name, []) if sample.dated or sample.later else parts.get(name, [])
            parts[name] = [*found, sample.part(name, (periods == name).to_numpy())]
    filled = {name: [part for part in each if len(part.X)] for name, each in parts.items()}
    whole = (joined(name, each) for name, each in filled.items() if each)
    return [each for each in whole if len(each.X) >= FEWEST_PEOPLE]


@dataclass(frozen=True)
class Timeline:
    model: Model
    training: Judged
    periods: Sequence[Judged]  # in order
    trained: Sequence[str]  # the periods that hold training rows
    expected_gini: Estimate
    narrowed: tuple[str, ...]
    undecided: Mapping[str, float]  # by period, the share of its cases that have no outcome yet

    @cached_property
    def checks(self) -> dict[str, Check]:
        """All periods share half of the false alarms; the rows as a whole have the other half."""
        level = FALSE_ALARMS / 2 / max(len(self.periods) - len(self.trained), 1)
        return {
            each.name: Check(
                Shifts(self.model, self.training, each, self.narrowed, level / 4),
                self.expected_gini,
                each.name in self.young,
            )
            for each in self.periods
        }

    @cached_property
    def young(self) -> list[str]:
        return max(self.fallen, self.pending, key=len)

    @cached_property
    def pending(self) -> list[str]:
        """The last periods, if so many cases are undecided that the rest are no fair sample."""
        names = [each.name for each in self.periods if each.name in self.undecided]
        if len(names) < 2:
            return []
        usual = np.median([self.undecided[name] for name in names[: len(names) // 2]])
        settled = (
            k for k, name in enumerate(names) if self.undecided[name] <= usual + MORE_UNDECIDED
        )
        return names[max(settled) + 1 :]

    @cached_property
    def fallen(self) -> list[str]:
        """The last periods, if their rate falls away from what the scores and the others say."""
        known = [each for each in self.periods if len(each.known.values)]
        rates = [each.known.rate for each in known]
        # A rate that holds while the scores fall is a forecast that has failed.
        if len(known) < 2 or rates[-1] > FALLEN * np.median(rates[: len(rates) // 2]):
            return []
        ratios = [metrics.rate_ratio(each.known, self.model.scaling) for each in known]
        usual = np.median([ratio.value for ratio in ratios[: len(ratios) // 2]])
        young: list[str] = []
        for each, ratio in reversed(list(zip(known, ratios, strict=True))):
            limit = FALLEN if young else FALLEN_AWAY
            if ratio.value > min(limit * usual, usual - CLEAR * ratio.error):
                break
            young.insert(0, each.name)
        return young

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = []
        for each in self.periods:
            held_out, check = each.name not in self.trained, self.checks[each.name]
            row = {"period": each.name, "held_out": held_out, "rows": len(each.X)}
            rows.append(row | check.figures() | (check.lights() if held_out else {"light": ""}))
        return pd.DataFrame(rows)

    @cached_property
    def reversals(self) -> pd.DataFrame:
        """Each variable's clearest pair of bins that has swapped its order in a period, if any.

        Only pairs that clearly differ in training count, and the test allows for their number.
        """
        found, tests = [], 0
        for variable in self.model.variables:
            ordered = _differences(self.training, variable.name) > CLEAR
            ordered &= ~np.logical_or.outer(variable.thin, variable.thin)
            for each in self.periods:
                z = np.where(ordered, _differences(each, variable.name), 0)
                worse, better = np.unravel_index(z.argmin(), z.shape)
                found.append((variable.name, each.name, int(worse), int(better), z.min()))
                tests += ordered.sum()
        table = pd.DataFrame(found, columns=["variable", "period", "worse", "better", "z"])
        return table[table["z"] < ndtri(FALSE_ALARMS / max(tests, 1))]


def _differences(sample: Judged, variable: str) -> np.ndarray:
    """For each pair of bins, by how many standard errors the first one's rate is higher."""
    counts = sample.counts[variable][:, :2]
    if sample.known.has_both_outcomes and len(sample.X):  # each class is worth its effective size
        sizes = [sample.known.part(sample.known.events == outcome).size for outcome in (0, 1)]
        counts = counts * sizes / counts.sum(axis=0)
    size, targets = counts.sum(axis=1).clip(1e-9), counts[:, 1]
    pooled = np.add.outer(targets, targets) / np.add.outer(size, size)
    variance = pooled * (1 - pooled) * np.add.outer(1 / size, 1 / size)
    return np.subtract.outer(targets / size, targets / size) / np.sqrt(variance.clip(1e-12))
