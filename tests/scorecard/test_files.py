import json
from pathlib import Path

import pandas as pd
import pytest

from drivers_lib import DriversError, Scorecard, WoEBinner
from drivers_lib.scorecard.bins import BinFile
from drivers_lib.scorecard.model import Model

FIXTURES = Path(__file__).parent
# The scores and reasons that release 0.1.0 gave.
V1_RESULTS = [[463, "Age", "home"], [497, "Age", "home"], [487, "home", "Age"], [536, "", ""]]


def test_a_saved_model_is_complete(loans, tmp_path):
    X, y = loans
    card = Scorecard(missing_codes=[999], labels={"default": "Défaut"}).fit(X, y)
    card.save(tmp_path / "model.json")
    loaded = Scorecard.load(tmp_path / "model.json")
    assert loaded.model_ == card.model_
    assert (loaded.model_.target, loaded.model_.target_label) == ("default", "Défaut")
    assert loaded.to_sql() == card.to_sql()
    assert (loaded.predict(X) == card.predict(X)).all()


def test_version_1_of_the_model_opens():
    card = Scorecard.load(FIXTURES / "model_v1.json")
    rows = pd.DataFrame({"age": [25, 999], "home": ["Rent", "boat"]})
    assert card.points(rows).tolist() == [226 + 237, 241 + 256]


def test_version_1_of_the_model_keeps_its_reasons_as_version_2(tmp_path):
    Scorecard.load(FIXTURES / "model_v1.json").save(tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_bytes())
    assert (saved["version"], saved["reasons"]) == (2, "best")
    assert Model.load(tmp_path / "model.json") == Model.load(FIXTURES / "model_v2.json")
    rows = pd.DataFrame({"age": [25, 999, 40, 70], "home": ["Rent", "boat", "rent", "own"]})
    for name in ("model_v1.json", "model_v2.json"):
        table = Scorecard.load(FIXTURES / name).score_rows(rows).table
        found = table[["score", "reason_1", "reason_2"]].astype(object).fillna("")
        assert found.to_numpy().tolist() == V1_RESULTS


def test_bin_files_stay_at_version_1(loans, tmp_path):
    WoEBinner().fit(*loans).save_bins(tmp_path / "bins.json")
    assert json.loads((tmp_path / "bins.json").read_bytes())["version"] == 1


def test_version_1_of_the_bins_is_used_exactly(loans):
    binner = WoEBinner(max_bins=2, bins=FIXTURES / "bins_v1.json").fit(*loans)
    age = binner.table("age").set_index("bin")
    assert list(age.index) == ["< 30", "[30, 50)", "≥ 50", "Missing"]
    assert age.loc["Missing", "woe"] == -0.5
    assert binner.table("home")["bin"].tolist() == ["own, family, other", "rent"]
    assert binner.evidence_["ratio"].bins.regular == 2
    model = Scorecard(binner).fit(*loans).model_
    [age] = [variable for variable in model.variables if variable.name == "age"]
    assert age.bins.notes[0].reason == "An unknown age is a warning sign"


def test_saved_bins_give_the_same_scorecard(loans, tmp_path):
    card = Scorecard(fit_method="woe", missing_codes=[999]).fit(*loans)
    card.binner_.save_bins(tmp_path / "bins.json")
    assert Scorecard(WoEBinner(bins=tmp_path / "bins.json")).fit(*loans).model_ == card.model_
    with pytest.raises(DriversError, match="target_category '1', not '0'"):
        WoEBinner(bins=tmp_path / "bins.json", target_category=0).fit(*loans)


@pytest.mark.parametrize(("name", "load"), [("model", Scorecard.load), ("bins", BinFile.load)])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "version 3.*newer drivers-lib"),
        ('"format": "drivers', '"format": "other', "is not a drivers-lib"),
        ('"version": 1,', '"version": 1', "not valid JSON"),
        ("[30.0, 50.0]", "[50.0, 30.0]", r"variables\.\d.*cuts must rise"),
        ("[30.0, 50.0]", "[30.0, NaN]", "finite"),
        ('"variables"', '"variable"', "Did you mean 'variables'"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, name, load, old, new, message):
    text = (FIXTURES / f"{name}_v1.json").read_text(encoding="utf-8")
    (tmp_path / "x.json").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(DriversError, match=message):
        load(tmp_path / "x.json")


def test_a_model_whose_cuts_and_rows_disagree_is_refused(tmp_path):
    model = json.loads((FIXTURES / "model_v1.json").read_bytes())
    model["variables"][0]["bins"]["cuts"] = [30, 55]
    (tmp_path / "x.json").write_text(json.dumps(model))
    with pytest.raises(DriversError, match="do not match"):
        Scorecard.load(tmp_path / "x.json")
