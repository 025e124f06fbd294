"""Spectra, and what the models make of them, as curves along the wavelength."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.components.result import MethodComparison
from drivers_lib.components.spectra import SpectralStep
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.show import theme


def where_in_the_spectrum(result: MethodComparison, method: str) -> show.Exhibits:
    axis, rows, label = result.axis, result.plan.rows, result.outcome.label
    assert axis is not None
    beta = result.coefficients[method]
    link = (result.one_component["covariance"] / result.one_component["sd"]).abs().fillna(0)
    place = f"{str(axis.name).lower()} {axis[int(link.argmax())]:.4g}"
    yield show.Heading(f"The outcome shows most clearly near {place}", name="weights")
    if result.outcome.two_valued:
        parts = {"Without it": np.flatnonzero(rows.y == 0), "With it": np.flatnonzero(rows.y)}
    else:
        thirds = np.array_split(rows.y.argsort(kind="stable"), 3)
        parts = dict(zip(["Lowest third", "Middle third", "Highest third"], thirds, strict=True))
    parts = {name: part for name, part in parts.items() if len(part) >= FEWEST_PEOPLE}
    versions = {"as measured": result.study.X}
    if result.steps:
        versions[f"after {steps_words(result.steps)}"] = result.X
    for words, X in versions.items() if parts and result.X.shape == result.study.X.shape else ():
        cells = np.ma.masked_invalid(X.to_numpy())
        means = {k: np.ma.average(cells[part], 0, rows.weights[part]) for k, part in parts.items()}
        chart = show.Chart("line", pd.DataFrame(means, axis), str(axis.name))
        yield show.Figure(chart, f"Average spectra by “{label}”, {words}")
    kept = f"The model uses {beta.count():,} of the {len(beta):,} channels." if beta.hasnans else ""
    yield show.Figure(
        along(result, beta.to_frame("Weight")),
        "The model's weight at each point of the spectrum",
        finding=kept or "The model's weights work together: read none alone.",
        note="A weight above zero raises the prediction. Neighbours move together, so their "
        "weights often cancel, and another choice of channels could do as well.",
        slide=True,
    )


def along(result: MethodComparison, table: pd.DataFrame) -> Axes:
    """A panel for each column: a curve, or a spike for each predictor that a model keeps."""
    table, axis = table.reindex(result.labels.index), result.axis
    x = np.arange(len(table)) if axis is None else axis
    panels = np.atleast_1d(
        show.axes(table.shape[1], height=1.2 + 1.1 * table.shape[1], sharex=True)
    )
    for ax, (name, values) in zip(panels, table.items(), strict=True):
        ax.axhline(0, color=theme.MUTED, linewidth=0.6)
        if axis is None or values.hasnans:
            ax.vlines(x, 0, values.fillna(0), color=theme.PRIMARY)
        else:
            ax.plot(x, values, linewidth=1.2)
        ax.set_title(name)
    if axis is None:
        ticks = np.linspace(0, len(table) - 1, 6).round().astype(int)
        panels[-1].set_xticks(ticks, [theme.wrap(label, 16) for label in result.labels.iloc[ticks]])
    else:
        panels[-1].set_xlabel(axis.name)
    return panels[0]


def steps_words(steps: tuple[SpectralStep, ...]) -> str:
    def words(step: SpectralStep) -> str:
        if not step.window:
            return step.kind.upper()
        what = f"a {show.ordinal(step.derivative)} derivative" if step.derivative else "smoothing"
        return f"{what} over {step.window} channels"

    return ", then ".join(map(words, steps))
