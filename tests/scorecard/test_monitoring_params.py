"""A scorecard's params that name a model are built by the monitoring notebook."""

import json

import pytest

from drivers_lib import DriversError
from drivers_lib.build.checks import checked_values
from drivers_lib.build.params import read_params


def checked(folder, **values):
    usual = {"notebook": "scorecard", "model": "model.json", "data": "new.csv"}
    (folder / "watch.yml").write_text(json.dumps(usual | values))
    params = read_params(folder / "watch.yml")
    return params.notebook.name, checked_values(params, {})


def test_settings_for_building_are_let_through(tmp_path):
    notebook, values = checked(tmp_path, predictors=["*"], max_bins=4, holdout=0, seed=3, grades=5)
    assert (notebook, values["grades"]) == ("monitoring.ipynb", 5)
    assert checked(tmp_path, model=None)[0] == "scorecard.ipynb"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"bins": "bins.json"}, "bins is for building"),
        ({"sample": "part"}, "sample is for building"),
        ({"later_data": "later.csv"}, "later_data is for building"),
        ({"holdout": 0.2}, "holdout is for building"),
        ({"max_bins": "many"}, "expected a whole number"),
        ({"max_bin": 4}, "not a parameter of scorecard"),
        ({"notebook": "monitoring", "max_bins": 4}, "not a parameter of monitoring"),
    ],
)
def test_mistakes_are_refused(tmp_path, values, message):
    with pytest.raises(DriversError, match=message):
        checked(tmp_path, **values)
