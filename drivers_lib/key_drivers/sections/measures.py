"""Whether the ranking depends on the measure of importance."""

from drivers_lib import show
from drivers_lib.key_drivers.result import MEASURES, KeyDrivers
from drivers_lib.key_drivers.sections.wording import FAMILIES, MOST_ROWS, leading_note, shortened
from drivers_lib.key_drivers.split import exact_by_size

NAMES = ("Shapley", "Johnson", "CAR", "Net effect", "Correlation", "First in", "Last in")
AMOUNTS = ("none", "one", "two", "three", "four", "five", "all")
MOST_LINES = 6


@show.section
def other_measures(result: KeyDrivers) -> show.Exhibits:
    """The drivers' ranks under six other measures, and their gains by the model's size.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.other_measures(key_drivers.example()).tables["other_measures"].finding
    '“Q18a” also comes first under all of the six other measures.'
    """
    if len(result.importance) > 1:
        yield show.Heading("Does the ranking depend on the method?", name="measures")
        yield _ranks(result)
        yield _dominance(result)


def _ranks(result: KeyDrivers) -> show.Table:
    labels, ranks = result.importance["label"], result.ranks.add_suffix("_rank")
    agreeing = int((ranks.iloc[0, 1:] == 1).sum())
    far = ranks.sub(ranks["shapley_rank"], axis=0).abs() > max(2, len(ranks) / 4)
    return show.Table(
        "other_measures",
        ranks.assign(predictor=labels.index, label=labels).head(MOST_ROWS),
        "Each driver's rank under seven measures of importance",
        {"label": "Driver"} | {f"{k}_rank": name for k, name in zip(MEASURES, NAMES, strict=True)},
        marks=dict(far.head(MOST_ROWS).items()),
        finding=f"“{labels.iloc[0]}” also comes first under {AMOUNTS[agreeing]} of the six other "
        "measures.",
        note=show.sentences(
            leading_note(min(MOST_ROWS, len(ranks)), len(ranks)),
            "Marked ranks are far from Shapley's. Johnson's weights and CAR scores use the nearest",
            "uncorrelated drivers. “First in” is what a driver explains alone, and “last in” what",
            "it adds to all the others.",
            "Only Shapley uses the groups." if result.model.groups else "",
            FAMILIES[result.outcome.family].other_measures,
        ),
    )


def _dominance(result: KeyDrivers) -> show.Figure:
    top, gains = result.importance.head(MOST_LINES), result.model.dominance_
    leader = top.iloc[0]
    lines = gains.loc[top.index].T.set_axis([shortened(label) for label in top["label"]], axis=1)
    exact = exact_by_size(result.analysis.game, len(gains))
    sampled = "The sizes between the ends are sampled, so small wiggles mean nothing."
    return show.Figure(
        show.Chart("line", lines, "Other drivers already in the model", "Average gain in R²"),
        "What the leading drivers add to models of each size (conditional dominance)",
        finding=f"“{leader['label']}” adds {leader['first']:.3f} to R² when it enters first, and "
        f"{leader['last']:.3f} when it enters last.",
        note=show.sentences(
            "A line that falls steeply belongs to a driver that the others largely repeat.",
            "Without groups, a driver's Shapley value is the average height of its line.",
            "" if exact else sampled,
        ),
    )
