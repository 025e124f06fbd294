"""Where each driver stands, and the outcome that the model expects if it moved."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.core.inputs import effective_size
from drivers_lib.key_drivers.adjusted import expected_signs
from drivers_lib.key_drivers.analysis import Analysis

LONGEST_RATING_SCALE = 10
FEWEST_IN_BATTERY = FEWEST_ON_MAP = MOST_PRIORITIES = 3
FIELDS = ["mean", "mean_error", "lowest", "highest", "rating", "step"]


@dataclass(frozen=True, repr=False)
class Advice(Displayed):
    """What to improve. Categorical drivers have no place in it."""

    _overview = "key_drivers.sections.actions:advice_overview"

    analysis: Analysis
    standings: pd.DataFrame  # the numeric drivers, by rank, each with a `step` toward the goal
    direction: int  # 1 if the aim is a higher outcome, and -1 if a lower one

    @classmethod
    def of(cls, analysis: Analysis, importance: pd.DataFrame, goal: str) -> Self:
        table = standings(analysis)
        lower = goal == "lower" or (goal == "auto" and lower_is_better(table))
        direction = -1 if lower else 1
        table = importance.join(table, how="inner")
        return cls(analysis, table.assign(step=direction * table["step"]), direction)

    @cached_property
    def _rated_alike(self) -> pd.Series:
        tops, usual = self.standings["highest"], self.standings["highest"].median()
        return (self.standings["step"] > 0) & tops.between(0.8 * usual, 1.25 * usual)

    @property
    def shares_a_scale(self) -> bool:
        return self._rated_alike.sum() >= max(FEWEST_ON_MAP, 0.7 * len(self.standings))

    @cached_property
    def performance(self) -> pd.DataFrame:
        """The mean ratings, if most drivers share a scale; else each mean's place in its range."""
        table = self.standings
        if self.shares_a_scale:
            rated = table.assign(performance=table["mean"], error=table["mean_error"])
            return rated[self._rated_alike]
        span = table["highest"] - table["lowest"]
        place = (table["mean"] - table["lowest"]) / span
        performance = place.where(table["step"] > 0, 1 - place)
        return table.assign(performance=performance, error=table["mean_error"] / span)

    @property
    def priorities(self) -> pd.DataFrame:
        """The important drivers that clearly lag, by what is at stake for those who use them."""
        if len(self.standings) < FEWEST_ON_MAP:
            return self.standings.head(0)
        points = self.performance
        shortfall = points["performance"].mean() - points["performance"]
        important = points["share"] > max(points["share"].mean(), self.analysis.noise_share())
        stakes = shortfall * points["share"] * points["answered"]
        stakes = stakes[important & (shortfall > 2 * points["error"])].nlargest(MOST_PRIORITIES)
        return points.loc[stakes.index[stakes >= stakes.max() / 4]]

    def what_if(self, most: int | None = None) -> pd.DataFrame:
        """The expected outcome if each of the leading drivers took its step, best first."""
        table = self.standings[["predictor", "label", "answered", "mean", "step"]].iloc[:most]
        expected = self.analysis.expected
        then = np.array([expected({str(name): step}) for name, step in table["step"].items()])
        table = table.assign(expected=then, change=then - expected({}))
        return table.sort_values("change", ascending=self.direction < 0, kind="stable")


def standings(analysis: Analysis) -> pd.DataFrame:
    """The numeric drivers that vary: their mean and range, and a `step` that raises the outcome.

    A step is one point on a rating scale, and one standard deviation on any other.
    """
    layout, design = analysis.layout, analysis.design
    signs = expected_signs(analysis.linear, analysis.settings.signs)
    rows = {}
    for driver, (name, column) in enumerate(zip(layout.drivers, layout.starts, strict=True)):
        if name in layout.levels or not analysis.varies[driver]:
            continue
        answered = ~np.isnan(design.values[:, column])
        answers, weights = design.values[answered, column], design.weights[answered]
        rating = not (answers % 1).any() and np.ptp(answers) <= LONGEST_RATING_SCALE
        rows[name] = {
            "mean": np.average(answers, weights=weights),
            "mean_error": answers.std() / np.sqrt(effective_size(weights)),
            "lowest": answers.min(),
            "highest": answers.max(),
            "rating": rating,
            "step": signs[driver] * (1 if rating else analysis.moments.spread[column]),
        }
    return pd.DataFrame(rows.values(), list(rows), FIELDS)


def lower_is_better(table: pd.DataFrame) -> bool:
    """Whether the outcome looks like churn: it falls as a battery of ratings in `standings` rises.

    A battery shares a scale of four points or more, which counts and yes/no items seldom do.
    Answers lean to a scale's good end, so where they lean low, 1 is the best and nothing is amiss.
    """
    scales = table[(table["highest"] - table["lowest"] >= 3) & table["rating"]]
    battery = scales[scales["highest"] == scales["highest"].mode().max()]
    leans_high = (2 * battery["mean"] - battery["lowest"] - battery["highest"]).sum() > 0
    falling = (battery["step"] < 0).sum()
    return bool(leans_high and falling >= FEWEST_IN_BATTERY and falling > len(table) / 2)
