"""Pictures of what `explain` and `explain_refit` return."""

from collections.abc import Sequence
from math import ceil

from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.explanations.background import Explanation
from drivers_lib.explanations.sections.figures import MOST_SWARMS, beeswarm, waterfall
from drivers_lib.explanations.sections.wording import FIELDS, Scale

MOST_DOTS = 2_000  # rows drawn unasked, at the end of a cell


@show.theme.plotting()
def plot_waterfall(explained: Explanation, ax: Axes | None = None, *, row: int = 0) -> Axes:
    """The steps from the base value to the prediction, for the row at that position.

    >>> from drivers_lib import explain, explanations
    >>> ax = explanations.plot_waterfall(explain(lambda X: X.prod(axis=1), [[2, 3]], [[1, 1]]))
    """
    return waterfall(explained.take([row]), 0, _scale(explained), ax)


@show.theme.plotting()
def plot_beeswarm(
    explained: Explanation, ax: Axes | None = None, *, predictors: Sequence[str] = ()
) -> Axes:
    """A dot for each row and predictor; by default, the twelve that move the predictions most.

    >>> from drivers_lib import explanations
    >>> ax = explanations.plot_beeswarm(explanations.example().overall)
    """
    names = list(predictors) or explained.values.abs().mean().nlargest(MOST_SWARMS).index.tolist()
    return beeswarm(explained, names, _scale(explained), ax)


@show.section
def overview(explained: Explanation) -> show.Exhibits:
    scale, rows = _scale(explained), len(explained.X)
    sizes = explained.values.abs().mean().nlargest(MOST_SWARMS)
    if rows == 1:
        ax, heading = waterfall(explained, 0, scale), "Contribution"
        sizes = explained.values.iloc[0][sizes.index]
    else:
        some = explained.take(slice(None, None, ceil(rows / MOST_DOTS)))
        ax, heading = beeswarm(some, sizes.index.tolist(), scale), "Average size"
    caption = f"From a base value of {scale.level(explained.base_value)}"
    yield show.Figure(ax, caption, note="Only some rows are drawn." if rows > MOST_DOTS else "")
    table = sizes.rename_axis("label").reset_index(name="size")
    columns = FIELDS.pick("label", {"size": (heading, scale.format)})
    yield show.Table("contributions", table, "The largest contributions", columns)


def _scale(explained: Explanation) -> Scale:
    return Scale("Prediction", show.numbers.fixed(abs(explained.values.to_numpy()).max() or 1))
