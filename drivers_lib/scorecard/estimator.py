"""The scorecard estimator: bins, selection, a logistic fit, and points."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from drivers_lib.core.disclosure import people_per_row
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.inputs import as_outcome
from drivers_lib.scorecard.binner import (
    MissingCodes,
    WoEBinner,
    check_names,
    read_frame,
    takes_raw_columns,
)
from drivers_lib.scorecard.model import Characteristic, Model, PointsRow, Scaling, Scored
from drivers_lib.scorecard.outcomes import Outcomes
from drivers_lib.scorecard.python import to_python
from drivers_lib.scorecard.sas import to_sas
from drivers_lib.scorecard.selection import Rules, Selection, Selector


class Scorecard(ClassifierMixin, BaseEstimator):
    """A points scorecard: a high score means that the target category is unlikely.

    `base_score` points mean odds of `base_odds` to 1 against it, and `pdo` more double the odds.
    `target_category`, `missing_codes` and `weight_kind`, if given, replace the binner's.
    docs/binning.md describes the selection.

    After fitting: `model_` (all that is saved) and `binner_` (every candidate's bins).
    """

    def __init__(
        self,
        binner: WoEBinner | None = None,
        pdo: float = 20,
        base_score: float = 600,
        base_odds: float = 50,
        *,
        target_category: object = None,
        missing_codes: MissingCodes = None,
        weight_kind: str | None = None,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        min_iv: float = 0.02,
        max_correlation: float = 0.8,
        max_p_value: float = 0.25,
        whole_points: bool = True,
        population_rate: float | None = None,
        labels: Mapping[str, str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.binner = binner
        self.pdo = pdo
        self.base_score = base_score
        self.base_odds = base_odds
        self.target_category = target_category
        self.missing_codes = missing_codes
        self.weight_kind = weight_kind
        self.include = include
        self.exclude = exclude
        self.min_iv = min_iv
        self.max_correlation = max_correlation
        self.max_p_value = max_p_value
        self.whole_points = whole_points
        self.population_rate = population_rate
        self.labels = labels
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame = read_frame(self, X, fitting=True)
        scaling = Scaling.checked({name: getattr(self, name) for name in Scaling.model_fields})
        rules = self._rules(frame)
        shared = {
            key: vars(self)[key] for key in ("target_category", "missing_codes", "weight_kind")
        }
        binner = WoEBinner() if self.binner is None else clone(self.binner)
        binner.set_params(**{key: value for key, value in shared.items() if value is not None})
        self.binner_ = binner.fit(frame, y, sample_weight)
        outcomes = binner.outcomes(y, sample_weight, len(frame))
        selector = Selector(list(binner.evidence_.values()), frame, outcomes, rules)
        selection = selector.select(rows_repeat=binner.weight_kind == "frequency")

        labels, target = dict(self.labels or {}), binner.target_ or "target"
        classes = as_outcome(y, len(frame)).iloc[
            [outcomes.events.argmax(), outcomes.events.argmin()]
        ]
        intercept = selection.fit.intercept + _correction(outcomes, scaling.population_rate)
        start = scaling.offset - scaling.factor * intercept
        model = Model(
            target=target,
            target_label=labels.get(target, target),
            target_category=classes.tolist()[0],
            other_category=classes.tolist()[1],
            scaling=scaling,
            intercept=intercept,
            intercept_error=np.sqrt(selection.fit.covariance[0, 0]),
            base_points=0 if selection.variables else _rounded(start, scaling),
            variables=tuple(
                _with_shown_counts(variable, frame[variable.name], outcomes, binner.weight_kind)
                for variable in _characteristics(selection, scaling, start, labels)
            ),
            columns=tuple(frame.columns),
            labels={name: labels[name] for name in frame.columns if name in labels},
            rules=rules,
            selection=tuple(d.changed(leak=d.variable in binner.leaks_) for d in selection.log),
            training_scores=(),
        )
        scores, places = np.unique(model.total(frame).round().astype(int), return_inverse=True)
        counts = zip(scores.tolist(), outcomes.count(places, len(scores)).tolist(), strict=True)
        return self._adopt(model.changed(training_scores=[(s, *n) for s, n in counts if any(n)]))

    def _rules(self, frame: pd.DataFrame) -> Rules:
        rules = Rules.checked({name: getattr(self, name) for name in Rules.model_fields})
        check_names("include", rules.include, frame.columns)
        check_names("exclude", rules.exclude, frame.columns)
        if both := [name for name in rules.include if name in rules.exclude]:
            raise DriversError(f"Both include and exclude name {listing(map(repr, both))}.")
        return rules

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.classes_ = np.sort(pd.Series([model.other_category, model.target_category]).to_numpy())
        return self

    def _frame(self, X: Any) -> pd.DataFrame:
        """A DataFrame needs only the selected columns."""
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return X
        return read_frame(self, X, fitting=False)

    def points(self, X: Any) -> np.ndarray:
        """Each row's total."""
        frame = self._frame(X)
        return self.model_.total(frame)

    def score_rows(self, X: Any) -> Scored:
        """Each row's score, probability and reasons, and the counts of unseen values."""
        frame = self._frame(X)
        return self.model_.score(frame)

    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`, from the total points."""
        points = self.points(X)
        chance = self.model_.scaling.probability(points)[:, None]
        return np.where(self.classes_ == self.model_.target_category, chance, 1 - chance)

    def predict(self, X: Any) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def to_sql(
        self,
        dialect: str = "postgres",
        table: str = "applicants",
        *,
        woe: bool = False,
        name: str | None = None,
    ) -> str:
        """A SELECT of the table's columns plus `score` (or `name`), or plus each variable's WoE."""
        from drivers_lib.scorecard.sql import to_sql  # sqlglot is slow to import

        check_is_fitted(self)
        return to_sql(self.model_.export(woe=woe, name=name), dialect, table)

    def to_sas(
        self,
        table: str = "applicants",
        out: str = "scored",
        *,
        woe: bool = False,
        name: str | None = None,
    ) -> str:
        """A data step that copies `table` to `out`, and adds what `to_sql` does."""
        check_is_fitted(self)
        return to_sas(self.model_.export(woe=woe, name=name), table, out)

    def to_python(self, *, woe: bool = False) -> str:
        """The source of `score(row)`, or of `woe(row)`, which needs no library."""
        check_is_fitted(self)
        return to_python(self.model_.export(woe=woe))

    def save(self, path: str | Path) -> None:
        check_is_fitted(self)
        self.model_.save(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A fitted scorecard from model.json. It has no `binner_`."""
        model = Model.load(path)
        settings = dict(model.scaling) | dict(model.rules)
        card = cls(target_category=model.target_category, labels=model.labels, **settings)
        card.n_features_in_ = len(model.columns)
        if list(model.columns) != [f"x{place}" for place in range(len(model.columns))]:
            card.feature_names_in_ = np.array(model.columns, dtype=object)
        return card._adopt(model)

    def __sklearn_tags__(self) -> Tags:
        return takes_raw_columns(super().__sklearn_tags__())


def _correction(outcomes: Outcomes, population_rate: float | None) -> float:
    """What moves the log-odds from the sample's rate of targets to the population's."""
    if population_rate is None:
        return 0.0
    return logit(population_rate) - logit(np.average(outcomes.events, weights=outcomes.weights))


def _rounded(points: float, scaling: Scaling) -> float:
    return round(points) if scaling.whole_points else float(points)


def _with_shown_counts(
    variable: Characteristic, column: pd.Series, outcomes: Outcomes, weight_kind: str
) -> Characteristic:
    """A rare category keeps its name and points, which scoring needs, but not its counts."""
    bins = variable.bins
    thin = bins.thin(column, people_per_row(outcomes.weights, weight_kind))
    rows = [
        row.changed(non_targets=0, targets=0) if few else row
        for row, few in zip(variable.rows, thin, strict=True)
    ]
    if bins.missing_bin is None:
        return variable.changed(rows=rows)
    # Monitoring needs the count of missing values, which the bin that they joined does not give.
    missing = bins.changed(missing_bin=None).assign(column) == bins.missing
    return variable.changed(rows=rows, merged_missing=outcomes.count(missing, 2)[1].tolist())


def _characteristics(
    selection: Selection, scaling: Scaling, start: float, labels: Mapping[str, str]
) -> tuple[Characteristic, ...]:
    """Each variable's points: an equal share of `start`, plus what its WoE adds."""
    errors = np.sqrt(selection.fit.covariance.diagonal()[1:])
    # A faint ridge keeps the VIF of two forced copies finite.
    vifs = np.linalg.inv(selection.correlation + 1e-12 * np.eye(len(errors))).diagonal()
    fitted = dict(zip(selection.fitted, np.c_[selection.fit.coef, errors, vifs], strict=True))
    characteristics = []
    for variable in selection.variables:
        coefficient, error, vif = fitted.get(variable.name, (0.0, None, None))
        points = start / len(selection.variables) - scaling.factor * coefficient * variable.woe
        rows = zip(variable.rows, points, strict=True)
        characteristic = Characteristic(
            bins=variable.bins,
            rows=tuple(PointsRow(**dict(row), points=_rounded(p, scaling)) for row, p in rows),
            label=labels.get(variable.name, variable.name),
            coefficient=coefficient,
            standard_error=error,
            vif=vif,
        )
        characteristics.append(characteristic)
    return tuple(characteristics)
