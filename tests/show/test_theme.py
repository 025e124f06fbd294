import matplotlib
import pytest
from matplotlib.figure import Figure

from drivers_lib import show
from drivers_lib.show import charts, theme


def test_new_axes_change_no_global_setting():
    with matplotlib.rc_context(matplotlib.rcParamsDefault):
        before = {key: matplotlib.rcParams[key] for key in theme.STYLE}
        ax = show.axes()
        assert before == {key: matplotlib.rcParams[key] for key in theme.STYLE}
    assert not ax.spines["top"].get_visible()


@pytest.mark.parametrize("new_axes", [show.axes, lambda: Figure().subplots()])
def test_a_log_axis_has_readable_ticks(new_axes):
    (ax := new_axes()).semilogy([1, 1000])
    assert b"mathdefault" not in svg_of(ax) and b">1,000<" in svg_of(ax)


def test_text_added_later_stays_as_typed():
    (ax := show.axes()).text(0, 0, "$5 to $10")
    assert b">$5 to $10<" in svg_of(ax)


def test_saving_lays_a_figure_out_and_draws_it_once():
    ax, draws = show.axes(), []
    ax.set_ylabel("A label")
    ax.figure.canvas.mpl_connect("draw_event", draws.append)
    before = ax.get_position().bounds
    assert b">A label<" in svg_of(ax) and len(draws) == 1
    assert ax.get_position().bounds != before


def svg_of(ax):
    with theme.applied():
        return charts._svg(ax)
