"""What each column is taken for, from the params, a sheet, the file's labels and its values."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from drivers_lib import DataSpec, DriversError, describe_data, load_study, scorecard
from drivers_lib.build.drafts import Request, draft_params, draft_sheet
from drivers_lib.build.yaml_files import parse_yaml
from drivers_lib.data.outcomes import top_box_of
from drivers_lib.data.selection import value_counts

SATISFIED = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
BRANDS = dict(enumerate(["Acme", "Bolt", "Crest", "Delta", "Echo"], 1))
ROWS = np.arange(400)


@pytest.fixture
def spss(tmp_path):
    def save(frame, values, name="data.sav", **options):
        pyreadstat.write_sav(frame, str(tmp_path / name), variable_value_labels=values, **options)
        return tmp_path / name

    return save


def entry(path, column, **settings):
    return load_study(path, "overall", ["*"], **settings).codebook[column]


def test_labelled_refusals_are_never_ratings(spss, ratings):
    frame = ratings(0, 10)
    frame.loc[:9, "a"], frame.loc[10:14, "a"], frame.loc[15:17, "b"] = -1, -2, -9
    path = spss(frame, {"a": {-1: "Refused", -2: "Not asked"}, "b": {-9: "Kieltäytyi"}})
    study = load_study(path, "overall", ["*"])
    assert study.X.isna().sum()[["a", "b"]].tolist() == [15, 3]
    assert study.codebook["a"].ends == (0, 10)
    assert load_study(path, "overall", ["b"], real_codes={"b": [-9]}).X.b.min() == -9
    raw = load_study(path, "overall", ["a"], ratings=False)
    assert raw.X.a.min() == -2 and raw.codebook["a"].special == (-2, -1)


def test_a_scale_from_minus_two_keeps_its_labelled_steps(spss, ratings):
    frame = ratings().assign(a=lambda f: f.a - 3)
    found = entry(spss(frame, {"a": dict(zip(range(-2, 3), SATISFIED, strict=True))}), "a")
    assert (found.worst, found.best, found.missing) == (-2, 2, ())


def test_a_scale_labelled_with_dots_is_a_rating(spss, ratings):
    labels = dict(enumerate(["Poor", ".", ".", ".", "Excellent"], 1))
    study = load_study(spss(ratings(), {"a": labels}), "overall", ["a"])
    assert (study.codebook["a"].kind, study.codebook["a"].best) == ("rating", 5)
    assert study.X.a.dtype == float


@pytest.mark.parametrize("questions", [1, 4])
def test_brands_marked_as_a_scale_are_categories(spss, ratings, questions):
    names = [f"best_{n}" for n in range(questions)]
    rng = np.random.default_rng(0)
    favourite = rng.integers(1, 6, 400)
    picks = {k: np.where(rng.random(400) < 0.5, favourite, rng.integers(1, 6, 400)) for k in names}
    measures = dict.fromkeys(names, "scale")
    path = spss(ratings().assign(**picks), dict.fromkeys(names, BRANDS), variable_measure=measures)
    assert list(load_study(path, "overall", ["*"]).X.select_dtypes("category")) == names


def test_a_battery_in_an_unknown_language_is_ratings(spss, ratings):
    steps = dict(enumerate(["Surkea", "Heikko", "Kohtalainen", "Hyvä", "Loistava"], 1))
    study = load_study(spss(ratings(), dict.fromkeys(ratings(), steps)), "overall", ["*"])
    assert {each.kind for each in study.codebook.values()} == {"rating"}


@pytest.mark.parametrize("names", [list("abcd"), ["Q7a", "Q7b", "Q7c", "Q7d"]])
def test_a_step_that_nobody_chose_is_still_on_the_scale(saved, ratings, names):
    frame = ratings().assign(a=lambda f: f.a.clip(2, 4)).set_axis([*names, "overall"], axis=1)
    assert entry(saved(frame), names[0]).ends == (1, 5)


def test_counts_amounts_and_flags_are_no_ratings(saved, ratings):
    rng = np.random.default_rng(0)
    frame = ratings().assign(
        transfers=rng.poisson(0.8, 400),
        household_size=rng.integers(1, 6, 400),
        wait=rng.exponential(4, 400).round(1),
        app=rng.choice(["Yes", "No", "Don't know"], 400),
        ticked=rng.integers(0, 2, 400),
    )
    study = load_study(saved(frame), "overall", ["*"])
    kinds = [study.codebook[name].kind for name in frame.columns[5:]]
    assert kinds == ["number", "number", "number", "flag", "flag"]
    assert study.X.app.tolist() == pytest.approx(frame.app.map({"Yes": 1, "No": 0}), nan_ok=True)


def test_the_params_come_before_the_sheet_and_the_sheet_before_the_file(spss, saved, ratings):
    path = spss(ratings(), {key: dict(enumerate(SATISFIED, 1)) for key in "abc"})
    sheet = saved("column,label,worst,best\na,Speed,5,1\nb,Price,5,1\nelsewhere,x,,\n", "book.csv")
    book = (
        load_study(path, "overall", ["*"], codebook=sheet, scales={"a": {"worst": 1, "best": 5}})
        .codebook.to_frame()
        .set_index("column")
    )
    assert book.loc[list("abcd"), ["best", "source"]].to_numpy().tolist() == [
        [5, "params"],
        [1, "codebook"],
        [5, "file"],
        [5, "assumed"],
    ]
    assert book.at["b", "label"] == "Price"


def test_a_value_off_a_stated_scale_is_refused(saved, ratings):
    frame = ratings()
    frame.loc[3, "a"] = 6
    with pytest.raises(DriversError, match="row 5 holds 6, which lies outside the scale"):
        entry(saved(frame), "a", scales={"[a-d]": {"worst": 1, "best": 5}})


def test_a_complaint_among_agree_statements_is_best_when_low(saved, ratings):
    agree = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    frame = ratings().astype(int).assign(d=lambda f: 6 - f.d)
    book = load_study(saved(frame.apply(lambda c: agree[c - 1])), "overall", ["*"]).codebook
    assert [book[name].best for name in "abcd"] == [5, 5, 5, 1]


def test_multiple_choice_becomes_a_flag_for_each_choice(saved, ratings):
    cells = np.array(["1,3", "2", "1,2,4", "4", None])[ROWS % 5]
    labels = {"how": {"label": "Contact", 1: "Email"}}
    study = load_study(saved(ratings().assign(how=cells)), "overall", ["how"], labels=labels)
    assert study.X.head(4).to_numpy().tolist() == [
        [1, 0, 1, 0],
        [0, 1, 0, 0],
        [1, 1, 0, 1],
        [0, 0, 0, 1],
    ]
    assert study.X.iloc[4].isna().all() and study.label("how=1") == "Contact: Email"


def test_the_report_prints_the_codebook(spss, ratings):
    path = spss(ratings(), {"a": dict(enumerate(SATISFIED[::-1], 1))})
    table = describe_data(load_study(path, "overall", ["a"])).tables["codebook"].frame
    assert table.iloc[1][["column", "kind", "worst", "best", "source"]].tolist() == [
        *("a", "rating", 5, 1, "file")
    ]
    assert table["scale"][1] == "5 (Very dissatisfied) to 1 (Very satisfied)"


DAYS = pd.to_datetime(["2024-01-03", "2024-02-15", "2024-10-01", "2025-03-02"])


@pytest.mark.parametrize(
    "spelled",
    [
        ["3/1/2024", "15/02/2024", "01/10/2024", "2/3/2025"],
        ["1/3/2024", "2/15/2024", "10/1/2024", "3/2/2025"],
        ["2024/1/3", "2024/2/15", "2024/10/1", "2025/3/2"],
        ["3-Jan-24", "15-Feb-24", "1-Oct-24", "2-Mar-25"],
        (DAYS - pd.Timestamp("1899-12-30")).days.tolist(),
    ],
)
def test_dates_filter_sort_and_group_in_time(saved, ratings, spelled):
    spec = DataSpec(saved(ratings().assign(start_date=np.tile(spelled, 100))))
    assert [value for value, _, _ in value_counts(spec, "start_date")] == list(DAYS.astype(str))
    rule = {"start_date": {"min": "2024-02", "max": "2024"}}
    study = load_study(spec, "overall", ["*"], filter=rule, date="start_date", period="quarter")
    periods = [study.value_label("period", each) for each in study.kept.period.cat.categories]
    assert (len(study.X), periods, list(study.X)) == (200, ["2024 Q1", "2024 Q4"], list("abcd"))
    for typed in ("2024 Q1", "2024Q1", "2024-01-01"):
        settings = {"date": "start_date", "period": "quarter", "filter": {"period": [typed]}}
        assert len(load_study(spec, "overall", ["a"], **settings).X) == 200


def test_day_or_month_first_is_asked_where_it_is_open(saved, ratings):
    path = saved(ratings().assign(when=["1/3/2024", "01/04/2024"] * 200))
    assert len(load_study(path, "overall", ["*"]).X) == 400  # it does not matter yet
    with pytest.raises(DriversError, match="day_first"):
        load_study(path, "overall", ["*"], date="when")
    study = load_study(path, "overall", ["*"], date="when", period="month", day_first=True)
    assert study.kept.period.cat.categories.month.tolist() == [3, 4]


def test_waves_are_appended_and_reconciled_by_label(spss, ratings):
    first, second = ratings(seed=1), ratings(seed=2)
    paths = [
        spss(first, {"a": dict(enumerate(SATISFIED, 1))}, "spring.sav"),
        spss(
            second.assign(a=6 - second.a), {"a": dict(enumerate(SATISFIED[::-1], 1))}, "autumn.sav"
        ),
    ]
    study = load_study(paths, "overall", ["*"])
    assert study.X.a.tolist() == [*first.a, *second.a] and list(study.X) == list("abcd")
    assert list(study.kept.wave.cat.categories) == ["spring", "autumn"]
    assert len(load_study(paths, "overall", ["a"], filter={"wave": ["Autumn"]}).X) == 400


RECIPES = {
    "band": {"from": "age", "bands": [30, 50]},
    "side": {"from": "a", "map": {"Low": [1, 2], "High": [4, 5]}, "else": None},
    "theme": {"mean": ["[bc]", "d"]},
    "log_age": {"from": "age", "log": True},
}


def test_derived_columns_take_any_role(saved, ratings):
    frame = ratings().assign(age=18 + ROWS % 50)
    frame.loc[:4, "b"] = 99
    spec = DataSpec(
        saved(frame.assign(c=6 - frame.c, d=6 - frame.d)),
        derive=RECIPES,
        missing_codes={"b": [99]},
        scales={"c": {"worst": 5, "best": 1}},
    )
    study = load_study(spec, "theme", ["*", "log_age", "band"], keep=["side"])
    assert study.y.tolist() == pytest.approx(frame[list("bcd")].replace(99, np.nan).mean(axis=1))
    assert list(study.X) == ["a", "overall", "age", "log_age", "band"]
    assert study.X.log_age.tolist() == pytest.approx(np.log(frame.age))
    assert study.kept.side.value_counts().to_dict() == {
        "Low": sum(frame.a < 3),
        "High": sum(frame.a > 3),
    }
    assert "with c and d reversed" in study.codebook["theme"].recipe
    bands = [(label, rows) for _, label, rows in value_counts(spec, "band")]
    assert bands == [("Under 30", 96), ("30 to 49", 160), ("50 or more", 144)]
    assert len(load_study(spec, "overall", ["a"], filter={"band": ["30 to 49"]}).X) == 160


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"derive": {"A": {"from": "b", "log": True}}}, "'A', but that column exists"),
        ({"derive": {"x": {"from": "a", "code": "1+1"}}}, "must be such as"),
        ({"derive": {"x": {"from": "x", "log": True}}}, "no column 'x'"),
        ({"derive": {"x": {"from": "a", "bands": [4, 2]}}}, "rising order"),
        ({"derive": {"x": {"from": "a", "map": {1: 0, 2: 0}}}}, "leaves out 3, 4 and 5"),
        ({"derive": {"x": {"from": "zero", "log": True}}}, "has no logarithm"),
        ({"derive": {"x": {"mean": ["a"]}}, "ratings": False}, "only the file's own columns"),
        ({"derive": {"x": {"mean": ["a"]}}, "scales": {"a": {"best": 5}}}, "needs both ends"),
        ({"derive": {"x": {"mean": ["a"]}}, "kinds": {"a": "ratting"}}, "rating"),
        ({"period": "month"}, "period needs date"),
    ],
)
def test_mistakes_get_one_line(saved, ratings, settings, message):
    with pytest.raises(DriversError, match=message):
        load_study(saved(ratings().assign(zero=ROWS % 7)), "overall", ["x"], **settings)


def test_a_draft_of_a_wide_file_fits_a_page_and_leaves_out_echoes(saved, ratings):
    base = ratings()
    items = {f"Q{q}_{n}": ratings(seed=q * 20 + n).a for q in range(1, 16) for n in range(1, 21)}
    frame = pd.concat([base, pd.DataFrame(items)], axis=1).assign(
        total=base[list("abcd")].sum(axis=1),
        happy=1 * (base.overall > 3),
        interviewed=pd.Timestamp("2024-01-01") + pd.to_timedelta(ROWS, "D"),
    )
    text, _ = draft_params(Request("key_drivers", [saved(frame)], "overall", {}))
    params = parse_yaml(text.encode())
    assert params["predictors"] == [*"abcd", *(f"Q{q}_*" for q in range(1, 16))]
    assert params["date"] == "interviewed"
    assert "total  # left out: it is a sum" in text and "happy  # left out: it is a recode" in text


@pytest.mark.parametrize(("block", "marked"), [("IMAGE", ["SAT2"]), ("SAT1", [])])
def test_a_draft_marks_the_few_columns_named_like_the_outcome(saved, ratings, block, marked):
    names = {"overall": "SAT1", "a": "SAT2", "b": f"{block}1", "c": f"{block}2", "d": f"{block}3"}
    path = saved(ratings()[list(names)].rename(columns=names))
    text, _ = draft_params(Request("key_drivers", [path], "SAT1", {}))
    assert [line.split()[1] for line in text.splitlines() if "# check:" in line] == marked
    assert "SAT2" in parse_yaml(text.encode())["predictors"]


@pytest.mark.parametrize(("target", "neighbour"), [("Q20", "Q1"), ("Q7_5", "Q7_1")])
def test_a_questions_number_does_not_make_it_like_the_outcome(saved, ratings, target, neighbour):
    names = {"overall": target, "a": neighbour, "b": "Q4_1", "c": "Q4_2", "d": "Q4_3"}
    path = saved(ratings()[list(names)].rename(columns=names))
    assert "# check:" not in draft_params(Request("key_drivers", [path], target, {}))[0]


def test_a_draft_proposes_special_codes_and_a_scorecard_bins_them(saved, run_notebook):
    rng = np.random.default_rng(0)
    counts = {
        k: np.where(ROWS % 9 < 2, -7 - ROWS % 9, rng.poisson(4, 400)) for k in ("late", "open")
    }
    path = saved(pd.DataFrame(counts).assign(bad=1 * (counts["late"] > 4) ^ (ROWS % 7 == 0)))
    params = parse_yaml(draft_params(Request("scorecard", [path], "bad", {}))[0].encode())
    assert params["special_codes"] == {"late": [-8, -7], "open": [-8, -7]}
    del params["notebook"]
    card = run_notebook("scorecard", **params, challengers=False).names["card"]
    assert card.model_.special_codes["late"] == [-8, -7]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_the_sheet_that_a_draft_starts_changes_nothing(spss, saved, ratings, suffix):
    frame = ratings().assign(
        brand=1.0 + ROWS % 5, two=1.0 + ROWS % 2, why=[f"a b c {n}" for n in ROWS]
    )
    frame.loc[:5, "a"] = 9
    values = {"a": dict(enumerate(SATISFIED[::-1], 1)) | {9: "Don't know"}, "brand": BRANDS}
    path = spss(frame, values | {"two": {1: "Yes", 2: "No"}})
    sheet = saved(
        draft_sheet(draft_params(Request("key_drivers", [path], None, {}))[1], suffix),
        f"book{suffix}",
    )
    alone, told = (load_study(path, "overall", ["*"], codebook=each) for each in (None, sheet))
    pd.testing.assert_frame_equal(alone.X, told.X)
    fields = ["column", "kind", "worst", "best"]
    pd.testing.assert_frame_equal(
        alone.codebook.to_frame()[fields], told.codebook.to_frame()[fields]
    )
    # The sheet also serves the same answers without their labels.
    bare = load_study(saved(frame), "overall", ["*"], codebook=sheet)
    assert bare.codebook["a"].best == 1 and bare.X.a.isna().sum() == 6


def test_a_later_file_that_numbers_its_categories_otherwise_is_read_by_label(spss):
    frame = pd.DataFrame({"brand": 1.0 + ROWS % 5, "bad": 1.0 * (ROWS % 5 > 2) * (ROWS % 3 > 0)})
    turned = {6 - code: name for code, name in BRANDS.items()}
    later = spss(frame.assign(brand=6 - frame.brand), {"brand": turned}, "later.sav")
    study = load_study(spss(frame, {"brand": BRANDS}), "bad", ["brand"], ratings=False)
    samples = scorecard.split(study, later_data=later)
    assert samples.held_out[0].X.brand.tolist() == samples.training.X.brand.tolist()


def test_a_slip_in_a_worded_battery_is_pointed_out(saved, ratings):
    frame = ratings().astype(int).apply(lambda column: np.array(SATISFIED)[column - 1])
    frame.loc[3, "b"] = "Satisifed"
    with pytest.raises(DriversError, match="'b', row 5 holds 'Satisifed', but is a rating"):
        load_study(path := saved(frame), "overall", ["*"])
    assert load_study(path, "overall", ["*"], missing_codes=["Satisifed"]).X.b.count() == 399
    assert "b  # left out: it is unclear" in draft_params(Request("explain", [path], None, {}))[0]


AGREE = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


@pytest.mark.parametrize(
    ("statement", "sign", "best"),
    [
        ("My complaint was resolved", 1, 5),
        ("I would never switch", 1, 5),
        ("I am likely to switch", -1, 1),
        ("I often look for a new job", -1, 1),
    ],
)
def test_the_answers_outweigh_a_word_in_the_outcomes_label(saved, ratings, statement, sign, best):
    frame = ratings().assign(overall=lambda f: 3 + sign * (f.overall - 3)).astype(int)
    path = saved(frame.apply(lambda column: AGREE[column - 1]))
    book = load_study(path, "overall", ["*"], labels={"overall": statement}).codebook
    assert (book["overall"].best, book["a"].best) == (best, 5)


def test_not_sure_in_the_middle_is_a_step_and_elsewhere_is_asked_about(spss, saved, ratings):
    frame, steps = ratings().astype(int), np.where(AGREE == "Neutral", "Not sure", AGREE)
    assert (
        load_study(
            spss(frame, {"a": dict(enumerate(steps.tolist(), 1))}), "overall", ["a"]
        ).X.a.count()
        == 400
    )
    with pytest.raises(DriversError, match="holds 'Not sure', but is a rating"):
        load_study(saved(frame.assign(a=steps[frame.a - 1])), "overall", ["a"])


@pytest.mark.parametrize(
    ("codes", "labels"),
    [
        (range(1, 12), ["0 - Not at all likely", *map(str, range(1, 10)), "10 - Very likely"]),
        ([1, 2, 5, 3, 4], SATISFIED),
        ([1, 2, 4, 5, 6], SATISFIED),
    ],
)
def test_codes_that_are_not_the_steps_give_way_to_their_labels(spss, ratings, codes, labels):
    low, high = (0, 10) if len(labels) == 11 else (1, 5)
    frame = ratings(low, high).astype(int)
    coded = frame.assign(overall=np.array(codes)[frame.overall - low])
    study = load_study(
        spss(coded, {"overall": dict(zip(codes, labels, strict=True))}), "overall", ["a"]
    )
    assert study.y.tolist() == frame.overall.tolist()
    assert (study.codebook["overall"].worst, study.codebook["overall"].best) == (low, high)
    assert top_box_of(study, [codes[-1]]).values.sum() == sum(frame.overall == high)
    path, ends = study.spec.path, {"overall": {"worst": 0, "best": 10}} if low == 0 else None
    proposal = draft_params(Request("key_drivers", [path], None, {}))[1]
    (sheet := path.with_name("book.csv")).write_bytes(draft_sheet(proposal, ".csv"))
    assert load_study(path, "overall", ["a"], codebook=sheet, scales=ends).y.equals(study.y)


def test_multiple_choice_filters_by_choice_and_names_only_its_own(saved, ratings):
    cells = np.array(["Email", "Email;Phone", "Phone", "Phone;Tapir"])[ROWS % 4]
    spec = DataSpec(saved(ratings().assign(how=cells, client=np.where(ROWS % 4 < 3, "A", "B"))))
    assert len(load_study(spec, "overall", ["a"], filter={"how": ["email"]}).X) == 200
    own = load_study(spec, "overall", ["how"], filter={"client": ["A"]})
    assert list(own.X) == ["how=Email", "how=Phone"] and "Tapir" not in repr(own.codebook)
    with pytest.raises(DriversError, match="lists several choices"):
        value_counts(spec, "how")


def test_a_code_is_caught_in_what_a_segment_is_made_from(saved, ratings):
    path = saved(ratings().assign(age=np.where(ROWS % 9, 18 + ROWS % 50, 999)))
    with pytest.raises(DriversError, match="holds 999"):
        load_study(path, "overall", ["a"], keep=["band"], derive={"band": RECIPES["band"]})


def test_a_label_vouches_for_a_question_that_was_translated(spss, ratings):
    words = {"en.sav": "Value for money", "de.sav": "Preis und Leistung"}
    paths = [spss(ratings(), {}, name, column_labels={"a": text}) for name, text in words.items()]
    with pytest.raises(DriversError, match="name it in labels"):
        load_study(paths, "overall", ["a"])
    assert len(load_study(paths, "overall", ["a"], labels={"a": "Value"}).X) == 800
