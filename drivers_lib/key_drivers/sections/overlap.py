"""How the drivers correlate, which is why plain regression cannot rank them."""

import numpy as np

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.key_drivers.sections.wording import FIELDS, leading_note
from drivers_lib.show import listed, number, theme

COPY = 0.995
HIGH_VIF = 5
MOST_NUMBERED_CELLS, MOST_ON_A_SLIDE = 24, 12


@show.section
def overlap(result: KeyDrivers) -> show.Exhibits:
    """The drivers' correlations and variance inflation.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.overlap(key_drivers.example()).tables["collinearity"].frame["closest"].iloc[0]
    'Q18c'
    """
    if len(result.importance) < 2:
        return
    yield show.Heading("How the drivers overlap", name="overlap")
    yield _heatmap(result)
    table = result.collinearity
    shown, high = table.head(wording.MOST_ROWS), table["vif"] > HIGH_VIF
    yield show.Table(
        "collinearity",
        shown,
        "Each driver's correlation with the outcome, and its overlap with the others",
        FIELDS.pick(
            "label", {"correlation": ("With the outcome", ".2f")}, "vif", "closest", "closeness"
        ),
        marks={"vif": high.head(wording.MOST_ROWS)},
        finding=f"The other drivers largely repeat {listed(table['label'][high])}."
        if high.any()
        else f"The overlap is moderate at most: the highest VIF is {table['vif'].max():.1f}.",
        note=show.sentences(
            leading_note(len(shown), len(table)),
            "The variance inflation factor (VIF) says how much the overlap multiplies a",
            f"coefficient's variance; above {HIGH_VIF} is high.",
        ),
        slide=len(table) <= MOST_ON_A_SLIDE,
    )


def copies_finding(result: KeyDrivers) -> str:
    labels = result.importance["label"].to_numpy()
    pairs = np.argwhere(np.triu(result.correlations.abs().to_numpy() > COPY, 1))
    if not len(pairs):
        return ""
    named = listing((f"“{labels[b]}” repeats “{labels[a]}”" for a, b in pairs), most=3)
    return f"{named}. Copies split their credit: keep one, or put them in a group."


def _heatmap(result: KeyDrivers) -> show.Figure:
    labels, everything = result.importance["label"].to_numpy(), result.correlations.to_numpy()
    pairs = np.tril_indices(len(labels), -1)
    a, b = (side[np.abs(everything[pairs]).argmax()] for side in pairs)
    shown = everything[: wording.MOST_BARS, : wording.MOST_BARS]
    size = len(shown)
    ax = show.axes(height=min(6.0, 1.0 + 0.24 * size))
    below = np.ma.masked_where(~np.tri(size, k=-1, dtype=bool), shown)
    image = ax.imshow(below, cmap="RdBu", vmin=-1, vmax=1, interpolation="none", aspect="auto")
    rows = [f"{wording.shortened(label)}  {rank}" for rank, label in enumerate(labels[:size], 1)]
    ax.set_yticks(range(size), rows)
    ax.set_xticks(range(size - 1), range(1, size), fontsize=7)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if size <= MOST_NUMBERED_CELLS:
        for i, j in zip(*np.tril_indices(size, -1), strict=True):
            color = "white" if abs(shown[i, j]) > 0.6 else theme.INK
            words = number(shown[i, j], ".2f").replace("0.", ".")
            style = {"fontsize": min(8, 135 / size), "color": color, "in_layout": False}
            ax.text(j, i, words, ha="center", va="center", **style)
    else:
        ax.figure.colorbar(image, ax.inset_axes((0.9, 0.55, 0.025, 0.4)), ticks=[-1, 0, 1])
    controls = [k for k in result.analysis.layout.controls if k not in result.questions.within]
    within = " and ".join(result.study.label(name).lower() for name in result.questions.within)
    given = within and f", within each {within}"
    if controls:
        given += f", allowing for {listed(map(result.study.label, controls))}"
    return show.Figure(
        ax,
        f"Correlations between the drivers{given}, in order of rank",
        finding=f"The typical pair correlates at {np.median(np.abs(everything[pairs])):.2f}; "
        f"the closest, “{labels[b]}” and “{labels[a]}”, at {number(everything[a, b], '.2f')}.",
        note=leading_note(size, len(labels)),
    )
