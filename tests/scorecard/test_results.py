"""Validation and monitoring as an analyst calls them, on simulated loans."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from drivers_lib import DataSpec, DriversError, Scorecard, WoEBinner, load_study, scorecard
from drivers_lib.core.records import FOR_EACH
from drivers_lib.scorecard.bins import BinFile, Bins

pytestmark = pytest.mark.filterwarnings("error")
TABLES = ["sizes", "performance", "roc", "gains", "cutoffs", "calibration", "points"]
TABLES += ["score_stability", "variable_stability", "bin_stability"]


def loans(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"debt": rng.normal(size=900).round(2)})
    table["home"] = rng.choice(["owner", "renter"], 900)
    risk = table["debt"] + (table["home"] == "renter") + rng.logistic(size=900)
    return table.assign(risk=np.where(risk > 1, "bad", "good"), weight=rng.integers(0, 4, 900))


@pytest.fixture(scope="module")
def card():
    return Scorecard(target_category="bad").fit(loans(0)[["debt", "home"]], loans(0)["risk"])


@pytest.fixture
def loaded(card, tmp_path):
    card.save(tmp_path / "model.json")
    return Scorecard.load(tmp_path / "model.json")


def study_of(folder, **settings):
    loans(0).to_csv(folder / "old.csv", index=False)
    return load_study(folder / "old.csv", "risk", ["debt", "home"], ratings=False, **settings)


def test_a_loaded_scorecard_is_validated_on_a_dataframe(loaded):
    new = loans(1).set_axis([7] * 900)
    result = scorecard.validate(loaded, new, sample_weight=new["weight"])
    expected = [
        roc_auc_score(rows["risk"] == "good", loaded.points(rows), sample_weight=weights)
        for rows, weights in [(loans(0), None), (new, new["weight"])]
    ]
    assert result.performance["auc"].tolist() == pytest.approx(expected)
    assert "of held-out cases" in scorecard.summary(result).exhibits[1].headline
    with pytest.raises(DriversError, match="needs validate"):
        scorecard.candidates(result)


def test_a_dataframe_is_monitored_as_its_file_is(card, loaded, tmp_path):
    new = loans(1).rename(columns={"risk": "later"})
    new.loc[::9, ["debt", "later"]] = np.nan
    new.to_csv(tmp_path / "new.csv", index=False)
    read = scorecard.monitor(loaded, DataSpec(tmp_path / "new.csv", weight="weight"), "later")
    given = scorecard.monitor(card, new, new["later"], new["weight"])
    for name in TABLES:
        assert len(getattr(read, name))
        pd.testing.assert_frame_equal(getattr(read, name), getattr(given, name))


@pytest.mark.parametrize("kind", [bool, int, "Int64", "boolean"])
def test_outcomes_may_be_numbers_or_booleans(kind):
    X, y = loans(0)[["debt"]], (loans(0)["risk"] == "bad").astype(kind)
    result = scorecard.validate(Scorecard().fit(X, y.astype(bool)), X, y)
    assert result.sizes["targets"].tolist() == [y.sum()] * 2


def test_monitoring_without_outcomes_has_no_gains(card):
    result = scorecard.monitor(card, loans(1)[["debt", "home"]])
    assert result.performance["sample"].tolist() == ["Training"]
    assert 'class="figure"' in result._repr_html_() and "PSI" in result._repr_html_()
    with pytest.raises(DriversError, match="lack one or both of the outcomes"):
        _ = result.gains


def test_a_dataframe_in_a_batch_names_no_other_client(card, monkeypatch):
    monkeypatch.setenv(FOR_EACH, "home")
    result = scorecard.monitor(card, loans(1).query("home == 'owner'"))
    sections = scorecard.summary, scorecard.shifts, scorecard.points, scorecard.drift
    shown = "".join(section(result)._repr_html_() for section in sections)
    assert "owner" in shown and "renter" not in shown


def test_a_clients_report_names_the_batchs_bin_file(tmp_path):
    unused = Bins(name="age", cuts=[30])
    BinFile(variables=[Bins(name="debt", cuts=[0]), unused]).save(tmp_path / "all.json")
    samples = scorecard.split(study_of(tmp_path, for_each="home"), "bad")
    card = scorecard.fit(Scorecard(WoEBinner(bins=str(tmp_path / "all.json"))), samples)
    assert scorecard.validate(card, samples).bin_file == ("all.json", ["debt", "age"])


def test_fit_adds_the_studys_codes_and_labels_to_a_copy(tmp_path):
    study = study_of(tmp_path, missing_codes={"debt": [99]}, labels={"debt": "Debt ratio"})
    samples, design = scorecard.split(study, "bad"), Scorecard(missing_codes={"debt": [-1]})
    fitted = scorecard.fit(design, samples)
    debt = fitted.model_.variables[0]
    assert (debt.label, debt.bins.missing_codes) == ("Debt ratio", (99, -1))
    assert design.binner is None and not hasattr(design, "model_")
    assert scorecard.fit(fitted, samples).model_ == fitted.model_


def test_settings_that_disagree_are_refused(card, tmp_path):
    study = study_of(tmp_path, weight="weight")
    with pytest.raises(DriversError, match="target_category='bad'"):
        scorecard.validate(card, scorecard.split(study, "good"))
    with pytest.raises(DriversError, match="was frequency in split"):
        scorecard.fit(Scorecard(weight_kind="sampling"), scorecard.split(study, "bad"))
    with pytest.raises(DriversError, match=r"keep=\['part'\]"):
        scorecard.split(study, "bad", sample="part")
    with pytest.raises(DriversError, match="needs both outcomes"):
        scorecard.validate(card, loans(1).drop(columns="risk"))
    with pytest.raises(DriversError, match="knows only 'good' and 'bad'"):
        scorecard.validate(card, loans(1), "home")


def test_everything_shows_its_table_and_chart(card, loaded):
    result = scorecard.example()
    shown = [result, scorecard.challenge(result), card.binner_]
    for each in [*shown, card, loaded]:
        assert "<table>" in each._repr_html_() and 'class="figure"' in each._repr_html_()
    assert '<td class="number">700</td>' in result.samples._repr_html_()


def test_the_plots_draw_on_the_users_axes_and_leave_their_settings(card, loaded):
    with matplotlib.rc_context({"font.size": 17}):
        *panels, last = Figure().subplots(1, 4)
        for fitted, ax in zip([card, card.binner_, loaded], panels, strict=True):
            assert scorecard.plot_woe(fitted, "debt", ax=ax) is ax
            widths = [bar.get_width() for bar in ax.patches]
            assert widths == pytest.approx(card.binner_.table("debt")["woe"])
        assert scorecard.plot_roc(scorecard.example(), ax=last) is last
        assert matplotlib.rcParams["font.size"] == 17
    area = np.trapezoid(*last.lines[1].get_data()[::-1])
    assert area == pytest.approx(scorecard.example().performance["auc"][1], abs=0.005)


def test_plot_woe_fits_a_panel_and_names_its_variable(card):
    figure = Figure((7, 3), layout="constrained")
    for ax in figure.subplots(1, 3):
        scorecard.plot_woe(card, "debt", ax=ax)
    figure.draw_without_rendering()
    names = [name.get_window_extent() for ax in figure.axes for name in ax.get_yticklabels()]
    values = [value.get_window_extent() for ax in figure.axes for value in ax.texts]
    assert values and not any(value.count_overlaps(names) for value in values)
    assert ax.get_title("left") == "debt"


@pytest.mark.parametrize("answers", [["Yes", "No"], ["Agree", "Neutral", "Disagree"]])
def test_a_study_that_was_recoded_is_refused(answers):
    table = loans(0).assign(said=np.resize(answers, 900), shop=np.resize(["a", "b", "c"], 900))
    with pytest.raises(DriversError, match=r"recoded 'said', .* ratings=False"):
        scorecard.fit(
            Scorecard(), scorecard.split(load_study(table, "risk", ["debt", "said"]), "bad")
        )
    samples = scorecard.split(load_study(table, "risk", ["debt", "shop"]), "bad")
    assert "debt" in scorecard.fit(Scorecard(), samples).model_.names


@pytest.mark.parametrize(
    ("bads", "trend"),
    [
        ([570, 420, 279, 280, 80], "roughly descending"),
        ([570, 420, 280, 200, 80], "descending"),
        ([570, 200, 500, 100, 400], "irregular"),
    ],
)
def test_a_wobble_does_not_hide_a_trend(counted, bads, trend):
    X, y = counted({value: (1000 - bad, bad) for value, bad in enumerate(bads)})
    binner = WoEBinner(variables={"x": {"cuts": [1, 2, 3, 4]}}).fit(X, y)
    assert f">{trend}<" in binner._repr_html_()
