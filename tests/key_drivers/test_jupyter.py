"""What an analyst sees and gets in a notebook of their own."""

import matplotlib
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure
from sklearn.base import clone

from drivers_lib import DriversError, key_drivers


@pytest.fixture(scope="module")
def result():
    return key_drivers.example()


@pytest.mark.parametrize("part", ["model", "bootstrap", "comparison", "advice", None])
def test_a_result_shows_its_table_and_chart(result, part):
    shown, _ = DisplayFormatter().format(getattr(result, part) if part else result)
    assert "<table>" in shown["text/html"] and 'class="figure"' in shown["text/html"]
    assert "Q18a" in shown["text/html"] and len(shown["text/plain"]) < 200


def test_an_unfitted_model_keeps_its_diagram(result):
    shown, _ = DisplayFormatter().format(clone(result.model))
    assert "sk-estimator" in shown["text/html"] and 'class="figure"' not in shown["text/html"]


def test_a_study_shows_its_variables(result):
    assert "The variables, in the rows used" in result.study._repr_html_()


def test_the_plot_draws_on_the_users_axes_and_leaves_their_settings(result):
    with matplotlib.rc_context({"font.size": 17}):
        left, right = Figure().subplots(1, 2)
        assert key_drivers.plot_importance(result.model, ax=right) is right
        assert 'class="figure"' in key_drivers.overlap(result)._repr_html_() + result._repr_html_()
        assert matplotlib.rcParams["font.size"] == 17
    assert [bar.get_width() for bar in right.patches] == pytest.approx(result.importance["share"])
    assert not left.patches


def test_a_segment_must_have_been_loaded(result):
    with pytest.raises(DriversError, match=r"keep=\['id'\]"):
        key_drivers.analyse(result.study, segment="id")
