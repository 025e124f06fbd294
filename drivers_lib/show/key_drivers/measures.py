"""Whether the ranking depends on the measure of importance."""

import pandas as pd

from drivers_lib import show
from drivers_lib.show import theme
from drivers_lib.show.key_drivers.results import MOST_ROWS, Results, leading_note

MEASURES = {
    "shapley": "Shapley",
    "johnson": "Johnson",
    "car": "CAR",
    "net_effect": "Net effect",
    "correlation": "Correlation",
    "first": "First in",
    "last": "Last in",
}
AMOUNTS = ("none", "one", "two", "three", "four", "five", "all")
MOST_LINES = 6


def section(results: Results) -> None:
    if len(results.drivers) < 2:
        return
    show.heading("Does the ranking depend on the method?")
    _table(results)
    _dominance(results)


def _table(results: Results) -> None:
    drivers = results.drivers
    values = drivers[list(MEASURES)].assign(correlation=drivers["correlation"].abs())
    ranks = values.round(12).rank(ascending=False, method="min").astype(int)
    agreeing = int((ranks.iloc[0, 1:] == 1).sum())
    far = ranks.sub(ranks["shapley"], axis=0).abs() > max(2, len(ranks) / 4)
    table = ranks.add_suffix("_rank").assign(predictor=drivers.index, label=drivers["label"])
    notes = [
        leading_note(min(MOST_ROWS, len(table)), len(table)),
        "Marked ranks are far from Shapley's. Johnson's weights and CAR scores use the nearest "
        "uncorrelated drivers. “First in” is what a driver explains alone, and “last in” what it "
        "adds to all the others.",
        " Only Shapley uses the groups." * (results.groups is not None),
        " Johnson, CAR and net effects come from a linear model of the outcome." * results.logistic,
    ]
    show.table(
        "other_measures",
        table.head(MOST_ROWS),
        "Each driver's rank under seven measures of importance",
        {"label": "Driver"} | {f"{field}_rank": name for field, name in MEASURES.items()},
        marks={f"{field}_rank": far[field].head(MOST_ROWS) for field in MEASURES},
        finding=f"“{drivers['label'].iloc[0]}” also comes first under "
        f"{AMOUNTS[agreeing]} of the six other measures.",
        note="".join(notes),
    )


def _dominance(results: Results) -> None:
    top = results.drivers.head(MOST_LINES)
    gains = results.model.dominance_
    first, sizes = top.index[0], len(gains)
    leads = int((gains.loc[first] >= gains.max()).sum())
    lines = pd.DataFrame(gains.loc[top.index].T).set_axis(
        [theme.wrap(x, 40, 2) for x in top["label"]], axis=1
    )
    show.chart(
        show.Chart("line", lines, "Other drivers already in the model", "Average gain in R²"),
        "What the leading drivers add to models of each size (conditional dominance)",
        finding=f"“{top['label'].iloc[0]}” adds the most at "
        + ("every model size." if leads == sizes else f"{leads} of the {sizes} model sizes."),
        note="A line that falls steeply belongs to a driver that the others largely repeat. "
        "Without groups, a driver's Shapley value is the average height of its line.",
    )
