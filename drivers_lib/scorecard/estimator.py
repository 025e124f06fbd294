"""The scorecard estimator: it has its variables fitted, and turns their log-odds into points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from drivers_lib.core.disclosure import FEWEST_PEOPLE, people_per_row
from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import Rows, as_outcome
from drivers_lib.core.threads import serial_blas
from drivers_lib.data.repeats import numbered
from drivers_lib.scorecard.base import BinnedEstimator
from drivers_lib.scorecard.binner import MissingCodes, WoEBinner, check_names
from drivers_lib.scorecard.counts import Outcomes
from drivers_lib.scorecard.deploy.export import Export
from drivers_lib.scorecard.deploy.pmml import to_pmml
from drivers_lib.scorecard.fitted import Fitted
from drivers_lib.scorecard.fitting import WOE_RULES, fit_parts, rules_of
from drivers_lib.scorecard.grades import GRADES
from drivers_lib.scorecard.model import Characteristic, Model, PointsRow, Scaling, Scored
from drivers_lib.scorecard.reasons import Baseline, bin_words, find_baselines, reasons_of
from drivers_lib.scorecard.weights import as_evidence


@dataclass(eq=False, repr=False)
class Scorecard(BinnedEstimator, ClassifierMixin, BaseEstimator):
    """A points scorecard: a high score means that the target category is unlikely.

    `base_score` points mean odds of `base_odds` to 1 against it, and `pdo` more double the odds.
    `target_category`, `missing_codes` and `weight_kind`, if given, replace the binner's.
    `units`, such as `read_table`'s `attrs["units"]`, let `drivers score` convert or refuse others.
    `fit_method` is "joint", or "woe" for the classic card, which its own settings such as `min_iv`
    also choose. docs/binning.md describes both, and docs/deployment.md the reasons and grades.

    After fitting: `model_` (all that is saved) and `binner_` (every candidate's bins).

    >>> import pandas as pd
    >>> from drivers_lib import Scorecard, example_data
    >>> loans = pd.read_csv(example_data("german_credit.csv.gz"))
    >>> X = loans[["checking_account", "duration"]]
    >>> Scorecard(target_category="bad").fit(X, loans["risk"]).points(X.head(3)).tolist()
    [513, 477, 553]
    """

    _overview = "scorecard.sections.card:overview"

    binner: WoEBinner | None = None
    pdo: float = 20
    base_score: float = 600
    base_odds: float = 50
    _: KW_ONLY
    fit_method: str | None = None
    target_category: object = None
    missing_codes: MissingCodes = None
    weight_kind: str | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    max_variables: int | None = None
    min_iv: float | None = None
    max_correlation: float | None = None
    max_p_value: float | None = None
    whole_points: bool = True
    population_rate: float | None = None
    labels: Mapping[str, str] | None = None
    units: Mapping[str, str] | None = None
    decimal_marks: Mapping[str, str] | None = None
    value_labels: Mapping[str, Mapping] | None = None
    reasons: Baseline = "mean"
    reason_wording: Mapping[str, str] | None = None
    reason_codes: Mapping[str, str | int] | None = None
    grades: int | Sequence[float] = GRADES
    random_state: int = 0

    def fit(
        self,
        X: Rows,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        inferred: np.ndarray | None = None,
    ) -> Self:
        """`groups` says which rows are one customer's. `inferred` flags guessed outcomes."""
        frame = self._read(X, fitting=True)
        binner = WoEBinner() if self.binner is None else clone(self.binner)
        scaling = Scaling.among(vars(self))
        for key in ("target_category", "missing_codes", "weight_kind"):
            if (value := getattr(self, key)) is not None:
                binner.set_params(**{key: value})
        self.binner_, frame = binner, binner._read(frame, fitting=True)
        outcomes = binner.outcomes(y, sample_weight, len(frame), inferred)
        rules = rules_of(vars(self), binner, frame.columns)
        ids = None if groups is None else numbered(as_outcome(groups, len(frame))).to_numpy()
        evidence = as_evidence(outcomes, ids, inferred)
        with serial_blas():
            fitted, self.unlimited_ = fit_parts(binner, frame, outcomes, evidence, rules)

        labels, target = dict(self.labels or {}), binner.target_ or "target"
        events = outcomes.events
        yes, no = as_outcome(y, len(frame)).iloc[np.r_[events.argmax(), events.argmin()]].tolist()
        # The odds move from those of the evidence to the population's.
        rate = scaling.population_rate or np.average(events, weights=outcomes.weights)
        shift = logit(rate) - logit(np.average(events, weights=evidence.weights))
        intercept = fitted.intercept + round(shift, 12)
        start = scaling.offset - scaling.factor * intercept
        decisions = (d.changed(leak=name in binner.leaks_) for name, d in fitted.decisions.items())
        model = Model(
            target=target,
            target_label=labels.get(target, target),
            target_category=yes,
            other_category=no,
            scaling=scaling,
            intercept=intercept,
            intercept_error=fitted.intercept_error,
            base_points=0 if fitted.parts else scaling.rounded(start),
            variables=tuple(self._characteristics(fitted, frame, outcomes, scaling, start)),
            columns=tuple(frame.columns),
            labels={name: labels[name] for name in frame.columns if name in labels},
            rules=rules,
            selection=tuple(decisions),
            training_scores=(),
        )
        scores, places = np.unique(model.total(frame).round().astype(int), return_inverse=True)
        counts = zip(scores.tolist(), outcomes.count(places, len(scores)).tolist(), strict=True)
        model = model.changed(training_scores=[(s, *n) for s, n in counts if any(n)])
        return self._adopt(self._deployable(model, frame, outcomes))

    def _deployable(self, model: Model, frame: pd.DataFrame, outcomes: Outcomes) -> Model:
        """With its grades and reasons, which follow from its points and training scores."""
        wording, codes = self.reason_wording or {}, self.reason_codes or {}
        labels = self.value_labels or {}
        check_names("reason_wording", wording, frame.columns)
        check_names("reason_codes", codes, frame.columns)
        if isinstance(self.reasons, str) and self.reasons not in ("mean", "best"):
            raise DriversError(f"reasons must be 'mean', 'best' or a score, not {self.reasons!r}.")
        model = model.changed(reasons=self.reasons, grades=model.grade_starts(self.grades))
        weights = outcomes.frequencies * model.class_factors[outcomes.events.astype(int)]
        baselines, variables = find_baselines(model, frame, weights), []
        for v, usual in zip(model.variables, reasons_of(model), strict=True):
            reason = usual.changed(
                baseline=baselines.get(v.name, usual.baseline),
                wording=wording.get(v.name) or usual.wording,
                code=str(codes[v.name]) if v.name in codes else None,
                bins=bin_words(v.bins, labels.get(v.name, {}), v.unit, frame[v.name]),
            )
            variables.append(v.changed(reason=reason))
        return model.changed(variables=variables)

    def _characteristics(
        self,
        fitted: Fitted,
        frame: pd.DataFrame,
        outcomes: Outcomes,
        scaling: Scaling,
        start: float,
    ) -> Iterator[Characteristic]:
        """Each variable's points: an equal share of `start`, plus what its bin adds."""
        weights = outcomes.weights
        people = people_per_row(weights, self.binner_.weight_kind)
        for part in fitted.parts.values():
            variable = part.evidence
            bins, column = variable.bins, frame[variable.name]
            points = start / len(fitted.parts) - scaling.factor * part.log_odds
            pairs = zip(variable.rows, map(scaling.rounded, points), strict=True)
            rows = [PointsRow(**dict(row), points=value) for row, value in pairs]
            # A thin bin keeps its values and points, which scoring needs, but not its counts.
            # Without weights, the counts show whether it is worth a pass over the rows.
            sizes = variable.counts.sum(axis=1)
            if weights is not None or sizes[sizes > 0].min() < FEWEST_PEOPLE:
                for bin in np.flatnonzero(bins.thin(column, people)):
                    rows[bin] = rows[bin].changed(non_targets=0, targets=0)
            # An order may name a rare category that no bin holds, and so scoring does not need.
            if bins.groups and (order := bins.settings.order):
                places = zip(order, bins.assign(pd.Series(order, dtype=object)), strict=True)
                binned = [value for value, bin in places if bin != bins.unseen]
                bins = bins.changed(settings=bins.settings.changed(order=binned))
            merged_missing = None
            if bins.missing_bin is not None:  # monitoring needs a count that their bin hides
                missing = bins.changed(missing_bin=None).assign(column) == bins.missing
                merged_missing = outcomes.count(missing, 2)[1].tolist()
            unit, mark = (
                (each or {}).get(variable.name) if bins.holds == "numbers" else None
                for each in (self.units, self.decimal_marks)
            )
            yield Characteristic(
                bins=bins,
                rows=tuple(rows),
                label=(self.labels or {}).get(variable.name, variable.name),
                unit=unit or None,
                decimal_mark=mark,
                coefficient=part.coefficient,
                standard_error=part.standard_error,
                vif=part.vif,
                merged_missing=merged_missing,
            )

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.classes_ = np.sort(pd.Series(model.classes).to_numpy())
        return self

    def _frame(self, X: Rows) -> pd.DataFrame:
        """A DataFrame needs only the selected columns."""
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return X
        return self._read(X, fitting=False)

    def points(self, X: Rows) -> np.ndarray:
        """Each row's total."""
        frame = self._frame(X)
        return self.model_.total(frame)

    def score_rows(self, X: Rows) -> Scored:
        """Each row's score, probability and reasons, and the counts of unseen values."""
        frame = self._frame(X)
        return self.model_.score(frame)

    def predict_proba(self, X: Rows) -> np.ndarray:
        """One column for each of `classes_`, from the total points."""
        points = self.points(X)
        chance = self.model_.scaling.probability(points)[:, None]
        return np.where(self.classes_ == self.model_.target_category, chance, 1 - chance)

    def predict(self, X: Rows) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _export(self, woe: bool, name: str | None) -> Export:
        """The total is called score, unless the training data have a column of that name."""
        check_is_fitted(self)
        model = self.model_
        if woe:
            return Export.of_woe(model.variables)
        taken = {column.casefold() for column in (*model.columns, model.target)}
        if name is None:
            name = "score"
            while name in taken:
                name = f"new_{name}"
        elif name.casefold() in taken:
            raise DriversError(f"The data already have a column {name!r}: choose another name.")
        return Export.of_model(model, name)

    def to_pmml(self) -> str:
        """A PMML 4.4 scorecard with reason codes, whose inputs are raw values as text."""
        return to_pmml(self._export(False, None))

    def save(self, path: str | Path) -> None:
        check_is_fitted(self)
        self.model_.save(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A fitted scorecard from model.json. It has no `binner_`."""
        model = Model.load(path)
        settings = dict(model.scaling) | dict(model.rules)
        if model.rules.fit_method == "joint":
            settings |= dict.fromkeys(WOE_RULES)
        card = cls(target_category=model.target_category, labels=model.labels, **settings)
        card.units = model.units or None
        card.reasons, card.grades = model.reasons, list(model.grades) or GRADES
        card.n_features_in_ = len(model.columns)
        if list(model.columns) != [f"x{place}" for place in range(len(model.columns))]:
            card.feature_names_in_ = np.array(model.columns, dtype=object)
        return card._adopt(model)
