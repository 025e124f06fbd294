"""The whole model, from a sample of its predictions."""

from drivers_lib import show
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.figures import MOST_SWARMS, beeswarm, dependence
from drivers_lib.explanations.sections.wording import FIELDS, Scale

MOST_BARS, MOST_PANELS = 20, 6


@show.section
def overall(result: ExplainedModel) -> show.Exhibits:
    """Each predictor's importance, the beeswarm, and dependence plots.

    >>> from drivers_lib import explanations
    >>> list(explanations.overall(explanations.example()).tables)
    ['importance']
    """
    scale, names = Scale.of(result.subject), result.importance["predictor"].tolist()
    yield importance(result)
    swarm = beeswarm(result.overall, names[:MOST_SWARMS], scale)
    swarm.figure.set_dpi(200)  # of the dots, which are too many to keep as shapes
    yield show.Figure(
        swarm,
        f"The spread of the contributions, over {_basis(result)}",
        note="A dot is one row. Dots to the right of zero raise that row's prediction. "
        "Grey dots are middling values, categories or missing values.",
    )
    yield show.Figure(
        dependence(result.overall, names[:MOST_PANELS], scale),
        "How the contribution depends on the predictor's value",
        note="Dots at different heights for the same value mean that its effect depends on the "
        "other predictors. Missing values are crosses or n/a. On a continuous scale, the outer 2% "
        "at each end are drawn at the edge.",
    )


@show.section
def importance(result: ExplainedModel) -> show.Exhibits:
    scale, ranked = Scale.of(result.subject), result.importance
    top, leaders = ranked.head(MOST_BARS), int((ranked["share"].cumsum() < 0.5).sum()) + 1
    sizes = top.set_index("label")[["mean_absolute"]] * scale.factor
    axis = scale.axis("Average size of the contribution")
    half = (
        f"At least half of all the movement comes from {leaders} of the {len(ranked)} predictors."
    )
    yield show.Figure(
        show.Chart("bar", sizes, axis, format=scale.change_format),
        f"How far each predictor moves a prediction, over {_basis(result)}",
        finding=half if len(ranked) > 1 and ranked["share"].any() else "",
        note=f"The largest {len(top)} are shown." if len(top) < len(ranked) else "",
    )
    ranked = ranked.assign(
        size=scale.factor * ranked["mean_absolute"], size_error=scale.factor * ranked["error"]
    )
    size = {"size": (scale.axis("Average size"), scale.change_format)}
    if ranked["error"].any():
        size["size_error"] = ("Standard error", scale.change_format)
    columns = FIELDS.pick("label", size, "share", "pattern")
    yield show.Table("importance", ranked, "Overall importance and direction", columns)


def _basis(result: ExplainedModel) -> str:
    rows = len(result.overall.X)
    part = "all" if rows == len(result.subject.study.X) else "a sample of"
    return f"{part} {show.count(rows, 'row')}"
