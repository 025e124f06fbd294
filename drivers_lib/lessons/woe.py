"""The pictures and the rival models of the weight-of-evidence walkthrough."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import PercentFormatter
from sklearn.pipeline import Pipeline

from drivers_lib.core.metrics import auc
from drivers_lib.core.models import fit_weighted as fit_weighted
from drivers_lib.core.models import stock_model as stock_model
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.sections.variables import woe_chart, woe_table
from drivers_lib.show import theme

POINTS, PIXELS = 600, 120


def show_bins(binner: WoEBinner, variable: str, in_table: str, in_chart: str) -> None:
    """A variable's bins as a table and as a chart, given what each is to call it."""
    woe_table(binner.evidence_[variable], in_table).show()
    woe_chart(binner.evidence_[variable], in_chart).show()


@theme.applied()
def circle_sample(X: pd.DataFrame, inside: pd.Series, radius: float) -> Axes:
    """The first points of a sample, inside and outside the circle."""
    ax = theme.axes(height=3.2)
    X, inside = X.head(POINTS), inside.head(POINTS)
    ax.scatter(*X[inside].to_numpy().T, 10, theme.ACCENT, linewidths=0, label="Inside")
    ax.scatter(*X[~inside].to_numpy().T, 10, theme.PRIMARY, marker="+", lw=0.7, label="Outside")
    _frame(ax, radius)
    theme.legend_above(ax)
    return ax


@theme.applied()
def decision_maps(models: Mapping[str, Pipeline], radius: float) -> Axes:
    """For each fitted model, the part of the square that it takes for the circle."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, PIXELS)] * 2)
    grid = pd.DataFrame({"x": x.ravel(), "y": y.ravel()})
    panels = theme.axes(1, len(models), height=2.7, squeeze=False)[0]
    for ax, (name, model) in zip(panels, models.items(), strict=True):
        chance = model.predict_proba(grid)[:, 1].reshape(x.shape)
        ax.contourf(x, y, chance, [0.5, 1.5], colors=theme.ACCENT, alpha=0.45)
        ax.set_title(name)
        _frame(ax, radius)
    return panels[0]


@theme.applied()
def woe_steps(values: pd.Series, binnings: Mapping[str, Evidence], label: str) -> Axes:
    """For each binning of a number, the WoE that it gives to each value."""
    grid = pd.Series(np.linspace(values.min(), values.max(), 500))
    panels = theme.axes(1, len(binnings), height=2.8, sharey=True, squeeze=False)[0]
    for ax, (name, evidence) in zip(panels, binnings.items(), strict=True):
        ax.step(grid, evidence.bins.look_up(grid, evidence.woe), where="post")
        ax.axhline(0, color=theme.MUTED, linewidth=0.6)
        ax.set(title=name, xlabel=label)
    panels[0].set_ylabel("Weight of evidence")
    return panels[0]


@theme.applied()
def bin_sizes(tables: Mapping[str, pd.DataFrame], floor: float) -> Axes:
    """For each table of bins, their shares of the rows; those under the floor stand out."""
    panels = theme.axes(1, len(tables), height=3.0, sharex=True, squeeze=False)[0]
    for ax, (name, table) in zip(panels, tables.items(), strict=True):
        colors = np.where(table["share"] < floor, theme.ACCENT, theme.PRIMARY)
        ax.barh(table["bin"], table["share"], color=list(colors))
        ax.axvline(floor, color=theme.INK, linewidth=0.8, linestyle="--")
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.invert_yaxis()
        ax.set(title=name, xlabel="Share of the rows")
    return panels[0]


def auc_error(y: pd.Series, chance: np.ndarray, seed: int) -> float:
    """The standard deviation of the AUC over 100 resamples of the rows."""
    draws = np.random.default_rng(seed).integers(len(y), size=(100, len(y)))
    return float(np.std([auc(y.to_numpy()[rows], chance[rows]) for rows in draws]))


def _frame(ax: Axes, radius: float) -> None:
    ax.add_patch(Circle((0, 0), radius, fill=False, color=theme.INK, linewidth=1))
    ax.set(xlim=(-1, 1), ylim=(-1, 1), xticks=(-1, 0, 1), yticks=(-1, 0, 1), xlabel="x", ylabel="y")
    ax.set_aspect("equal")
    ax.spines[:].set_visible(True)
