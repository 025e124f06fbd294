"""Teams against the whole, beside plain pandas means and coefficients times differences."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, key_drivers, load_study
from drivers_lib.build.notebooks import read_notebook
from drivers_lib.build.params import read_params
from drivers_lib.core.records import BATCH_FOLDER
from drivers_lib.key_drivers.gaps import UNEXPLAINED

pytestmark = pytest.mark.filterwarnings("error")
DRIVERS = list("abc")
SIZES = {"Red": 15, "Blue": 120, "Green": 160, "Tiny": 6}


def staff(sizes=SIZES, seed=0, red=-1.3):
    rng = np.random.default_rng(seed)
    team = np.repeat(list(sizes), list(sizes.values()))
    X = 3.5 + 0.8 * rng.normal(size=(len(team), 3)) + 0.4 * rng.normal(size=(len(team), 1))
    X[team == "Red", 1] += red
    X = X.round().clip(1, 5)
    liking = (X - 3.5) @ [0.8, 0.8, 0.4] + 0.7 * rng.normal(size=len(team))
    return pd.DataFrame(X, columns=DRIVERS).assign(
        team=team,
        y=(3.4 + 0.7 * liking).round().clip(1, 5),
        recommend=(7.5 + 1.4 * liking).round().clip(0, 10),
        stay=np.where(liking > -0.5, "Yes", "No"),
        w=rng.uniform(0.5, 2, len(team)),
        hours=rng.choice(["Full", "Part", "Casual"], len(team), p=[0.6, 0.35, 0.05]),
    )


@pytest.fixture
def compared(tmp_path):
    def run(frame, target="y", predictors=DRIVERS, data=None, **asked):
        frame.to_csv(path := tmp_path / "staff.csv", index=False)
        keep = ["team", asked.get("respondent"), asked.get("segment")]
        study = load_study(path, target, predictors, keep=keep, **data or {})
        whole = key_drivers.analyse(study, resamples=40, **asked)
        return whole, key_drivers.benchmark(whole, "team")

    return run


@pytest.fixture
def report(run_notebook, tmp_path):
    def run(frame, unit="Red", **values):
        if frame is not None:
            frame.to_csv(tmp_path / "staff.csv", index=False)
        usual = {"target": "y", "predictors": DRIVERS, "for_each": "team", "bootstrap": 40}
        return run_notebook("benchmark", data=tmp_path / "staff.csv", unit=unit, **usual | values)

    return run


def mean(rows, column):
    given = rows.dropna(subset=column)
    return np.average(given[column], weights=given["w"])


def coefficients(whole):
    return pd.Series(whole.model.coef_, DRIVERS)


def test_scores_gaps_and_priorities_follow_from_the_means(compared):
    frame = staff()
    frame.loc[::9, "a"] = np.nan
    whole, teams = compared(frame, data={"weight": "w", "filter": {"hours": ["Full", "Part"]}})
    everyone = frame[frame["hours"] != "Casual"]
    for name in ("Red", "Blue"):
        unit, own = teams[name], everyone[everyone["team"] == name]
        scores = unit.scores.set_index(["group", "variable"])
        assert set(unit.scores["group"]) == {name, "All"}
        for column in ["y", *DRIVERS]:
            for group, rows in {name: own, "All": everyone}.items():
                assert scores.at[(group, column), "value"] == pytest.approx(mean(rows, column))
                assert scores.at[(group, column), "base"] == rows[column].count()
        for driver, coef in coefficients(whole).items():
            apart = mean(own, driver) - mean(everyone, driver)
            assert unit.gaps.at[driver, "contribution"] == pytest.approx(coef * apart)
            answered = own["w"][own[driver].notna()].sum() / own["w"].sum()
            gain = coef * (5 - mean(own, driver)) / 10 * answered
            assert unit.what_if.at[driver, "gain"] == pytest.approx(gain)
        assert unit.gaps["contribution"].sum() == pytest.approx(
            mean(own, "y") - mean(everyone, "y")
        )
    assert teams["Red"].priorities.index[0] == teams["Red"].gaps.index[0] == "b"
    assert teams["Red"].differences.at["b", "verdict"] == -1


@pytest.mark.parametrize(
    ("target", "points"),
    [("recommend", lambda y: 100.0 * (y >= 9) - 100 * (y <= 6)), ("stay", lambda y: y == "Yes")],
)
def test_nps_and_a_yes_are_in_their_own_unit(compared, target, points):
    frame = staff()
    whole, teams = compared(frame, target, data={"weight": "w"})
    frame["points"], unit = points(frame[target]), teams["Red"]
    own = frame[frame["team"] == "Red"]
    assert unit.scores["value"][0] == pytest.approx(mean(own, "points"))
    gap = mean(own, "points") - mean(frame, "points")
    assert unit.gaps["contribution"].sum() == pytest.approx(gap)
    shifts = whole.effects.whole.coef * [mean(own, k) - mean(frame, k) for k in DRIVERS]
    parts = unit.gaps["contribution"][DRIVERS]
    assert (parts / parts.sum()).tolist() == pytest.approx(shifts / shifts.sum())
    # The long way round: every resample of the whole, for this one unit.
    slow = replace(whole.advice, rows=(frame["team"] == "Red").to_numpy()).what_if
    fields = ["gain", "low", "high"]
    pd.testing.assert_frame_equal(unit.what_if[fields], slow[fields], rtol=1e-4)


def test_a_reversed_scale_changes_nothing(compared):
    frame = staff()
    turned = frame.assign(b=6 - frame["b"], y=6 - frame["y"])
    scales = {name: {"worst": 5, "best": 1} for name in "by"}
    usual, other = compared(frame)[1]["Red"], compared(turned, data={"scales": scales})[1]["Red"]
    for table, field in {"scores": "value", "gaps": "contribution", "priorities": "gain"}.items():
        assert getattr(other, table)[field].tolist() == pytest.approx(getattr(usual, table)[field])
    assert other.differences["verdict"].equals(usual.differences["verdict"])


def test_an_open_numbers_best_is_the_wholes_and_is_not_shown(compared):
    frame = staff()
    frame["c"] = 100 * frame["c"] + np.random.default_rng(1).normal(0, 30, len(frame)).round(2)
    whole, teams = compared(frame)
    best, own = frame["c"].nlargest(31).min(), frame["c"][frame["team"] == "Red"].mean()
    table = teams["Red"].what_if
    assert table.at["c", "gain"] == pytest.approx(coefficients(whole)["c"] * (best - own) / 10)
    assert not table.eq(best).any(axis=None)


def test_a_verdict_does_not_depend_on_the_other_units(compared):
    frame = staff(red=-0.8)
    split = frame["team"].where(frame["team"] == "Red", (frame.index % 25).astype(str) + "th")
    few, many = compared(frame)[1]["Red"], compared(frame.assign(team=split))[1]["Red"]
    assert few.differences["clear"].any()
    for table in ("differences", "gaps", "what_if"):
        pd.testing.assert_frame_equal(getattr(few, table), getattr(many, table))


def test_a_driver_that_few_answered_is_in_no_table(report):
    frame = staff()
    frame.loc[:5, "b"] = np.nan
    found = report(frame)
    for name in ("scores", "comparison", "gaps", "priorities"):
        table = found.tables[name]
        assert set(table.get("variable", table.get("predictor"))) - {"y", UNEXPLAINED} <= {*"ac"}
    assert "Fewer than 10 answered “b”" in found.html
    assert "b" in report(None, min_base=9).tables["gaps"]["predictor"].tolist()


def test_the_whole_is_hidden_where_the_rest_are_few(report):
    frame = staff({"Red": 150, "Blue": 40})
    frame.loc[159:, "c"] = np.nan
    found = report(frame)
    scores = found.tables["scores"].groupby("group")["variable"].agg(set)
    assert scores.to_dict() == {"Red": {*"yabc"}, "All": {*"yab"}}
    assert "c" not in found.tables["gaps"]["predictor"].tolist()
    found = report(frame[:159])
    assert set(found.tables["scores"]["group"]) == {"Red"} and "gaps" not in found.tables
    assert "159" not in found.html and "the whole is not shown" in found.summary
    assert len(found.tables["priorities"])


def test_people_are_counted_and_not_rows(compared):
    frame = staff({"Red": 150, "Blue": 40})
    frame["person"] = np.where(frame["team"] == "Red", frame.index, 500 + frame.index % 4)
    teams = compared(frame, respondent="person")[1]
    assert teams["Blue"].scores.empty and teams["Red"].differences.empty
    frame["person"] = frame.index % 40  # everyone rates both
    assert len(compared(frame, respondent="person")[1]["Red"].gaps) == 4


@pytest.mark.parametrize("lacking", [6, 15])
def test_a_unit_with_too_few_outcomes_has_no_figures(report, lacking):
    frame = staff()
    frame.loc[: lacking - 1, "y"] = np.nan
    found = report(frame)
    assert found.summary.startswith("Fewer than 10 people answered")
    assert set(found.tables) == {"codebook"} and not found.of("figure")


def test_a_tracker_compares_the_latest_wave_and_the_units_own_change(report):
    waves = [staff(SIZES | {"Red": 40}, 1, red=0.5), staff(SIZES | {"Red": 30, "Tiny": 12}, red=-2)]
    frame = pd.concat(
        k.assign(day=d) for k, d in zip(waves, ["2024-03-01", "2025-03-01"], strict=True)
    )
    found = report(frame, date="day", period="year", weight="w")
    before, now = (wave[wave["team"] == "Red"] for wave in waves)
    scores = found.tables["scores"].query("variable == 'y'")
    assert scores["value"].tolist() == pytest.approx([mean(now, "y"), mean(waves[1], "y")])
    changes = found.tables["changes"].set_index("variable")
    for column in ["y", *DRIVERS]:
        moved = mean(now, column) - mean(before, column)
        assert changes.at[column, "difference"] == pytest.approx(moved)
    assert f"fell from {mean(before, 'y'):.2f} in 2024" in found.summary
    assert "It has fallen since 2024." in found.of("findings")[0]["headline"]
    grown = report(None, "Tiny", date="day", period="year")
    assert "changes" not in grown.tables and "no change is shown" in grown.summary
    with pytest.raises(DriversError, match="holds the waves"):
        report(None, "2025", date="day", period="year", for_each="period")


def test_a_derived_column_with_labels_makes_the_units(report):
    frame = staff()
    derive = {"side": {"from": "team", "map": {"Red": 1, "Tiny": 1, "Blue": 2, "Green": 3}}}
    labels = {"side": {1: "<b>Warm</b>", 2: "Cool", 3: "Leafy"}, "b": "My manager"}
    found = report(frame, "1", for_each="side", derive=derive, labels=labels)
    first = found.tables["scores"].iloc[0]
    assert (first["group"], first["base"]) == ("<b>Warm</b>", 21)
    assert first["value"] == pytest.approx(frame["y"][frame["team"].isin(["Red", "Tiny"])].mean())
    assert "Improve “My manager” first" in found.summary and "<b>Warm" not in found.html
    assert not any(name in json.dumps(found.records) for name in ("Cool", "Leafy", "Blue"))


def test_a_brand_in_focus_is_compared_by_unit(run_notebook, root):
    names = {"target": "overall_{brand}", "predictors": ["price_{brand}", "service_{brand}"]}
    brands = {"stack": {"Acme": "a", "Bolt": "b"}, "focus": "Bolt", "missing_codes": [99]}
    path = root / "data/brands.csv"
    found = run_notebook(
        "benchmark", data=path, for_each="region", unit="2", bootstrap=40, **names, **brands
    )
    frame = pd.read_csv(path)
    means = [frame["overall_b"][frame["region"] == 2].mean(), frame["overall_b"].mean()]
    scores = found.tables["scores"].drop_duplicates("group")
    assert scores["value"].tolist() == pytest.approx(means)
    assert "for region 2 (Bolt)" in found.summary


def test_a_unit_holds_no_rows_and_no_other_units_name(compared):
    sizes = []
    for rows in (200, 4000):
        frame = staff({"Red": 15, "Blue": rows})
        frame["site"] = frame["team"] + " site"
        data = {"filter": {"team": ["Red", "Blue"]}}
        teams = compared(frame, predictors=[*DRIVERS, "site"], data=data)[1]
        stored = pickle.dumps(teams["Red"])
        assert b"Blue" not in stored
        sizes.append(len(stored))
    assert sizes[1] < 1.1 * sizes[0]


def test_a_batch_reads_the_file_once(report, tmp_path, monkeypatch):
    alone = report(staff(), "Blue")
    monkeypatch.setenv(BATCH_FOLDER, str(tmp_path))
    report(None)
    (tmp_path / "staff.csv").unlink()
    assert report(None, "Blue").records == alone.records


def test_units_show_themselves(compared):
    teams = compared(staff())[1]
    assert "Too few people answered in “Tiny”" in teams._repr_html_()
    assert "for Red" in teams["Red"]._repr_html_()
    with pytest.raises(KeyError, match="Green"):
        teams["Gren"]


def test_the_notebook_takes_every_setting_of_key_drivers(root):
    usual, own = (
        read_notebook(root / f"notebooks/{name}.ipynb").parameters
        for name in ("key_drivers", "benchmark")
    )
    differing = {
        key
        for key, each in usual.items()
        if key not in own
        or (own[key].annotation, own[key].default) != (each.annotation, each.default)
    }
    assert differing == {"benchmark", "min_base"}


@pytest.mark.parametrize(
    ("typed", "message"),
    [("benchmark: true", "needs for_each"), ("benchmark: yes\nfor_each: a", "true or false")],
)
def test_mistakes_get_one_line(tmp_path, typed, message):
    (tmp_path / "a.yml").write_text(f"notebook: key_drivers\n{typed}")
    with pytest.raises(DriversError, match=message):
        read_params(tmp_path / "a.yml")


def test_a_complaint_is_ranked_and_marked_by_its_good_direction(compared):
    frame = staff()
    frame["b"] = 6 - frame["b"]  # now Red's problem is a high score
    whole, teams = compared(frame)
    shown = key_drivers.unit_scores(teams["Red"])
    assert shown.figures[0].drawing.data.index[0] == "b (lower is better)"
    assert "b (lower is better)" in shown.tables["comparison"].frame["label"].tolist()
    merits = frame[DRIVERS].mean().mask(lambda means: means.index == "b", lambda means: 6 - means)
    words = f"“{merits.idxmax()}” scores best, and “{merits.idxmin()}” worst"
    assert key_drivers.scores(whole).exhibits[0].words == words


def test_no_table_has_the_mean_of_a_segment_that_hides_a_smaller_one(run_notebook, tmp_path):
    frame = staff({"Red": 39, "Blue": 90, "Green": 200, "Legal": 4})
    frame.to_csv(path := tmp_path / "staff.csv", index=False)
    usual = {"target": "y", "predictors": DRIVERS, "bootstrap": 40, "segment": "team"}
    records = str(run_notebook("key_drivers", data=path, min_base=10, **usual).records)
    means = frame.groupby("team")["y"].mean().map(lambda mean: str(mean)[:8])
    assert means["Blue"] in records and means["Red"] not in records


def test_a_mean_of_worded_items_needs_no_caveat_on_direction(compared):
    steps = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    frame = staff().assign(
        **{k: lambda f, k=k: np.take(steps, f[k].astype(int) - 1) for k in "abc"}
    )
    data = {"derive": {"theme": {"mean": ["a", "b"]}}}
    whole, _ = compared(frame, "recommend", ["theme", "c"], data)
    assert "taken as better" not in " ".join(key_drivers.summary(whole).exhibits[1].points)
