"""How the drivers correlate, which is why plain regression cannot rank them."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.show import theme
from drivers_lib.show.key_drivers.results import (
    MOST_BARS,
    MOST_ROWS,
    Results,
    leading_note,
    quoted,
    shortened,
)
from drivers_lib.show.numbers import number

COPY = 0.995
HIGH_VIF = 5
MOST_NUMBERED_CELLS = 24


def section(results: Results) -> None:
    if len(results.drivers) < 2:
        return
    show.heading("How the drivers overlap")
    correlations = _correlations(results)
    _heatmap(results, correlations)
    table = results.drivers[["predictor", "label", "correlation", "vif"]].copy()
    others = correlations.mask(np.eye(len(correlations), dtype=bool), 0)
    closest = others.abs().idxmax()
    varies = table["vif"].notna()
    table["closest"] = closest.map(results.study.label).where(varies)
    table["closeness"] = pd.Series({a: others.at[a, b] for a, b in closest.items()}).where(varies)
    shown, high = table.head(MOST_ROWS), table["vif"] > HIGH_VIF
    show.table(
        "collinearity",
        shown,
        "Each driver's correlation with the outcome, and its overlap with the others",
        {
            "label": "Driver",
            "correlation": ("With the outcome", ".2f"),
            "vif": ("VIF", ".1f"),
            "closest": "Closest driver",
            "closeness": ("With that one", ".2f"),
        },
        marks={"vif": high.head(MOST_ROWS)},
        finding=f"The other drivers largely repeat {quoted(table['label'][high])}."
        if high.any()
        else f"The overlap is moderate at most: the highest VIF is {table['vif'].max():.1f}.",
        note=f"{leading_note(len(shown), len(table))}The variance inflation factor (VIF) says "
        f"how much the overlap multiplies a coefficient's variance; above {HIGH_VIF} is high.",
    )


def copies_finding(results: Results) -> str:
    labels = results.drivers["label"].to_numpy()
    pairs = np.argwhere(np.triu(_correlations(results).abs().to_numpy() > COPY, 1))
    if not len(pairs):
        return ""
    named = listing((f"“{labels[b]}” repeats “{labels[a]}”" for a, b in pairs), most=3)
    return f"{named}. Copies split their credit: keep one, or put them in a group."


def _correlations(results: Results) -> pd.DataFrame:
    """By rank, and given the controls. A categorical driver enters as its levels' scores."""
    C, names = results.analysis.linear.C, results.analysis.layout.drivers
    spread = np.sqrt(np.where(np.diag(C) > 1e-9, np.diag(C), np.inf))
    order = results.drivers.index
    return pd.DataFrame(C / np.outer(spread, spread), names, names).loc[order, order]


def _heatmap(results: Results, correlations: pd.DataFrame) -> None:
    labels, everything = results.drivers["label"].to_numpy(), correlations.to_numpy()
    pairs = np.tril_indices(len(labels), -1)
    a, b = (side[np.abs(everything[pairs]).argmax()] for side in pairs)
    shown = everything[:MOST_BARS, :MOST_BARS]
    size = len(shown)
    ax = show.axes(height=min(6.0, 1.0 + 0.24 * size))
    below = np.ma.masked_where(~np.tri(size, k=-1, dtype=bool), shown)
    image = ax.imshow(below, cmap="RdBu", vmin=-1, vmax=1, interpolation="none", aspect="auto")
    rows = [f"{shortened(label)}  {rank}" for rank, label in enumerate(labels[:size], 1)]
    ax.set_yticks(range(size), rows)
    ax.set_xticks(range(size - 1), range(1, size), fontsize=7)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if size <= MOST_NUMBERED_CELLS:
        for i, j in zip(*np.tril_indices(size, -1), strict=True):
            color = "white" if abs(shown[i, j]) > 0.6 else theme.INK
            words = number(shown[i, j], ".2f").replace("0.", ".")
            options = {"ha": "center", "va": "center", "in_layout": False}
            ax.text(j, i, words, fontsize=min(8, 135 / size), color=color, **options)
    ax.figure.colorbar(image, ax.inset_axes((0.9, 0.55, 0.025, 0.4)), ticks=[-1, 0, 1])
    given = ", given the controls" if results.analysis.layout.controls else ""
    show.figure(
        ax,
        f"Correlations between the drivers{given}, in order of rank",
        finding=f"The typical pair correlates at {np.median(np.abs(everything[pairs])):.2f}; "
        f"the closest, “{labels[b]}” and “{labels[a]}”, at {number(everything[a, b], '.2f')}.",
        note=leading_note(size, len(labels)),
        slide=True,
    )
