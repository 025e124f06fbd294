"""What to improve first. Every driver gets the same effort, and they are ranked by what it brings.

The effort closes a tenth of the distance between a driver's mean and its best value.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from drivers_lib.core.display import Displayed
from drivers_lib.data.codebook import Codebook, Entry, Kind
from drivers_lib.data.directions import CLEAR
from drivers_lib.data.names import words_of
from drivers_lib.key_drivers.effects import Effects, Resample
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.uncertainty import TAILS, real_differences

EFFORT = 0.1
FIRST_FEW = 3  # the priorities that a summary names
_TRAITS = re.compile(
    r"(\w*\d\w* )?((respondent|household|hh|family|annual|your|number of|n|num|years of) )*"
    r"(age|gender|sex|female|male|income|salary|tenure|seniority|kids|children|education|married"
    r"|(household |hh ?|family )size|(birth ?)?year|region|area|state"
    r"|race|ethnicity|minority|nationality|native|foreign|religion)"
    r"( in)?( years| months| group| band)?"
)
FIELDS = ["column", "mean", "worst", "best", "answered", "score"]


@dataclass(frozen=True, repr=False)
class Advice(Displayed):
    """Categorical drivers have no place in it, nor traits such as age."""

    _overview = "key_drivers.sections.actions:advice_overview"

    effects: Effects
    codebook: Codebook
    importance: pd.DataFrame
    rows: np.ndarray  # whose means count: the brand in focus, in the latest wave
    is_sound: bool  # whether the model beats chance, and the mean on held-out rows
    min_base: int

    @property
    def metric(self) -> Metric:
        return self.effects.metric

    @cached_property
    def now(self) -> float:
        """The outcome's score."""
        design = self.effects.design
        points = self.metric.points(design.outcome[self.rows])
        return float(np.average(points, weights=design.weights[self.rows]))

    @cached_property
    def standings(self) -> pd.DataFrame:
        """Each driver that can improve: its mean, its worst and its best, in the file's codes."""
        linear, design = self.effects.linear, self.effects.design
        layout, found = design.layout, {}
        asked = self.rows & ~np.isnan(design.values[:, : layout.width]).all(axis=1)
        for name, column, varies in zip(layout.drivers, layout.starts, linear.varies, strict=True):
            entry, answers = self.codebook[name], design.values[:, column]
            own = self.rows & ~np.isnan(answers)
            enough = len(np.unique(design.respondents[own])) >= self.min_base
            if name in layout.levels or not (varies and enough and _can_improve(entry)):
                continue
            helps = linear.model.coef[column] * self.effects.whole.sign * self.metric.good
            low, high = entry.ends or _deciles(answers, design.weights)
            metric = Metric.of_driver(entry, Measure.MEAN)
            found[name] = (
                column,
                np.average(answers[own], weights=design.weights[own]),
                *((low, high) if (entry.direction or helps) >= 0 else (high, low)),
                design.weights[own].sum() / design.weights[asked].sum(),
                np.average(metric.points(answers[own]), weights=design.weights[own]),
            )
        table = pd.DataFrame(found.values(), pd.Index(list(found), dtype=object), FIELDS)
        return self.importance[["predictor", "label", "share"]].join(table, how="inner")

    @cached_property
    def what_if(self) -> pd.DataFrame:
        """Every driver's move, the `change` in the score, and that as a `gain`; best first."""
        table, good = self.standings, self.metric.good
        if table.empty:
            return table.assign(**dict.fromkeys(["step", "gain", "low", "high"], 0.0), clear=False)
        change, error = self.effects.estimate(self._changes)
        gain, freedom = good * change, self.effects.linear.freedom
        reach = stdtrit(freedom, TAILS[1]) * error
        step = self._steps(table["mean"].to_numpy())
        metrics = [Metric.of_driver(self.codebook[name], Measure.MEAN) for name in table.index]
        # A flag's two codes may lie any distance apart.
        units = [np.ptp(m.ends) if m.measure is Measure.TOP_BOX else 1 for m in metrics]
        signs = np.array([-1 if metric.backward else 1 for metric in metrics])
        helps = self.is_sound & (gain > 0) & table.index.map(self.effects.matters).to_numpy(bool)
        helps &= ~table.index.isin(self._disputed())
        table = table.assign(
            step=step,
            target=table["score"] + step * signs / units,
            expected=self.now + change,
            change=change,
            gain=gain,
            low=gain - reach,
            high=gain + reach,
            clear=helps & real_differences(gain, np.nan_to_num(error), freedom),
        )
        return table.sort_values("gain", ascending=False, kind="stable")

    @property
    def priorities(self) -> pd.DataFrame:
        """The drivers whose gain is clearly above zero, best first."""
        return priorities_among(self.what_if)

    @property
    def performance(self) -> pd.Series:
        """Each driver's mean, from 0 at its worst to 1 at its best."""
        table = self.standings
        place = (table["mean"] - table["worst"]) / (table["best"] - table["worst"])
        return place.fillna(1).clip(0, 1)

    def _disputed(self) -> list[str]:
        """Numbers that take their direction from a coefficient, which OLS clearly reverses."""
        table, linear = self.importance, self.effects.linear
        stated = pd.Series(linear.settings.signs != 0, linear.layout.drivers)
        opposed = table["wrong_sign"] & (table["beta"].abs() > CLEAR * table["beta_error"])
        names = table.index[opposed & ~table["suppressor"] & ~stated[table.index]]
        return [name for name in names if not self.codebook[name].direction]

    def _steps(self, means: np.ndarray) -> np.ndarray:
        worst, best = self._fixed["worst"], self._fixed["best"]
        # A skewed number's mean may lie beyond its good decile already.
        return np.where((best - means) * (best - worst) > 0, EFFORT * (best - means), 0)

    @cached_property
    def _fixed(self) -> dict[str, np.ndarray]:
        """What is the same in every resample."""
        fixed = {field: self.standings[field].to_numpy() for field in FIELDS}
        answers = self.effects.design.values[self.rows][:, fixed["column"]]
        return fixed | {"given": 1.0 * ~np.isnan(answers), "answers": np.nan_to_num(answers)}

    def _changes(self, sample: Resample) -> np.ndarray:
        fixed, weights = self._fixed, sample.weights[self.rows]
        means = weights @ fixed["answers"] / (weights @ fixed["given"])
        shifts = sample.coef[fixed["column"]] * self._steps(means) * fixed["answered"]
        return sample.change(shifts, sample.shares(self.rows))


def priorities_among(what_if: pd.DataFrame) -> pd.DataFrame:
    table = what_if[what_if["clear"]]
    return table.assign(rank=np.arange(len(table)) + 1)


def _can_improve(entry: Entry) -> bool:
    texts = (" ".join(words_of(text)) for text in (entry.name, entry.label))
    is_trait = any(map(_TRAITS.fullmatch, texts)) and not entry.is_stated("direction")
    return entry.kind in (Kind.RATING, Kind.FLAG, Kind.NUMBER) and not is_trait


def _deciles(answers: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The lowest tenth's edge and the highest's, found alike from either end."""
    given = ~np.isnan(answers)
    low, high = (
        np.quantile(sign * answers[given], 0.1, weights=weights[given], method="inverted_cdf")
        for sign in (1, -1)
    )
    return float(low), -float(high)
