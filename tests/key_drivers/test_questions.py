"""Scores, priorities and gaps, against their definitions worked out with pandas and statsmodels."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel

from drivers_lib import DriversError, ShapleyRegression, key_drivers, load_study, show
from drivers_lib.key_drivers import grouping
from drivers_lib.key_drivers.gaps import UNEXPLAINED

pytestmark = pytest.mark.filterwarnings("error")
SATISFIED = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
DRIVERS = list("abcd")


def survey(rows=600, seed=0, a=3.2):
    rng = np.random.default_rng(seed)
    X = [a, 3.9, 3.6, 3.7] + 0.8 * rng.normal(size=(rows, 4)) + 0.5 * rng.normal(size=(rows, 1))
    X = X.round().clip(1, 5)
    liking = (X - 3.6) @ [0.9, 0.6, 0.3, 0] + rng.normal(size=rows)
    return pd.DataFrame(X, columns=DRIVERS).assign(
        y=(3.6 + 0.6 * liking).round().clip(1, 5),
        recommend=(7.5 + 1.4 * liking).round().clip(0, 10),
        renew=1 * (liking > -0.5),
        w=rng.uniform(0.5, 2, rows),
        area=rng.choice(["North", "South", "West"], rows),
    )


@pytest.fixture
def analysed(tmp_path):
    def run(frame, target="y", predictors=DRIVERS, model=None, data=None, **asked):
        if not isinstance(path := frame, str):
            frame.to_csv(path := tmp_path / "data.csv", index=False)
        keep = [asked.get("segment"), asked.get("respondent")]
        study = load_study(path, target, predictors, keep=keep, **data or {})
        return key_drivers.analyse(study, model, **{"resamples": 40} | asked)

    return run


def nps(answers, weights=None):
    return 100 * np.average(1.0 * (answers >= 9) - (answers <= 6), weights=weights)


def first_screen(result):
    title, findings, *_ = key_drivers.summary(result).exhibits
    return " ".join([title.subtitle, findings.headline, *findings.points])


@pytest.mark.parametrize(
    ("target", "metric", "name", "definition"),
    [
        ("y", None, "mean", lambda y, w: np.average(y, weights=w)),
        ("y", "top_box", "top_box", lambda y, w: np.average(y >= 4, weights=w)),
        ("recommend", None, "nps", nps),
        ("recommend", "mean", "mean", lambda y, w: np.average(y, weights=w)),
        ("renew", None, "top_box", lambda y, w: np.average(y, weights=w)),
    ],
)
def test_scores_are_their_definitions(analysed, target, metric, name, definition):
    frame = survey()
    frame.loc[::7, "b"] = np.nan
    result = analysed(frame, target, metric=metric, segment="area", data={"weight": "w"})
    scores = result.scores.set_index(["group", "variable"])
    for group, rows in [("All", frame), *frame.groupby("area")]:
        found, given = scores.loc[group, target], rows.dropna()
        assert found["value"] == pytest.approx(definition(rows[target], rows.w))
        assert (found["metric"], found["base"]) == (name, len(rows))
        answers = given.b >= 4 if metric == "top_box" else given.b
        assert scores.at[(group, "b"), "value"] == pytest.approx(
            np.average(answers, weights=given.w)
        )
        assert scores.at[(group, "b"), "base"] == len(given)


def test_a_difference_between_brands_is_clustered_by_respondent(analysed):
    one, other = survey(), survey(seed=1)
    other["y"] = np.where(np.arange(600) % 2, one.y, other.y)
    frame = pd.concat([one.assign(brand="A"), other.assign(brand="B", w=one.w)]).reset_index(
        names="id"
    )
    result = analysed(frame, segment="brand", focus="a", respondent="id", data={"weight": "w"})
    fit = smf.wls("y ~ brand", frame, weights=frame.w).fit(
        cov_type="cluster", cov_kwds={"groups": frame.id}
    )
    found = result.by_brand.outcome_differences.iloc[0]
    assert found["difference"] == pytest.approx(-fit.params.iloc[1])
    assert found["error"] == pytest.approx(fit.bse.iloc[1], rel=0.002)


def test_a_gain_is_the_coefficient_times_a_tenth_of_the_way_to_the_best(analysed):
    frame = survey()
    frame.loc[::4, "b"] = np.nan
    result = analysed(frame)
    coef = pd.Series(result.model.coef_, DRIVERS)
    expected = coef * (5 - frame[DRIVERS].mean()) / 10 * frame[DRIVERS].notna().mean()
    assert result.advice.what_if["gain"].to_dict() == pytest.approx(expected.to_dict())
    assert result.priorities["gain"].is_monotonic_decreasing and result.priorities.index[0] == "a"


def test_a_gain_in_nps_is_that_of_an_ordered_logit_on_the_prediction(analysed):
    frame = survey(2000)
    result = analysed(frame, "recommend")
    predicted = result.model.predict(frame[DRIVERS])[:, None]
    fit = OrderedModel(frame.recommend, predicted, distr="logit").fit(method="bfgs", disp=False)
    points = [nps(np.array([answer])) for answer in sorted(set(frame.recommend))]
    shift = result.model.coef_[0] * (5 - frame.a.mean()) / 10
    then, now = ((fit.model.predict(fit.params, predicted + s) @ points).mean() for s in (shift, 0))
    assert result.priorities.at["a", "gain"] == pytest.approx(then - now, rel=0.01)
    assert result.advice.now == pytest.approx(nps(frame.recommend))


def test_minutes_on_hold_can_come_first_and_a_rare_tick_moves_little(analysed):
    rng = np.random.default_rng(0)
    frame = survey().assign(hold=rng.uniform(0, 30, 600).round(1), app=1 * (rng.random(600) < 0.12))
    frame = frame.assign(age=rng.integers(18, 80, 600))
    frame["y"] += -0.2 * frame.hold + 0.5 * frame.app + 0.1 * frame.age
    result = analysed(frame, predictors=[*DRIVERS, "hold", "app", "age", "area"])
    table = result.advice.what_if
    assert table.index[0] == "hold" and table.at["hold", "step"] < 0
    assert table.at["app", "step"] == pytest.approx((1 - frame.app.mean()) / 10)
    assert not {"age", "area"} & set(table.index)
    the_map = next(f for f in key_drivers.actions(result).figures if f.drawing.kind == "scatter")
    assert "hold" in the_map.drawing.data.index


def test_a_driver_is_never_moved_the_wrong_way(analysed):
    frame = survey().assign(c=lambda f: 6 - f.c)
    result = analysed(
        frame, data={"scales": {"?": {"worst": 1, "best": 5}, "w": {"worst": 0, "best": 2}}}
    )
    assert "c" not in result.priorities.index and result.advice.what_if.at["c", "step"] > 0


@pytest.mark.parametrize("seed", range(5))
def test_a_shuffled_outcome_gets_no_advice(analysed, seed):
    result = analysed(survey().assign(y=survey(seed=seed + 1).y))
    assert result.priorities.empty and "do not show what drives" in first_screen(result)
    assert "not clearly better than chance" in first_screen(result)
    for section in (key_drivers.actions, key_drivers.what_if, key_drivers.importance):
        assert not section(result).exhibits


def test_a_small_sample_quotes_its_held_out_fit(analysed):
    rng = np.random.default_rng(0)
    X = (3 + 0.8 * rng.normal(size=(40, 20)) + 0.6 * rng.normal(size=(40, 1))).round().clip(1, 5)
    frame = (
        pd.DataFrame(X).add_prefix("q").assign(y=X[:, :8].mean(axis=1) + 0.6 * rng.normal(size=40))
    )
    result = analysed(frame, predictors=["q*"])
    assert result.held_out_share < result.model.r2_ - 0.15
    assert f"account for {result.held_out_share:.0%}" in first_screen(result)


def tracker(fall=0.5, rows=2500):
    waves = [survey(rows, seed=1), survey(rows, seed=2, a=3.2 - fall)]
    return pd.concat([frame.assign(wave=n) for n, frame in enumerate(waves, 1)])


@pytest.mark.parametrize("target", ["y", "recommend", "renew"])
def test_a_fall_is_on_the_first_screen_with_its_cause(analysed, target):
    result = analysed(tracker(), target, segment="wave", data={"weight": "w"})
    gaps, scores = result.gaps.set_index("predictor"), result.by_wave.outcome_scores["value"]
    assert gaps["contribution"].sum() == pytest.approx(scores["wave 2"] - scores["wave 1"])
    assert (
        gaps.index[0] == "a"
        and gaps.at["a", "low"] < gaps["gap"].iloc[0] < gaps.at["a", "high"] * 0.7
    )
    assert (gaps.index[-1], set(gaps["against"])) == (UNEXPLAINED, {"wave 1"})
    words = first_screen(result)
    assert " fell from " in words and "is beyond chance. “a” accounts for" in words


def test_a_contribution_is_the_within_wave_coefficient_times_the_difference(analysed):
    frame = tracker(rows=300).assign(y=lambda f: f.y + f.wave)
    within = ShapleyRegression(controls=["wave"]).fit(frame[[*DRIVERS, "wave"]], frame.y)
    means = frame.groupby("wave")[DRIVERS].mean()
    result = analysed(frame, segment="wave")
    found = result.gaps.set_index("predictor")["contribution"][DRIVERS]
    assert found.tolist() == pytest.approx(within.coef_[:4] * means.diff().iloc[1])
    pooled = analysed(frame, segment="wave", pooled=True).importance["share"]
    assert result.importance["pooled_share"].to_dict() == pytest.approx(pooled.to_dict())


def test_no_change_is_called_no_change(analysed):
    assert "with no clear change from" in first_screen(analysed(tracker(0, 500), segment="wave"))


def test_a_slow_drift_and_a_barely_started_period(analysed):
    months = [
        survey(400, seed, 3.7 - 0.12 * seed).assign(day=f"2024-{seed + 1:02}-15")
        for seed in range(8)
    ]
    frame = pd.concat([*months, survey(8).assign(day="2024-09-01")])
    result = analysed(frame, data={"date": "day"})
    assert result.latest == "Aug 2024" and "fell from" in first_screen(result)
    assert len(result.shift.segments) == 2


def test_a_driver_that_fell_some_waves_ago_is_named(analysed):
    months = [survey(300, n).assign(day=f"2024-{n + 1:02}-15") for n in range(6)]
    for month in months[3:]:
        month["d"] = (month["d"] - 1).clip(1)
    result = analysed(pd.concat(months), data={"date": "day"})
    assert first_screen(result).count("Since Jan 2024, “d” clearly fell") == 1
    assert "Since Jan 2024, “d” clearly fell" in key_drivers.changes(result).exhibits[1].words


@pytest.mark.parametrize(
    ("named", "rest", "yes"), [("Ours", "Other", "Ours"), ("Unhappy", "Happy", "Happy")]
)
def test_the_leftovers_of_a_map_are_not_the_outcome_to_raise(analysed, named, rest, yes):
    recipe = {"from": "renew", "map": {int(named == yes): named}, "else": rest}
    result = analysed(survey(), "side", data={"derive": {"side": recipe}})
    assert result.outcome.yes == yes and (result.priorities["step"] > 0).all()


def test_titles_drop_question_numbers_and_tables_say_nps(analysed):
    labels = {"area": "S3. Region", "a": "Q1. Price", "b": "Q2. Price", "c": "B12 content"}
    result = analysed(survey(), "recommend", segment="area", data={"labels": labels})
    table = key_drivers.segment_scores(result).tables["scores_by_segment"]
    assert table.caption == "Every score, by Region"
    assert {"recommend (NPS)", "Q1. Price", "B12 content"} <= set(table.frame["label"])


def test_an_image_that_only_marks_a_popular_brand_gets_no_share(analysed):
    rng = np.random.default_rng(0)
    brands = [
        survey(seed=n).assign(
            brand=name, y=lambda f, n=n: f.y + 2 * n, mark=1 * (rng.random(600) < p)
        )
        for n, (name, p) in enumerate([("Acme", 0.1), ("Bolt", 0.9)])
    ]
    result = analysed(
        pd.concat(brands), predictors=[*DRIVERS, "mark"], segment="brand", focus="Acme"
    )
    assert (
        result.importance.at["mark", "share"]
        < 0.01
        < 0.5
        < result.importance.at["mark", "pooled_share"]
    )
    assert "Acme ranks 2nd of 2 brands" in first_screen(result)
    assert result.advice.now == pytest.approx(brands[0].y.mean())


def test_min_base_hides_small_groups_and_what_would_give_them_away(analysed):
    frame = survey().assign(area=np.repeat(["Big", "Middle", "Small", "Tiny"], [400, 150, 42, 8]))
    frame.loc[frame.index[405:550], "d"] = np.nan
    scores = analysed(frame, segment="area", min_base=10).scores
    assert set(scores.query("variable == 'y'")["group"]) == {"All", "Big", "Middle"}
    assert set(scores.query("variable == 'd'")["group"]) == {"All", "Big", "Small"}


def test_a_filter_is_named_on_the_first_screen_and_in_every_base(analysed):
    result = analysed(survey(), data={"filter": {"area": ["North"]}})
    sections = show.Section([key_drivers.summary(result), key_drivers.actions(result)])
    assert "Only where area is North" in first_screen(result)
    assert all(
        "area is North" in each.base
        for each in [sections.exhibits[0].exhibits[0], *sections.figures]
    )


def test_a_direction_that_nothing_shows_is_stated_or_asked(analysed):
    frame = survey()
    assert "higher was taken as better" in first_screen(analysed(frame))
    stated = {"scales": {"[a-dy]": {"worst": 1, "best": 5}}}
    assert "taken as better" not in first_screen(analysed(frame, data=stated))
    frame[DRIVERS] = 6 - frame[DRIVERS]
    with pytest.raises(DriversError, match=r"nothing shows which runs backward.*scales"):
        analysed(frame)
    assert analysed(frame, goal="raise").priorities["step"].lt(0).all()


@pytest.mark.parametrize("target", ["y", "recommend", "renew"])
def test_the_sliders_agree_with_the_table(analysed, target):
    frame = survey().assign(a=lambda f: 6 - f.a)
    result = analysed(frame, target, data={"scales": {"a": {"worst": 5, "best": 1}}})
    (sliders,) = (e for e in key_drivers.actions(result).exhibits if isinstance(e, show.Sliders))
    first = result.priorities.iloc[0]
    values = [first["target"], *(each.now for each in sliders.sliders[1:])]
    assert sliders.result(values) == pytest.approx(first["expected"])
    assert (sliders.sliders[0].low, sliders.sliders[0].high) == pytest.approx((1, 5))


@pytest.mark.parametrize("seed", range(6))
def test_reversing_recoding_or_another_format_changes_no_answer(analysed, tmp_path, seed):
    rng = np.random.default_rng(seed)
    frame = tracker(rows=200).drop(columns=["recommend", "renew"]).reset_index(drop=True)
    frame["app"] = 1.0 * (frame.y + 3 * rng.normal(size=400) > 4)
    frame.loc[rng.choice(400, 30), "b"] = np.nan
    scales, predictors = [*DRIVERS, "y"], [*DRIVERS, "app", "area"]
    asked = {"segment": "wave", "metric": [None, "top_box"][seed % 2]}
    asked["model"] = ShapleyRegression(family="ordinal" if seed == 4 else "auto")

    def answers(data, **settings):
        result = analysed(data, "y", predictors, data={"weight": "w", **settings}, **asked)
        return (
            result.importance["share"],
            result.scores.set_index(["group", "variable"])["value"],
            result.priorities["gain"],
            result.gaps.set_index("predictor")["contribution"],
        )

    turned = [name for name in scales if rng.random() < 0.5]
    coded = frame.assign(**{name: 6 - frame[name] for name in turned}).fillna(9)
    coded["app"], coded["area"] = 2 - frame.app, frame.area.map({"North": 3, "South": 1, "West": 2})
    labels = {
        k: dict(enumerate(SATISFIED[:: -1 if k in turned else 1], 1)) | {9: "Don't know"}
        for k in scales
    }
    labels |= {"app": {1: "Yes", 2: "No"}, "area": {3: "North", 1: "South", 2: "West"}}
    pyreadstat.write_sav(coded, str(tmp_path / "coded.sav"), variable_value_labels=labels)
    worded = coded.assign(**{name: coded[name].map(each) for name, each in labels.items()})
    worded.to_excel(tmp_path / "worded.xlsx", index=False)
    worded.to_parquet(tmp_path / "worded.parquet")
    worded.to_csv(tmp_path / "worded.csv", index=False, sep=";", decimal=",")
    ends = {k: {"worst": 5, "best": 1} if k in turned else {"worst": 1, "best": 5} for k in scales}
    expected = answers(frame)
    variants = [answers(str(path)) for path in sorted(tmp_path.glob("*ded.*"))]
    settings = {"scales": ends | {"app": {"worst": 2, "best": 1}}, "missing_codes": [9]}
    for found in [*variants, answers(coded, text=["area"], **settings)]:
        for one, other in zip(expected, found, strict=True):
            # EM's few pseudo-rows feel which category is the first, in the sixth decimal.
            pd.testing.assert_series_equal(one, other, rtol=0, atol=1e-5)
    assert len(variants) == 4 and len(expected[2])


def test_an_ordinal_outcome_may_be_words_in_a_stated_order(analysed):
    frame, ordinal = survey(), ShapleyRegression(family="ordinal")
    groups = {"Detractor": list(range(7)), "Passive": [7, 8], "Promoter": [9, 10]}
    result = analysed(
        frame, "g", model=ordinal, data={"derive": {"g": {"from": "recommend", "map": groups}}}
    )
    expected = ordinal.fit(frame[DRIVERS], np.digitize(frame.recommend, [7, 9])).shapley_
    assert result.model.shapley_.to_dict() == pytest.approx(expected.to_dict())
    with pytest.raises(DriversError, match="nothing orders North, South and West"):
        analysed(frame, "area", model=ordinal)


def test_a_driver_that_the_latest_wave_lacks_is_pointed_out(analysed):
    frame = tracker(rows=400).assign(a=lambda f: f.a.where(f.wave == 1))
    result = analysed(frame, segment="wave")
    words = "Not asked (wave 2), so not a priority: “a”."
    assert "a" not in result.priorities.index and words in first_screen(result)
    note = key_drivers.actions(result).figures[-1].note
    assert words in note and "Not a score" not in note
    frame.iloc[-2:, 0] = 3
    assert "Too few answered “a”" in first_screen(analysed(frame, segment="wave"))


def test_statements_of_different_waves_are_named(analysed):
    frame = tracker(rows=100)
    frame = frame.assign(a=frame.a.where(frame.wave == 1), b=frame.b.where(frame.wave == 2))
    with pytest.raises(DriversError, match="'a' and 'b' were asked in different waves"):
        analysed(frame, segment="wave")


@pytest.mark.parametrize(
    ("labels", "ordered"),
    [
        ("Autumn 2023|Spring 2024|Autumn 2024", True),
        ("February|March|April", True),
        ("H2 2023|H1 2024|H2 2024", True),
        ("Q4 FY23|Q1 FY24|Q2 FY24", True),
        ("Wave 9|Wave 10", True),
        ("Pre|Post", True),
        ("Before|After", True),
        ("Winter 2024|Spring 2024", False),
        ("Autumn|Spring", False),
        ("Nov|Dec|Jan", False),
        ("Pilot|Main", False),
    ],
)
def test_waves_are_ordered_by_their_labels_and_never_by_the_rows(analysed, labels, ordered):
    labels = labels.split("|")
    frame = survey().assign(wave=np.repeat(labels[::-1], 600 // len(labels)))
    result = analysed(frame, segment="wave")
    if not ordered:
        assert result.by_wave is None
        derive = {"round": {"from": "wave", "map": {label: label for label in labels}}}
        result = analysed(frame, segment="round", data={"derive": derive})
    column = "wave" if ordered else "round"
    assert result.by_wave and grouping.coded(result.study, column, np.arange(600))[1][:-1] == labels


def test_a_cause_keeps_its_label_in_the_heading(analysed):
    labels = {"a": "I make use of it. Daily"}
    result = analysed(tracker(), segment="wave", data={"labels": labels})
    heading = key_drivers.changes(result).exhibits[0].words
    assert heading.startswith("“I make use of it. Daily”") and heading.endswith("of the fall")


@pytest.mark.parametrize(("cell", "worth", "axis"), [("${}", "+$", "$"), ("{} kWh", "+", "kWh")])
def test_a_change_keeps_the_outcomes_unit(analysed, cell, worth, axis):
    frame = tracker().assign(y=lambda f: 40 * f.y + f.w)
    frame["y"] = frame["y"].round(2).map(cell.format)
    result = analysed(frame, segment="wave")
    assert key_drivers.summary(result).exhibits[1].actions[0].worth.startswith(worth)
    assert key_drivers.changes(result).figures[0].drawing.x_label == axis


def test_the_note_on_rare_categories_gives_min_base(analysed):
    frame = survey()
    frame.loc[:11, "area"] = "Wilds"
    result = analysed(frame, predictors=[*DRIVERS, "area"], min_base=20)
    table = key_drivers.adjusted_model(result).tables["levels"]
    assert "Wilds" not in table.frame["level"].tolist() and "fewer than 20" in table.note


def test_one_verdict_decides_a_changes_title_colours_arrows_and_summary(analysed):
    """The outcome stands still, while one driver falls further and further."""
    steady, verdicts = survey(300), []
    for lowered in (20, 55, 65, 70, 75, 80, 120):
        last = steady.copy()
        last.loc[last.index[last.a > 1][:lowered], "a"] -= 1
        frames = [frame.assign(wave=n) for n, frame in enumerate([steady] * 3 + [last], 1)]
        result = analysed(pd.concat(frames), segment="wave")
        section = key_drivers.changes(result)
        figure, grid = section.figures[0], section.tables["scores_by_wave"].frame.set_index("label")
        fall = f"“a” clearly fell ({steady.a.mean():.2f} to {last.a.mean():.2f})"
        coloured = not figure.drawing.muted["a"]
        assert (fall in figure.finding) == (fall in first_screen(result)) == coloured
        assert ("▼" in grid.at["a", "group_4"]) == result.gaps["clear"].any() == coloured
        assert "A change of this size in “y” could be chance." in first_screen(result)
        verdicts.append(coloured)
    assert verdicts == sorted(verdicts) and not verdicts[0] and verdicts[-1]


def test_a_goal_of_less_keeps_the_outcomes_own_codes(analysed):
    frame = survey().assign(y=lambda f: (f.y + (f.area == "West")).clip(1, 5))
    result = analysed(frame, goal="lower", segment="area")
    assert f"“y” averages {frame.y.mean():.2f}" in first_screen(result)
    assert "“y” is higher for West" in first_screen(result)
    assert key_drivers.summary(result).exhibits[1].actions[0].worth.startswith("−")
    (sliders,) = (e for e in key_drivers.actions(result).exhibits if isinstance(e, show.Sliders))
    assert sliders.result([each.low for each in sliders.sliders]) < frame.y.mean()


def test_a_turned_scale_is_named_so_beside_every_score(analysed):
    frame = survey().assign(a=lambda f: 6 - f.a, y=lambda f: 6 - f.y)
    frame["late"] = 1 * (frame.y + frame.w > 4.5)
    scales = {"[ay]": {"worst": 5, "best": 1}, "late": {"worst": 1, "best": 0}}
    result = analysed(frame, predictors=[*DRIVERS, "late"], data={"scales": scales})
    assert f"“y (reversed scale)” averages {6 - frame.y.mean():.2f}" in first_screen(result)
    scores = result.scores.set_index("label")["value"]
    assert scores["a (reversed scale)"] == pytest.approx(6 - frame.a.mean())
    assert scores["late"] == pytest.approx(frame.late.mean())
    actions = key_drivers.summary(result).exhibits[1].actions
    assert any(each.words.startswith("Raise “a (reversed scale)” from 3.") for each in actions)
    (sliders,) = (e for e in key_drivers.actions(result).exhibits if isinstance(e, show.Sliders))
    assert "reversed" in sliders.label
    assert "a (reversed scale)" in [each.label for each in sliders.sliders]


def test_level_priorities_are_called_level(analysed):
    frame = survey()
    assert "Improve “a” first." in first_screen(analysed(frame))
    result = analysed(pd.concat([frame, frame.assign(a=frame.b, b=frame.a)[:-5]]))
    first, second = result.priorities.index[:2]
    assert f"Improve “{first}” or “{second}” first." in first_screen(result)
    note = key_drivers.summary(result).figures[0].note
    assert "are level" in note and "share the credit" in note and "sampling error only" in note


def test_a_trackers_segments_are_those_of_the_latest_wave(analysed):
    frame = tracker(rows=300).assign(day=lambda f: f.wave.map({1: "2024-01-15", 2: "2024-02-15"}))
    result = analysed(frame, segment="area", data={"date": "day", "period": "month"})
    expected = frame[frame.wave == 2].groupby("area").y.mean()
    assert result.by_segment.outcome_scores["value"].to_dict() == pytest.approx(expected.to_dict())
    assert key_drivers.segment_scores(result).figures[0].caption.endswith("in Feb 2024")
    assert "within each month" in key_drivers.overlap(result).figures[0].caption
    _, findings, trend = key_drivers.summary(result).exhibits
    assert trend.finding not in findings.headline


def test_a_rival_is_given_with_its_gap_its_base_and_two_colours(analysed):
    ours, theirs = survey(), survey(a=2.7).assign(b=lambda f: (f.b + 1).clip(1, 5))[:400]
    theirs["y"] = ours.y
    frame = pd.concat([ours.assign(brand="Acme"), theirs.assign(brand="Bolt")])
    result = analysed(frame, segment="brand", focus="Acme")
    gap = abs(ours.y.mean() - theirs.y.mean())
    assert f"Bolt by {gap:.3f} points, which could be chance" in first_screen(result)
    note = key_drivers.summary(result).figures[0].note
    assert "Acme (600)" in note and "Bolt (400)" in note and "who rated a brand" in note
    section = key_drivers.brands(result)
    chart = section.figures[0].drawing
    colours = dict(zip(chart.data.index, chart.colors(), strict=True))
    assert len({colours[name] for name in "abc"}) == 3
    assert section.tables["scores_by_brand"].slide == "appendix"


def test_figures_are_plain_and_intervals_stay_on_the_scale(analysed):
    frame = survey().assign(a=lambda f: f.a + f.w, y=lambda f: 30_000 * f.y + f.w)
    frame = frame.assign(a=frame.a - frame.a.mean() + 1e-7, app=1 * (frame.index % 300 == 0))
    result = analysed(frame, predictors=[*DRIVERS, "app", "area"])
    table = key_drivers.what_if(result).tables["what_if"].frame
    assert table.at["a", "now"] == "0.000"
    assert result.scores.set_index("variable").at["app", "low"] == 0
    for table in key_drivers.adjusted_model(result).tables.values():
        cells = [cell for column in table.render()[1]["columns"] for cell in column["cells"]]
        assert not any("e+" in cell or cell.endswith(".") for cell in cells)
