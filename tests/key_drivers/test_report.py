"""The key-driver notebook's cells, run in this process on awkward studies."""

import runpy

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, ShapleyRegression
from drivers_lib.key_drivers.sections import actions

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def report(run_notebook, tmp_path):
    """Run the notebook on a frame; return its variables, its tables and its words."""

    def run(frame, **params):
        frame.to_csv(tmp_path / "data.csv", index=False)
        given = {"data": tmp_path / "data.csv", "target": "y", "predictors": ["*"], "bootstrap": 40}
        done = run_notebook("key_drivers", **given | params)
        names, tables, words = done.names, done.tables, done.html
        assert not {"nan", "nan%", "None", "inf"} & set(
            words.replace(">", " ").replace("<", " ").split()
        )
        return names, tables, words

    return run


def ratings(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    X = np.clip(np.round(3 + 0.7 * (rng.normal(size=(rows, 4)) + rng.normal(size=(rows, 1)))), 1, 5)
    return pd.DataFrame(X, columns=list("abcd")).assign(
        y=X @ [1, 0.4, 0.2, 0] + rng.normal(size=rows)
    )


def test_six_rows_with_a_copy_and_a_constant(report):
    x = [1, 2, 3, 4, 5, 6]
    frame = pd.DataFrame(
        {"x": x, "x2": x, "z": [2, 1, 4, 3, 6, 5], "k": 3, "y": [1, 3, 2, 5, 4, 6]}
    )
    _, tables, words = report(frame, predictors=["x", "x2", "z", "k"])
    values = tables["importance"].set_index("predictor")["shapley"].to_dict()
    assert values == pytest.approx({"x": 0.385669, "x2": 0.385669, "z": 0.209615, "k": 0}, abs=1e-6)
    assert "“x2” repeats “x”" in words or "“x” repeats “x2”" in words
    assert "too few respondents to hold some out" in words


def test_one_driver_takes_everything(report):
    _, tables, words = report(ratings(), predictors=["a"], labels={"a": "<b>$5 to $10"})
    assert tables["importance"]["share"].tolist() == [1]
    assert "&lt;b&gt;$5 to $10" in words and "<b>$5" not in words


def test_noise_is_called_noise(report):
    assert "do not show what drives" in report(ratings().assign(y=ratings(seed=1)["y"]))[2]


@pytest.mark.parametrize(
    ("recode", "params", "outcome"),
    [
        (lambda y: (y > 5).astype(int), {}, "y: 1"),
        (lambda y: np.where(y > 5, "Stays", "Leaves"), {"target_category": "leaves"}, "y: Leaves"),
        (lambda y: y.round().clip(2, 7), {"top_box": [6, 7]}, "y: 6 or 7"),
        (
            lambda y: y.round().clip(2, 7),
            {"top_box": [6, 7], "labels": {"y": {7: "Top"}}},
            "y: 6 or 7",
        ),
        (
            lambda y: 1 + (y > 5),
            {"target_category": "left", "labels": {"y": {1: "Left"}}},
            "y: Left",
        ),
        (lambda y: pd.qcut(y, 3, ["Low", "Mid", "Top"]), {"top_box": ["top"]}, "y: Top"),
    ],
)
def test_a_two_valued_outcome_names_its_model(report, recode, params, outcome):
    frame = ratings()
    _, tables, words = report(frame.assign(y=recode(frame["y"])), **params)
    assert f"logistic regression for “{outcome}”" in words
    assert "adjusted" not in tables and tables["held_out"]["auc"].item() > 0.7


def test_groups_controls_categories_and_segments_together(report):
    frame = ratings(400).assign(plan=np.arange(400) % 3, wave=np.repeat([1, 2, 3], [330, 60, 10]))
    groups = {"Pair": ["[ab]"]}
    _, tables, words = report(
        frame, groups=groups, controls=["d", "wave"], categorical=["plan"], segment="wave"
    )
    expected = ShapleyRegression({"Pair": ["a", "b"]}, ["d", "wave"])
    expected.fit(frame.drop(columns="y").astype({"plan": "category"}), frame["y"])
    assert tables["groups"].set_index("group")["shapley"].to_dict() == pytest.approx(
        expected.shapley_.to_dict()
    )
    assert tables["segment_bases"]["small_base"].tolist() == [False, True]
    assert "wave 3 is left out" in words
    assert tables["levels"]["adjusted"].tolist() == pytest.approx(expected.coef_[4:6])


def test_brands_side_by_side_are_stacked(report):
    brands = [ratings(seed=seed) for seed in (0, 1)]
    wide = brands[0].add_suffix("_1").join(brands[1].add_suffix("_2"))
    _, tables, words = report(
        wide,
        target="y_1",
        predictors=["*_1"],
        stack={"Zeta": "_1", "Acme": "_2"},
        labels={"a_1": "Zeta: a", "b_1": "b (Zeta)"},
        pooled=True,
    )
    long = pd.concat(brands)
    expected = ShapleyRegression().fit(long.drop(columns="y"), long["y"]).shapley_
    assert tables["importance"].set_index("label")["shapley"].to_dict() == pytest.approx(
        expected.to_dict()
    )
    assert tables["segment_bases"]["segment"].tolist() == ["Zeta", "Acme"]
    assert "200 respondents · 2 brands" in words


def battery(rows=400, seed=0):
    """Ratings that lean high, as real ones do. `a` matters most, and is rated lowest."""
    rng = np.random.default_rng(seed)
    halo = rng.normal(size=(rows, 4)) + rng.normal(size=(rows, 1))
    X = np.clip(np.round([3.1, 3.8, 3.8, 3.8] + 0.7 * halo), 1, 5)
    liking = X @ [1, 0.4, 0.2, 0] + rng.normal(size=rows)
    return pd.DataFrame(X, columns=list("abcd")), liking


@pytest.mark.parametrize(
    ("one_is_best", "bad_outcome", "params"),
    [(False, True, {}), (True, False, {}), (True, True, {"goal": "lower"})],
)
def test_advice_is_to_improve_whichever_way_the_scales_run(
    report, one_is_best, bad_outcome, params
):
    X, liking = battery()
    frame = (6 - X if one_is_best else X).assign(y=((liking > 5.3) != bad_outcome).astype(int))
    _, tables, words = report(frame, **params)
    best = tables["what_if"].iloc[0]
    assert (best["predictor"], best["step"] < 0) == ("a", one_is_best)
    assert (best["change"] < 0) == bad_outcome
    assert "Improve “a” first." in words


def test_a_batterys_stem_is_dropped_and_yes_is_the_default(report):
    X, liking = battery()
    stem = "How satisfied are you with the following? - "
    items = {"a": "Price", "b": "Wi-Fi", "c": "Staff", "d": "Staff"}
    labels = {name: f"Q{n}. {stem}{item}" for n, (name, item) in enumerate(items.items())}
    labels["y"] = {"label": "Renew?", 1: "Yes", 2: "No"}
    _, tables, words = report(X.assign(y=np.where(liking > 5.3, 1, 2)), labels=labels)
    shown = tables["importance"].set_index("predictor")["label"].to_dict()
    assert shown == {"a": "Price", "b": "Wi-Fi", "c": labels["c"], "d": labels["d"]}
    assert "What drives “Renew? Yes”" in words and labels["a"] in words


def test_noise_in_many_categories_is_called_noise(report):
    frame = ratings(400).assign(town=[f"t{n % 25}" for n in range(400)])
    names, tables, words = report(frame)
    share = tables["importance"].set_index("predictor").at["town", "share"]
    assert share > names["result"].analysis.noise_share()
    assert "“town” gets no more than pure noise" in words


def test_a_driver_that_restates_the_outcome_is_suspect(report):
    frame = ratings()
    assert "So perfect a fit" in report(frame.assign(y=(frame["a"] > 3).astype(int)))[2]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"top_box": [99]}, "top_box must take some rows"),
        ({"top_box": ["Topp"]}, "Did you mean 'Top'"),
        ({"top_box": 2}, "must be a list"),
        ({"target_category": "Top"}, "count as yes in top_box"),
    ],
)
def test_an_outcome_that_is_not_made_two_valued_is_refused(report, params, message):
    frame = ratings()
    with pytest.raises(DriversError, match=message):
        report(frame.assign(y=pd.qcut(frame["y"], 3, ["Low", "Mid", "Top"])), **params)


@pytest.mark.parametrize("sizes", [[10] * 20, [30, 170], [40] * 5])
def test_segments_too_small_to_test_say_so(report, sizes):
    frame = ratings().assign(area=np.repeat(range(len(sizes)), sizes))
    words = report(frame, segment="area", groups={"Pair": ["a", "b"]})[2]
    assert "too small to test for differences in importance by area" in words


def test_a_slider_gives_the_what_if_tables_figure(report):
    names, tables, _ = report(ratings())
    readout, first, *_ = actions.sliders(names["result"]).widget().children
    best = tables["priorities"].iloc[0]
    first.children[1].value = best["target"]
    assert readout.value.endswith(f"{best['expected']:.2f} expected")


def test_the_call_centre_is_its_script_and_has_the_wrong_signs(root):
    script = runpy.run_path(str(root / "data/simulate_call_centre.py"))
    data = pd.read_csv(root / "data/call_centre.csv")
    simulated = script["simulate"](np.random.default_rng(script["SEED"]))
    pd.testing.assert_frame_equal(simulated, data, check_dtype=False)
    X = data.filter(like="Q").replace(99, np.nan)
    table = ShapleyRegression().fit(X, data["overall"], data["weight"]).importance_
    assert (table.loc[["Q14", "Q18c"], "net_effect"] < -0.03).all()
    assert table.index[table["adjusted_beta"] < 0].tolist() == ["Q20", "Q22"]


def test_settings_may_name_a_column_that_the_filter_holds_to_one_value(report):
    frame = ratings().assign(area=[1, 2] * 100, plan=[1, 2] * 100)
    settings = {"controls": ["area"], "groups": {"Plan": ["plan"]}, "signs": {"plan": 1}}
    _, tables, words = report(frame, filter={"area": [1], "plan": [1]}, **settings)
    assert sorted(tables["importance"]["predictor"]) == list("abcd")
    assert "area has one value under the filter" in words


def test_an_ordinal_report_speaks_of_the_ordered_logit(report):
    frame = ratings(300)
    frame = frame.assign(y=frame["y"].round().clip(3, 7), half=np.arange(300) % 2)
    _, tables, words = report(frame, family="ordinal", segment="half")
    assert 0.7 < tables["held_out"]["concordance"].item() < 0.9
    assert "an ordinal regression (ordered logit)" in words and "AUC" not in words
    assert tables["segment_bases"]["outcome"].between(4, 6).all()
