"""The recommended model made ready for use: saved, diagnosed, and applied to new rows."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import chi2
from sklearn.base import clone, is_classifier

from drivers_lib.components import advice, misses
from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.lineup import named_levels
from drivers_lib.components.model import Input, SavedModel, Space, Term
from drivers_lib.components.result import MethodComparison
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.data.codebook import Kind
from drivers_lib.data.codes import numbers_among
from drivers_lib.data.labels import key
from drivers_lib.data.names import fold
from drivers_lib.data.new_rows import own_cases, rows_like
from drivers_lib.data.repeats import AUTO
from drivers_lib.data.selection import for_another_file
from drivers_lib.data.study import Study

ALARMS = 0.005  # the share of ordinary rows that lie beyond each of the two limits
MOST_COVARIED = 200  # predictors whose covariances are saved, where no value was missing
NEGLIGIBLE = 1e-9


@dataclass(frozen=True, repr=False)
class FinalModel:
    result: MethodComparison
    method: str
    model: SavedModel
    loadings: pd.DataFrame  # by predictor: `first`, any `second`, and `vip`
    cases: pd.DataFrame  # by training row: its `first` and any `second` score; held-out `t2`, `q`
    predictions: pd.DataFrame | None  # by the row's number in `new_data`


def final_model(
    result: MethodComparison, new_data: str | Path | None = None, id_column: str | None = None
) -> FinalModel | None:
    """The recommended model, with its predictions for the file `new_data`; None if there is none.

    If that file has the `id_column`, it names the rows.

    >>> from drivers_lib import components, example_data
    >>> len(components.final_model(components.example(), example_data("cars.csv")).predictions)
    24
    """
    if not (method := advice.recommended(result)):
        return None
    fitted, rows, study = result.chosen[method].model, result.plan.rows, result.study
    X, levels = fitted.fill_gaps(result.X), named_levels(study)
    used = fitted.support_ | bool(result.steps)
    used &= [name in levels or name in study.X for name in result.X]  # not the rare categories
    # The moments of a column that only a few rows vary in would give those rows away.
    spanned = used & fitted.support_ & ((np.median(X, axis=0) != X).sum(axis=0) >= FEWEST_PEOPLE)
    space = _space(fitted, X, rows.weights, spanned)
    distances = _held_out_distances(result, fitted, X, spanned)
    limits = [_limit(each, rows.weights) for each in distances]
    covariance = None
    worthwhile = spanned.sum() <= MOST_COVARIED or np.isnan(rows.X[:, spanned]).any()
    if fitted.moments_ and worthwhile and not result.steps:
        covariance = fitted.moments_.cov[:-1, :-1][np.ix_(spanned, spanned)].tolist()
    sources, flagged = result.sources[used], {name: level for name, (_, level) in levels.items()}
    terms = zip(sources.items(), fitted.mean_[used], fitted.coef_[used], strict=True)
    model = SavedModel(
        target=result.outcome.label,
        method=method,
        classes=_classes(result) if result.outcome.two_valued else None,
        log_odds=is_classifier(fitted),
        margin=None if result.outcome.two_valued else misses.margin(result, method),
        inputs=tuple(_input(study, name, levels) for name in sources.unique()),
        preprocess=result.steps,
        intercept=fitted.intercept_,
        terms=tuple(
            Term(input=source, level=flagged.get(str(name)), mean=mean, coefficient=slope)
            for (name, source), mean, slope in terms
        ),
        space=space.changed(
            terms=np.flatnonzero(spanned[used]).tolist(),
            covariance=covariance,
            t2_limit=limits[0],
            q_limit=limits[1],
        ),
    )
    Z = (X - fitted.mean_)[:, spanned] / space.scale
    scores = Z @ np.reshape(space.rotation, (len(space.rotation), Z.shape[1])).T
    first_two = ["first", "second"][: scores.shape[1]]
    loadings = pd.DataFrame(space.loadings[:2], first_two, result.X.columns[spanned]).T
    loadings["vip"] = _vip(Z, scores, rows.y - result.plan.centre, rows.weights)
    cases = pd.DataFrame(scores[:, :2], study.X.index, first_two)
    cases["t2"], cases["q"] = distances[0] / limits[0], distances[1] / limits[1]
    predictions = _predictions(study, model, new_data, id_column) if new_data else None
    return FinalModel(result, method, model, loadings, cases, predictions)


def _space(
    fitted: ComponentModel, X: np.ndarray, weights: np.ndarray, spanned: np.ndarray
) -> Space:
    scale = fitted.scale_[spanned] if getattr(fitted, "scale", True) else np.ones(spanned.sum())
    scale = np.where(scale > 0, scale, 1)
    Z = (X - fitted.mean_)[:, spanned] / scale * np.sqrt(weights / weights.sum())[:, None]
    rotation = np.zeros((0, len(scale)))
    for direction in fitted.loadings_[:, spanned] * scale:  # Gram-Schmidt, in order
        before = np.linalg.norm(Z @ direction)
        direction = direction - rotation.T @ ((Z @ rotation.T).T @ (Z @ direction))
        if (length := np.linalg.norm(Z @ direction)) > NEGLIGIBLE * before:
            rotation = np.vstack([rotation, direction / length])
    fields = {"scale": scale, "rotation": rotation, "loadings": (Z @ rotation.T).T @ Z}
    return Space.checked({"terms": range(len(scale))} | {k: v.tolist() for k, v in fields.items()})


def _held_out_distances(
    result: MethodComparison, fitted: ComponentModel, X: np.ndarray, spanned: np.ndarray
) -> np.ndarray:
    """T² and Q, (2, n). A model's own rows lie nearer than new ones: on wide data, much nearer."""
    plan, found = result.plan, np.zeros((2, len(X)))
    X, spanned = X[:, fitted.support_], spanned[fitted.support_]
    panel = plan.panels[plan.dealt[0]]
    for out in (panel == each for each in np.unique(panel)):
        y, weights = plan.rows.y[~out], plan.rows.weights[~out]
        refit = clone(fitted).set_params(n_predictors=None).fit(X[~out], y, weights)
        space = _space(refit, X[~out], weights, spanned)
        found[:, out] = space.distances((X[out] - refit.mean_)[:, spanned])
    # Where the components span every predictor, Q is rounding error.
    size = (((X - fitted.mean_[fitted.support_])[:, spanned] / space.scale) ** 2).sum(axis=1)
    found[1] *= found[1] > NEGLIGIBLE**2 * size
    return found


def _limit(distances: np.ndarray, weights: np.ndarray) -> float:
    """A quantile of the scaled chi-square that has the distances' mean and variance."""
    mean = np.average(distances, weights=weights)
    variance = np.average((distances - mean) ** 2, weights=weights)
    if variance <= NEGLIGIBLE * mean**2:
        return float(2 * mean or 1)
    freedom = max(2 * mean**2 / variance, 1)
    return float(mean / freedom * chi2.isf(ALARMS, freedom))


def _vip(Z: np.ndarray, scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each predictor's squared part in PLS's weights, averaged by what each component explains."""
    slopes = scores.T @ (weights * y) / weights.sum()
    left = y[:, None] - (scores * slopes).cumsum(axis=1) + scores * slopes
    parts = (Z.T @ (weights[:, None] * left)) ** 2
    return np.sqrt(len(parts) * (parts / parts.sum(axis=0)) @ (slopes**2 / (slopes @ slopes)))


def _classes(result: MethodComparison) -> tuple[str, str]:
    study, is_yes = result.study, result.outcome.values == 1
    no, yes = (study.value_label(study.target, study.y[k].iloc[0]) for k in (~is_yes, is_yes))
    return no, yes


def _input(study: Study, name: str, named: dict[str, tuple[str, str]]) -> Input:
    entry, fields = study.codebook[name], dict[str, object](name=name)
    # Under a filter, a word that only the settings have may be another client's.
    words = study.account.codes_met.get(name, ()) if study.spec.filter else entry.missing
    codes = [*numbers_among(entry.missing), *(word for word in words if isinstance(word, str))]
    fields |= {"missing_codes": codes or None, "unit": entry.cell_unit or None}
    if entry.recipe and not entry.choice:
        fields["recipe"] = entry.recipe
    if entry.choice:
        fields["column"], fields["choice"] = entry.choice
    elif study.X[name].dtype != float:
        levels = [level for source, level in named.values() if source == name]
        spelled = {
            str(key(k)): level for level in levels for k in (entry.value_label(level), level)
        }
        fields["levels"] = spelled | {level: level for level in levels}
    elif entry.kind in (Kind.RATING, Kind.FLAG) and entry.values:
        steps = {code: code for code in entry.values if isinstance(code, float)}
        words_for = {str(key(entry.values[code])): code for code in steps}
        fields["steps"] = words_for | {str(float(k)): v for k, v in (entry.places or steps).items()}
    return Input.checked(fields)


def _predictions(
    study: Study, model: SavedModel, new_data: str | Path, id_column: str | None
) -> pd.DataFrame:
    spec = for_another_file(study.spec, new_data, sheet=None, header_row=None)
    needed = replace(study, X=study.X[[each.name for each in model.inputs]])
    name = id_column
    if name == AUTO:
        name = study.repeats.column if study.repeats else None
    if name and fold(name) not in map(fold, spec.columns(spec.open())):
        name = None
    rows = rows_like(needed, spec, name).iloc[own_cases(spec, study.target)]
    table = model.apply(rows).rename_axis("row")
    if name:
        table.insert(0, "id", rows[name])
    return table
