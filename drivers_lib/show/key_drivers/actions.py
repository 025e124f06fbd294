"""What to do: importance against performance, and what the model expects from a change."""

from typing import Any

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.shapley.what_if import expected_outcome
from drivers_lib.show.key_drivers.ranking import SHARE_AXIS
from drivers_lib.show.key_drivers.results import MOST_BARS, MOST_ROWS, Results, leading_note, quoted
from drivers_lib.show.numbers import number

FEWEST_ON_MAP = 3


def section(results: Results) -> None:
    if results.standings.empty:
        return
    show.heading("What to do")
    if len(results.standings) >= FEWEST_ON_MAP:
        _map(results)
    _what_if(results)
    show.caution(
        "These figures show association, not cause. People who give better answers on one driver",
        "differ in other ways too, so a real change may move the outcome less, or not at all.",
        "Test a change before you promise its effect.",
    )
    show.live(lambda: sliders(results))


def priority_finding(results: Results) -> str:
    if len(results.standings) < FEWEST_ON_MAP:
        return ""
    points, _ = _performance(results.standings)
    first = points[
        (points["share"] > max(points["share"].mean(), results.noise))
        & (points["performance"] < points["performance"].mean())
    ]
    if first.empty:
        return "The drivers that matter most already score above average: the task is to keep them there."
    verbs = (
        "it matters more than average and scores"
        if len(first) == 1
        else "they matter more than average and score"
    )
    return f"Look first at {quoted(first['label'])}: {verbs} below average."


def sliders(results: Results) -> Any:
    """The what-if as a widget: a slider for each leading driver, under the expected outcome."""
    import ipywidgets

    readout = ipywidgets.Label()
    controls = {
        row.predictor: ipywidgets.FloatSlider(
            min=-2 * abs(row.step), max=2 * abs(row.step), step=abs(row.step) / 10
        )
        for row in results.standings.head(MOST_BARS).itertuples()
    }
    now, spec = expected_outcome(results.analysis, {}), _outcome_format(results)

    def update(_: object = None) -> None:
        then = expected_outcome(results.analysis, {name: c.value for name, c in controls.items()})
        readout.value = f"{results.outcome}: {number(now, spec)} now, {number(then, spec)} expected"

    rows = []
    for name, control in controls.items():
        control.observe(update, "value")
        label = ipywidgets.Label(results.study.label(name), layout={"width": "24em"})
        rows.append(ipywidgets.HBox([label, control]))
    update()
    return ipywidgets.VBox([readout, *rows])


def _performance(standings: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """Mean ratings where the drivers share a scale and a direction; else places in their ranges."""
    tops = standings["highest"]
    alike = (standings["step"] > 0).all() and tops.min() >= 0.8 * tops.max() > 0
    if alike:
        return standings.assign(performance=standings["mean"]), True
    place = (standings["mean"] - standings["lowest"]) / (tops - standings["lowest"])
    return standings.assign(performance=place.where(standings["step"] > 0, 1 - place)), False


def _map(results: Results) -> None:
    points, ratings = _performance(results.standings)
    top = points.head(MOST_BARS).set_index("label")
    show.chart(
        show.Chart(
            "scatter",
            top[["performance", "share"]].set_axis(["Performance", "Share"], axis=1),
            "Mean rating"
            if ratings
            else "Mean answer, from the worst given (0%) to the best (100%)",
            SHARE_AXIS,
            format=".0%",
            x_format=".1f" if ratings else ".0%",
            crosshair=(points["performance"].mean(), points["share"].mean()),
        ),
        "Importance against performance",
        finding=priority_finding(results),
        note=f"{leading_note(len(top), len(points))}The dashed lines are the averages. Upper left: "
        "improve. Upper right: protect. Below the line: less at stake.",
        slide=True,
    )


def _outcome_format(results: Results) -> str:
    """Enough decimals to show a hundredth of the outcome's standard deviation."""
    decimals = max(0, int(np.ceil(2 - np.log10(results.analysis.moments.spread[-1]) - 0.3)))
    return ".1%" if results.yes_no else f",.{decimals}f"


def _what_if(results: Results) -> None:
    analysis, table = results.analysis, results.standings.head(MOST_ROWS)
    now, spec = expected_outcome(analysis, {}), _outcome_format(results)
    then = [expected_outcome(analysis, {name: step}) for name, step in table["step"].items()]
    table = table[["predictor", "label", "answered", "mean", "step"]].assign(expected=then)
    table["change"] = table["expected"] - now
    table = table.sort_values("change", ascending=False, kind="stable")
    table["move"] = [
        f"{'+' * (step > 0)}{number(step, '' if abs(step) >= 1000 else '.3g')}"
        for step in table["step"]
    ]
    best = table.iloc[0]
    columns = {"label": "Driver", "mean": ("Mean now", ",.2f"), "move": ("Move", "s")}
    if analysis.design.has_gaps:
        columns["answered"] = ("Answered by", ".0%")
    model = "logistic" if results.logistic else "adjusted"
    show.table(
        "what_if",
        table,
        f"What the {model} model expects if one driver moves and the others stay",
        columns | {"expected": ("Outcome", spec), "change": ("Change", f"+{spec}")},
        marks={"change": table["change"] < 0},
        finding=f"A move of {best['move']} on “{best['label']}” goes with the largest gain: "
        f"from {number(now, spec)} to {number(best['expected'], spec)}.",
        note=f"{leading_note(len(table), len(results.standings))}Everyone who answered moves by one "
        "point (one standard deviation, if the driver is no rating), but not past the end of the scale."
        + " A marked change comes from a coefficient with an unexpected sign; it is no reason to let "
        "that driver slip." * bool((table["change"] < 0).any()),
        slide=True,
    )
