"""What an analyst sees and gets in a notebook of their own."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure

from drivers_lib import DriversError, explain, explanations

X = pd.DataFrame({"size": [1, 5, 3], "kind": ["$a$", "b", None]}, index=["p", "q", "r"])


@pytest.fixture(scope="module")
def explained():
    return explain(lambda X: X["size"] + 9 * (X["kind"] == "$a$"), X, X)


def html(value):
    shown, _ = DisplayFormatter().format(value)
    assert len(shown["text/plain"]) < 200
    return shown["text/html"]


def test_results_show_their_table_and_chart():
    result = explanations.example()
    for value in (result, result.overall, result.local.take([0])):
        assert all(part in html(value) for part in ("<table>", 'class="figure"', "Q18a"))
    assert "How well the model predicts" in html(result.subject)


def test_an_explanation_of_arrays_shows_itself():
    assert "6.00" in html(explain(lambda X: X[:, 0] * X[:, 1], [[3, 4]], [[0, 0]]))


def test_the_waterfall_draws_one_row_on_the_users_axes(explained):
    left, right = Figure().subplots(1, 2)
    assert explanations.plot_waterfall(explained, right, row=1) is right
    assert [bar.get_width() for bar in right.patches] == pytest.approx([-3, 2])
    assert [label.get_text() for label in right.get_yticklabels()][1:3] == ["kind: b", "size: 5"]
    assert not left.patches


def test_the_beeswarm_ranks_the_predictors_and_leaves_the_users_settings(explained):
    with matplotlib.rc_context({"font.size": 17}):
        ax = explanations.plot_beeswarm(explained, Figure(dpi=72).subplots())
        assert (matplotlib.rcParams["font.size"], ax.figure.dpi) == (17, 72)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["kind", "size"]
    np.testing.assert_allclose(ax.collections[1].get_offsets()[:, 0], [-2, 0, 2], atol=1e-12)


def test_any_frame_of_cases_can_be_reported():
    subject = explanations.example().subject
    cases = pd.DataFrame({"Q22": [9], "Q13": [10], "Q18a": [None], "other": "x"})
    section = explanations.single_predictions(explanations.analyse(subject, cases))
    assert section.figures[0].finding.startswith("0: the prediction is")
    for faulty in (cases.drop(columns="Q13"), pd.concat([cases, cases])):
        with pytest.raises(DriversError, match="distinct index, and the columns Q13"):
            explanations.analyse(subject, faulty)
