"""Stacking brand grids, on simulated files."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from drivers_lib import DataSpec, DriversError, ShapleyRegression, describe_data, load_study
from drivers_lib.build.executors import Job
from drivers_lib.build.planning import plan
from drivers_lib.build.sources import read_source
from drivers_lib.data import spec as specs
from drivers_lib.data.brand_labels import unnumbered, wordings
from drivers_lib.key_drivers import analyse, load_brands
from drivers_lib.key_drivers.stacking import BRAND, PERSON

ROWS = 200
IMAGES = {1: "Tasty", 2: "Good value", 10: "Modern"}
BRANDS = {"Zest": ("A", 1), "Acme": ("B", 2), "Acme Max": ("C", 10)}
STACK = {name: {"target": a, "predictors": b} for name, (a, b) in BRANDS.items()}
ITEMS = [f"Q5_{k}_{{brand}}" for k in IMAGES]
LIKING = {1: "Hate", 2: "Dislike", 3: "Neither like nor dislike", 4: "Like", 5: "Love"}


@pytest.fixture
def wide():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"id": np.arange(ROWS) + 1, "age": random.integers(18, 80, ROWS)})
    frame["region"], frame["wt"] = ["North", "South"] * 100, random.uniform(0.5, 1.5, ROWS)
    frame["day"] = pd.date_range("2024-01-01", periods=ROWS).strftime("%Y-%m-%d")
    for letter, code in [*BRANDS.values(), ("D", 11)]:
        images = random.integers(0, 2, (ROWS, 3))
        frame[[f"Q5_{k}_{code}" for k in IMAGES]] = images
        liking = 2.2 + images @ [1, 0.5, 0.2] + random.normal(size=ROWS)
        frame[f"Q6_{letter}"] = liking.round().clip(1, 5)
    return frame


@pytest.fixture
def labels():
    found = {f"Q6_{letter}": f"Q6. {name}" for name, (letter, _) in BRANDS.items()}
    for name, (_, code) in BRANDS.items():
        found |= {f"Q5_{k}_{code}": f"Q5. [{image}] {name}" for k, image in IMAGES.items()}
    return found | {"Q6_A": "Q6. Zest-Cola", "Q6_C": "Q6. Acme Extra"}


@pytest.fixture
def load(tmp_path, wide, labels):
    def stacked(target="Q6_{brand}", predictors=("Q5_*_{brand}",), stack=STACK, **settings):
        keep, values = settings.pop("keep", ()), settings.pop("values", None)
        path = tmp_path / "grid.sav"
        pyreadstat.write_sav(wide, path, column_labels=labels, variable_value_labels=values)
        return load_brands(DataSpec(path, **settings), target, predictors, stack, keep)

    return stacked


def end_to_end(wide, *names):
    return pd.concat(wide[name] for name in names).tolist()


def test_each_brand_gets_its_own_columns(load, wide):
    study = load(predictors=["Q5_*_{brand}", "age"])
    assert list(study.X) == [*ITEMS, "age"]
    assert study.X["Q5_10_{brand}"].tolist() == end_to_end(wide, "Q5_10_1", "Q5_10_2", "Q5_10_10")
    assert study.y.tolist() == end_to_end(wide, "Q6_A", "Q6_B", "Q6_C")
    assert study.X["age"].tolist() == wide["age"].tolist() * 3
    assert list(study.kept[BRAND].cat.categories) == list(BRANDS)
    assert study.kept[PERSON].value_counts().tolist() == [3] * ROWS
    assert {BRAND, PERSON} <= set(study.codebook)
    assert [study.label(k) for k in (study.target, *ITEMS)] == ["Q6", *IMAGES.values()]


@pytest.mark.parametrize("pattern", ["Q5_1_{brand}*", "Q5_1_*{brand}"])
def test_code_1_is_no_part_of_10_or_11(load, wide, pattern):
    study = load(predictors=[pattern], stack={k: STACK[k] for k in ("Zest", "Acme")})
    assert study.X.to_dict("list") == {ITEMS[0]: end_to_end(wide, "Q5_1_1", "Q5_1_2")}


def test_without_a_stack_it_is_load_study(load):
    study = load("Q6_A", ["Q5_*_1"], {}, keep=["region", None])
    pd.testing.assert_frame_equal(study.X, load_study(study.spec, "Q6_A", ["Q5_*_1"]).X)
    assert list(study.kept) == ["region"]


def test_the_file_is_read_once(load, monkeypatch):
    reads, open_source = [], specs.open_source

    def counted(*args, **reading):
        source = open_source(*args, **reading)
        return replace(source, blocks=lambda *asked: reads.append(1) or source.blocks(*asked))

    monkeypatch.setattr(specs, "open_source", counted)
    load(weight="wt", date="day", filter={"region": "North"})
    assert reads == [1]


@pytest.mark.parametrize(
    ("labelled", "brands", "item"),
    [
        (["Q5. [feminine] Coke", "Q5. [feminine] Diet Coke"], ["Coke", "Diet Coke"], "feminine"),
        (["Good value - Burger Shack", "Good value - Burger Chef"], ["Burger Chef"], "Good value"),
        (["Q5. [old] Pepsi", "Q5. [old] Pepsi Max"], ["A", "B"], "old"),
        (["Acme: Price", "Bolt: Price"], [], "Price"),
        (["Q5a Price (O2)", "Q5b Price (EE)"], [], "Price"),
        (["Do you trust Acme?", "Do you trust Bolt?"], [], "Do you trust this brand?"),
        (["Acme is good value", "Bolt is good value"], [], "This brand is good value"),
        (["Rate your Acme app", "Rate your Bolt app"], [], "Rate your brand app"),
        (["Q5 Price", "Q5 Price"], [], "Price"),
    ],
)
def test_an_item_is_what_its_labels_share(labelled, brands, item):
    by_brand = {f"brand {j}": unnumbered(label, "Q5_1") for j, label in enumerate(labelled)}
    assert wordings({"Q5": by_brand}, brands)["Q5"].item == item


def test_settings_speak_of_every_brand(load, wide):
    wide.loc[:9, "Q6_B"] = 9
    study = load(
        missing_codes={"Q6_{brand}": [9]},
        labels={"Q6_{brand}": "Liking", "Q5_2_{brand}": "2. Value"},
        scales={"Q6_{brand}": {"worst": 5, "best": 1}},
    )
    assert len(study.X) == 3 * ROWS - 10
    assert (study.label(study.target), study.label(ITEMS[1])) == ("Liking", "2. Value")
    assert study.codebook[study.target].best == 1
    model = ShapleyRegression(
        groups={"Core": ["Q5_?_{brand}"]}, controls=[ITEMS[2]], signs={ITEMS[0]: 1}
    )
    assert analyse(study, model, resamples=20).model.groups == {"Core": ITEMS[:2]}


def test_recipes_and_filters_work_brand_by_brand(load, wide):
    derive = {
        "fan": {"from": "Q6_{brand}", "bands": [4]},
        "core": {"mean": ["Q5_?_{brand}"]},
        "overall": {"mean": ["Q6_?"]},
    }
    study = load("fan", ["core", "overall"], derive=derive, filter={ITEMS[2]: 1})
    acme, own = study.X[study.kept[BRAND] == "Acme"], wide[wide["Q5_10_2"] == 1]
    assert acme["core"].tolist() == own[["Q5_1_2", "Q5_2_2"]].mean(axis=1).tolist()
    assert acme["overall"].tolist() == pytest.approx(own.filter(like="Q6").mean(axis=1).tolist())


def test_a_further_battery_may_have_the_targets_codes(load, wide):
    wide[["Q9_A", "Q9_B", "Q9_C"]] = wide[["Q5_1_11", "Q5_2_11", "Q5_10_11"]]
    study = load(predictors=["Q5_*_{brand}", "Q9_{brand}"])
    assert study.X["Q9_{brand}"].tolist() == end_to_end(wide, "Q9_A", "Q9_B", "Q9_C")


def test_a_plain_pattern_takes_no_single_brands_column_and_no_identifier(load, wide):
    for name in ["region", "wt", "Q6_D", *wide.filter(regex="_11$")]:
        del wide[name]
    wide["row"] = wide.pop("id")
    assert list(load(predictors=["Q5_*_{brand}", "*"]).X) == [*ITEMS, "age"]


def test_an_entry_is_settled_on_all_the_brands(tmp_path, wide):
    wide["Q6_A"] = wide["Q6_A"].clip(2, 3)
    wide["Q5_1_1"] = 0
    outcomes, images = list(wide.filter(like="Q6")), list(wide.filter(like="Q5"))
    worded = wide.assign(**{k: wide[k].map(LIKING) for k in outcomes})
    worded = worded.assign(**{k: wide[k].map({0: "No", 1: "Yes"}) for k in images})
    for name, frame in {"numbers.csv": wide, "words.csv": worded}.items():
        frame.to_csv(tmp_path / name, index=False)
        study = load_brands(DataSpec(tmp_path / name), "Q6_{brand}", ["Q5_*_{brand}"], STACK)
        assert study.y.tolist() == end_to_end(wide, "Q6_A", "Q6_B", "Q6_C")
        assert study.codebook[study.target].ends == (1, 5)
        assert study.X[ITEMS[0]].tolist() == end_to_end(wide, "Q5_1_1", "Q5_1_2", "Q5_1_10")


def test_ticks_may_be_labelled_with_their_brands(load):
    values = {f"Q5_1_{code}": {0: "Not chosen", 1: name} for name, (_, code) in BRANDS.items()}
    entry = load(values=values).codebook[ITEMS[0]]
    assert (entry.kind, entry.ends, entry.values) == ("flag", (0, 1), {})


def test_directions_are_judged_within_brands(load, wide):
    """The brand that is liked least is the one that is called modern."""
    random = np.random.default_rng(1)
    wide["Q6_A"] = (wide["Q6_A"] - 2).clip(1)
    for code, share in {1: 0.95, 2: 0.05, 10: 0.05}.items():
        wide[f"Q5_10_{code}"] = (random.random(ROWS) < share).astype(int)
    study = load()
    assert study.X[ITEMS[2]].corr(study.y) < -0.3
    assert study.codebook[ITEMS[2]].direction == 1


def test_a_brand_that_was_not_asked_keeps_its_rows(load, wide):
    wide.loc[:49, ["Q5_1_2", "Q5_2_2", "Q5_10_2"]] = np.nan
    study = load()
    assert (len(study.X), study.X.isna().all(axis=1).sum()) == (3 * ROWS, 50)


def test_the_data_section_with_waves_dates_weights_and_a_filter(tmp_path, wide):
    wide.loc[[0, 4], "region"] = "Isles"
    wide.loc[2, "Q6_B"] = np.nan
    wide[:100].to_csv(tmp_path / "spring.csv", index=False)
    wide[100:].to_parquet(tmp_path / "summer.parquet")
    files = [tmp_path / "spring.csv", tmp_path / "summer.parquet"]
    source = DataSpec(files, weight="wt", date="day", filter={"region": ["North", "Isles"]})
    stack = STACK | {"Dash": {"target": "D", "predictors": 11}}
    study = load_brands(source, "Q6_{brand}", ["Q5_*_{brand}"], stack)
    assert set(study.kept) == {"wave", "period", BRAND, PERSON}
    assert study.kept[PERSON].nunique() == 100
    assert study.weights[:100].tolist() == pytest.approx(wide["wt"][::2].tolist())
    words = describe_data(study)._repr_html_()
    assert "each of 4 brands: Zest, Acme, Acme Max and Dash" in words
    # Two people are few, though they have eight rows.
    assert "It has 400 rows in which region is North or a rare value" in words
    assert "Leaving out 1 row with no outcome leaves 399" in words


def test_a_message_names_the_brands_own_cell(load, wide):
    wide.loc[6, "Q6_B"] = 99
    with pytest.raises(DriversError, match="column 'Q6_B', row 7 holds 99"):
        load()


def test_a_brand_that_lacks_an_item(load, wide, labels):
    del wide["Q5_2_2"], labels["Q5_2_2"]
    with pytest.raises(DriversError, match=r"Zest = Q5_2_1; Acme = Q5_2_2 \(not in the file\)"):
        load()


def test_items_in_another_order(load, labels):
    labels["Q5_1_2"], labels["Q5_2_2"] = labels["Q5_2_2"], labels["Q5_1_2"]
    with pytest.raises(DriversError, match=r"more than the brand.*Acme = Q5_1_2 \(“\[Good value"):
        load()
    assert load(labels={"Q5_1_{brand}": "One", "Q5_2_{brand}": "Two"}).label(ITEMS[0]) == "One"


@pytest.mark.parametrize(
    ("stack", "message"),
    [
        ({"Zest": ("A", 2), "Acme": ("B", 1)}, "Zest was given a column of Acme: Zest = Q5_1_2"),
        ({"Zest": ("B", 1), "Acme": ("A", 2)}, "Zest was given a column of Acme: Zest = Q6_B"),
        ({"Zest": ("A", 1), "Acme": ("B", 10)}, "labelled for Acme is Q5_1_2"),
        ({"One": ("A", 2), "Two": ("B", 1)}, "One was given a column of Two"),
    ],
)
def test_another_brands_column(load, stack, message):
    stack = {name: {"target": a, "predictors": b} for name, (a, b) in stack.items()}
    with pytest.raises(DriversError, match=message):
        load(stack=stack, labels={"Q6_{brand}": "Liking"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: 2 * y - y.index % 2, r"scales differ.*Q6_B \(rating, 1 to 10\)"),
        (lambda y: y.map(LIKING), "kinds differ"),
    ],
)
def test_another_scale(load, wide, change, message):
    wide["Q6_B"] = change(wide["Q6_B"])
    with pytest.raises(DriversError, match=message):
        load()


def test_a_scale_that_runs_the_other_way_for_one_brand(load):
    values = {"Q6_A": LIKING, "Q6_B": {6 - k: text for k, text in LIKING.items()}, "Q6_C": LIKING}
    with pytest.raises(DriversError, match=r"scales differ.*Q6_B \(rating, 5 “Hate” to 1 “Love”"):
        load(values=values)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stack": {}}, "needs stack"),
        ({"stack": {"Zest": 1}}, "at least two"),
        ({"stack": {"Zest": 1, "Acme": 1.0}}, "the same code"),
        ({"stack": {"Zest": {"target": "A"}, "Acme": 2}}, "needs one code, or two"),
        ({"stack": {"Zest": 1, "Acme": 2}}, "For Zest, that is 'Q6_1'"),
        ({"target": "Q6_A"}, "target needs it too"),
        ({"predictors": ["Q5_{brand}_{brand}"]}, "only once"),
        ({"labels": {"Q7_{brand}": "Trust"}}, "No column matches"),
        ({"missing_codes": {"Q6_A": [5]}}, "missing codes differ"),
    ],
)
def test_mistakes_in_the_settings(load, settings, message):
    with pytest.raises(DriversError, match=message):
        load(**settings)


class TestTheFirstBrandsNames:
    @pytest.fixture
    def labels(self):
        return {}

    @pytest.fixture
    def load(self, load, wide):
        wide[["Q6_1", "Q6_2", "Q6_10"]] = wide[["Q6_A", "Q6_B", "Q6_C"]]
        return lambda names, **more: load("Q6_2", names, {"Acme": "_2", "Zest": "_1"}, **more)

    def test_the_code_is_where_the_other_columns_have_it(self, load, wide):
        assert load(["Q5_*_2"]).X["Q5_2_2"].tolist() == end_to_end(wide, "Q5_2_2", "Q5_2_1")
        assert load(["Q5_2_[12]"]).X["Q5_2_2"].tolist() == end_to_end(wide, "Q5_2_2", "Q5_1_2")

    def test_a_code_in_two_places_is_refused(self, load):
        with pytest.raises(DriversError, match=r"'Q5_2_2' has the code of Acme.* more than once"):
            load(["Q5_2_2"])

    def test_a_filter_reads_the_first_brands_own_column(self, load, wide):
        study = load(["Q5_1_2", "age"], filter={"Q6_2": {"min": 3}})
        assert study.y.tolist() == end_to_end(wide[wide["Q6_2"] >= 3], "Q6_2", "Q6_1")


def test_a_batch_is_planned_and_checked(tmp_path, wide):
    wide.to_csv(tmp_path / "grid.csv", index=False)
    (tmp_path / "grid.yml").write_text("""
notebook: key_drivers
data: grid.csv
target: "Q6_{brand}"
predictors: [core, "Q5_10_{brand}"]
derive: {core: {mean: ["Q5_?_{brand}"]}}
signs: {"Q5_10_{brand}": 1}
labels: {"Q6_{brand}": Liking, core: Core}
filter: {"Q6_{brand}": {min: 2}}
stack: {Zest: {target: A, predictors: 1}, Acme: {target: B, predictors: 2}}
for_each: region
""")
    source = read_source(tmp_path / "grid.yml", tmp_path / "reports")
    jobs, _ = plan(source, Job(source.params.notebook, {}, source.files, tmp_path, None, None, 60))
    assert list(jobs) == ["grid/north", "grid/south"]
    assert jobs["grid/north"].values["stack"]["Zest"] == {"target": "A", "predictors": "1"}


def test_a_brands_bare_rating_must_keep_its_ends_between_waves(tmp_path):
    random, files = np.random.default_rng(0), [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path, top in zip(files, (5, 10), strict=True):
        answers = random.integers(1, top + 1, (200, 4))
        pd.DataFrame(answers, columns=["y_a", "y_b", "x_a", "x_b"]).to_csv(path, index=False)
    with pytest.raises(DriversError, match="up to 5 in the first and 10"):
        load_brands(DataSpec(files), "y_{brand}", ["x_{brand}"], {"A": "a", "B": "b"})
