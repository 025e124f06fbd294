"""Two real brand surveys, from `drivers new` to a stacked study."""

import numpy as np
import pytest

from drivers_lib import DataSpec, DriversError, read_table
from drivers_lib.build.drafts import Request, draft_params
from drivers_lib.build.yaml_files import read_yaml
from drivers_lib.data.grids import find_grid
from drivers_lib.data.proposal import propose
from drivers_lib.key_drivers import load_brands
from drivers_lib.key_drivers.stacking import BRAND


@pytest.fixture
def drafted(reference, tmp_path):
    def draft(name, target):
        request = Request("key_drivers", [reference / "real/surveys" / name], target, {})
        (tmp_path / "draft.yml").write_text(draft_params(request)[0], encoding="utf-8")
        params = read_yaml(tmp_path / "draft.yml")
        source = DataSpec.from_params(params)
        return params, load_brands(source, params["target"], params["predictors"], params["stack"])

    return draft


def test_colas(drafted):
    params, study = drafted("cola.sav", "Q6_A")
    assert params["focus"] == "Coke"
    assert list(params["stack"].values()) == [
        {"target": letter, "predictors": code} for code, letter in enumerate("ABCDEF", 1)
    ]
    assert (study.label("Q6_{brand}"), study.label("Q5_5_{brand}")) == ("Q6", "feminine")
    liking = read_table(params["data"]).filter(like="Q6_").to_numpy().ravel("F")
    np.testing.assert_array_equal(study.y, liking[liking > 1])  # 1 is "don't know"
    assert (study.codebook[study.target].ends, study.X.shape[1]) == ((2, 6), 9)
    more = load_brands(study.spec, study.target, ["Q5_*_{brand}", "Q9_{brand}"], params["stack"])
    assert more.label("Q9_{brand}") == "Q9"


def test_burgers(drafted):
    params, study = drafted("burger_tracker.zsav", "Q4_2")
    assert (len(params["stack"]), params["focus"]) == (10, "Burger Chef")
    assert study.X.shape == (48_530, 21)
    assert study.label("Q4_{brand}") == "Q4"
    assert study.label("Q14_{brand}_2") == "Good value for money"
    wide, own = read_table(params["data"]), study.kept[BRAND] == "Nero's Pizza"
    np.testing.assert_array_equal(study.y[own], wide["Q4_8"])
    np.testing.assert_array_equal(study.X["Q14_{brand}_9"][own], wide["Q14_9_9"])
    # Awareness numbers the brands as the outcome does.
    aware = load_brands(study.spec, study.target, ["Q14_{brand}_1", "Q1_{brand}"], params["stack"])
    np.testing.assert_array_equal(aware.X["Q1_{brand}"][own], wide["Q1_8"])
    with pytest.raises(DriversError, match="labelled for Arnold's is Q14_6_1"):
        load_brands(study.spec, study.target, ["Q14_{brand}_*"], {"Burger Chef": 2, "Arnold's": 7})
    suffixes = {"Burger Chef": "_2", "Lucky's Pizza": "_4"}
    both = load_brands(study.spec, "Q4_2", ["Q14_2_*"], suffixes)
    np.testing.assert_array_equal(both.X["Q14_2_2"][len(wide) :], wide["Q14_4_2"])


@pytest.mark.parametrize("name", ["sfo2018.csv", "sfo2018_as_coded.csv"])
def test_the_airport_survey_has_no_grid(reference, name):
    proposal = propose(reference / "surveys" / name)
    assert find_grid(proposal) is None
