"""Green, amber or red, for rows set against those that a scorecard was built and tested on.

A light changes only for a difference that both matters and is beyond chance.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtri

from drivers_lib.core.estimate import Estimate
from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.stability import LARGE, MODERATE, Shifts

FALSE_ALARMS = 0.05  # how often a stable population may raise any, over all periods and tests
GINI_FALLS = (0.1, 0.2)  # for amber and red, as shares of the expected Gini
RATE_RATIOS = (1.1, 1.3)  # of the observed rate to the predicted one, either way
MOST_NAMED = 3


class Light(StrEnum):
    GREEN = "green"
    AMBER = "amber"
    RED = "red"


def worst(*lights: Light | None) -> Light:
    return max(filter(None, lights), key=list(Light).index, default=Light.GREEN)


def _light(is_real: bool, size: float, limits: tuple[float, float]) -> Light:
    return list(Light)[int(np.searchsorted(limits, size, "right"))] if is_real else Light.GREEN


@dataclass(frozen=True)
class Check:
    """Four tests, each at the level of `shifts`: score, variables, Gini and the rate."""

    shifts: Shifts
    expected_gini: Estimate
    is_young: bool = False  # its outcomes are still coming in

    @cached_property
    def stability(self) -> Light:
        score, variables = self.shifts.of_score, self.shifts.variables
        moved = _light(score.matters, score.psi, (MODERATE, LARGE))
        return worst(moved, Light.AMBER if len(variables) and variables["shifted"].any() else None)

    @cached_property
    def ranking(self) -> Light | None:
        """None without both outcomes, or if a filter has taken some of the ranking away."""
        sample, expected = self.shifts.after, self.expected_gini
        if self.shifts.narrowed or not sample.known.has_both_outcomes:
            return None
        fall = expected.value - sample.gini.value
        error = np.hypot(expected.error, max(sample.gini.error, self._least_error))
        is_real = fall > -ndtri(self.shifts.level) * error
        return _light(is_real, fall / max(expected.value, 1e-9), GINI_FALLS)

    @property
    def _least_error(self) -> float:
        """A handful of cases can give DeLong's error as almost nothing."""
        size = self.shifts.after.known.rarer_size
        return float(np.sqrt((1 - self.expected_gini.value**2) / 4 / size))

    @cached_property
    def ratio(self) -> Estimate | None:
        known, scaling = self.shifts.after.known, self.shifts.model.scaling
        return metrics.rate_ratio(known, scaling) if len(known.values) else None

    @cached_property
    def forecast(self) -> Light | None:
        """The prediction has an error of its own, from the size of the training sample."""
        if self.ratio is None or self.is_young:
            return None
        # On the scale of square roots, a count of few targets is nearly normal.
        error = np.hypot(self.ratio.error, self.shifts.model.intercept_error)
        is_real = 2 * abs(np.sqrt(self.ratio.value) - 1) > -ndtri(self.shifts.level / 2) * error
        return _light(is_real, max(self.ratio.value, 1 / max(self.ratio.value, 1e-9)), RATE_RATIOS)

    @property
    def light(self) -> Light:
        return worst(self.stability, self.ranking, self.forecast)

    def figures(self) -> dict[str, object]:
        sample = self.shifts.after
        fields = "target_rate", "predicted", "gini", "gini_low", "gini_high"
        figures: dict[str, object] = dict.fromkeys(fields, np.nan)
        if len(sample.known.values):
            chances = self.shifts.model.scaling.probability(sample.known.values)
            predicted = np.average(chances, weights=sample.known.weights)
            figures |= {"target_rate": sample.known.rate, "predicted": predicted}
        if sample.known.has_both_outcomes:
            figures |= metrics.as_fields("gini", sample.gini)
        return figures | {"psi": self.shifts.of_score.psi}

    def lights(self) -> dict[str, object]:
        each = {"light": self.light, "stability": self.stability}
        each |= {k: v for k, v in (("ranking", self.ranking), ("forecast", self.forecast)) if v}
        lights = {name: light.value for name, light in each.items()}
        return lights | {"behind": ", ".join(self.behind)}

    @cached_property
    def behind(self) -> list[str]:
        """The variables that have moved, and those whose bins no longer predict as they did."""
        names: list[str] = []
        if self.stability is not Light.GREEN and len(table := self.shifts.variables):
            names += table["variable"][table["shifted"]].tolist()[:MOST_NAMED]
            names = names or [str(table.set_index("variable")["points"].abs().idxmax())]
        if worst(self.ranking, self.forecast) is not Light.GREEN:
            misfits = self._misfits()
            clear = [name for name in misfits if misfits[name] < FALSE_ALARMS / len(misfits)]
            if not clear and worst(self.ranking) is not Light.GREEN:
                clear = list(misfits)[:1]
            names += clear[:MOST_NAMED]
        return list(dict.fromkeys(names))

    def _misfits(self) -> dict[str, float]:
        """By variable, from the least: the p-value of its bins missing by different amounts."""
        sample, model = self.shifts.after, self.shifts.model
        known, found = sample.known, {}
        chances = model.scaling.probability(known.values)
        slope = chances * (1 - chances)
        misses = known.events - chances
        misses -= slope * (known.weights @ misses) / (known.weights @ slope)
        for variable in model.variables:
            bins = variable.bins.assign(sample.X[variable.name])[~np.isnan(sample.sampled.events)]
            variance = np.bincount(bins, known.squares * (slope + misses**2) / 2)
            sums = np.bincount(bins, known.weights * misses)
            parts = sums[variance > 0] ** 2 / variance[variance > 0]
            found[variable.name] = (chdtrc(max(len(parts) - 1, 1), parts.sum()), -parts.sum())
        return {name: float(found[name][0]) for name in sorted(found, key=found.__getitem__)}
