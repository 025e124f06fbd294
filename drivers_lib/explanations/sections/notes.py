"""The cautions to pass on with the numbers, and how they were made."""

import numpy as np

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.wording import Scale

CORRELATED = 0.6
CREDIT = {
    "background": "Here one that the model ignores gets nothing, however well it would predict "
    "alone, and the model is asked about combinations of values that may never occur.",
    "refit": "Here one gets credit for what it could predict alone, even if the full model "
    "ignores it.",
}
WORTH = {
    "background": "the mean prediction when the predictors in S take the case's values, and the "
    "rest are taken from {} of the data in turn",
    "refit": "the prediction of a model fitted on the predictors in S alone, on {}",
}


@show.section
def pitfalls(result: ExplainedModel) -> show.Exhibits:
    """How such explanations mislead.

    >>> from drivers_lib import explanations
    >>> section = explanations.pitfalls(explanations.example())
    """
    related = "Related predictors share credit in ways that depend on the method."
    yield show.Bullets(
        [
            "They explain the model, not the world. A predictor can earn credit by standing in "
            "for a cause that was never measured, and a wrong model has wrong explanations.",
            "A contribution compares this case with the average one. It is not the gain from "
            "improving that predictor, and against another comparison group it would differ.",
            show.sentences(related, CREDIT[result.local.reading], _closest_pair(result)),
            "What predictors do only together is split equally among them, so one number can "
            "hide an interaction.",
            "A small average can hide a large effect on a few cases. And a model fitted on "
            "another sample would give other values, so do not read much into close ranks.",
        ]
    )


@show.section
def method_notes(result: ExplainedModel) -> show.Exhibits:
    """What a set of predictors is worth, how exact the values are, and how the model was fitted.

    >>> from drivers_lib import explanations
    >>> section = explanations.method_notes(explanations.example())
    """
    subject, reading = result.subject, result.local.reading
    worth = WORTH[reading].format(show.count(result.background_rows, "row"))
    if reading == "background" and result.background_rows < len(subject.study.X):
        worth += ", spread evenly over the range of predictions"
    fitted = (
        f"The {subject.name} model was fitted with fixed settings on a random three quarters of "
        "the rows, and tested on the rest."
    )
    weighted = "The case weights count in the fit, the tests and the averages."
    yield show.Text(
        f"This report uses the {reading} reading: v(S) is {worth}.",
        _accuracy(result),
        "" if subject.saved else fitted,
        "" if subject.study.weights is None else weighted,
    )


def _accuracy(result: ExplainedModel) -> str:
    ways = {result.local.method, result.overall.method}
    sampled = {
        "Orders of arrival": "sampled" in ways,
        "Background rows": result.overall.drawn is not None,
    }
    if parts := listing(part for part, is_so in sampled.items() if is_so):
        error = np.sqrt(np.mean(result.overall.errors.to_numpy() ** 2))
        scale = Scale.of(result.subject)
        size = show.number(float(f"{scale.factor * error:.1g}"))
        size += " pp" if scale.in_points else ""
        return (
            f"{parts.capitalize()} were sampled, as there were too many to try. That leaves a dot "
            f"in the overall figures with a standard error of about {size}."
        )
    if "trees" in ways:
        return "The values are worked out from the model's trees, and are exact."
    if "closed form" in ways:
        return "The model is a sum of one term for each predictor, so the values are exact."
    return "Every set of predictors was tried, so the values are exact."


def _closest_pair(result: ExplainedModel) -> str:
    numbers, label = result.overall.X.select_dtypes("number"), result.subject.study.label
    matrix = np.triu(numbers.corr(min_periods=20).fillna(0), 1)
    if np.abs(matrix).max(initial=0) < CORRELATED:
        return ""
    pair = np.unravel_index(np.abs(matrix).argmax(), matrix.shape)
    names = listing(f"“{label(numbers.columns[int(place)])}”" for place in pair)
    return f"Read {names} together: their correlation is {show.number(matrix[pair], '.2f')}."
