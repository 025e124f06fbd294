"""The waterfall, the beeswarm and dependence plots.

Dots are drawn in order of value, so that a picture's source cannot link one row's dots together.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from drivers_lib import show
from drivers_lib.core.disclosure import common_values, shown_range
from drivers_lib.data.codebook import Kind
from drivers_lib.explanations.background import Explanation
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.wording import FIELDS, Scale, with_rest
from drivers_lib.show import number, theme

MOST_STEPS, MOST_LEVELS, MOST_SWARMS = 10, 8, 12
MOST_DOTS = 2_000  # rows drawn unasked, at the end of a cell


@theme.plotting()
def plot_waterfall(
    explained: Explanation | ExplainedModel, ax: Axes | None = None, *, row: int = 0
) -> Axes:
    """The steps from the base value to the prediction, for the row at that position.

    >>> from drivers_lib import explain, explanations
    >>> ax = explanations.plot_waterfall(explain(lambda X: X.prod(axis=1), [[2, 3]], [[1, 1]]))
    """
    explained = explained.local if isinstance(explained, ExplainedModel) else explained
    return waterfall(explained.take([row]), 0, _scale(explained), ax)


@theme.plotting()
def plot_beeswarm(
    explained: Explanation | ExplainedModel,
    ax: Axes | None = None,
    *,
    predictors: Sequence[str] = (),
) -> Axes:
    """A dot for each row and predictor; by default, the twelve that move the predictions most.

    >>> from drivers_lib import explanations
    >>> ax = explanations.plot_beeswarm(explanations.example())
    """
    explained = explained.overall if isinstance(explained, ExplainedModel) else explained
    names = list(predictors) or explained.values.abs().mean().nlargest(MOST_SWARMS).index.tolist()
    return beeswarm(explained, names, _scale(explained), ax)


@show.section
def overview(explained: Explanation) -> show.Exhibits:
    scale, rows = _scale(explained), len(explained.X)
    sizes = explained.values.abs().mean().nlargest(MOST_SWARMS)
    if rows == 1:
        ax, heading = waterfall(explained, 0, scale), "Contribution"
        sizes = explained.values.iloc[0][sizes.index]
    else:
        some = explained.take(slice(None, None, ceil(rows / MOST_DOTS)))
        ax, heading = beeswarm(some, sizes.index.tolist(), scale), "Average size"
    caption = f"From a base value of {scale.level(explained.base_value)}"
    yield show.Figure(ax, caption, note="Only some rows are drawn." if rows > MOST_DOTS else "")
    table = sizes.rename_axis("label").reset_index(name="size")
    columns = FIELDS.pick("label", {"size": (heading, scale.format)})
    yield show.Table("contributions", table, "The largest contributions", columns)


def _scale(explained: Explanation) -> Scale:
    spec = show.numbers.fixed(abs(explained.values.to_numpy()).max() or 1)
    return Scale(spec, name=explained.output.capitalize(), log_odds=explained.output == "log-odds")


def waterfall(explained: Explanation, row: int, scale: Scale, ax: Axes | None = None) -> Axes:
    """From the base value to one row's prediction, largest step first.

    The axis reaches every row's prediction, so that several cases can be compared by eye.
    """
    base, steps = explained.base_value, explained.values.iloc[row]
    case = {x: scale.value(x, explained.X[x].iloc[row]) for x in explained.X.columns}
    steps = steps.rename(lambda x: f"{theme.wrap(scale.label(x), 70, 1)}: {case[x]}")
    steps = with_rest(steps.sort_values(key=abs, ascending=False, kind="stable"), MOST_STEPS)
    totals = base + np.r_[0, steps.cumsum()]
    ax = _rows(ax, ["Base value", *steps.index, "Prediction"], 0.24)
    levels = np.arange(len(totals) + 1)
    colors = np.where(steps < 0, theme.ACCENT, theme.PRIMARY)
    ax.barh(levels[1:-1], steps, 0.62, left=totals[:-1], color=colors)
    ax.vlines(totals, levels[:-1], levels[1:], color=theme.MUTED, linewidth=0.6, zorder=0.9)
    ax.plot(totals[[0, -1]], levels[[0, -1]], "D", color=theme.INK)
    words = [scale.level(base), *map(scale.step, steps), scale.level(totals[-1])]
    ends = [base, *np.maximum(totals[:-1], totals[1:]), totals[-1]]
    for level, end, label in zip(levels, ends, words, strict=True):
        weight = "bold" if level in (0, len(totals)) else "normal"
        text = ax.annotate(label, (end, level), (5, 0), textcoords="offset points")
        text.set(va="center", fontsize=8, fontweight=weight)
    reach = np.r_[totals, explained.predictions]
    span = np.ptp(reach) or 1
    ax.set(xlim=(reach.min() - 0.05 * span, reach.max() + 0.17 * span))
    ax.set_xlabel(theme.wrap(scale.name, 60))
    _ticks(ax.xaxis, scale, "%")
    return ax


def beeswarm(
    explained: Explanation, names: list[str], scale: Scale, ax: Axes | None = None
) -> Axes:
    """A line of dots for each of the named predictors, coloured by the rank of its value."""
    values, X = explained.values[names], explained.X
    ax = _rows(ax, list(map(scale.label, names)), 0.34, extra=0.5)
    blend = LinearSegmentedColormap.from_list("", [theme.ACCENT, theme.FAINT, theme.PRIMARY])
    shades = blend.with_extremes(bad=theme.MUTED)
    width = np.ptp(values.to_numpy()) / 90 or 1
    for level, name in enumerate(names):
        order = _by_value(values[name], X[name])
        across = values[name].to_numpy()[order]
        up = level + _pile(np.floor(across / width), 0.4)
        dots = ax.scatter(across, up, 11, _rank(X[name])[order], linewidths=0, plotnonfinite=True)
        dots.set(cmap=shades, clim=(0, 1), rasterized=True)
    ax.axvline(0, color=theme.MUTED, linewidth=0.6, zorder=0.9)
    ax.set_xlabel(scale.axis("Contribution to the prediction"))
    _ticks(ax.xaxis, scale, "")
    key = ax.figure.colorbar(dots, location="top", shrink=0.35, aspect=25, ticks=[0, 1], pad=0.02)
    key.set_ticklabels(["low value", "high value"])
    key.ax.spines["outline"].set_visible(False)
    return ax


def dependence(explained: Explanation, names: list[str], scale: Scale) -> Axes:
    """A panel for each of the named predictors: the contribution against its value."""
    values, X, across = explained.values, explained.X, min(3, len(names))
    down = -(-len(names) // across)
    panels = theme.axes(down, across, height=2.6 * down, sharey=True, squeeze=False)
    for ax, name in zip(panels.flat, names, strict=False):
        order = _by_value(values[name], X[name])
        column, heights = X[name].iloc[order], values[name].to_numpy()[order]
        if pd.api.types.is_numeric_dtype(column) and column.nunique() > MOST_LEVELS + 3:
            _by_amount(ax, column.to_numpy(float), heights)
        else:
            _by_level(ax, column, heights, scale)
        ax.axhline(0, color=theme.MUTED, linewidth=0.6)
        ax.set_title(theme.wrap(scale.label(name), 84 // across), fontsize=8)
    for ax in panels.flat[len(names) :]:
        ax.set_visible(False)
    panels[0, 0].figure.supylabel(scale.axis("Contribution to the prediction"), fontsize=8.5)
    _ticks(panels[0, 0].yaxis, scale, "")
    return panels[0, 0]


def _by_amount(ax: Axes, amounts: np.ndarray, heights: np.ndarray) -> None:
    # The outermost values could point to a person, and would squeeze the rest into a corner.
    finite = pd.Series(amounts[np.isfinite(amounts)])
    low, high = finite.quantile([0.02, 0.98]).clip(*shown_range(finite))
    ax.scatter(np.clip(amounts, low, high), heights, 10, alpha=0.5, linewidths=0)
    if (gaps := np.isnan(amounts)).any():
        place = np.full(gaps.sum(), high + 0.12 * (high - low))
        ax.scatter(place, heights[gaps], 10, theme.MUTED, marker="x", linewidths=0.6)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.xaxis.set_major_formatter(lambda value, _: number(round(value, 12)))


def _by_level(ax: Axes, column: pd.Series, heights: np.ndarray, scale: Scale) -> None:
    counts = column.value_counts(sort=False).sort_index()
    if not pd.api.types.is_numeric_dtype(column):
        counts = common_values(column).nlargest(MOST_LEVELS).sort_index()
    elif scale.entry(str(column.name)).kind not in (Kind.RATING, Kind.FLAG):
        counts = common_values(column)
    groups = [(scale.value(str(column.name), level), column == level) for level in counts.index]
    groups += [("other", column.notna() & ~column.isin(counts.index)), ("n/a", column.isna())]
    groups = [(name, rows) for name, rows in groups if rows.any()]
    for place, (_, rows) in enumerate(groups):
        own = heights[rows.to_numpy()]
        aside = _pile(np.floor(own / (np.ptp(heights) / 25 or 1)), 0.32)
        ax.scatter(place + aside, own, 10, color=theme.PRIMARY, alpha=0.5, linewidths=0)
    names = [theme.wrap(name, 20, 1 if len(groups) > 5 else 2) for name, _ in groups]
    angle, side = (45, "right") if sum(map(len, names)) > 22 else (0, "center")
    ax.set_xticks(range(len(names)))
    ax.set_xticklabels(names, fontsize=7.5, rotation=angle, ha=side, rotation_mode="anchor")


def _rows(ax: Axes | None, labels: list[str], height: float, *, extra: float = 0) -> Axes:
    """Axes with a labelled line for each label, the first on top."""
    labels = [theme.wrap(label, 50) for label in labels]
    lines = max(label.count("\n") for label in labels) + 1
    ax = ax or theme.axes(height=0.6 + extra + len(labels) * max(height, 0.04 + 0.14 * lines))
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set_axisbelow(True)
    ax.xaxis.grid(True)
    return ax


def _by_value(contributions: pd.Series, column: pd.Series) -> np.ndarray:
    return np.lexsort([pd.factorize(column, sort=True)[0], contributions.to_numpy()])


def _pile(bins: np.ndarray, reach: float) -> np.ndarray:
    """Offsets that spread the dots in each of the sorted bins to alternate sides."""
    turn = np.arange(len(bins)) - bins.searchsorted(bins)
    offsets = (turn + 1) // 2 * (-1) ** turn
    return reach * offsets / max(np.abs(offsets).max(), 4)


def _rank(column: pd.Series) -> np.ndarray:
    """From 0 to 1; NaN for a gap or a category."""
    if not pd.api.types.is_numeric_dtype(column):
        return np.full(len(column), np.nan)
    ranks = column.rank()
    return ((ranks - ranks.min()) / (ranks.max() - ranks.min())).to_numpy(float)


def _ticks(axis: Axis, scale: Scale, sign: str) -> None:
    factor, unit = (scale.factor, sign if scale.in_points else "")
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: number(round(factor * value, 12), ",.10g") + unit)
