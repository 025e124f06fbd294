"""The final models' coefficients, and the roles that CCR gives the predictors."""

from typing import Any

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.components.comparison import CORRELATED
from drivers_lib.components.result import MOST_ROWS, ORDINARY, Analysis, places
from drivers_lib.components.roles import SUBSTANTIAL, predictor_roles
from drivers_lib.core.errors import listing
from drivers_lib.show import theme
from drivers_lib.show.numbers import count, number

OFFSETTING = 2  # a standardized coefficient this large is cancelled by those of its neighbours
LEADING_SHARE = 0.5  # of the largest coefficient, to be named in the headline
MOST_NAMED = 4
WORTH_NAMING = 0.25  # of the largest coefficient; a weaker suppressor stays out of the findings


def leaders(analysis: Analysis) -> str:
    """What counts most in CCR's model; empty if no coefficient can be read alone."""
    found, dealt = analysis.comparison.methods[CORRELATED], analysis.comparison.design.dealt
    strength = np.abs(found.chosen.model.standardized_coef_)
    # On wide data, noise can earn a large coefficient, but seldom in most of the folds.
    stable = found.counts[found.chosen.model.n_components].mean(axis=1) > (dealt.max() + 1) / 2
    order = np.argsort(-strength, kind="stable")
    strong = order[(stable.to_numpy() & (strength > LEADING_SHARE * strength.max()))[order]]
    if _offsetting(analysis) or not 0 < len(strong) <= min(MOST_NAMED, len(order) - 1):
        return ""
    names = listing(map("“{}”".format, analysis.predictors["label"][strong]))
    return f"{names} count{'s' * (len(strong) == 1)} most in predicting {analysis.outcome}."


def finding(analysis: Analysis) -> str:
    model = analysis.finals[CORRELATED].model
    beta, labels = model.standardized_coef_, analysis.predictors["label"]
    strongest = [j for j in np.argsort(-np.abs(beta), kind="stable")[:3] if beta[j]]
    if not strongest or len(beta) == 1:
        return ""
    kept, total = model.support_.sum(), len(beta)
    share = f"{kept} of the {total:,} predictors" if kept < total else "every predictor"
    effects = [f"{labels[j]} ({number(beta[j], '+' + places(beta))})" for j in strongest]
    largest = "coefficients are those" if effects[1:] else "coefficient is that"
    return (
        f"{analysis.name(CORRELATED)} keeps {share}, in {count(model.n_components_, 'component')}. "
        f"The largest standardized {largest} of {listing(effects)}."
        + " Coefficients this large offset each other, so read none of them alone."
        * _offsetting(analysis)
    )


def suppressors(analysis: Analysis) -> str:
    roles = _roles(analysis).sort_values("second", key=abs, ascending=False, kind="stable")
    strength = np.abs(analysis.finals[CORRELATED].model.standardized_coef_)
    weighty = strength[roles.index] >= WORTH_NAMING * strength.max()
    found = roles.index[(roles["role"] == "suppressor") & weighty]
    if found.empty:
        return ""
    if len(found) == 1:
        named = f"{analysis.listed(found)} acts as a suppressor: it helps"
    else:
        named = f"The strongest suppressors are {analysis.listed(found[:3])}: they help"
    return f"{named} by cancelling irrelevant variation in other predictors."


def coefficients(analysis: Analysis) -> None:
    table = _by_method(analysis, "standardized_coef_")
    # CCR's order, then the predictors that only other methods keep.
    others = table.abs().rank(pct=True).mean(axis=1).fillna(0) - 2
    rows, shortened = analysis.leading(table, table[CORRELATED].abs().fillna(others))
    columns = {method: (analysis.name(method), places(table[method])) for method in table}
    dropped = "A dash marks a predictor that step-down dropped." * bool(rows.isna().any(axis=None))
    if len(table) > MOST_ROWS:
        _profiles(analysis, table.drop(columns=ORDINARY, errors="ignore").fillna(0))
    if (kept := table[CORRELATED].count()) > 1 and not _offsetting(analysis):
        bars = rows.dropna(subset=CORRELATED).set_index("label")[[CORRELATED]]
        negative = bars[CORRELATED] < 0
        show.chart(
            show.Chart(
                "bar", bars, "Standardized coefficient", format=places(bars), accented=negative
            ),
            f"The final {analysis.name(CORRELATED)} model",
            note=f"The largest {len(bars)} of its {kept:,} coefficients." * bool(len(bars) < kept),
        )
    show.table(
        "standardized_coefficients",
        rows,
        "Standardized coefficients of the final models",
        {"label": "Predictor", **columns},
        note=" ".join(filter(None, [dropped, shortened, analysis.units_note])),
    )


def roles(analysis: Analysis) -> None:
    table, model = _roles(analysis), analysis.finals[CORRELATED].model
    strength = table[["first", "second"]].abs().max(axis=1).fillna(0) + (table["role"] != "")
    # The best of each role first, so that a long list of one does not hide the other.
    turn = strength.groupby(table["role"]).rank(ascending=False, method="first")
    rows, shortened = analysis.leading(table, -turn - len(table) * (table["role"] == ""))
    primes, others = ((table["role"] == role).sum() for role in ("prime", "suppressor"))
    columns: dict[str, Any] = {
        "label": "Predictor",
        "role": "Role",
        "first": ("First component", ".2f"),
    }
    second = "no second component, so no suppressor"
    if model.n_components_ > 1:
        columns["second"] = ("Second component", ".2f")
        second = count(others, "suppressor") if others else "no suppressor"
    show.table(
        "roles",
        rows.sort_values("role", key=lambda role: role.replace("", "~"), kind="stable"),
        f"Loadings in the final {analysis.name(CORRELATED)} model",
        columns,
        finding=f"The model has {count(primes, 'prime predictor')} and {second}.",
        note="Standardized, with each component's largest set to ±1. A prime predictor's first "
        f"loading is at least {SUBSTANTIAL} in size, and the second component does not reverse it. "
        f"A suppressor's second loading is as large, and it is not prime. {shortened}",
    )


def equations(analysis: Analysis) -> None:
    table = analysis.predictors.join(_by_method(analysis, "coef_").dropna(how="all"), how="inner")
    table = table.join(_by_method(analysis, "standardized_coef_").add_suffix("_standardized"))
    constants = {method: choice.model.intercept_ for method, choice in analysis.finals.items()}
    constant = pd.DataFrame([{"predictor": "(intercept)", "label": "Intercept", **constants}])
    odds = "Logistic models give log odds, and PLS a value near 0 or 1."
    show.table(
        "equations",
        pd.concat([constant, table]),
        "The final models in the data's own units",
        {"label": "Predictor", **{method: analysis.name(method) for method in constants}},
        note="Rounded here; results.json and tables.xlsx hold every digit. "
        + odds * analysis.comparison.two_valued,
    )


def _offsetting(analysis: Analysis) -> bool:
    """Whether CCR's largest term varies far more than the outcome, or than the log odds."""
    model, comparison = analysis.finals[CORRELATED].model, analysis.comparison
    unit = model.linear_predictor(comparison.X).std() if comparison.two_valued else 1
    return bool(np.abs(model.standardized_coef_).max() > OFFSETTING * unit)


def _by_method(analysis: Analysis, attribute: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            method: np.where(choice.model.support_, getattr(choice.model, attribute), np.nan)
            for method, choice in analysis.finals.items()
        }
    )


def _roles(analysis: Analysis) -> pd.DataFrame:
    model, rows = analysis.finals[CORRELATED].model, analysis.comparison.design.rows
    return predictor_roles(model, analysis.comparison.X, rows.y, rows.weights)


def _profiles(analysis: Analysis, table: pd.DataFrame) -> None:
    panels = show.axes(len(table.columns), height=4.2, sharex=True)
    for place, (ax, method) in enumerate(zip(panels, table, strict=True)):
        ax.vlines(table.index, 0, table[method], color=f"C{place}")
        ax.axhline(0, color=theme.MUTED, linewidth=0.6)
        ax.set_title(analysis.name(method))
    ticks = np.linspace(0, len(table) - 1, 6).round().astype(int)
    panels[-1].set_xticks(ticks, [theme.wrap(analysis.predictors["label"][j], 16) for j in ticks])
    show.figure(panels[0], "Every standardized coefficient, with the predictors in their order")
