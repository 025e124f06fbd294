import numpy as np
import pandas as pd
import pytest

from drivers_lib import load_study


def loaded(tmp_path, columns, predictors=("*",), id_column="auto", **settings):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=300), "y": rng.normal(size=300)} | columns)
    frame.to_csv(tmp_path / "a.csv", index=False)
    return load_study(tmp_path / "a.csv", "y", predictors, id_column=id_column, **settings)


@pytest.mark.parametrize("name", ["id", "Customer ID", "customerid", "cust_no", "sample"])
@pytest.mark.parametrize("predictors", [["*"], ["x"]])
def test_a_repeated_id_is_found_and_is_no_predictor(tmp_path, name, predictors):
    columns = {"loan_id": np.arange(300), name: np.arange(300) % 25 * 7}
    study = loaded(tmp_path, columns, predictors)
    assert list(study.X) == ["x"] and study.repeats.column == name
    assert study.repeats.ids.tolist() == list(np.arange(300) % 25)


@pytest.mark.parametrize("name", ["branch", "loan_amount", "account_age"])
def test_other_columns_are_no_ids(tmp_path, name):
    study = loaded(tmp_path, {name: np.arange(300) % 25 * 7})
    assert study.repeats is None and name in study.X


def test_an_id_with_few_values_names_groups_and_not_cases(tmp_path):
    assert loaded(tmp_path, {"client_id": np.arange(300) % 5}).repeats is None


def test_a_named_id_follows_the_filter_and_blanks_stand_alone(tmp_path):
    columns = {"farm": ["a", "b", None] * 100, "part": [1] * 6 + [2] * 294}
    study = loaded(tmp_path, columns, ["x", "f*"], "FARM", filter={"part": 1})
    assert study.repeats.ids.tolist() == [0, 1, 2, 0, 1, 3] and list(study.X) == ["x"]


def test_neighbours_that_share_an_outcome_are_replicates_unless_by_chance(tmp_path):
    values = np.random.default_rng(1).normal(size=300)
    study = loaded(tmp_path, {"y": values[:100].repeat(3)})
    assert study.repeats.ids.tolist() == list(np.arange(300) // 3)
    assert "300 rows are 100 cases" in study.repeats.explanation
    assert loaded(tmp_path, {"y": values[:100].repeat(3)}, id_column=None).repeats is None
    for y in (values.round(1), np.sort(values.round(1)), values.round()):
        assert loaded(tmp_path, {"y": y}).repeats is None
