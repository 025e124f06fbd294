import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, WoEBinner
from drivers_lib.scorecard.binner import LeakageWarning
from drivers_lib.scorecard.bins import Bins, Override
from drivers_lib.scorecard.counts import count_column, tally
from drivers_lib.scorecard.editing import edits
from drivers_lib.scorecard.evidence import broken_constraints, weigh


def table_of(X, y, weights=None, **settings):
    return WoEBinner(**settings).fit(X, y, weights).table("x").set_index("bin")


def test_missing_values_have_their_own_woe(counted):
    X, y = counted({"A": (30, 10), None: (10, 30)})
    binner = WoEBinner().fit(X, y)
    assert binner.table("x")["woe"].tolist() == pytest.approx([1.098612, -1.098612])
    assert binner.transform(X)["x"].iloc[-1] == pytest.approx(-1.098612)
    assert binner.iv_["x"] == pytest.approx(1.098612)


def test_a_bin_of_one_class_is_finite_and_flagged(counted):
    row = table_of(*counted({1: (150, 50), np.nan: (0, 20)})).loc["Missing"]
    assert (row["rate"], row["flag"]) == (1, "one class")
    assert row["woe"] == pytest.approx(np.log((1 / 220) / (20 / 70 + 1 / 220)))
    assert table_of(*counted({1: (950, 50), np.nan: (12, 0)})).loc["Missing", "woe"] > 0


def test_a_few_missing_rows_get_no_woe(counted):
    X, y = counted({1: (150, 50), np.nan: (1, 8)})
    row = table_of(X, y).loc["Missing"]
    assert (row["woe"], row["flag"]) == (0, "too few rows")
    assert WoEBinner().fit(X, y).evidence_["x"].too_few.tolist() == [False, True, False]
    assert not WoEBinner(missing="exclude").fit(X, y).evidence_["x"].too_few.any()


def test_the_docstring_names_every_setting():
    assert [name for name in WoEBinner().get_params() if name not in WoEBinner.__doc__] == []


def test_missing_values_merged_or_excluded(counted):
    X, y = counted({1: (90, 10), 2: (50, 50), np.nan: (12, 8)})
    nearest = table_of(X, y, missing="nearest")
    assert nearest["count"].to_dict() == {"< 2": 100, "≥ 2, or missing": 120}
    excluded = table_of(X, y, missing="exclude")
    assert excluded["woe"].tolist() == pytest.approx([*table_of(X[:200], y[:200])["woe"], 0])


def test_special_codes_stand_outside_the_floor_the_limit_and_the_trend(counted):
    X, y = counted({-1: (2, 18), 1: (450, 50), 2: (300, 200)})
    table = table_of(X, y, special_codes=[-1], max_bins=2, trend="ascending")
    assert table["targets"].to_dict() == {"< 2": 50, "≥ 2": 200, "Special: -1": 18}


@pytest.mark.parametrize("rate", [0.5, 0.03, 0.002])
def test_a_separating_variable_has_a_large_iv_and_a_warning(rate):
    X = pd.DataFrame({"x": np.arange(5000) / 5000, "other": np.arange(5000) % 7})
    with pytest.warns(LeakageWarning, match="given by x"):
        binner = WoEBinner().fit(X, X["x"] < rate)
    assert binner.iv_["x"] > 3
    assert binner.leaks_ == ["x"]


def test_an_identifier_is_neither_evidence_nor_a_leak():
    binner = WoEBinner().fit(pd.DataFrame({"x": [f"id{n}" for n in range(500)]}), [0, 1] * 250)
    assert (binner.iv_["x"], binner.leaks_) == (0, [])


def test_beside_a_dominant_value_thirty_rows_get_a_bin(counted):
    assert table_of(*counted({0: (900, 70), 5: (10, 20)}))["flag"].tolist() == ["", "small"]
    assert len(table_of(*counted({0: (900, 70), 5: (10, 19)}))) == 1


def test_weights_are_frequencies(loans):
    X, y = loans
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    rows = X.index.repeat(weights)
    repeated, plain = WoEBinner().fit(X.loc[rows], y[rows]), WoEBinner().fit(X, y)
    assert WoEBinner().fit(X, y, weights).evidence_ == repeated.evidence_
    assert WoEBinner().fit(X, y, np.full(len(X), 0.01)).evidence_ == plain.evidence_


def test_sampling_weights_count_as_their_effective_size(loans):
    X, y = loans
    weights = np.where(X.index % 2, 100, 300)
    table = WoEBinner(weight_kind="sampling").fit(X, y, weights).table("home")
    assert table["count"].sum() == pytest.approx(0.8 * len(X))


@pytest.mark.parametrize("seed", range(20))
def test_all_constraints_hold_at_once_and_the_table_counts_the_rows(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=1500).round(rng.integers(1, 5)).astype(rng.choice(["f4", "f8"]))
    y = rng.random(1500) < 0.3 + 0.15 * np.sin(2 * x)
    x[rng.random(1500) < 0.1] = np.nan
    X, weights = pd.DataFrame({"x": x}), rng.random(1500) + 0.6
    binner = WoEBinner(
        max_bins=4,
        trend=rng.choice(["auto", "monotonic", "peak", "valley", "descending"]),
        min_bin_count=120,
        missing=rng.choice(["separate", "nearest", "exclude"]),
        neighbour_p_value=0.05,
    ).fit(X, y, weights)
    table, bins = binner.table("x"), binner.evidence_["x"].bins
    assert not binner.breaches_
    assert bins.regular <= 4
    assert table["count"].min() >= 120
    printed = x.astype(str).astype(float)
    number = np.where(np.isnan(x), bins.missing_goes_to, np.digitize(printed, bins.cuts))
    assert (bins.assign(X["x"]) == number).all()
    assert table["targets"].tolist() == pytest.approx(np.bincount(number, weights * y))


def test_auto_takes_a_turn_only_beyond_chance():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1000, 41)))
    y = rng.random(1000) < 0.15 + 0.4 * (X[0].abs() > 1)
    trends = [evidence.trend for evidence in WoEBinner().fit(X, y).evidence_.values()]
    assert trends[0] == "valley"
    assert sum(trend in ("peak", "valley") for trend in trends[1:]) <= 4


@pytest.mark.parametrize(
    ("method", "cuts"),
    [("equal_width", (2500,)), ("winsorized", (27.2, 49.5, 71.8)), ("equal_height", (25, 50, 75))],
)
def test_unsupervised_cuts(method, cuts):
    X = pd.DataFrame({"x": [*range(99), 3333]})
    found = WoEBinner(max_bins=4, method=method).fit(X, [0, 1] * 50).evidence_["x"].bins.cuts
    assert found == cuts


def test_manual_cuts_against_the_trend_are_kept_and_reported(counted):
    X, y = counted({20: (80, 20), 30: (60, 40), 40: (70, 30), 50: (50, 50)})
    binner = WoEBinner(trend="ascending", variables={"x": {"cuts": [25, 35, 45]}}).fit(X, y)
    assert binner.table("x")["bin"].tolist() == ["< 25", "[25, 35)", "[35, 45)", "≥ 45"]
    assert binner.breaches_ == {"x": ["The target's rate breaks the trend (ascending)."]}


def test_ordinal_categories_keep_their_order(counted):
    X, y = counted({"low": (90, 10), "mid": (50, 50), "high": (70, 30)})
    order = ["low", "mid", "high"]
    assert list(table_of(X, y).index) == ["low", "high", "mid"]
    declared = table_of(X, y, trend="ascending", variables={"x": {"order": order}})
    typed = table_of(X.astype(pd.CategoricalDtype(order, ordered=True)), y, trend="ascending")
    assert list(declared.index) == list(typed.index) == ["low", "mid, high"]


def test_rare_categories_are_pooled_before_ordering(counted):
    X, y = counted({"a": (180, 20), "b": (100, 100), "c": (3, 0), "d": (0, 4)})
    assert list(table_of(X, y).index) == ["a", "b, c, d"]


def test_infinity_falls_in_the_outermost_bin(counted):
    X, y = counted({-np.inf: (1, 1), 1: (90, 10), 2: (50, 50), np.inf: (1, 1)})
    woe = WoEBinner().fit(X.to_numpy(), y).transform(np.array([[-np.inf], [1], [2], [np.inf]]))
    assert woe[0] == woe[1] > woe[2] == woe[3]


def test_a_category_read_as_a_number(counted):
    binner = WoEBinner().fit(*counted({"01": (90, 10), "02": (50, 50)}))
    expected = binner.table("x")["woe"].tolist()
    for values in ([1, 2], [1.0, 2.0], ["1", "2"]):
        assert binner.transform(pd.DataFrame({"x": values}))["x"].tolist() == expected
    binner.fit(*counted({"01": (90, 10), "1": (50, 50)}))
    with pytest.raises(DriversError, match="Read that column as text"):
        binner.transform(pd.DataFrame({"x": [1]}))


def test_a_word_among_numbers(counted):
    X, y = counted({"1.5": (90, 10), "2.5": (50, 50), "BLANK": (5, 15)})
    binner = WoEBinner(missing_codes=["blank"]).fit(X, y)
    assert binner.table("x")["bin"].tolist() == ["< 2", "≥ 2", "Missing"]
    with pytest.raises(DriversError, match=r"'n/a'.*missing_codes"):
        binner.transform(pd.DataFrame({"x": ["n/a"]}))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"trend": "up"}, "trend.*'ascending'"),
        ({"max_bins": 0}, "max_bins"),
        ({"variables": {"agee": {}}}, "Did you mean 'age'"),
        ({"variables": {"age": {"maxbins": 3}}}, "Did you mean 'max_bins'"),
        ({"variables": {"age": {"method": "manual"}}}, "need cuts"),
        ({"variables": {"age": {"cuts": [30, 30]}}}, "none may repeat"),
        ({"variables": {"home": {"order": ["own"]}}}, "lacks 'family'"),
        ({"variables": {"home": {"groups": [["own"], ["Own"]]}}}, "more than one bin"),
        ({"missing_codes": {"agee": [999]}}, "Did you mean 'age'"),
    ],
)
def test_mistakes_are_named(loans, settings, message):
    with pytest.raises(DriversError, match=message):
        WoEBinner(**settings).fit(*loans)


def test_a_counter_is_exact_for_any_cuts(loans):
    X, y = loans
    rng = np.random.default_rng(0)
    weights = rng.random(len(X)) + 1
    counts = count_column(X["age"], WoEBinner().outcomes(y, weights, len(X)), missing_codes=[999])
    for _ in range(20):
        cuts = np.unique(rng.integers(10, 90, 4) + rng.choice([0, 0.5]))
        bins = Bins(name="age", cuts=cuts.tolist(), special=[{"code": 40}])
        number = np.select(
            [X["age"] == 40, X["age"] == 999],
            [bins.regular, bins.missing],
            np.digitize(X["age"], cuts),
        )
        literal = [
            [weights[(number == n) & (y == c)].sum() for c in (0, 1)]
            for n in range(bins.unseen + 1)
        ]
        assert tally(counts, bins) == pytest.approx(np.array(literal))


def test_an_override_follows_its_bin_and_goes_with_it(loans):
    X, y = loans
    counts = count_column(X["age"], WoEBinner().outcomes(y, None, len(X)), missing_codes=[999])
    override = Override(bin=1, woe=-3, reason="Policy")
    bins = Bins(name="age", cuts=(30, 50), overrides=[override])
    split = edits.add_cut(bins, 25)
    assert weigh(counts, split).woe[2] == -3
    actions = [note.action for note in split.notes]
    assert actions == ["Set the WoE of [30, 50) to -3", "Split < 30 at 25"]
    assert not edits.move_cut(bins, 0, 35).overrides
    strict = split.changed(settings=split.settings.changed(trend="descending", max_bins=3))
    assert broken_constraints(weigh(counts, strict)) == [
        "There are 4 bins; the limit is 3.",
        "The overridden WoE breaks the trend (descending).",
    ]


def test_a_bin_is_called_by_one_number_only_in_a_column_of_whole_ones():
    bins = Bins(name="x", cuts=[-0.5, 0.5, 1, 2, 4], missing_codes=["none"])
    whole, other = pd.Series(["0", "none", None, "3"]), pd.Series([0, 1.5, np.inf])
    assert bins.labels(column=whole)[1:5] == ["[-0.5, 0.5)", "[0.5, 1)", "1", "[2, 4)"]
    assert bins.labels(column=other) == bins.labels()
    assert Bins(name="x", cuts=[0.07, 0.575]).labels(unit="fraction")[1] == "[7%, 57.5%)"
