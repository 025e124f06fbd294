"""What to do: importance against performance, and what the model expects from a change."""

from typing import Any

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.shapley.what_if import expected_outcome
from drivers_lib.show.key_drivers.ranking import SHARE_AXIS
from drivers_lib.show.key_drivers.results import MOST_BARS, MOST_ROWS, Results, leading_note, quoted
from drivers_lib.show.numbers import number
from drivers_lib.show.tables import Columns

FEWEST_ON_MAP = 3
MOST_PRIORITIES, MOST_GAINS = 3, 10
MOST_MAP_CHARACTERS, LONGEST_MAP_LABEL = 600, 60  # beyond these, labels would collide or be cut


def section(results: Results) -> None:
    if results.standings.empty:
        return
    show.heading("What to do")
    if results.direction < 0:
        inferred = ", since it falls as the ratings rise" * (results.goal == "auto")
        show.text(f"The aim is taken to be less of “{results.outcome}”{inferred}.")
    if len(results.standings) >= FEWEST_ON_MAP:
        _map(results)
    _what_if(results)
    show.live(lambda: sliders(results))


def priority_finding(results: Results) -> str:
    """The important drivers that clearly lag, by what is at stake for those who use them."""
    if len(results.standings) < FEWEST_ON_MAP:
        return ""
    points, _ = _performance(results.standings)
    shortfall = points["performance"].mean() - points["performance"]
    important = points["share"] > max(points["share"].mean(), results.noise)
    stakes = shortfall * points["share"] * points["answered"]
    stakes = stakes[important & (shortfall > 2 * points["error"])].nlargest(MOST_PRIORITIES)
    if stakes.empty:
        return ""
    first = points["label"][stakes.index[stakes >= stakes.max() / 4]]
    return f"Look first at {quoted(first)}: important, but below average in performance."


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
    hint = ipywidgets.Label("Drag a slider to move everyone's answer by that much.")
    return ipywidgets.VBox([readout, *rows, hint])


def _performance(standings: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """The mean ratings, if most drivers share a scale; else each mean's place in its own range."""
    tops = standings["highest"]
    alike = (standings["step"] > 0) & tops.between(0.8 * tops.median(), 1.25 * tops.median())
    if alike.sum() >= max(FEWEST_ON_MAP, 0.7 * len(standings)):
        rated = standings.assign(performance=standings["mean"], error=standings["mean_error"])
        return rated[alike], True
    span = tops - standings["lowest"]
    place = (standings["mean"] - standings["lowest"]) / span
    performance = place.where(standings["step"] > 0, 1 - place)
    return standings.assign(performance=performance, error=standings["mean_error"] / span), False


def _map(results: Results) -> None:
    points, ratings = _performance(results.standings)
    top, apart = points.head(MOST_BARS), results.drivers["label"].drop(points.index)
    lengths = top["label"].str.len()
    crowded = lengths.sum() > MOST_MAP_CHARACTERS or lengths.max() > LONGEST_MAP_LABEL
    spots = top[["performance", "share"]].set_axis(["Performance", "Share"], axis=1)
    axis = "Mean rating" if ratings else "Mean answer, from the worst given (0%) to the best (100%)"
    show.chart(
        show.Chart(
            "scatter",
            spots.set_axis(top["rank" if crowded else "label"].astype(str)),
            axis,
            SHARE_AXIS,
            format=".0%",
            x_format=".1f" if ratings else ".0%",
            crosshair=(points["performance"].mean(), points["share"].mean()),
        ),
        "Importance against performance" + ", numbered by rank" * bool(crowded),
        finding=priority_finding(results) or "No important driver clearly lags in performance.",
        note=f"{leading_note(len(top), len(points))}The dashed lines are the averages. Upper left: "
        "improve. Upper right: protect. Below the line: less at stake."
        + f" Not on this scale: {quoted(apart)}."
        * (not apart.empty),
        slide=True,
    )
    if crowded:
        columns = {"share": ("Share", ".1%"), "performance": (axis, ",.2f" if ratings else ".0%")}
        key = top[["rank", "predictor", "label", *columns]]
        layout: Columns = {"rank": "Point", "label": "Driver", **columns}
        show.table("map", key, "The points on the map", layout, slide=True)


def _outcome_format(results: Results) -> str:
    """Enough decimals to show a hundredth of the outcome's standard deviation."""
    decimals = max(0, int(np.ceil(2 - np.log10(results.analysis.moments.spread[-1]) - 0.3)))
    return ".1%" if results.yes_no else f",.{decimals}f"


def _what_if(results: Results) -> None:
    analysis, table = results.analysis, results.standings.head(MOST_ROWS)
    now, spec = expected_outcome(analysis, {}), _outcome_format(results)
    then = np.array([expected_outcome(analysis, {n: step}) for n, step in table["step"].items()])
    table = table[["predictor", "label", "answered", "mean", "step"]]
    table = table.assign(expected=then, change=then - now, move=table["step"].map(_move))
    table = table.sort_values("change", ascending=results.direction < 0, kind="stable")
    change, header, change_spec = "change", "Change", f"+{spec}"
    if results.yes_no:
        table["points"] = 100 * table["change"]
        change, header, change_spec = "points", "Change, in points", "+.1f"
    best, top = table.iloc[0], table.head(MOST_GAINS)
    bars = (
        top[[change]].set_axis(top["label"] + " (" + top["move"] + ")").set_axis([header], axis=1)
    )
    model = "logistic" if results.logistic else "adjusted"
    show.chart(
        show.Chart("bar", bars, header, format=change_spec),
        f"What the {model} model expects of “{results.outcome}” if one driver improves",
        finding=f"Improving “{best['label']}” goes with the largest gain: from "
        f"{number(now, spec)} to {number(best['expected'], spec)}.",
        note=f"{leading_note(len(top), len(results.standings))}Everyone who answered moves by one "
        "point (a standard deviation, if the driver is no rating), but not past the scale's end.",
        slide=True,
    )
    show.caution(
        "These figures show association, not cause. People who give better answers on one driver",
        "differ in other ways too, so a real change may move the outcome less, or not at all.",
        "Test a change before you promise its effect.",
    )
    columns: dict[str, Any] = {"label": "Driver", "mean": ("Mean now", ",.2f")}
    if analysis.design.has_gaps:
        columns["answered"] = ("Answered by", ".0%")
    columns |= {"move": ("Move", "s"), "expected": ("Outcome", spec), change: (header, change_spec)}
    backwards = results.direction * table["change"] < 0
    show.table(
        "what_if",
        table,
        "The expected outcome if one driver moves and the others stay",
        columns,
        marks={change: backwards},
        note=leading_note(len(table), len(results.standings))
        + "A marked change is an artefact of overlap, not advice." * bool(backwards.any()),
    )


def _move(step: float) -> str:
    return number(step, "+,.0f" if abs(step) >= 100 else "+.3g")
