"""A report on the user's own model, which must be given the file as it was trained."""

import os
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from threadpoolctl import threadpool_limits

from drivers_lib import DriversError, explain, explanations, load_study, shapley_values
from drivers_lib.build.provenance import provenance
from drivers_lib.build.sources import read_source
from drivers_lib.export.description import Brand

lightgbm, xgboost, skops = map(pytest.importorskip, ["lightgbm", "xgboost", "skops.io"])
LIGHT = {"n_estimators": 9, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5}
XG = {"n_estimators": 9, "enable_categorical": True, "n_jobs": 1}
NAMES = ["net income", "town", "rating", "branch", "member"]


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def people(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "member": rng.random(400) < 0.5,
            "id": np.arange(400),
            "net income": np.where(rng.random(400) < 0.1, np.nan, rng.normal(size=400).round(3)),
            "town": pd.Categorical(rng.choice(["Zürich", "Bern", "?", "Genève", None], 400)),
            "rating": rng.choice([1, 2, 3, 4, 5, 99], 400),
            "branch": pd.Categorical(rng.choice([30, 4, 17], 400), [30, 4, 17]),
            "w": rng.uniform(0.5, 2, 400).round(2),
        }
    )
    signal = table["net income"].fillna(1) + table.town.isin(["?", "Bern"]) + table.member
    signal += (table.branch == 4) * 1.0 + (table.rating == 99) + rng.normal(size=400) / 2
    table = table.assign(spend=signal, status=np.where(signal > 1.5, "bad", "good"))
    table.to_csv(tmp_path / "people.csv", index=False)
    return table


@pytest.fixture
def saved(tmp_path):
    def save(model, suffix="skops"):
        path = tmp_path / f"model.{suffix}"
        if suffix == "skops":
            skops.dump(model, path)
        else:
            getattr(model, "booster_", model).save_model(path)
        return path

    return save


@pytest.fixture
def load(people, tmp_path):
    def run(path, target="spend", predictors=("*",), yes=None, output=None, **settings):
        study = load_study(tmp_path / "people.csv", target, predictors, ratings=False, **settings)
        return explanations.load_model(study, path, target_category=yes, output=output)

    return run


def encoded(model):
    steps = (OneHotEncoder(), ["town", "branch"]), (SimpleImputer(), ["net income"])
    return make_pipeline(make_column_transformer(*steps, remainder="passthrough"), model)


@pytest.mark.parametrize(
    ("model", "suffix", "method"),
    [
        (lightgbm.LGBMClassifier(**LIGHT), "txt", "trees"),
        (lightgbm.LGBMClassifier(**LIGHT), "skops", "trees"),
        (xgboost.XGBClassifier(**XG), "json", "trees"),
        (xgboost.XGBClassifier(**XG), "ubj", "trees"),
        (ensemble.HistGradientBoostingClassifier(max_iter=9), "skops", "trees"),
        (encoded(ensemble.RandomForestClassifier(5, random_state=0)), "skops", "trees"),
        (encoded(xgboost.XGBClassifier(**XG)), "skops", "trees"),
        (encoded(LogisticRegression(max_iter=999)), "skops", "closed form"),
    ],
)
def test_the_model_gets_the_files_own_codes(people, saved, load, model, suffix, method):
    model.fit(people[NAMES], people.status == "good")
    settings = {
        "filter": {"branch": 4, "town": ["Bern", "Zürich"]},
        "weight": "w",
        "scales": {"rating": {"worst": 5, "best": 1}},
        "labels": {"branch": {4: "Harbour", 17: "Hill", 30: "Dale"}},
    }
    subject = load(saved(model, suffix), "status", yes="bad", **settings)
    cases = explanations.choose_cases(subject, subject.study.X.index[:9].tolist())
    local = explanations.analyse(subject, cases).local
    own = people[(people.branch == 4) & people.town.isin(["Bern", "Zürich"])]
    bad = model.predict_proba(own[NAMES])[:, 0].astype(float)
    bad = logit(bad) if local.output == "log-odds" else bad
    assert local.method == method and list(local.values) == NAMES
    np.testing.assert_allclose(local.predictions, bad[:9], atol=1e-5)
    assert local.base_value == pytest.approx(np.average(bad, weights=own.w), abs=1e-5)
    good = explain(model, own[NAMES][:9], own[NAMES], weights=own.w)
    np.testing.assert_allclose(local.values, -good.values, atol=1e-5)
    assert "Dale" not in repr(subject.study.codebook)


def test_a_report_from_params_with_one_hot_columns_as_a_group(
    people, saved, run_notebook, tmp_path
):
    table = pd.get_dummies(people, columns=["branch"], dtype=int)
    names = ["net income", "member", "branch_30", "branch_4", "branch_17"]
    table.to_csv(path := tmp_path / "wide.csv", index=False)
    model = lightgbm.LGBMRegressor(**LIGHT).fit(table[names], table.spend)
    shown = run_notebook(
        "explain", data=path, target="spend", predictors=["*"], model_file=saved(model, "txt"),
        groups={"Branch": ["branch_*"]}, labels={"branch_4": "Harbour"},
    )  # fmt: skip
    result = shown.names["result"]
    assert list(result.local.values) == ["net income", "member", "Branch"]
    assert set(result.local.X.Branch) <= {"Harbour", "branch_30", "branch_17"}
    assert "is highest for “Harbour”" in shown.tables["what_matters"].way.tolist()
    np.testing.assert_allclose(list(map(shapley_values, result.games)), result.local.values)
    assert "town" not in shown.tables["codebook"].column.tolist()
    assert "scorecard" not in shown.html and "score" not in shown.summary


def test_a_boosted_classifier_can_be_explained_by_its_chance(people, saved, load):
    model = lightgbm.LGBMClassifier(**LIGHT).fit(people[NAMES], people.status)
    subject = load(saved(model, "txt"), "status", yes="good", output="chance")
    result = explanations.analyse(subject, subject.study.X[:1], sample_size=10)
    row, drawn = people[NAMES][:1], people[NAMES].iloc[result.local.drawn]
    expected = explain(lambda X: model.predict_proba(X)[:, 1], row, drawn)
    np.testing.assert_allclose(result.local.values, expected.values, atol=1e-12)
    assert result.local.errors.all(axis=None)


def test_a_model_without_names_takes_the_predictors_in_order(people, saved, load):
    names = ["rating", "net income"]
    model = xgboost.XGBRegressor(**XG).fit(people[names].to_numpy(), people.spend)
    subject = load(path := saved(model, "json"), predictors=names)
    assert (subject.estimator.predict(subject.study.X) == model.predict(people[names])).all()
    with pytest.raises(DriversError, match="2 columns with no names, and predictors gives 1"):
        load(path, predictors=["rating"])


def test_numbers_are_categories_only_where_the_model_took_them_so(people, saved, load):
    X = people[NAMES].assign(rating=pd.Categorical(people.rating, ordered=True))
    for own in (X, people[NAMES]):
        model = lightgbm.LGBMRegressor(**LIGHT).fit(own, people.spend)
        subject = load(saved(model, "txt"), text=["rating"])
        np.testing.assert_allclose(subject.estimator.predict(subject.study.X), model.predict(own))


def test_a_missing_code_applies_where_its_column_is_named(people, saved, load):
    X = people[NAMES].assign(rating=people.rating.replace(99, np.nan))
    model = lightgbm.LGBMRegressor(**LIGHT).fit(X, people.spend)
    subject = load(saved(model, "txt"), missing_codes={"rating": [99]})
    np.testing.assert_allclose(subject.estimator.predict(subject.study.X), model.predict(X))


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"missing_codes": ["?"]}, r"knows '\?' as a category of 'town'"),
        ({}, {"missing_codes": [99], "predictors": ["town"]}, "would hide 99 in 'rating'"),
        ({}, {"target": "status", "yes": "bad"}, "predicts a number"),
        ({}, {"target": "rating"}, "one of the model's predictors"),
        ({}, {"output": "chance"}, "gives no chance"),
        ({"extra": 1.0}, {}, "lack the model's 'extra'"),
        ({"town": lambda X: X.town.cat.rename_categories(lambda k: k[:2])}, {}, "was trained on"),
        ({"town": lambda X: X.town.cat.codes}, {}, "'town'"),
    ],
)
@pytest.mark.parametrize("suffix", ["txt", "json"])
def test_a_mismatch_gets_one_line(people, saved, load, change, settings, message, suffix, tmp_path):
    people.town = people.town.cat.rename_categories({"Zürich": "Zurich", "Genève": "Geneva"})
    people.to_csv(tmp_path / "people.csv", index=False)
    model = lightgbm.LGBMRegressor(**LIGHT) if suffix == "txt" else xgboost.XGBRegressor(**XG)
    model.fit(people[NAMES].assign(**change), people.spend)
    with pytest.raises(DriversError, match=message) as error:
        load(saved(model, suffix), **settings)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("twins", [["Male", "male"], ["1.1", "1.10"]])
def test_categories_that_are_read_as_one_are_refused(people, saved, load, tmp_path, twins):
    people["kind"] = pd.Categorical(twins * 200)
    people.to_csv(tmp_path / "people.csv", index=False)
    path = saved(lightgbm.LGBMRegressor(**LIGHT).fit(people[["kind"]], people.spend), "txt")
    with pytest.raises(DriversError, match=f"tells '{twins[0]}' and '{twins[1]}' apart"):
        load(path)


def test_a_few_new_categories_are_noted(people, saved, load, tmp_path):
    path = saved(lightgbm.LGBMRegressor(**LIGHT).fit(people[NAMES], people.spend), "txt")
    people.assign(town=["Basel"] * 8 + list(people.town[8:])).to_csv(tmp_path / "people.csv")
    assert load(path).remarks == ("In 2.0% of the rows, “town” has a category new to the model.",)


def test_only_model_files_that_hold_no_code_are_read(people, saved, load, tmp_path):
    model = lightgbm.LGBMRegressor(**LIGHT).fit(people[NAMES], people.spend)
    text = model.booster_.model_to_string().encode()
    for content, message in [
        (pickle.dumps(model), "is a pickle"),
        (skops.dumps(make_pipeline(FunctionTransformer(os.getcwd), model)), "getcwd, but may"),
        (skops.dumps(make_pipeline(FunctionTransformer(make_pipeline), model)), "make_pipeline,"),
        (skops.dumps([1]), "not a list"),
        (text[:3000], "cut short"),
        (b'{"learner": ', "cannot be read"),
        (b"", "no known model"),
    ]:
        (path := tmp_path / "model").write_bytes(content)
        with pytest.raises(DriversError, match=message):
            load(path)
    path.write_bytes(text.replace(b"\n", b"\r\n"))
    assert load(path).name == "LightGBM"


@pytest.fixture
def classified(people, saved, load, tmp_path):
    """Loads a LightGBM file whose class 1 is "good", on the people with some columns changed."""
    model = lightgbm.LGBMClassifier(**LIGHT).fit(people[NAMES], people.status == "good")

    def run(yes="good", settings=None, **changes):
        people.assign(**changes).to_csv(tmp_path / "people.csv", index=False)
        return load(saved(model, "txt"), "status", yes=yes, **settings or {})

    return run


def test_an_inferred_class_is_stated(classified):
    assert "class 1 was taken to be “good”" in classified("bad").remarks[0]


def test_values_outside_the_filter_do_not_decide_the_class(people, classified):
    status = np.where(people.id < 20, 0, np.where(people.status == "good", 2, 1))
    subject = classified(2, {"filter": {"status": [1, 2]}}, status=status)
    assert subject.quality.auc[0] > 0.8


def test_a_class_that_is_unclear_or_backwards_stops_the_report(people, classified):
    good = people.status == "good"
    with pytest.raises(DriversError, match="unclear which value of 'status'"):
        classified(status=np.where(people.id % 2, "good", "bad"))
    opposite = np.where(good ^ (people.id < 80), "good", "bad")
    with pytest.raises(DriversError, match="unclear which value of 'status'"):
        classified(settings={"filter": {"id": {"max": 79}}}, status=opposite)
    with pytest.raises(DriversError, match="predicts 'status' backwards"):
        classified(None, status=1 - good)


def test_a_client_reads_odds_as_factors(classified):
    subject = classified("bad")
    result = explanations.analyse(subject, subject.study.X[:1], sample_size=50)
    sections = [explanations.summary, explanations.case_reasons, explanations.what_matters]
    first, reasons, sizes = (section(result) for section in sections)
    assert "log-odds" not in str([each.exhibits for each in (first, reasons, sizes)]).lower()
    step = result.reasons(0).iloc[0]
    factor = f"(odds {'×' if step > 0 else '÷'} {np.exp(abs(step)):.2f})"
    assert factor in str(first.exhibits[1].points)
    assert 2 ** reasons.figures[0].drawing.data.iloc[0, 0] == pytest.approx(np.exp(step))


@pytest.mark.parametrize(
    ("model", "suffix", "used"),
    [
        (lightgbm.LGBMRegressor(**LIGHT), "txt", {"lightgbm"}),
        (xgboost.XGBRegressor(**XG), "ubj", {"xgboost"}),
        (lightgbm.LGBMRegressor(**LIGHT), "skops", {"skops", "lightgbm", "xgboost"}),
    ],
)
def test_the_provenance_has_the_models_library(people, saved, tmp_path, model, suffix, used):
    name = saved(model.fit(people[NAMES], people.spend), suffix).name
    (params := tmp_path / "own.yml").write_text(f"notebook: explain\nmodel_file: {name}\n")
    source = read_source(params, tmp_path / "reports")
    packages = provenance(source.params, source.files, Brand())["packages"]
    assert {k.removesuffix("-cpu") for k in packages} & {"skops", "lightgbm", "xgboost"} == used
