"""`drivers new` finds brand grids, in simulated files."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from drivers_lib import DataSpec
from drivers_lib.build import drafts
from drivers_lib.build.yaml_files import read_yaml
from drivers_lib.data.grids import find_grid
from drivers_lib.data.proposal import propose
from drivers_lib.key_drivers import load_brands

IMAGES = ["Tasty", "Good value", "Modern", "Healthy"]


@pytest.fixture
def survey(tmp_path):
    def write(liked, pictured, without=()):
        random, labels = np.random.default_rng(0), {"Q1": "Gender"}
        for code, brand in enumerate(liked, 1):
            labels |= {f"Q2_{code}": f"Q2. {brand}", f"Q3_{code}": f"Q3. {brand}"}
        for code, brand in enumerate(pictured, 1):
            labels |= {f"Q7_{code}_{k}": f"{image} - {brand}" for k, image in enumerate(IMAGES, 1)}
        labels = {name: label for name, label in labels.items() if name not in without}
        frame = pd.DataFrame({name: random.integers(0, 2, 150) for name in labels})
        pyreadstat.write_sav(frame, tmp_path / "survey.sav", column_labels=labels)
        return tmp_path / "survey.sav"

    return write


@pytest.fixture
def drafted(saved):
    def draft(data, target=None):
        text = drafts.draft_params(drafts.Request("key_drivers", [data], target, {}))[0]
        return read_yaml(saved(text, "draft.yml")), text

    return draft


def loaded(params, data):
    source = DataSpec.from_params(params | {"data": data})
    return load_brands(source, params["target"], params["predictors"], params["stack"])


def test_codes_are_matched_by_label(survey, drafted):
    data = survey(["Acme", "Bolt", "Crest", "None of these"], ["Crest", "Acme", "None of These"])
    params, text = drafted(data, "Q3_1")
    assert (params["target"], params["predictors"]) == ("Q3_{brand}", ["Q7_{brand}_*"])
    assert params["stack"] == {
        "Acme": {"target": 1, "predictors": 2},
        "Crest": {"target": 3, "predictors": 1},
    }
    assert "of the outcome: Bolt\n" in text and "None of" not in text
    assert '# - "Q2_{brand}"' in text and "# - Q1" in text
    study = loaded(params, data)
    assert list(map(study.label, study.X)) == IMAGES


def test_other_spellings_pair_by_order_and_say_so(survey, drafted):
    data = survey(["Acme Cola", "Bolt", "Crest"], ["Acme", "Bolt", "Crest"])
    params, text = drafted(data, "Q3_1")
    assert params["stack"] == {"Acme": 1, "Bolt": 2, "Crest": 3}
    assert 'Acme: 1  # check: paired by order with the outcome\'s "Acme Cola"' in text
    assert len(loaded(params, data).X) == 450


def test_names_keep_the_word_that_they_share(survey, drafted):
    brands = ["Burger Shack", "Burger Chef"]
    assert list(drafted(survey(brands, brands), "Q3_1")[0]["stack"]) == brands


def test_an_item_that_one_brand_lacks_is_left_out(survey, drafted):
    brands = ["Acme", "Bolt", "Crest"]
    data = survey(brands, brands, without=["Q7_2_4"])
    study = loaded(drafted(data, "Q3_1")[0], data)
    assert list(map(study.label, study.X)) == IMAGES[:3]


def test_the_focus_is_the_targets_brand(survey, drafted):
    assert drafted(survey(["Acme", "Bolt"], ["Bolt", "Acme"]), "Q3_2")[0]["focus"] == "Bolt"


def test_a_grid_without_labels(root, drafted):
    data = root / "data/brands.csv"
    params, _ = drafted(data, "overall_b")
    assert params["predictors"] == ["price_{brand}", "service_{brand}"]
    assert params["missing_codes"] == {"price_{brand}": [99]}
    assert loaded(params, data).X.shape == (900, 2)
    params, text = drafted(data)
    assert "a grid of 3 brands" in text and "stack" not in params


@pytest.mark.parametrize("name", ["call_centre.csv", "mobi.csv"])
def test_an_ordinary_survey_has_none(root, name):
    assert find_grid(propose(root / "data" / name)) is None


def test_the_items_of_several_themes_are_no_grid(saved, ratings):
    themes = {"trust": 0, "value": 1, "loyalty": 2}
    frames = (ratings(seed=seed).add_prefix(f"{theme}_") for theme, seed in themes.items())
    data = saved(pd.concat(frames, axis=1))
    assert find_grid(propose(data, "loyalty_a")) is None
    assert find_grid(propose(data)) is None
