"""The recommended model in use: its new predictions, its misses, and its diagnostics."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.components import misses
from drivers_lib.components.final import FinalModel
from drivers_lib.components.model import UNLIKE
from drivers_lib.components.sections import spectra
from drivers_lib.components.sections.wording import (
    FIELDS,
    MOST_ROWS,
    amounts_of,
    leading,
    margin_finding,
    mid_sentence,
    names,
)
from drivers_lib.core.disclosure import shown_range
from drivers_lib.core.errors import listing
from drivers_lib.show import count, theme

MOST_DOTS = 2000  # more are drawn as one picture
EDGES = "The few most extreme cases are moved to the edge, with their true misses."


@show.section
def new_cases(final: FinalModel | None) -> show.Exhibits:
    """The predictions for any new rows.

    >>> from drivers_lib import components, example_data
    >>> final = components.final_model(components.example(), example_data("cars.csv"))
    >>> list(components.new_cases(final).tables)
    ['predictions']
    """
    if final is None or final.predictions is None or final.predictions.empty:
        return
    table, label = final.predictions.reset_index(), final.result.outcome.label
    heading = f"Predictions for {count(len(table), 'new case')}"
    if flagged := (table["flag"] != "").sum():
        heading += f": treat {flagged:,} with caution"
    yield show.Heading(heading, name="predictions")
    if final.model.classes:
        columns = FIELDS.pick({"prediction": ("Estimated chance", ".0%")}, "category")
        note = "A case gets the likelier category. The chances are rough."
    else:
        spec = amounts_of(final.result).format
        headings = {"prediction": "Prediction", "low": "From", "high": "To"}
        columns = {field: (words, spec) for field, words in headings.items()}
        note = f"The range holds the true value for about {misses.COVERAGE:.0%} of new cases."
    yield show.Table(
        "predictions",
        table,
        f"Predicted “{label}”, by row of the new file",
        FIELDS.pick(*table.columns.intersection(["row", "id"]), columns, "flag"),
        marks={"flag": table["flag"] != ""},
        note=show.sentences(note, "A case with a caution may miss by far more." if flagged else ""),
        folded=len(table) > MOST_ROWS,
    )


@show.section
def how_close(final: FinalModel | None) -> show.Exhibits:
    """Held-out predictions against what was observed: a plot, or for two values a table.

    >>> from drivers_lib import components
    >>> components.how_close(components.final_model(components.example())).exhibits[0].words[:25]
    'About 95% of predictions '
    """
    if final is None:
        return
    result, label = final.result, final.result.outcome.label
    if classes := final.model.classes:
        counts = misses.confusion(result, final.method)
        right = counts.trace() / counts.sum()
        heading = f"The model puts {right:.0%} of new cases in the right category"
        yield show.Heading(heading, name="errors")
        table = pd.DataFrame({"observed": classes[::-1], "yes": counts[:, 0], "no": counts[:, 1]})
        columns = {
            "yes": (f"Predicted {classes[1]}", ",.0f"),
            "no": (f"Predicted {classes[0]}", ",.0f"),
        }
        usual = counts.sum(axis=1).max() / counts.sum()
        yield show.Table(
            "confusion",
            table,
            "Cases that the model had not seen, each given its likelier category",
            FIELDS.pick("observed", columns),
            note=f"Always naming the commoner category would get {usual:.0%} right.",
            finding=f"{heading}.",
            slide=True,
        )
        return
    amounts, margin = amounts_of(result), final.model.margin or 0
    yield show.Heading(margin_finding(result, final.method), name="errors")
    observed, miss = _misses(final)
    ax, ends = show.axes(height=4), np.array([observed.min(), observed.max()])
    half = amounts.factor * margin
    ax.fill_between(ends, ends - half, ends + half, color=theme.FAINT, linewidth=0)
    ax.plot(ends, ends, color=theme.MUTED, linewidth=0.8)
    _dots(ax, observed, observed + miss, theme.wrap(f"Observed {label}", 80), "Predicted")
    yield show.Figure(
        ax,
        "Predicted against observed, for cases that the model had not seen",
        note=f"The line is a perfect prediction, and the band is that margin. {EDGES}",
    )


@show.section
def diagnostics(final: FinalModel | None) -> show.Exhibits:
    """The file model.json; and residuals, scores, T² against Q, loadings and VIP.

    >>> from drivers_lib import components
    >>> list(components.diagnostics(components.final_model(components.example())).tables)
    ['loadings']
    """
    if final is None:
        return
    result, cases, name = final.result, final.cases, names(final.result)[final.method]
    yield show.Heading("Diagnostics of the recommended model", name="diagnostics")
    yield show.Attachment("model.json", final.model.to_json())
    yield show.Text(
        f"The file model.json holds this model, {mid_sentence(name)}, fitted on all rows."
    )
    if not result.outcome.two_valued:
        (observed, miss), ax = _misses(final), show.axes(height=2.8)
        ax.axhline(0, color=theme.MUTED, linewidth=0.8)
        _dots(ax, observed + miss, -miss, "Predicted", "Observed less predicted")
        note = f"A bend or a funnel means that a linear model misses something. {EDGES}"
        yield show.Figure(ax, "Held-out residuals", note=note)
    if "first" not in cases:
        return
    panels = np.atleast_1d(show.axes(1, 2 if "second" in cases else 1))
    if "second" in cases:
        first, second = _edged(cases["first"]), _edged(cases["second"])
        _dots(panels[0], first, second, "First score", "Second score")
    far, share = (cases[["t2", "q"]] > 1).any(axis=1), "as a share of its limit"
    _dots(panels[-1], cases["t2"], cases["q"], f"T², {share}", f"Q, {share}")
    panels[-1].scatter(cases["t2"][far], cases["q"][far], 14, theme.ACCENT)
    panels[-1].plot([0, 1, 1], [1, 1, 0], color=theme.MUTED, linewidth=0.8, linestyle="--")
    beyond = f"{count(far.sum(), 'row')} of the file ({listing(cases.index[far], most=10)})"
    yield show.Figure(
        panels[0],
        "Scores, and T² against Q" if "second" in cases else "T² against Q",
        finding=f"Beyond a limit: {beyond}." if far.any() else "",
        note="T² is a row's distance within the components, and Q is what they leave of it; both "
        "are held out. About one ordinary row in 100 is beyond a limit, or a few in a small study. "
        f"A new row beyond one is flagged as {UNLIKE}. Extreme scores are drawn at the edge.",
    )
    table = final.loadings
    headings = {"first": "First loading", "second": "Second loading", "vip": "VIP"}
    rows, shortened = leading(result, table, table["vip"])
    caption = "Loadings, and variable importance in projection (VIP)"
    if result.axis is not None:
        yield show.Figure(spectra.along(result, table.rename(columns=headings)), caption)
    yield show.Table(
        "loadings",
        rows,
        caption,
        FIELDS.pick("label", {field: (headings[field], ".3g") for field in table.columns}),
        note=f"A VIP above 1 is more than an average predictor's. {shortened}",
    )


def _misses(final: FinalModel) -> tuple[np.ndarray, np.ndarray]:
    """What was observed, and the first round's predictions less that, as the report shows them."""
    y, factor = final.result.plan.rows.y, amounts_of(final.result).factor
    return factor * _edged(y), factor * (misses.held_out(final.result, final.method)[0] - y)


def _edged(values: np.ndarray | pd.Series) -> np.ndarray:
    """The outermost values could point to a person."""
    low, high = np.nan_to_num(shown_range(pd.Series(values)), nan=np.median(values))
    return np.clip(np.asarray(values), low, high)


def _dots(ax: Axes, x: np.ndarray | pd.Series, y: np.ndarray | pd.Series, *labels: str) -> None:
    ax.scatter(x, y, 14, alpha=0.6, linewidths=0, rasterized=len(x) > MOST_DOTS, zorder=1)
    ax.set(xlabel=labels[0], ylabel=labels[1])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(lambda value, _: show.number(round(value, 12)))
