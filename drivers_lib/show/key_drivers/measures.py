"""Whether the ranking depends on the measure of importance."""

from drivers_lib import show
from drivers_lib.shapley.split import exact_by_size
from drivers_lib.show.key_drivers.results import MOST_ROWS, Results, leading_note, shortened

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
    top, gains = results.drivers.head(MOST_LINES), results.model.dominance_
    leader = top.iloc[0]
    lines = gains.loc[top.index].T.set_axis([shortened(label) for label in top["label"]], axis=1)
    sampled = not exact_by_size(results.analysis.game, len(gains))
    show.chart(
        show.Chart("line", lines, "Other drivers already in the model", "Average gain in R²"),
        "What the leading drivers add to models of each size (conditional dominance)",
        finding=f"“{leader['label']}” adds {leader['first']:.3f} to R² when it enters first, and "
        f"{leader['last']:.3f} when it enters last.",
        note="A line that falls steeply belongs to a driver that the others largely repeat. "
        "Without groups, a driver's Shapley value is the average height of its line."
        + " The sizes between the ends are sampled, so small wiggles mean nothing."
        * sampled,
    )
