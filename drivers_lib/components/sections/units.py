"""How the predictors' units change PLS, and leave CCR alone."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.components.result import CORRELATED, SCALED, UNSCALED, MethodComparison
from drivers_lib.components.sections.wording import FIELDS, leading, names, places, words
from drivers_lib.show import number, theme

NOTICEABLE = 0.2  # a change in a standardized coefficient, as a share of the largest


@show.section
def units(result: MethodComparison, predictor: str | None = None) -> show.Exhibits:
    """One predictor's coefficient as its unit changes, then each method on all the predictors.

    >>> from drivers_lib import components
    >>> list(components.units(components.example(), "POWER").tables)
    ['standard_deviations', 'six_models', 'one_component']
    """
    table, spread = result.unit_sweep(predictor), result.one_component["sd"]
    if np.count_nonzero(spread) < 2:
        yield show.Text("With one predictor, its unit changes no method's predictions.")
    else:
        label = result.labels[str(table.index.name)]
        moving, steady = table[UNSCALED], table[CORRELATED].iloc[0]
        low, high = (number(value, places(moving)) for value in (moving.min(), moving.max()))
        yield show.Figure(
            _draw_sweep(table.rename(columns=names(result)), label),
            f"The standardized coefficient of {label} as its unit changes",
            finding=f"The unit alone moves unscaled PLS between {low} and {high}. "
            f"{words(result).ccr} stays at {number(steady, places(steady))}.",
            note="Each point is a refit on all predictors, with one component. "
            + words(result).units,
        )
    rows, shortened = leading(result, spread.to_frame(), spread)
    ratio = spread.max() / spread[spread > 0].min()
    times = number(ratio, ",.0f" if ratio >= 10 else ".1f")
    widest = f"The widest predictor varies {times} times as much as the narrowest."
    yield show.Table(
        "standard_deviations",
        rows,
        "The predictors' standard deviations, largest first",
        FIELDS.pick("label", {"sd": "Standard deviation"}),
        finding=widest if ratio > 1.05 else "",
        note=shortened,
    )
    yield from _full_models(result)


def _full_models(result: MethodComparison) -> show.Exhibits:
    models, table, name = result.full_models, result.full_coefficients, names(result)
    digits = ",.3f" if table.abs().max().min() < 0.1 else ",.2f"
    columns = {
        field: (f"{name[model['method']]}, K\N{NBSP}=\N{NBSP}{model['n_components']}", digits)
        for field, model in models.iterrows()
    }
    rows, shortened = leading(result, table, (table.abs() / table.abs().max()).sum(axis=1))
    scores, measure = models[["training", "cross_validated"]].T, result.plan.measure.name
    scores.insert(0, "label", [f"Training {measure}", f"Cross-validated {measure}"])
    yield show.Table(
        "six_models",
        pd.concat([scores, rows]),
        "Models on all the predictors: scores, then standardized coefficients",
        FIELDS.pick({"label": "Score or predictor"}, columns),
        note="K is the number of components. Any K above 1 is the best such K by cross-validation, "
        "which flatters its score a little. The final models choose K together with their "
        f"predictors, so theirs may differ. {shortened} {words(result).units}",
    )
    table = result.one_component.drop(columns="sd")
    rows, shortened = leading(result, table, table["covariance"].abs())
    fields = ("label", "covariance", UNSCALED, "slope", SCALED, CORRELATED)
    yield show.Table(
        "one_component",
        rows,
        "One-component coefficients, in the data's units",
        show.Fields(FIELDS | name).pick(*fields),
        finding="Unscaled PLS is proportional to the covariances, which grow with a predictor's "
        "spread. Scaled PLS is proportional to each predictor's own slope"
        f"{words(result).like_scaled_pls}.",
        note=shortened,
    )


def units_finding(result: MethodComparison) -> str:
    raw, scaled = (result.full_coefficients[f"{method}_one"] for method in (UNSCALED, SCALED))
    moved = str((raw - scaled).abs().idxmax())
    if abs(raw[moved] - scaled[moved]) <= NOTICEABLE * scaled.abs().max():
        return (
            "PLS depends on the predictors' units and CCR does not, but here scaling changes "
            f"little: with one component, no coefficient moves by over {NOTICEABLE:.0%} of the "
            "largest."
        )
    before, after = (number(each[moved], places([raw, scaled])) for each in (raw, scaled))
    return (
        f"Units change PLS's answer: with one component, {result.labels[moved]} has a standardized "
        f"coefficient of {before} in the data's units, and {after} after scaling. "
        "CCR ignores units."
    )


def _draw_sweep(table: pd.DataFrame, label: str) -> Axes:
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
