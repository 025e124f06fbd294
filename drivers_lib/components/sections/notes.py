"""How the methods work."""

import pandas as pd

from drivers_lib import show
from drivers_lib.components.result import MethodComparison
from drivers_lib.components.sections.wording import target, words


def properties() -> show.Table:
    """How CCR and PLS differ, on any data.

    >>> from drivers_lib import components
    >>> components.properties().frame["ignores_units"].tolist()
    [False, True]
    """
    columns = {
        "method": "Method",
        "ignores_units": "Same predictions in any units?",
        "correlated_components": "Components correlated?",
    }
    return show.Table(
        "properties",
        pd.DataFrame([("PLS", False, False), ("CCR", True, True)], columns=list(columns)),
        "Two differences, with fewer components than predictors",
        columns,
        note="Scaled PLS escapes the units by fixing one choice of them: a standard deviation.",
    )


@show.section
def method_notes(result: MethodComparison) -> show.Exhibits:
    """The parts of the method that depend on the data.

    >>> from drivers_lib import components
    >>> components.method_notes(components.example()).exhibits[0].words[:11]
    'Held-out R²'
    """
    yield show.Text(words(result).measure.format(target(result)))
    if result.X.isna().any(axis=None):
        yield show.Text(
            "Gaps are handled inside each fold, by EM under a normal model; a prediction fills",
            "a gap from the row's other predictors, dropped ones included. Where the rows are too",
            "few for that, a gap takes the predictor's mean.",
        )
