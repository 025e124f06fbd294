"""How the predictors' units change PLS, and leave CCR alone."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.components.comparison import CORRELATED, SCALED, UNSCALED
from drivers_lib.components.result import Analysis, places
from drivers_lib.components.training import summarise
from drivers_lib.core.errors import DriversError, suggestion
from drivers_lib.data.names import find_column, fold
from drivers_lib.show import theme
from drivers_lib.show.numbers import number

FACTORS = np.logspace(-3, 3, 19)
NOTICEABLE = 0.2  # a change in a standardized coefficient, as a share of the largest


def finding(analysis: Analysis) -> str:
    raw, scaled = (analysis.comparison.single[m].standardized_coef_ for m in (UNSCALED, SCALED))
    if len(raw) == 1:
        return ""
    moved = int(np.abs(raw - scaled).argmax())
    before, after = (number(each[moved], places([raw, scaled])) for each in (raw, scaled))
    change = (
        f"{analysis.listed([moved])} has a standardized coefficient of {before} in the data's "
        f"units, and {after} after scaling"
    )
    if abs(raw[moved] - scaled[moved]) > NOTICEABLE * np.abs(scaled).max():
        return f"Units change PLS's answer: with one component, {change}. CCR ignores units."
    return (
        "PLS depends on the predictors' units and CCR does not, but here scaling changes little: "
        f"with one component, no coefficient moves by over {NOTICEABLE:.0%} of the largest."
    )


def properties() -> None:
    table = {
        "method": ["PLS", "CCR"],
        "ignores_units": [False, True],
        "correlated_components": [False, True],
    }
    show.table(
        "properties",
        pd.DataFrame(table),
        "Two differences, with fewer components than predictors",
        {
            "method": "Method",
            "ignores_units": "Same predictions in any units?",
            "correlated_components": "Components correlated?",
        },
        note="Scaled PLS escapes the units by fixing one choice of them: a standard deviation.",
    )


def spreads(analysis: Analysis) -> None:
    rows = len(analysis.comparison.design.rows.weights)
    spread = analysis.comparison.single[SCALED].scale_ * np.sqrt(rows / (rows - 1))
    table, shortened = analysis.leading(pd.DataFrame({"sd": spread}), spread)
    ratio = spread.max() / spread[spread > 0].min()
    times = number(ratio, ",.0f" if ratio >= 10 else ".1f")
    show.table(
        "standard_deviations",
        table,
        "The predictors' standard deviations, largest first",
        {"label": "Predictor", "sd": "Standard deviation"},
        finding=f"The widest predictor varies {times} times as much as the narrowest."
        * bool(ratio > 1.05),
        note=shortened,
    )


def six_models(analysis: Analysis) -> None:
    """Each method on all predictors: with one component, and with the best number above one."""
    comparison, fits, coefficients, headers = analysis.comparison, [], {}, {}
    models = {(method, "one"): model for method, model in comparison.single.items()}
    models |= {
        (m, "best"): fit for m in comparison.methods if (fit := comparison.best_of_several(m))
    }
    for (method, kind), model in models.items():
        field, components = f"{method}_{kind}", model.n_components
        coefficients[field] = model.standardized_coef_
        headers[field] = f"{analysis.name(method)}, K\N{NBSP}=\N{NBSP}{components}"
        validated = comparison.methods[method].scores["score"].iloc[components - 1]
        fits.append((comparison.training_score(model), validated))
    table = pd.DataFrame(coefficients)
    digits = ",.3f" if table.abs().max().min() < 0.1 else ",.2f"
    columns = {field: (header, digits) for field, header in headers.items()}
    rows, shortened = analysis.leading(table, (table.abs() / table.abs().max()).sum(axis=1))
    scores = pd.DataFrame(np.transpose(fits), columns=table.columns)
    kinds = ("Training", "Cross-validated")
    scores.insert(0, "label", [f"{kind} {analysis.measure}" for kind in kinds])
    show.table(
        "six_models",
        pd.concat([scores, rows]),
        "Models on all the predictors: scores, then standardized coefficients",
        {"label": "Score or predictor", **columns},
        note="K is the number of components. Any K above 1 is the best such K by cross-validation, "
        f"which flatters its score a little. {shortened} {analysis.units_note}",
    )


def one_component(analysis: Analysis) -> None:
    comparison = analysis.comparison
    single, rows = comparison.single, comparison.design.rows
    training = summarise(rows)
    variance = np.where(training.spread[:-1] > 0, training.spread[:-1] ** 2, np.nan)
    unbiased = len(rows.y) / (len(rows.y) - 1)  # as in the table of standard deviations
    table = pd.DataFrame(
        {"covariance": training.cross * unbiased, "slope": training.cross / variance}
    )
    table = table.assign(**{method: model.coef_ for method, model in single.items()})
    shown, shortened = analysis.leading(table, np.abs(training.cross))
    same = "" if comparison.two_valued else ", and CCR is the same model"
    show.table(
        "one_component",
        shown,
        "One-component coefficients, in the data's units",
        {
            "label": "Predictor",
            "covariance": "Covariance with the outcome",
            UNSCALED: analysis.name(UNSCALED),
            "slope": "Covariance ÷ variance",
            SCALED: analysis.name(SCALED),
            CORRELATED: analysis.name(CORRELATED),
        },
        finding="Unscaled PLS is proportional to the covariances, which grow with a predictor's "
        f"spread. Scaled PLS is proportional to each predictor's own slope{same}.",
        note=shortened,
    )


def sweep(analysis: Analysis, predictor: str | None = None) -> None:
    """Refit with one predictor in other units: by default, the one with the largest covariance."""
    comparison, names = analysis.comparison, list(analysis.predictors["predictor"])
    if predictor and fold(predictor) not in map(fold, names):
        hint = suggestion(predictor, names)
        raise DriversError(f"sweep is {predictor!r}, which is not a numeric predictor. {hint}")
    unscaled = comparison.single[UNSCALED]
    if np.count_nonzero(unscaled.scale_) < 2:
        show.text("With one predictor, its unit changes no method's predictions.")
        return
    favourite = names[np.abs(unscaled.coef_).argmax()]
    place = names.index(find_column(predictor or favourite, names))
    table, label = comparison.unit_sweep(place, FACTORS), analysis.listed([place])
    moving, steady = table[UNSCALED], table[CORRELATED].iloc[0]
    low, high = (number(value, places(moving)) for value in (moving.min(), moving.max()))
    show.figure(
        draw_sweep(table.rename(columns=analysis.name), label),
        f"The standardized coefficient of {label} as its unit changes",
        finding=f"The unit alone moves unscaled PLS between {low} and {high}. "
        f"{analysis.name(CORRELATED)} stays at {number(steady, places(steady))}.",
        note=f"Each point is a refit on all predictors, with one component. {analysis.units_note}",
    )


def draw_sweep(table: pd.DataFrame, label: str) -> Axes:
    ax = show.axes()
    for name, style in zip(table, ("o-", "--", "-"), strict=True):
        ax.plot(table.index, table[name], style, label=name, zorder=3 if style == "--" else 2)
    ax.axvline(1, color=theme.MUTED, linewidth=0.6, linestyle=":")
    ax.set(xscale="log", xlabel=theme.wrap(f"{label}, multiplied by", 80))
    ax.set_ylabel("Standardized coefficient")
    ax.xaxis.set_major_formatter(lambda value, _: "1 (as given)" if value == 1 else f"{value:,g}")
    ax.minorticks_off()
    ax.grid(True)
    theme.legend_above(ax)
    return ax
