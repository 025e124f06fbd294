"""What an analyst sees and gets in a notebook of their own."""

import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure

from drivers_lib import (
    CCR,
    PLS,
    CCRLogistic,
    components,
    cross_validate_components,
    select_components,
)

SHOWN = {
    "CCR, with 2 components and 3 of 6": lambda X, y: CCR(n_predictors=3).fit(X, y),
    "x5": lambda X, y: PLS().fit(X.to_numpy(), y),
    "CCRLogistic, with": lambda X, y: CCRLogistic().fit(X, y > y.median()),
    "Squared correlation": lambda X, y: cross_validate_components(PLS(3), X, y, 4, 2),
    "AUC": lambda X, y: cross_validate_components(CCRLogistic(), X, y > y.median(), 4, 1),
    "The nested R² is": lambda X, y: select_components(CCR(), X, y, 4, 1),
    "Held-out R² of each method": lambda X, y: components.example(),
}


@pytest.mark.parametrize("words", SHOWN)
def test_a_result_shows_its_table_and_chart(cars, words):
    shown, _ = DisplayFormatter().format(SHOWN[words](*cars))
    assert all(part in shown["text/html"] for part in ("<table>", 'class="figure"', words))


def test_scores_are_still_a_data_frame(cars):
    scores = cross_validate_components(PLS(3), *cars, 4, 2)
    assert repr(scores) == repr(pd.DataFrame(scores)) and type(scores[["sd"]]) is pd.DataFrame
    scores["shortfall"] = 1 - scores["score"]
    assert "shortfall" in scores._repr_html_()
    del scores["score"]
    assert "shortfall" in scores._repr_html_()


def test_the_plot_draws_on_the_users_axes(cars):
    ax, scores = Figure().subplots(), cross_validate_components(PLS(3), *cars, 4, 2)
    assert components.plot_cross_validation(scores, ax=ax) is ax
    curve, ring = ax.lines
    assert list(curve.get_ydata()) == list(scores["score"])
    assert list(ring.get_ydata()) == [scores["score"].max()]
