"""Analyses that start from a DataFrame in a notebook, on simulated data."""

import numpy as np
import pandas as pd
import pytest

from drivers_lib import (
    DataSpec,
    DriversError,
    ShapleyRegression,
    example_data,
    key_drivers,
    load_study,
    show,
)


@pytest.fixture
def houses():
    """Of two houses of one size, that with more rooms is worth less."""
    random = np.random.default_rng(0)
    area, finish = random.normal(150, 30, 1500), random.normal(50, 10, 1500)
    rooms = area / 10 + random.normal(0, 1.5, 1500)
    price = area + 2 * finish - 2 * rooms + random.normal(0, 15, 1500)
    frame = pd.DataFrame({"floor": area, "finish": finish, "rooms": rooms, "price": price})
    return frame.assign(street=np.arange(1500) // 5, garage=np.tile(["yes", "no"], 750))


def test_a_number_that_ols_clearly_turns_round_is_no_priority(houses):
    study = load_study(houses, "price", ["floor", "finish", "rooms"])
    result = key_drivers.analyse(study, resamples=50)
    assert result.importance.loc["rooms", "adjusted_beta"] > 0
    assert set(result.priorities.index) == {"floor", "finish"}
    settled = key_drivers.analyse(study, ShapleyRegression(signs={"rooms": 1}), resamples=50)
    assert "rooms" in settled.priorities.index


def test_a_studys_id_column_is_its_respondent(houses):
    by_id = key_drivers.analyse(load_study(houses, "price", ["f*"], id_column="street"))
    study = load_study(houses, "price", ["f*"], keep=["street"])
    by_name = key_drivers.analyse(study, respondent="street")
    assert by_id.people == 300
    pd.testing.assert_frame_equal(by_id.importance, by_name.importance)


def test_natural_mistakes_get_the_next_step(houses):
    with pytest.raises(DriversError, match="make one with load_study"):
        key_drivers.analyse(houses)
    model = key_drivers.analyse(load_study(houses, "price", ["floor", "garage"])).model
    with pytest.raises(DriversError, match=r"'yes'.*read these with it too"):
        model.predict(houses)


def test_a_table_keeps_the_names_in_its_index(houses):
    means = houses[["floor", "rooms"]].mean().round().to_frame("mean")
    rows = show.Table("means", means, "Means").render()[1]["rows"]
    assert [row["index"] for row in rows] == ["floor", "rooms"]
    assert list(show.Table("some", houses[3:5], "Some").frame) == list(houses)


def test_load_brands_takes_a_path_and_settings_as_load_study_does():
    asked = "overall_{brand}", ["price_{brand}"], {"Acme": "a", "Bolt": "b"}
    path = example_data("brands.csv")
    found = key_drivers.load_brands(path, *asked, missing_codes=[99])
    expected = key_drivers.load_brands(DataSpec(path, missing_codes=[99]), *asked)
    pd.testing.assert_frame_equal(found.X, expected.X)
