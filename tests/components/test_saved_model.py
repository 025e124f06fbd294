"""The recommended model: its errors, its file, and its predictions for new rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from typer.testing import CliRunner

from drivers_lib import CCRLogistic, DataSpec, DriversError, components, load_study
from drivers_lib.cli import app
from drivers_lib.components import SavedModel, advice, misses
from drivers_lib.score import score_file

STORED = Path(__file__).with_name("model_v1.json")


@pytest.fixture
def write(tmp_path):
    def to_file(table, name="table.csv", **options):
        table.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return to_file


def scored(model, data, **options):
    path, out = data.with_name("model.json"), data.with_name("out.csv")
    path.write_text(model, encoding="utf-8")
    said = CliRunner().invoke(app, ["score", str(path), str(data), "-o", str(out)])
    assert "Predicted" in said.output, said.exception
    return pd.read_csv(out, **options)


def frame_of(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def test_meats_are_calibrated_and_new_samples_predicted(root, run_notebook, write):
    meats = pd.read_csv(root / "data" / "meats.csv.gz")
    old, new = meats[:172], meats[172:].reset_index(drop=True)
    new.iloc[0, 40:45] += 0.03  # a fault in the instrument
    new.iloc[1, 7], new.iloc[2, :100] = np.nan, np.nan
    path = write(new.drop(columns="fat"), "new.csv")
    params = {"data": write(old), "target": "fat", "predictors": ["x_*"], "new_data": path}
    steps = ["msc", {"derivative": 2, "window": 11}]
    report = run_notebook(
        "ccr_vs_pls", **params, preprocess=steps, wavelengths=[850, 1050], rounds=1
    )
    table = report.tables["predictions"]
    assert list(table.row) == list(range(2, 45)) and np.isnan(table.prediction[2])
    assert list(table.flag[:3]) == ["unlike the training data", *["missing values"] * 2]
    assert (table.flag[3:] != "").mean() < 0.15
    assert new.fat.between(table.low, table.high)[3:].mean() > 0.85
    assert (table.prediction - new.fat)[3:].std() < 3
    again = scored(report.files["model.json"], path)
    assert_allclose(again[["prediction", "low", "high"]], table[["prediction", "low", "high"]])
    curves = [each["chart"] for each in report.front if each.get("chart", {}).get("kind") == "line"]
    assert [(each["index"][0], each["index"][-1]) for each in curves] == [(850, 1050)] * 2
    assert "Measure the whole spectrum" in report.html and "needed" not in report.tables


@pytest.fixture
def shops():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 3)).round(6), columns=["size", "noise", "luck"])
    steps, table["area"] = rng.integers(0, 5, 300), rng.choice(["a", "b", "c", None], 300)
    table["service"] = np.array(["Very poor", "Poor", "Fair", "Good", "Very good"])[steps]
    table["rate"] = [f"{each}%" for each in rng.integers(0, 99, 300)]
    table["sales"] = 3 * table["size"] + steps + 3 * (table.area == "b") + table.luck
    table["sales"] += table.rate.str[:-1].astype(int) / 20
    table["won"], table["w"] = np.where(table.sales > 5, "yes", "no"), rng.uniform(0.5, 2, 300)
    table.loc[0, "area"], table.loc[5::17, "size"] = "Lundy", -99
    return table.assign(client=["North", "South"] * 150, shop=[f"s{n}" for n in range(300)])


@pytest.mark.parametrize("target", [("sales", None), ("won", "yes")], ids=str)
def test_the_file_predicts_as_the_estimator_does(shops, write, target):
    path, names = write(shops), ["size", "service", "area", "rate"]
    study = load_study(path, target[0], names, weight="w", missing_codes=[-99])
    result = components.analyse(study, target_category=target[1], step_down=False, rounds=1)
    final = components.final_model(result, path, "shop")
    fitted, table = result.chosen[final.method].model, final.predictions
    expected = fitted.predict_proba(result.X)[:, 1] if target[1] else fitted.predict(result.X)
    whole = (shops["size"] != -99).to_numpy() & (shops.index > 0)
    assert_allclose(table.prediction[whole], expected[whole], atol=1e-9)
    assert_allclose(table.prediction[1:], expected[1:], atol=0.05)
    assert list(table.flag.iloc[[0, 5]]) == ["unseen category", "missing values"]
    assert list(table.id) == list(shops.shop)
    text = final.model.to_json()
    assert "lundy" not in text.lower() and not any(str(v) in text for v in shops["size"][:5])
    commas = write(shops, "commas.csv", sep=";", decimal=",")
    assert_allclose(scored(text, commas, sep=";", decimal=",").prediction, table.prediction)


def test_new_rows_need_only_what_the_model_keeps_and_are_the_clients_own(shops, write):
    spec = DataSpec(write(shops), filter={"client": ["South"]}, missing_codes=[-99, "North-shut"])
    result = components.analyse(load_study(spec, "sales", ["size", "noise"]), rounds=1)
    final = components.final_model(result, write(shops[["size", "client"]][:6], "new.csv"))
    assert list(final.predictions.index) == [3, 5, 7] and "North" not in final.model.to_json()


def test_a_client_with_no_new_spectra_gets_no_predictions(simulate, write):
    table = frame_of(*simulate(60, 6)[:2]).assign(client=["North", "South"] * 30)
    spec = DataSpec(write(table), filter={"client": ["South"]}, for_each="client")
    study = load_study(spec, "y", ["x*"])
    result = components.analyse(study, preprocess=[{"window": 3}], rounds=1)
    final = components.final_model(result, write(table[:1], "new.csv"))
    assert final.predictions.empty and not components.new_cases(final).exhibits


@pytest.mark.parametrize("worded", [False, True])
def test_renumbered_scales_and_choices_are_read_as_in_training(shops, write, worded):
    codes = {"Very poor": 11, "Poor": 14, "Fair": 15, "Good": 12, "Very good": 13}
    shops["drinks"] = np.where(shops["size"] > 0, "Tea;Juice", "Juice")
    coded = shops.assign(service=shops.service.map(codes))
    labels, kinds = {"service": {v: k for k, v in codes.items()}}, {"drinks": "multiple choice"}
    study = load_study(write(coded), "sales", ["service", "drinks"], labels=labels, kinds=kinds)
    result = components.analyse(study, step_down=False, rounds=1)
    new = write((shops if worded else coded)[:9], "new.csv")
    final = components.final_model(result, new)
    expected = result.chosen[final.method].model.predict(result.X[:9])
    assert_allclose(final.predictions.prediction, expected)
    assert_allclose(scored(final.model.to_json(), new).prediction, expected)


def test_many_kept_predictors_are_charted_by_how_often_they_were_chosen(write):
    X = np.random.default_rng(0).normal(size=(200, 21))
    study = load_study(write(frame_of(X[:, :20], X[:, :12].sum(axis=1) + X[:, 20])), "y", ["x*"])
    (figure,) = components.what_to_measure(components.analyse(study, rounds=1)).figures
    assert figure.drawing.data.iloc[0, 0] == 12 and figure.drawing.data.index[0] == "In every trial"


def test_errors_are_those_of_held_out_predictions(simulate, write):
    X, y, weights = simulate(90, 3)
    table = frame_of(X, y).assign(w=weights, batch=np.arange(90) % 3, high=(y > 5) * 1)
    split, path = PredefinedSplit(table.batch), write(table)
    study = load_study(path, "y", ["x*"], keep=["batch"], weight="w")
    errors = misses.error_table(components.analyse(study, fold="batch")).loc["ordinary"]
    miss = cross_val_predict(LinearRegression(), X, y, cv=split, params={"sample_weight": weights})
    bias, square = np.average([miss - y, (miss - y) ** 2], 1, weights)
    rpd = np.sqrt(np.cov(y, aweights=weights, bias=True) / square)
    assert_allclose(errors[["rmse", "bias", "rpd"]], [np.sqrt(square), bias, rpd])

    study = load_study(path, "high", ["x*"], keep=["batch"])
    result = components.analyse(study, fold="batch", max_components=1)
    called = cross_val_predict(CCRLogistic(1), X, table.high, cv=split)
    expected = confusion_matrix(table.high, called, labels=[1, 0])
    assert_allclose(misses.confusion(result, "full_ccr"), expected)


def test_intervals_and_limits_hold_for_new_rows_of_wide_data(write):
    rng, covered, flagged = np.random.default_rng(0), [], []
    for _ in range(8):  # both are promises about the average study
        factors = rng.normal(size=(560, 3))
        X = factors @ rng.normal(size=(3, 300)) + rng.normal(size=(560, 300))
        table = frame_of(X, factors.sum(axis=1) + rng.normal(0, 0.5, 560))
        study = load_study(write(table[:60]), "y", ["x*"])
        result = components.analyse(study, step_down=False, rounds=2)
        model, new = components.final_model(result).model, table[60:]
        predicted = model.predict(new)
        covered.append(new.y.between(predicted.low, predicted.high).mean())
        flagged.append((predicted.flag != "").mean())
    assert 0.93 < np.mean(covered) < 0.98 and np.mean(flagged) < 0.04
    noisier = model.predict(new[:50] + 4 * rng.normal(size=(50, 301)))  # twice their own spread
    assert (noisier.q > 1).all() and model.space.covariance is None


def test_vip_and_distances_agree_with_scikit_learn(simulate, write, monkeypatch):
    X, y, _ = simulate(200, 8)
    study = load_study(write(frame_of(X, y)), "y", ["x*"])
    result = components.analyse(study, step_down=False, max_components=3)
    monkeypatch.setattr(advice, "recommended", lambda result: "scaled_pls")
    final = components.final_model(result)
    pls = PLSRegression(result.chosen["scaled_pls"].model.n_components_).fit(X, y)
    scores, space = pls.x_scores_, final.model.space
    explained = (scores**2).sum(axis=0) * pls.y_loadings_[0] ** 2
    assert len(explained) > 1
    assert_allclose(final.loadings.vip, np.sqrt(8 * pls.x_weights_**2 @ explained / sum(explained)))
    ours, left = final.model.predict(study.X), (X - pls.inverse_transform(scores)) / X.std(axis=0)
    assert_allclose(ours.t2 * space.t2_limit, (scores**2 / scores.var(axis=0)).sum(axis=1))
    assert_allclose(ours.q * space.q_limit, (left**2).sum(axis=1))


@pytest.mark.parametrize("two_valued", [False, True])
def test_all_predictors_are_recommended_where_step_down_does_worse(write, two_valued):
    """Every predictor holds a little of the signal."""
    rng, y = np.random.default_rng(1), np.arange(48) % 2 * 1.0
    X = 0.45 * y[:, None] + rng.normal(size=(48, 300))
    table = frame_of(X, y if two_valued else y + rng.normal(0, 0.01, 48))
    study = load_study(write(table), "y", ["x*"])
    result = components.analyse(study, max_components=2, rounds=1, drop_share=0.7)
    best, errors = components.recommended(result), misses.error_table(result).iloc[:, 0]
    assert result.chosen[best].model.support_.all()
    assert errors[best] <= errors[["unscaled_pls", "scaled_pls", "ccr"]].min()
    assert "Full scaled PLS" in set(components.best_model(result).tables["accuracy"].frame.method)


def test_a_stored_model_still_predicts_by_its_equation():
    fields, row = json.loads(STORED.read_bytes()), {"POWER": 100, "WEIGHT": 1200}
    expected = fields["intercept"] + sum(
        t["coefficient"] * row[t["input"]] for t in fields["terms"]
    )
    predicted = SavedModel.load(STORED).predict(pd.DataFrame([row])).iloc[0]
    assert [predicted.prediction, predicted.high] == pytest.approx(
        [expected, expected + fields["margin"]]
    )


def test_mistakes_are_named(tmp_path):
    model = SavedModel.load(STORED)
    with pytest.raises(DriversError, match="lack the model's 'WEIGHT'"):
        model.predict(pd.DataFrame({"POWER": [1]}))
    with pytest.raises(DriversError, match="'WEIGHT' holds 'heavy'"):
        model.predict(pd.DataFrame({"POWER": [1], "WEIGHT": ["heavy"]}))
    fields = json.loads(STORED.read_bytes())
    (path := tmp_path / "cut.json").write_text(json.dumps(fields | {"terms": fields["terms"][:1]}))
    with pytest.raises(DriversError, match="do not fit each other"):
        SavedModel.load(path)


def test_a_derived_column_that_a_file_lacks_gets_its_recipe(shops, write, tmp_path):
    derive = {"logw": {"from": "w", "log": True}}
    study = load_study(write(shops), "sales", ["service", "logw"], derive=derive)
    result = components.analyse(study, step_down=False, rounds=1)
    final = components.final_model(result, new := write(shops[:5], "new.csv"))
    final.model.save(path := tmp_path / "model.json")
    with pytest.raises(DriversError, match=r"lacks 'logw' \(The natural logarithm of w\)"):
        score_file(path, new, tmp_path / "out.csv")
    made = write(shops[:5].assign(logw=np.log(shops.w)), "made.csv")
    assert_allclose(scored(final.model.to_json(), made).prediction, final.predictions.prediction)
    with pytest.raises(DriversError, match="lacks what 'logw' is made from"):
        components.final_model(result, write(shops.drop(columns="w"), "bare.csv"))


def test_replicates_do_not_hide_that_cases_are_few(shops, write):
    study = load_study(
        write(pd.concat([shops[:20]] * 3)),
        "sales",
        ["size", "rate", "luck", "service"],
        missing_codes=[-99],
        id_column="shop",
    )
    first = components.summary(components.analyse(study, step_down=False, rounds=1)).exhibits[1]
    assert "With only 20 distinct cases" in str(first.points)


def test_a_beaten_model_of_spectra_is_not_called_unbeaten(root, monkeypatch):
    study = load_study(root / "data" / "meats.csv.gz", "fat", ["x_*"])
    result = components.analyse(study, step_down=False, rounds=1, max_components=2)
    assert result.lead("ccr", "scaled_pls") == 1
    monkeypatch.setattr(advice, "recommended", lambda result: "scaled_pls")
    assert "no other method" not in components.best_model(result).exhibits[0].words
