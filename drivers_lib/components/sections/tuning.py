"""How cross-validation chose the numbers of components and predictors."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.components.result import METHODS, MethodComparison
from drivers_lib.components.sections.drivers import model_overview
from drivers_lib.components.sections.wording import FIELDS, LEADING, MOST_ROWS, names
from drivers_lib.components.selection import ComponentSelection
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
Validated = MethodComparison | ComponentSelection | pd.DataFrame


@show.section
def tuning(result: MethodComparison) -> show.Exhibits:
    """Cross-validated scores by components and by predictors, and how often each one was kept.

    >>> from drivers_lib import components
    >>> list(components.tuning(components.example()).tables)
    ['counts_unscaled_pls', 'counts_scaled_pls', 'counts_ccr']
    """
    score = f"Cross-validated {result.plan.measure.name}"
    if len(result.curves.index.unique("n_components")) > 1:
        yield show.Figure(
            _by_components(result),
            f"{score} by the number of components, each with its best number of predictors",
            note=show.sentences("Rings mark the models chosen.", *_fewer(result), FLATTERED),
        )
    lines, sizes = {}, []
    for method in METHODS:
        model = result.chosen[method].model
        line = result.curves[method].xs(model.n_components, level="n_components")
        depth = f"K = {model.n_components_}"
        if model.n_components_ < model.n_components:
            depth += f", from {model.n_components}"
        lines[f"{names(result)[method]}, {depth}"] = line
        sizes.append(int(model.support_.sum()))
    if len(table := pd.DataFrame(lines)) > 1:
        yield show.Figure(
            draw_curves(table, "Predictors kept", score, sizes),
            f"{score} as step-down drops predictors",
            note="Step-down runs anew inside each fold. Once fewer than K predictors are left, a "
            "model has only as many components as predictors."
            + (BORROWED if result.X.isna().any(axis=None) else ""),
        )
        for method in METHODS:
            counts = result.counts.loc[[method]].set_axis(result.labels)
            yield count_table(f"counts_{method}", names(result)[method], counts, result.plan.folds)
    else:
        why = TOO_LARGE if result.too_large else ""
        yield show.Text("Every model keeps all the predictors.", why)


@theme.plotting()
def plot_cross_validation(found: Validated, ax: Axes | None = None) -> Axes:
    """The score by the number of components, with a ring on the best.

    `found` comes from `analyse`, `select_components` or `cross_validate_components`.

    >>> from drivers_lib import components
    >>> components.plot_cross_validation(components.example()).get_ylabel()
    'Cross-validated R²'
    """
    return _by_components(found, ax)


@show.section
def scores_overview(scores: pd.DataFrame) -> show.Exhibits:
    table, columns = scores.reset_index(), FIELDS | {"score": (scores.attrs["measure"], ".3f")}
    yield show.Figure(_by_components(scores), "Held-out scores by the number of components")
    yield show.Table("scores", table, "Their values", {k: columns.get(k, k) for k in table.columns})


@show.section
def selection_overview(found: ComponentSelection) -> show.Exhibits:
    score = found.chosen.nested.estimate
    yield show.Figure(
        _by_components(found),
        "Each number of components, with its best number of predictors",
        finding=f"The nested {found.measure} is {show.number(score.value, '.3f')}, with a standard "
        f"error of {score.error:.3f}.",
        note=f"The ring marks the model chosen. {FLATTERED}",
    )
    yield model_overview(found.chosen.model)


def count_table(name: str, method: str, table: pd.DataFrame, folds: int) -> show.Table:
    """`table` counts the folds that kept each predictor, by label, in each round."""
    fits, rounds = folds * table.shape[1], list(table)
    table = table.add_prefix("round_").assign(all=table.sum(axis=1))
    table = table.sort_values("all", ascending=False, kind="stable")
    totals, kept, note = table.sum(), table[table["all"] > 0], ""
    if len(kept) > MOST_ROWS:
        kept, note = kept.head(LEADING), f"The {LEADING} kept most often are shown."
    foot = pd.DataFrame([totals, totals.drop("all") / folds], ["Total", "Predictors per fold"])
    by_round = {f"round_{turn}": (str(turn), ",.0f") for turn in rounds[:MOST_ROUNDS] if rounds[1:]}
    steady = listing(map("“{}”".format, table.index[table["all"] >= 0.9 * fits]), most=3)
    return show.Table(
        name,
        pd.concat([kept, foot]).reset_index(names="label"),
        f"{method}: the folds that kept each predictor, by round",
        FIELDS.pick("label", {"all": (f"All, of {fits}", ",.0f")}, by_round),
        finding=f"{method} keeps {steady} in at least 90% of the fits."
        if steady
        else f"{method} makes no stable choice: each predictor is dropped in over 10% of the fits.",
        note=note,
    )


def draw_curves(
    table: pd.DataFrame, x_label: str, y_label: str, chosen: list[int], ax: Axes | None = None
) -> Axes:
    ax = show.draw(show.Chart("line", table, x_label, y_label), ax)
    for place, (name, best) in enumerate(zip(table, chosen, strict=True)):
        ax.plot(best, table[name][best], "o", color=f"C{place}", markersize=11, fillstyle="none")
    if table.index.max() > MOST_ROWS:
        ticks = [n * 10**k for k in range(6) for n in (1, 2, 5) if n * 10**k <= table.index.max()]
        ax.set_xscale("log")
        ax.set_xticks(ticks, map(str, ticks))
        ax.minorticks_off()
    # A model that fails badly would flatten the curves of those that matter.
    if np.nanmin(table) < (top := np.nanmax(table)) - 1:
        ax.set_ylim(top - 1, top + 0.05)
    ax.margins(y=0.1)
    return ax


def _fewer(result: MethodComparison) -> list[str]:
    """A model that starts its descent with more components than its last predictors can hold."""
    return [
        f"{names(result)[method]} steps down from K = {model.n_components}, but its last "
        f"predictors leave it {show.count(model.n_components_, 'component')}."
        for method in METHODS
        if (model := result.chosen[method].model).n_components_ < model.n_components
    ]


def _by_components(found: Validated, ax: Axes | None = None) -> Axes:
    if isinstance(found, MethodComparison):
        table, measure = found.curves.rename(columns=names(found)), found.plan.measure.name
        chosen = [found.chosen[method].model.n_components for method in METHODS]
    elif isinstance(found, ComponentSelection):
        table, measure = found.scores["score"].to_frame(found.measure), found.measure
        chosen = [found.chosen.model.n_components]
    else:
        measure = found.attrs.get("measure", "score")
        table = found["score"].to_frame(measure)
        chosen = table.idxmax().tolist()
    best = table.groupby("n_components").max()
    return draw_curves(best, "Components, K", f"Cross-validated {measure}", chosen, ax)
