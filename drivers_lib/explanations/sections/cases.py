"""The cases, one by one: each one's steps, and its reasons in words."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.figures import waterfall
from drivers_lib.explanations.sections.lattice import lattice
from drivers_lib.explanations.sections.wording import FIELDS, Scale

MOST_COLUMNS = 6
USUAL = "The usual prediction"


@show.section
def single_predictions(result: ExplainedModel) -> show.Exhibits:
    """Each case's waterfall, its lattice if that is small, and a table of every contribution.

    >>> from drivers_lib import explanations
    >>> len(explanations.single_predictions(explanations.example()).figures)
    6
    """
    scale, local = Scale.of(result.subject), result.local
    yield show.Text(
        f"Each chart starts from the base value, {scale.level(local.base_value)}, which is what "
        "the model predicts when it knows nothing about the case. Each predictor then moves the "
        "prediction up or down, and the steps add up to the prediction exactly.",
        "The three cases are made-up profiles, not people. They take each predictor's typical "
        "value among the lowest, the middle and the highest fifth of predictions."
        if result.made_up
        else "",
    )
    mark = " (made up)" if result.made_up else ""
    for row, name in enumerate(local.X.index):
        error = scale.step(local.errors.iloc[row].max(), "")
        yield show.Figure(
            waterfall(local, row, scale),
            f"{name}{mark}: from the base value to the prediction",
            finding=story(result, row, scale),
            note="" if error == scale.step(0) else f"No step's sampling error is above {error}.",
        )
        yield from unseen(result, row, scale)
        if result.games:
            yield lattice(result, row, scale)
    table = pd.concat([local.values.T, local.errors.T.add_suffix(", standard error")], axis=1)
    shown = {}
    for name in local.X.index[:MOST_COLUMNS]:
        # A fraction's own format would print percentage points as percent.
        field = f"{name}, percentage points" if scale.factor > 1 else name
        table[field], shown[field] = scale.factor * table[name], (name, f"+{scale.change_format}")
    yield show.Table(
        "contributions",
        result.importance[["predictor", "label"]].join(table, on="predictor"),
        scale.axis("Every predictor's contribution"),
        FIELDS.pick("label", shown),
        note="The other cases are in results.json." if len(shown) < len(local.X) else "",
    )


def story(result: ExplainedModel, row: int, scale: Scale) -> str:
    """A case's prediction against the usual one, and its main reasons."""
    levels, amounts = scale.for_clients(with_usual(result))
    own, usual = amounts.level(levels.iloc[row]), amounts.level(levels.iloc[-1])
    words = f"{levels.index[row]}: the prediction is {own}, against the usual {usual}"
    why = main_reasons(result, row, scale)
    return f"{words}. It is moved most by {why}." if why else f"{words}."


def with_usual(result: ExplainedModel) -> pd.Series:
    """The cases' predictions, and last the base value."""
    return pd.concat([result.local.predictions, pd.Series({USUAL: result.local.base_value})])


def visible_reasons(result: ExplainedModel, row: int, scale: Scale) -> pd.Series:
    """Those that do not round to nothing."""
    reasons = result.reasons(row)
    return reasons[reasons.map(scale.bare) != scale.bare(0)]


def main_reasons(result: ExplainedModel, row: int, scale: Scale) -> str:
    return listing(
        f"“{answer(result, row, str(column), scale)}” ({scale.change(step)})"
        for column, step in visible_reasons(result, row, scale).head(2).items()
    )


def answer(result: ExplainedModel, row: int, column: str, scale: Scale) -> str:
    return _said(column, result.local.X[column].iloc[row], scale)


def _said(column: str, value: float | str, scale: Scale) -> str:
    label = scale.label(column)
    return f"{label}{'' if label.endswith(('?', ':')) else ':'} {scale.value(column, value)}"


def unseen(result: ExplainedModel, row: int, scale: Scale) -> show.Exhibits:
    """A caution, if the case has a category that the study lacks."""
    values = result.unseen.iloc[row].dropna().items()
    if answers := listing(f"“{_said(str(x), value, scale)}”" for x, value in values):
        yield show.Caution(
            f"No row with an outcome has {answers}, so the data cannot back that step."
        )
