"""CCR, both kinds of PLS and ordinary regression, each tuned and scored on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from drivers_lib.components.cross_validation import FoldPlan, plan_folds
from drivers_lib.components.estimators import PLS, ComponentModel, check_count
from drivers_lib.components.lineup import LINEUPS, affordable_rounds, with_indicators
from drivers_lib.components.roles import predictor_roles
from drivers_lib.components.selection import ChosenModel, search_all
from drivers_lib.components.solvers import step_sizes
from drivers_lib.components.spectra import Preprocess, SpectralStep, Steps, spectral_axis
from drivers_lib.components.training import WeightedRows, summarise
from drivers_lib.core.bundle import example_data
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, suggestion
from drivers_lib.core.outcome import Outcome
from drivers_lib.data import names
from drivers_lib.data.outcomes import outcome_of
from drivers_lib.data.study import Study, load_study

UNSCALED, SCALED, CORRELATED, ORDINARY = "unscaled_pls", "scaled_pls", "ccr", "ordinary"
METHODS = (UNSCALED, SCALED, CORRELATED)  # those with components
FULL = "full_"  # before a method's name: its model on every predictor, beside the stepped-down one
MOST_STRATA = 10  # a number with more values than this is stratified by its quartiles
ERRORS = 2  # a lead of fewer standard errors is a tie
SLIGHT = 0.002  # and so is one smaller than this
OFFSETTING = 2  # a standardized coefficient this large is cancelled by those of its neighbours
FACTORS = np.logspace(-3, 3, 19)  # of the unit sweep


@dataclass(frozen=True, repr=False)
class MethodComparison(Displayed):
    """What `analyse` found, as DataFrames. The methods are unscaled_pls, scaled_pls and ccr, and
    ordinary unless a fold has too few rows for it. After step-down, full_ccr and so on follow.

    >>> from drivers_lib import components
    >>> components.example().coefficients["ccr"].dropna().round(2).to_dict()
    {'POWER': 0.64, 'WEIGHT': 0.34}
    """

    _overview = "components.sections.summary:prediction"

    study: Study
    outcome: Outcome
    labels: pd.Series  # of the predictors, by name
    sources: pd.Series  # their columns in the study, where one may hold several categories
    plan: FoldPlan
    chosen: dict[str, ChosenModel]  # each method's final model, with its score
    curves: pd.DataFrame  # each method's cross-validated score, by n_predictors and n_components
    counts: pd.DataFrame  # by method and predictor, the folds of each round that kept it
    too_large: bool  # for step-down, which was therefore left out
    steps: tuple[SpectralStep, ...]  # of preprocessing, as learnt from all rows
    axis: pd.Index | None  # each predictor's wavelength or channel, if they are a spectrum

    @cached_property
    def X(self) -> pd.DataFrame:
        """The predictors as the models take them: preprocessed, or with categories as 0/1."""
        return pd.DataFrame(self.plan.rows.X, columns=self.labels.index)

    @property
    def cases(self) -> int:
        """The rows, with each set of replicates counted once."""
        return self.study.repeats.ids.nunique() if self.study.repeats else len(self.study.X)

    @property
    def ccr(self) -> ComponentModel:
        """The final CCR model, which takes rows like those of `X`."""
        return self.chosen[CORRELATED].model

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each final model's size and scores. `held_out` is the one to quote, with its `error`."""
        ccr = self.chosen[CORRELATED].nested
        rows = [
            {
                "n_components": None if method == ORDINARY else it.model.n_components_,
                "n_predictors": it.model.support_.sum(),
                "training": self._training_score(it.model),
                "held_out": it.nested.score,
                "error": it.nested.estimate.error,
                "sd": it.nested.sd,
                "squared_correlation": it.nested.squared_correlation,
                "error_against_ccr": None if it.nested is ccr else it.nested.lead_over(ccr).error,
            }
            for method, it in self.chosen.items()
        ]
        return pd.DataFrame(rows, pd.Index(self.chosen, name="method"))

    def predicts(self, method: str) -> bool:
        """Whether it is clearly better than chance in held-out rows."""
        score = self.chosen[method].nested.estimate
        return score.value - self.plan.measure.chance > ERRORS * score.error

    def lead(self, method: str, other: str) -> int:
        """1 if `method` clearly predicts better than `other`, −1 if clearly worse, 0 for a tie."""
        gap = self.chosen[method].nested.lead_over(self.chosen[other].nested)
        return int(np.sign(gap.value)) if abs(gap.value) > max(ERRORS * gap.error, SLIGHT) else 0

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """The final models' standardized coefficients; NaN for a dropped predictor."""
        models = {method: it.model for method, it in self.chosen.items()}
        kept = {k: np.where(m.support_, m.standardized_coef_, np.nan) for k, m in models.items()}
        return pd.DataFrame(kept, self.labels.index)

    @cached_property
    def equations(self) -> pd.DataFrame:
        """The final models in the data's units: the intercept, then each kept predictor."""
        slopes = pd.DataFrame({k: it.model.coef_ for k, it in self.chosen.items()}, self.X.columns)
        constant = pd.DataFrame({k: [it.model.intercept_] for k, it in self.chosen.items()})
        kept = slopes.where(self.coefficients.notna()).dropna(how="all")
        return pd.concat([constant.set_axis(["(intercept)"]), kept]).rename_axis("predictor")

    def offsets(self, method: str) -> bool:
        """Whether its largest term varies far more than the outcome, or than the log odds."""
        model = self.chosen[method].model
        unit = model.linear_predictor(self.X).std() if is_classifier(model) else 1
        return bool(np.abs(model.standardized_coef_).max() > OFFSETTING * unit)

    @cached_property
    def roles(self) -> pd.DataFrame:
        """The prime predictors and suppressors of the final CCR model: see `predictor_roles`."""
        return predictor_roles(self.ccr, self.X, self.plan.rows.y, self.plan.rows.weights)

    @cached_property
    def suppressors(self) -> pd.Series:
        """The sizes of the suppressors' second loadings, the strongest first."""
        second = self.roles.loc[self.roles["role"] == "suppressor", "second"]
        return second.abs().sort_values(ascending=False, kind="stable")

    @cached_property
    def full_models(self) -> pd.DataFrame:
        """Each method on all predictors: with one component, and with the best number above one."""
        curves = {m: self.curves[m].loc[len(self.labels)] for m in METHODS}
        sizes = [(m, "one", 1) for m in METHODS]
        sizes += [(m, "best", int(it.iloc[1:].idxmax())) for m, it in curves.items() if len(it) > 1]
        rows = {}
        for method, kind, size in sizes:
            model, score = self._refit(method, size, self.X), curves[method][size]
            rows[f"{method}_{kind}"] = (method, size, self._training_score(model), score, model)
        fields = ["method", "n_components", "training", "cross_validated", "model"]
        return pd.DataFrame.from_dict(rows, "index", columns=fields)

    @cached_property
    def full_coefficients(self) -> pd.DataFrame:
        """The standardized coefficients of `full_models`."""
        betas = {key: model.standardized_coef_ for key, model in self.full_models["model"].items()}
        return pd.DataFrame(betas, self.labels.index)

    @cached_property
    def one_component(self) -> pd.DataFrame:
        """Each predictor's `sd`, and `covariance` and `slope` with the outcome, beside each
        method's coefficients with one component, in the data's units."""
        training, unbiased = summarise(self.plan.rows), len(self.X) / (len(self.X) - 1)
        spread = training.spread[:-1]
        table = {"sd": spread * np.sqrt(unbiased), "covariance": training.cross * unbiased}
        table["slope"] = training.cross / np.where(spread > 0, spread**2, np.nan)
        table |= {method: self.full_models["model"][f"{method}_one"].coef_ for method in METHODS}
        return pd.DataFrame(table, self.labels.index)

    def unit_sweep(self, predictor: str | None = None) -> pd.DataFrame:
        """A predictor's standardized coefficient with one component, after multiplying it by each
        factor of the index, which has its name. By default, the one that unscaled PLS favours."""
        columns = list(self.labels.index)
        if predictor and names.fold(predictor) not in map(names.fold, columns):
            hint = suggestion(predictor, columns)
            raise DriversError(f"sweep is {predictor!r}, which is not a numeric predictor. {hint}")
        favourite = str(self.one_component[UNSCALED].abs().idxmax())
        swept = self.labels.index == names.find_column(predictor or favourite, columns)
        X = self.ccr.fill_gaps(self.X)
        rows = [
            [self._refit(method, 1, scaled).standardized_coef_[swept][0] for method in METHODS]
            for scaled in (X * np.where(swept, factor, 1) for factor in FACTORS)
        ]
        return pd.DataFrame(rows, pd.Index(FACTORS, name=columns[swept.argmax()]), list(METHODS))

    def _refit(self, method: str, components: int, X: pd.DataFrame | np.ndarray) -> ComponentModel:
        model = clone(self.chosen[method].model)
        model.set_params(n_components=components, n_predictors=None)
        return model.fit(X, self.plan.rows.y, self.plan.rows.weights)

    def _training_score(self, model: ComponentModel) -> float:
        plan, predicted = self.plan, model.linear_predictor(self.X)[None]
        return float(plan.tally(predicted, np.arange(len(self.X)))[0, 0] / plan.possible())


def analyse(
    study: Study,
    *,
    target_category: object = None,
    preprocess: Steps = (),
    wavelengths: Sequence[float] = (),
    max_components: int | None = None,
    step_down: bool | None = None,
    drop_share: float = 0.2,
    folds: int = 6,
    rounds: int | None = None,
    fold: str | None = None,
    stratify: str | None = None,
    random_state: int = 0,
) -> MethodComparison:
    """Tune and score each method. The settings are the report's: see docs/ccr-vs-pls.md.

    >>> from drivers_lib import components, example_data, load_study
    >>> study = load_study(example_data("cars.csv"), "PRICE", ["POWER", "WEIGHT", "WIDTH"])
    >>> components.analyse(study, step_down=False).scores["n_predictors"].tolist()
    [3, 3, 3, 3]
    """
    X, labels, sources = with_indicators(study)
    if not (X.max() > X.min()).any():
        raise DriversError("Every predictor is the same in all rows: check predictors and filter.")
    is_numbers = X.columns.equals(study.X.columns)
    if (preprocess or wavelengths) and not is_numbers:
        raise DriversError("With preprocess or wavelengths, every predictor must be a channel.")
    axis = spectral_axis(X, wavelengths, known=bool(preprocess)) if is_numbers else None
    preparation = Preprocess(preprocess).fit(X, sample_weight=study.weights)
    if preprocess:
        X = pd.DataFrame(preparation.transform(X), X.index, X.columns)
    outcome, (rows, predictors) = outcome_of(study, target_category), X.shape
    correlated, ordinary, usual_depth = LINEUPS[outcome.family]
    depth = usual_depth if max_components is None else max_components
    ccr = correlated(check_count("max_components", depth), drop_share=drop_share)
    ccr.check_settings()

    given, strata = (_column(study, name) if name else None for name in (fold, stratify))
    if strata is not None and strata.dtype.kind == "f" and strata.nunique() > MOST_STRATA:
        strata = pd.qcut(strata, 4, duplicates="drop")
    ids = study.repeats.ids if study.repeats else None
    cases = rows if ids is None else ids.nunique()
    count = min(check_count("folds", folds, least=2), cases) if given is None else given.nunique()
    sizes = step_sizes(predictors, drop_share)
    affordable = partial(affordable_rounds, outcome.family, rows, depth, count)
    too_large = step_down is None and not affordable(sizes)
    step_down = not too_large if step_down is None else step_down
    if not step_down:
        ccr.n_predictors, sizes = predictors, sizes[:1]
    if rounds is None:
        rounds = affordable(sizes) or 1

    data, dealing = (X, outcome.values, study.weights), folds if given is None else given
    plan = plan_folds(ccr, *data, dealing, rounds, random_state, strata, ids, nested=True)
    if any(step.reference for step in preparation.steps_):
        plan = replace(plan, relearn=partial(_relearnt, preparation, study.X.to_numpy(), plan.rows))
    pls = PLS(depth, n_predictors=ccr.n_predictors, drop_share=drop_share)
    models = {UNSCALED: clone(pls).set_params(scale=False), SCALED: pls, CORRELATED: ccr}
    if rows - np.bincount(plan.dealt[0]).max() > predictors + 1:
        models[ORDINARY] = ordinary(1, n_predictors=predictors)
    searches = dict(zip(models, search_all([*models.values()], plan), strict=True))
    found = {method: search.result(*data) for method, search in searches.items()}
    chosen = {method: it.chosen for method, it in found.items()}
    if len(sizes) > 1:
        chosen |= {FULL + method: found[method].unpruned for method in METHODS}
    curves = pd.DataFrame({method: found[method].scores["score"] for method in METHODS})
    kept = {method: found[method].counts[chosen[method].model.n_components] for method in METHODS}
    counts = pd.concat(kept, names=["method", "predictor"])
    steps = tuple(preparation.steps_)
    return MethodComparison(
        study, outcome, labels, sources, plan, chosen, curves, counts, too_large, steps, axis
    )


def _relearnt(
    preparation: Preprocess, raw: np.ndarray, rows: WeightedRows, training: np.ndarray
) -> WeightedRows:
    learnt = clone(preparation).fit(raw[training], sample_weight=rows.weights[training])
    return replace(rows, values=np.c_[learnt.transform(raw), rows.y])


@cache
def example() -> MethodComparison:
    """A result to try things on: the size and power of 24 cars, with stand-in prices.

    >>> from drivers_lib import components
    >>> components.example().scores.index[:5].tolist()
    ['unscaled_pls', 'scaled_pls', 'ccr', 'ordinary', 'full_unscaled_pls']
    """
    predictors = ["CYLINDER", "POWER", "SPEED", "WEIGHT", "LENGTH", "WIDTH"]
    return analyse(load_study(example_data("cars.csv"), "PRICE", predictors))


def _column(study: Study, name: str) -> pd.Series:
    columns = {**study.kept, **study.X, str(study.target): study.y}
    return columns[names.find_column(name, columns)]
