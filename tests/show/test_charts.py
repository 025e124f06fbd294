import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from drivers_lib import show
from drivers_lib.show import theme
from drivers_lib.show.painters import paint

GAINS = pd.DataFrame({"gain": [3.0, -1.0, 0.5, np.nan]}, index=["Up", "Down", "<b>Rest", "None"])
ENDS = {"low": [2, -2, np.nan, np.nan], "high": [6, 0.5, np.nan, np.nan]}
QUADRANTS = ["Fix", "Keep", "Watch", "Ease off"]


def texts(ax):
    return {text.get_text(): text for text in ax.texts}


def test_bars_are_rows_on_one_scale_with_each_value_at_its_bar(page):
    flags = {"muted": [0, 0, 1, 0], "accented": [0, 1, 0, 0]}
    chart = show.Chart("bar", GAINS, format=".1f", **ENDS, **flags)
    page.set_content(show.Figure(chart, "Gains")._repr_html_())
    assert page.locator("tbody th").all_inner_texts() == list(GAINS.index)
    assert page.locator(".bar").all_inner_texts() == ["3.0", "−1.0", "0.5", "–"]
    up, down, rest, none = (each.bounding_box() for each in page.locator(".bar").all())
    zero, unit = up["x"], up["width"] / 3
    drawn = [down["x"], down["width"], rest["x"], rest["width"], none["width"]]
    assert drawn == pytest.approx([zero - unit, unit, zero, unit / 2, 0], abs=0.5)
    whisker, _ = (each.bounding_box() for each in page.locator(".whisker").all())
    assert [whisker["x"], whisker["width"]] == pytest.approx([zero + 2 * unit, 4 * unit], abs=0.5)
    value, negative, *_ = (each.bounding_box() for each in page.locator(".bar span").all())
    assert value["x"] == pytest.approx(zero + 3 * unit, abs=0.5)
    assert negative["x"] + negative["width"] == pytest.approx(down["x"], abs=0.5)
    assert value["y"] + value["height"] <= whisker["y"] + 0.5
    colors = page.eval_on_selector_all(".bar", "all => all.map(bar => bar.style.background)")
    assert colors[:3] == ["rgb(11, 106, 162)", "rgb(213, 94, 0)", "rgb(180, 188, 198)"]


@pytest.mark.parametrize("spec", [".0%", "+,.2f"])
def test_the_longest_bars_leave_room_for_their_values(page, spec):
    frame = pd.DataFrame({"share": [0.36, -0.36]})
    page.set_viewport_size({"width": 390, "height": 400})
    page.set_content(show.Figure(show.Chart("bar", frame, format=spec), "Shares")._repr_html_())
    cell = page.locator("td").first.bounding_box()
    right, left = (each.bounding_box() for each in page.locator(".bar span").all())
    assert cell["x"] <= left["x"] and right["x"] + right["width"] <= cell["x"] + cell["width"]


def test_several_series_of_bars_have_a_key(page):
    page.set_content(show.Figure(show.Chart("bar", GAINS.assign(other=1)), "Both")._repr_html_())
    assert page.locator("thead span").all_inner_texts() == ["gain", "other"]
    assert page.locator("tbody tr").first.locator(".bar").all_inner_texts() == ["3", "1"]


@pytest.mark.parametrize("values", [[], [0, 0], [np.nan], [np.inf, 1], [pd.NA, 2]])
def test_bars_take_awkward_values(values):
    frame = pd.DataFrame({"value": pd.array(values, dtype="Float64")})
    html = show.Figure(show.Chart("bar", frame), "Odd").render()[0]
    assert html.count('class="bar"') == len(values) and "nan" not in html


@pytest.mark.parametrize(("kind", "along"), [("bar", 0), ("column", 1)])
def test_matplotlib_also_puts_values_at_the_bar(kind, along):
    ax = show.draw(show.Chart(kind, GAINS, format=".1f", muted=[0, 0, 1, 0], **ENDS))
    assert [texts(ax)[words].xy[along] for words in ("3.0", "−1.0", "0.5")] == [3, -1, 0.5]
    assert to_hex(ax.patches[2].get_facecolor()) == theme.GREY


def test_a_trend_names_its_periods_and_has_a_band():
    frame = pd.DataFrame({"NPS": [2.0, np.nan, -17.0]}, index=["May", "June", "July"])
    ax = show.draw(show.Chart("line", frame, format="+.0f", low=[0, 0, -25], high=[4, 4, -9]))
    assert [label.get_text() for label in ax.get_xticklabels()] == list(frame.index)
    assert list(texts(ax)) == ["+2", "−17"]
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == (-25, 4)


def test_a_long_trend_names_fewer_periods_but_always_the_latest():
    frame = pd.DataFrame({"y": range(60)}, index=[f"2026-W{week}" for week in range(60)])
    names = [label.get_text() for label in show.draw(show.Chart("line", frame)).get_xticklabels()]
    assert len(names) < 12 and names[-1] == "2026-W59"


def test_lines_are_named_at_their_ends_unless_those_meet():
    chart = show.Chart("line", pd.DataFrame({"Ours": [1, 3], "Theirs": [2, 1]}))
    paint(chart, apart := show.axes())
    assert {name: text.xy for name, text in texts(apart).items()} == {
        "Ours": (1, 3),
        "Theirs": (1, 1),
    }
    assert not apart.figure.legends and show.draw(chart).figure.legends
    paint(show.Chart("line", pd.DataFrame({"Ours": [1, 3], "Theirs": [2, 3]})), met := show.axes())
    assert met.figure.legends and not met.texts


@pytest.mark.parametrize("seed", range(4))
def test_a_label_on_the_map_is_by_its_own_point_alone_or_has_a_line_to_it(seed):
    names = [f"Driver number {k}" for k in range(14)]
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(14, 2)), names)
    ax = show.draw(show.Chart("scatter", frame, crosshair=(0, 0), quadrants=QUADRANTS))
    boxes = {name: text.get_window_extent() for name, text in texts(ax).items()}
    spots, led = ax.transData.transform(frame), [line.get_xydata()[0] for line in ax.lines[2:]]
    for place, name in enumerate(names):
        box = boxes[name]
        away = np.linalg.norm(spots - np.clip(spots, box.min, box.max), axis=1)
        alone = np.delete(away, place).min() > 1.5 * away[place]
        assert alone or any(np.allclose(start, frame.loc[name]) for start in led)
        assert box.shrunk(0.9, 0.9).count_overlaps(list(boxes.values())) == 1


def test_each_quadrants_name_lies_in_it_even_where_it_has_no_points():
    frame = pd.DataFrame({"x": [1, 2, 9], "y": [1, 2, 9]}, index=[*"abc"])
    ax = show.draw(show.Chart("scatter", frame, crosshair=(1, 9), quadrants=QUADRANTS))
    middle = ax.transData.transform((1, 9))
    for name, side in zip(QUADRANTS, [(-1, 1), (1, 1), (-1, -1), (1, -1)], strict=True):
        assert (np.sign(texts(ax)[name].get_window_extent().corners() - middle) == side).all()
