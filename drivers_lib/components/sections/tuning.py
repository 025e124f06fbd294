"""How cross-validation chose the numbers of components and predictors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from drivers_lib import show
from drivers_lib.components.result import LEADING, MOST_ROWS, Analysis
from drivers_lib.core.errors import listing
from drivers_lib.show import theme

MOST_ROUNDS = 10  # columns of a count table
BORROWED = (
    " Gaps are filled from all the predictors, so a small model would score less if the dropped "
    "ones had never been measured."
)
TOO_LARGE = (
    "With a two-valued outcome and this much data, step-down runs only if step_down is true."
)
FLATTERED = (
    "The top of a curve is flattered by being the top, so the nested score is the one to quote."
)


def curves(analysis: Analysis) -> None:
    methods = analysis.comparison.methods
    by_components, by_predictors, components, predictors = {}, {}, [], []
    for method, found in methods.items():
        scores, model = found.scores["score"], found.chosen.model
        by_components[analysis.name(method)] = scores.groupby("n_components").max()
        name = f"{analysis.name(method)}, K = {model.n_components}"
        by_predictors[name] = scores.xs(model.n_components, level="n_components")
        components.append(model.n_components)
        predictors.append(int(model.support_.sum()))
    score = f"Cross-validated {analysis.measure}"
    if len(table := pd.DataFrame(by_components)) > 1:
        show.figure(
            draw_curves(table, "Components, K", score, chosen=components),
            f"{score} by the number of components, each with its best number of predictors",
            note=f"Rings mark the models chosen. {FLATTERED}",
        )
    if len(table := pd.DataFrame(by_predictors)) > 1:
        show.figure(
            draw_curves(table, "Predictors kept", score, chosen=predictors),
            f"{score} as step-down drops predictors",
            note="Step-down runs anew inside each fold. Once fewer than K predictors are left, a "
            "model has only as many components as predictors." + BORROWED * analysis.has_gaps,
        )
    else:
        show.text(
            "Every model keeps all the predictors.", TOO_LARGE * analysis.comparison.too_large
        )


def counts(analysis: Analysis) -> None:
    folds = analysis.comparison.design.dealt.max() + 1
    for method, found in analysis.comparison.methods.items():
        if len(found.scores.index.unique("n_predictors")) > 1:
            table = found.counts[found.chosen.model.n_components]
            labelled = table.set_axis(analysis.predictors["label"])
            count_table(f"counts_{method}", analysis.name(method), labelled, folds)


def count_table(name: str, method: str, table: pd.DataFrame, folds: int) -> None:
    """`table` counts the folds that kept each predictor, by label, in each round."""
    table = table.rename(columns="round_{}".format)
    fits, rounds = folds * table.shape[1], list(table)
    table = table.assign(all=table.sum(axis=1)).sort_values("all", ascending=False, kind="stable")
    totals = table.sum()
    sizes = (totals / folds).drop("all")
    kept = table[table["all"] > 0]
    long = len(kept) > MOST_ROWS
    foot = pd.DataFrame([totals, sizes], index=["Total", "Predictors per fold"])
    rows = (
        pd.concat([kept.head(LEADING) if long else kept, foot]).rename_axis("label").reset_index()
    )
    shown = rounds[:MOST_ROUNDS] if rounds[1:] else []
    by_round = {field: (field.removeprefix("round_"), ",.0f") for field in shown}
    steady = listing(map("“{}”".format, table.index[table["all"] >= 0.9 * fits]), most=3)
    show.table(
        name,
        rows,
        f"{method}: the folds that kept each predictor, by round",
        {"label": "Predictor", "all": (f"All, of {fits}", ",.0f"), **by_round},
        finding=f"{method} keeps {steady} in at least 90% of the fits."
        if steady
        else f"{method} makes no stable choice: each predictor is dropped in over 10% of the fits.",
        note=f"The {LEADING} kept most often are shown." * long,
    )


def draw_curves(table: pd.DataFrame, x_label: str, y_label: str, *, chosen: Sequence[int]) -> Axes:
    ax = show.axes(height=2.9)
    for place, (name, best) in enumerate(zip(table, chosen, strict=True)):
        ax.plot(table.index, table[name], "o-", color=f"C{place}", markersize=3, label=name)
        ax.plot(best, table[name][best], "o", color=f"C{place}", markersize=11, fillstyle="none")
    if table.index.max() > MOST_ROWS:
        ax.set_xscale("log")
        ticks = np.outer(10 ** np.arange(6), [1, 2, 5]).ravel()
        ax.set_xticks(
            ticks[ticks <= table.index.max()], map(str, ticks[ticks <= table.index.max()])
        )
        ax.minorticks_off()
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    # A model that fails badly would flatten the curves of those that matter.
    top = table.max(axis=None)
    if table.min(axis=None) < top - 1:
        ax.set_ylim(top - 1, top + 0.05)
    ax.margins(y=0.1)
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.grid(True)
    theme.legend_above(ax)
    return ax
