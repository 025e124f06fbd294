"""A fitted scorecard: one immutable table that drives scoring, model.json and every export."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.special import expit, ndtr

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.documents import Document, Record
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.threads import thread_map
from drivers_lib.scorecard import reasons as why
from drivers_lib.scorecard.evidence import Evidence, Row
from drivers_lib.scorecard.fitted import Decision, Rules
from drivers_lib.scorecard.grades import GRADES, equal_bands, grade_of
from drivers_lib.scorecard.statuses import Class, Statuses


class Scaling(Record):
    """Score = offset + factor × ln(odds of a non-target)."""

    pdo: float = Field(gt=0)
    base_score: float
    base_odds: float = Field(gt=0)
    whole_points: bool = True
    population_rate: float | None = Field(None, gt=0, lt=1)

    @property
    def factor(self) -> float:
        return self.pdo / np.log(2)

    @property
    def offset(self) -> float:
        return self.base_score - self.factor * np.log(self.base_odds)

    def probability(self, scores: np.ndarray) -> np.ndarray:
        """The chance of the target category at each score."""
        return expit((self.offset - scores) / self.factor)

    def rounded(self, points: float) -> float:
        return round(points) if self.whole_points else float(points)


class PointsRow(Row):
    points: int | float


class Characteristic(Evidence):
    """A variable of the scorecard. Its counts are the training sample's."""

    rows: tuple[PointsRow, ...]
    label: str
    unit: str | None = None  # of its cuts: a sign such as % or kg, or "fraction" for 45% as 0.45
    decimal_mark: str | None = Field(None, pattern="^[.,]$")  # unless its cells were plain
    reason: why.Reason | None = None
    coefficient: float | None = None  # of its WoE; none if the joint fit shaped its points
    standard_error: float | None = None  # none for a coefficient held at zero
    vif: float | None = None
    merged_missing: tuple[float, float] | None = None  # their counts, if in a regular bin

    @property
    def points(self) -> np.ndarray:
        return np.array([row.points for row in self.rows])

    @property
    def seen(self) -> np.ndarray:
        """Flags the bins that training rows fell in. A thin one has a WoE, but no counts."""
        seen = self.counts.sum(axis=1) > 0
        weighed = np.flatnonzero(self.woe[: self.bins.regular])
        seen[np.setdiff1d(weighed, [override.bin for override in self.bins.overrides])] = True
        return seen

    @property
    def thin(self) -> np.ndarray:
        """Flags the bins of values that few training rows fell in. Older files count them."""
        few = self.seen & (self.counts.sum(axis=1) < FEWEST_PEOPLE)
        return few & (np.arange(len(self.rows)) < self.bins.personal)

    def with_missing_apart(self) -> Self:
        """The same points, but with merged missing values counted in a bin of their own."""
        if self.merged_missing is None:
            return self
        bins, host = self.bins.changed(missing_bin=None), self.bins.missing_goes_to
        rows, counts = list(self.rows), self.counts
        rows[bins.missing], counts[bins.missing] = rows[host], self.merged_missing
        counts[host] = (counts[host] - self.merged_missing).round(9).clip(0)
        rows = [
            row.changed(bin=label, non_targets=others, targets=targets)
            for row, label, (others, targets) in zip(rows, bins.labels(), counts, strict=True)
        ]
        return self.changed(bins=bins, rows=rows, merged_missing=None)


@dataclass(frozen=True)
class Scored:
    table: pd.DataFrame  # score, probability, reasons, grade and flags, with the rows' index
    unseen: pd.Series  # by variable, the rows that fell in a bin that no training row was in

    def _repr_html_(self) -> str:
        # The classes stop Jupyter from reading a label's dollar signs as a formula.
        return self.table.to_html(max_rows=20, na_rep="", classes="tex2jax_ignore mathjax_ignore")


class FirstTest(Record):
    """How the scorecard ranked rows that it was not built on. Monitoring compares with this."""

    sample: str
    gini: float
    error: float


class Model(Document):
    FORMAT = "drivers-lib scorecard"
    VERSION = 2

    target: str
    target_label: str
    target_category: Class
    other_category: Class
    statuses: Statuses | None = None  # those behind the two categories, if there are more
    scaling: Scaling
    reasons: why.Baseline = "best"  # how the variables' baselines were found
    grades: tuple[float, ...] = ()  # the scores at which grades start
    intercept: float  # of the target's log-odds, after any correction for the population rate
    intercept_error: float
    base_points: int | float = 0  # the variables share the intercept; this holds it if none do
    variables: tuple[Characteristic, ...]
    columns: tuple[str, ...]  # every candidate, in the training data's order
    labels: dict[str, str] = Field(default_factory=dict)
    rules: Rules
    selection: tuple[Decision, ...]
    training_scores: tuple[tuple[int, float, float], ...]  # score, non-targets, targets
    held_out: FirstTest | None = None
    reject_factor: float | None = None  # if the counts include declined applicants

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.names)) < len(self.names):
            raise ValueError("a variable is listed twice")
        points = [self.base_points, *(row.points for v in self.variables for row in v.rows)]
        if self.scaling.whole_points and any(value % 1 for value in points):
            raise ValueError("whole_points is true, but some points are fractions")
        if list(self.grades) != sorted(set(self.grades)):
            raise ValueError("grades must rise")
        if any(v.reason and len(v.reason.bins) != len(v.rows) for v in self.variables):
            raise ValueError("a reason does not name each of its variable's bins")
        why.check_codes([(v.reason and v.reason.code) or v.name for v in self.variables])
        return self

    def upgraded(self, version: int) -> Self:
        if version > 1:
            return self
        pairs = zip(self.variables, why.reasons_of(self), strict=True)
        variables = [variable.changed(reason=reason) for variable, reason in pairs]
        return self.changed(reasons="best", grades=self.grade_starts(GRADES), variables=variables)

    @property
    def class_factors(self) -> np.ndarray:
        """They take training's non-targets and targets to the population's mix, if it was given."""
        if (rate := self.scaling.population_rate) is None:
            return np.ones(2)
        totals = np.array(self.training_scores)[:, 1:].sum(axis=0)
        return np.array([1 - rate, rate]) * totals.sum() / totals

    def grade_starts(self, grades: int | Sequence[float]) -> list[float]:
        """The given scores, or those that make so many grades of equal size in training."""
        if not isinstance(grades, int):
            return sorted(set(grades))
        table = np.array(self.training_scores).reshape(-1, 3)
        return equal_bands(table[:, 0], table[:, 1:] @ self.class_factors, grades)

    @property
    def names(self) -> list[str]:
        """The columns that scoring needs."""
        return [variable.name for variable in self.variables]

    @property
    def units(self) -> dict[str, str]:
        return {variable.name: variable.unit for variable in self.variables if variable.unit}

    @property
    def special_codes(self) -> dict[str, list]:
        return {v.name: [special.code for special in v.bins.special] for v in self.variables}

    @property
    def classes(self) -> list[Class]:
        return [self.other_category, self.target_category]

    @property
    def outcomes(self) -> Statuses:
        return self.statuses or Statuses(good=(self.other_category,), bad=(self.target_category,))

    def _columns(self, frame: pd.DataFrame) -> list[tuple[Characteristic, pd.Series]]:
        if absent := [name for name in self.names if name not in frame.columns]:
            raise DriversError(f"The data lack the model's {listing(map(repr, absent))}.")
        if twice := [name for name in self.names if isinstance(frame[name], pd.DataFrame)]:
            raise DriversError(f"More than one column is called {listing(map(repr, twice))}.")
        return [(variable, frame[variable.name]) for variable in self.variables]

    def points_by_variable(self, frame: pd.DataFrame) -> pd.DataFrame:
        found = thread_map(
            lambda job: job[0].points[job[0].bins.assign(job[1])], self._columns(frame)
        )
        points = dict(zip(self.names, found, strict=True))
        return pd.DataFrame(points, frame.index, copy=False)

    def total(self, frame: pd.DataFrame) -> np.ndarray:
        """Each row's score."""
        total, part = np.full(len(frame), float(self.base_points)), np.empty(len(frame))
        for variable, column in self._columns(frame):
            total += variable.bins.look_up(column, variable.points.astype(float), part)
        return self._typed(total)

    def _typed(self, total: np.ndarray) -> np.ndarray:
        return total.astype(np.int64) if self.scaling.whole_points else total

    def score(self, frame: pd.DataFrame) -> Scored:
        """Each row's score, probability, reasons and grade, and how much of it was unknown."""
        tables, rows = why.lookups(self), len(frame)
        jobs = [(t.bins, cells) for t, (_, cells) in zip(tables, self._columns(frame), strict=True)]
        assigned = thread_map(lambda job: job[0].assign(job[1]).astype(np.intp), jobs)
        total, unseen = np.full(rows, float(self.base_points)), {}
        strange, informed = np.zeros(rows, np.int32), np.full(rows, not tables)
        for each, bins in zip(tables, assigned, strict=True):
            total += each.points[bins]
            strange += (is_unseen := each.unseen[bins])
            informed |= each.informs[bins]
            unseen[each.bins.name] = np.count_nonzero(is_unseen)
        table = {
            "score": self._typed(total),
            "probability": self.scaling.probability(total),
            **why.reason_columns(tables, assigned, rows),
            "score_grade": grade_of(total, self.grades),
            "unseen_values": strange,
            "no_information": (~informed).astype(np.int32),
        }
        return Scored(pd.DataFrame(table, frame.index), pd.Series(unseen, dtype=int, name="unseen"))

    def points_table(self) -> pd.DataFrame:
        """Every bin that a row can fall in, with the training counts."""
        rows = [
            {"variable": v.name, "label": v.label, "number": number, **dict(row)}
            for v in self.variables
            for number, row in enumerate(v.rows)
            if number in v.bins.reachable
        ]
        return pd.DataFrame(rows, columns=["variable", "label", "number", *PointsRow.model_fields])

    def coefficients(self) -> pd.DataFrame:
        """The logistic fit of the target on WoE, intercept first. The right sign is negative.

        A variable that the joint fit shaped has only its VIF.
        """
        first = ("(intercept)", "Intercept", self.intercept, self.intercept_error, None)
        rest = [(v.name, v.label, v.coefficient, v.standard_error, v.vif) for v in self.variables]
        types = dict.fromkeys(["coefficient", "standard_error", "vif"], float)
        table = pd.DataFrame([first, *rest], columns=["variable", "label", *types]).astype(types)
        table.insert(4, "z", table["coefficient"] / table["standard_error"])
        table.insert(5, "p_value", 2 * ndtr(-table["z"].abs()))
        return table

    def selection_log(self) -> pd.DataFrame:
        """Every candidate by falling IV, with the step that decided on it, and why."""
        return pd.DataFrame([dict(entry) for entry in self.selection]).astype({"value": float})
